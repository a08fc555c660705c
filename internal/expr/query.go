package expr

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
)

// Query is a bound statement that yields rows. Every form is a SELECT over some Source: a set
// operation or VALUES with its ORDER BY, or a Write whose Outputs are its RETURNING list.
//
// The clauses apply in the order of the fields. Any expression may use variables of enclosing
// queries, and a source may use those of the sources to its left.
type Query struct {
	With  []*CTE
	From  Source // nil for one row without columns
	Where *Expr

	// Once a query is grouped, later clauses see only the variables that Grouping defines.
	Grouping *Grouping
	Having   *Expr
	Windows  []*WindowCall

	// Outputs, OrderBy and DistinctOn may contain calls of set-returning functions.
	Outputs    []Output
	OrderBy    []SortKey
	Distinct   bool
	DistinctOn []*Expr

	Offset, Limit *Expr // bigint
	WithTies      bool

	// Demands is set on an outermost query, and covers those within it but not those of its views.
	Demands []*Demand
}

// Demand is a privilege that a query needs on an object.
type Demand struct {
	OID       types.OID
	Privilege acl.Privileges
	// Columns has the Number of each column on which the privilege would do instead, or 0 for all. If
	// there are none, it would do on any.
	Columns []int16
}

// Output is a column of a query's result.
type Output struct {
	Name string
	Expr *Expr
	// The table column that it shows unchanged, by its Number; zeros otherwise.
	Table  types.OID
	Column int16
}

// Binding gives the value of an expression a variable.
type Binding struct{ Var, Expr *Expr }

// SortKey is one term of ORDER BY. It uses the order of the expression's type.
type SortKey struct {
	Expr       *Expr
	Descending bool
	NullsFirst bool
}

// Grouping is GROUP BY together with the aggregates that the query computes.
type Grouping struct {
	// A key that is a plain variable is bound to itself, so subqueries need no rewriting.
	Keys []Binding
	// Sets lists grouping sets as indexes into Keys; nil means the one set of all keys.
	Sets       [][]int
	Masks      []GroupingMask
	Aggregates []*AggregateCall
}

// GroupingMask is a call of GROUPING on the given keys.
type GroupingMask struct {
	Var  *Expr
	Keys []int
}

// AggregateCall defines Var as an aggregate. The Args of an ordered-set aggregate are its direct
// arguments followed by the expressions of OrderBy.
type AggregateCall struct {
	Var      *Expr
	Func     *Routine
	Args     []*Expr
	Distinct bool
	OrderBy  []SortKey
	Filter   *Expr
}

// WindowCall defines Var as a window function, or an aggregate, over a frame.
type WindowCall struct {
	Var         *Expr
	Func        *Routine
	Args        []*Expr
	Filter      *Expr
	PartitionBy []*Expr
	OrderBy     []SortKey
	Frame       Frame
}

// Frame is a window's frame clause, with its defaults filled in.
type Frame struct {
	Mode       FrameMode
	Start, End FrameBound
	Exclude    FrameExclusion
}

// FrameMode is the unit of a frame's bounds.
type FrameMode uint8

// The frame modes.
const (
	RangeFrame FrameMode = iota
	RowsFrame
	GroupsFrame
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following. It is a bigint, except in a RangeFrame.
	Offset *Expr
	// InRange is set with the Offset of a RangeFrame. It is PostgreSQL's
	// in_range(value, base, offset, subtract, less), for the type of the one sort key.
	InRange *Routine
}

// BoundKind says where a frame bound lies.
type BoundKind uint8

// The kinds of frame bound.
const (
	Unbounded BoundKind = iota
	Preceding
	CurrentRow
	Following
)

// FrameExclusion is a frame's EXCLUDE clause.
type FrameExclusion uint8

// The frame exclusions.
const (
	ExcludeNone FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// CTE is a query named in WITH.
type CTE struct {
	Name    string
	Columns []string // as written after the name
	Query   *Query
	// Step is set for a recursive CTE: Query UNION [ALL] Step, with the same column types.
	Step *Query
	All  bool
	// Materialized and NotMaterialized are as written.
	Materialized, NotMaterialized bool
	References                    int // from outside its own Step
}

// Sub is a query used as an expression.
type Sub struct {
	Kind  SubKind
	Query *Query
	// For AnySub, Test is a condition on Columns, which stand for the query's outputs.
	// x op ALL (query) is bound as NOT ANY (NOT x op column).
	Columns []*Expr
	Test    *Expr
}

// SubKind says how a subquery's rows become a value.
type SubKind uint8

// The kinds of subquery. ScalarSub and ArraySub have one output.
const (
	ScalarSub SubKind = iota
	ExistsSub
	ArraySub
	AnySub
)
