// Package limit holds the bounds that protect the process: its heap, its stacks and the C parser's.
// Each is a server-wide setting, and is kept here so that code without a session can read it.
//
// Invariant: no value up to a limit's Most lets a stack overflow.
package limit

import (
	"math"
	"sync/atomic"
)

// Limit is one bound. All servers in a process share it.
type Limit struct {
	// Name is that of its setting.
	Name                 string
	Default, Least, Most int
	// InBytes tells a size from a count.
	InBytes bool

	value atomic.Int64
}

// All lists the limits.
var All []*Limit

// The limits on size.
var (
	Memory    = size("max_memory", defaultMemory(), 64<<20, min(math.MaxInt32<<10, math.MaxInt))
	ValueSize = size("max_value_size", 1<<30, 1<<20, 1<<30)
	// Tokens bounds the parser's time. Of punctuation, only opening brackets count.
	Tokens = count("max_statement_tokens", 4<<20, 5<<20)
)

// The limits on nesting.
var (
	// SQLDepth bounds brackets, chained operators and blocks. The C parser follows them by recursion.
	SQLDepth = count("max_statement_depth", 1000, 2000)
	// Relations bounds the depth that views and flat lists of tables and CTEs give to a tree.
	Relations = count("max_statement_relations", 4000, 10_000)
	// CallDepth is by default about what PostgreSQL's stack allows.
	CallDepth     = count("max_call_depth", 700, 10_000)
	RowDepth      = count("max_row_depth", 1000, 10_000)
	JSONDepth     = count("max_json_depth", 10_000, 50_000)
	JSONPathDepth = count("max_jsonpath_depth", 5000, 20_000)
	RegexpDepth   = count("max_regexp_depth", 1000, 10_000)
	TSQueryDepth  = count("max_tsquery_depth", 20_000, 50_000)
)

func size(name string, initial, least, most int) *Limit {
	l := &Limit{Name: "pgflat." + name, Default: min(max(initial, least), most), Least: least, Most: most, InBytes: true}
	l.Set(l.Default)
	All = append(All, l)
	return l
}

func count(name string, initial, most int) *Limit {
	const least = 100 // the server's own views and checks need some room
	l := size(name, initial, least, most)
	l.InBytes = false
	return l
}

// Get returns the limit.
func (l *Limit) Get() int { return int(l.value.Load()) }

// Set changes the limit to a value from Least to Most.
func (l *Limit) Set(value int) { l.value.Store(int64(value)) }
