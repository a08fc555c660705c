// Package deparse prints resolved trees and catalog objects as SQL, in the layouts of PostgreSQL's
// pg_get_*def functions.
//
// Invariant: under the same search path, the text binds to a tree that means the same.
package deparse

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Printer prints trees.
type Printer struct {
	// Env decides which names need a schema. If it has no Catalog, none do and all is on one line.
	Env bind.Env
	// Pretty leaves out the parentheses that precedence makes needless.
	Pretty bool
	// Leaf, if set, spells a Var or a Subplan.
	Leaf func(*expr.Expr) string

	indent, depth int  // of the line, and of nested queries
	inSet         bool // the next selection is an operand of a set operation
	printed       int
	values        map[expr.VarID]*expr.Expr    // what a variable of a Let or a grouping stands for
	spelled       map[expr.VarID]func() string // columns, aggregates and window calls
	aliases       []string                     // in use in this and the enclosing queries
	qualify       bool                         // whether columns need their relation's name
	locks         string                       // the locking clauses of the present query
	function      *catalog.Function            // whose parameters go by their names
	ctes          []string                     // the names in reach, or a few more
	outerUses     map[int]int                  // how often the columns of each level have been printed within deeper ones
}

// Qualifying returns a Printer whose text means the same under any search path.
func Qualifying(env bind.Env) *Printer {
	env.SearchPath = nil
	return &Printer{Env: env}
}

// maxPrinted bounds the nodes of one text: operands that are shared are printed at each use.
const maxPrinted = 1 << 24

// lineBreak marks a new line, before which spaces go. No text can hold it.
const lineBreak = "\x00"

func finish(text string) string {
	if !strings.Contains(text, lineBreak) {
		return text
	}
	lines := strings.Split(text, lineBreak)
	for i := range len(lines) - 1 {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

// line starts a line that is indented by offset more than the present level.
func (p *Printer) line(offset int) string {
	if p.Env.Catalog == nil {
		return " "
	}
	return lineBreak + strings.Repeat(" ", max(p.indent+offset, 0))
}

func (p *Printer) count() {
	if p.printed++; p.printed > maxPrinted {
		panic(pgerr.TooDeep())
	}
}

func commas[T any](items []T, f func(T) string) string {
	return strings.Join(lists.Map(items, f), ", ")
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (p *Printer) typeName(t *types.Type, typmod types.Typmod) string {
	if p.Env.Catalog == nil {
		return t.Format(typmod)
	}
	return p.Env.TypeName(t, typmod)
}

// exactType is typeName for a place where character or bit alone would mean a length of one.
func (p *Printer) exactType(t *types.Type, typmod types.Typmod) string {
	if name := t.UnlimitedName(); name != "" && typmod == types.NoTypmod {
		return name
	}
	return p.typeName(t, typmod)
}

func (p *Printer) qualified(name catalog.Name) string {
	return ident.Quote(p.Env.SchemaName(name.Schema)) + "." + ident.Quote(name.Name)
}

// relationName qualifies a name that would lead elsewhere.
func (p *Printer) relationName(object catalog.Object) string {
	id := object.Identity()
	if found := p.Env.FindRelation("", id.Name.Name); found != nil && found.Identity().OID == id.OID && !slices.Contains(p.ctes, id.Name.Name) {
		return ident.Quote(id.Name.Name)
	}
	return p.qualified(id.Name)
}

// prefix returns the qualifier that a name in schema needs, with its dot.
func (p *Printer) prefix(schema string) string {
	return when(!slices.Contains(p.Env.Schemas(""), schema) || schema == p.Env.TemporarySchema, ident.Quote(p.Env.SchemaName(schema))+".")
}

// extensionPrefix is prefix for what an extension provides.
func (p *Printer) extensionPrefix(name string) string {
	if p.Env.Catalog == nil || p.Env.Catalog.Extension(name) == nil {
		return ""
	}
	return p.prefix(p.Env.Catalog.Extension(name).Name.Schema)
}

func set[V any](m *map[expr.VarID]V, v *expr.Expr, value V) {
	if *m == nil {
		*m = map[expr.VarID]V{}
	}
	(*m)[v.ID] = value
}
