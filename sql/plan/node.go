package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Plan is an executable statement. It is immutable, and holds nothing of one execution.
type Plan struct {
	// Root yields the statement's outputs, in order.
	Root     Node
	Subplans []*Subplan
	// Writes are the data-modifying CTEs. Each runs to its end once Root has, read or not.
	Writes []*Shared
	// Write is the statement's own change, whose row count goes into the command tag; or nil.
	Write *Write
	// Locking is the strongest lock that a LockRows takes, or 0.
	Locking expr.LockStrength

	assumptions  []assumption
	verdicts     []verdict
	lackedValues bool // of parameters, for those
	cost         float64
}

// Subplan is a subquery that is evaluated as an expression.
type Subplan struct {
	Kind expr.SubKind
	Root Node
	// Params take the first Args of the Subplan expression. They are the only outer variables that
	// Root and Test use, so a subplan without them runs at most once.
	Params []*expr.Expr
	// An AnySub has a Test on Params and the columns of Root. If Test is nil, the remaining Args are
	// instead compared for equality with those columns, as by IN.
	Test *expr.Expr
	// Hashed, if set, gives the same answer from Params through an uncorrelated IN. That is the quicker
	// way once HashedFrom rows have asked.
	Hashed     *expr.Expr
	HashedFrom int
}

// Node is a step of a plan: one of the pointer types in this package. Its expressions use the columns
// of its inputs, and the outer variables that an enclosing Apply or Subplan binds.
type Node interface{ Info() *Header }

// Header is what every node has.
type Header struct {
	// Columns are the variables that the node yields, in the order of its batches' columns. Unless
	// its type says otherwise, they are those of its Input.
	Columns []*expr.Expr
	// Rows is the estimated number of rows.
	Rows float64

	cost float64 // once it has been asked for
}

// Info returns h.
func (h *Header) Info() *Header { return h }

// Scan reads a table. Columns[i] is the table's column Positions[i], which may be one of
// storage's own, such as storage.RowIDColumn.
type Scan struct {
	Header
	Table     *catalog.Table
	Alias     string
	Positions []int
	Sample    *expr.Sample
	Access    *Access // nil unless indexes may help

	indexes []scanIndex
}

// Values yields rows of expressions.
type Values struct {
	Header
	Tuples [][]*expr.Expr
}

// Stream yields the rows that the client sends for COPY.
type Stream struct{ Header }

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Header
	Input     Node
	Condition *expr.Expr
	// Gate, if set, is the part of Condition that uses no columns. Input is not read unless it holds.
	Gate *expr.Expr
	// Cheap is set if Condition only compares values.
	Cheap bool

	used []*expr.Expr // those of its Columns that other nodes need
}

// Project yields Columns[i] = Exprs[i].
type Project struct {
	Header
	Input Node
	Exprs []*expr.Expr

	barrier bool
	onLock  func() // of a barrier: hides the rows that may be seen and not locked
}

// Expand runs Calls side by side for each input row. Its Columns are those of Input, then those of
// each call, then the ordinality. FROM f(x) is an Expand over one empty row.
type Expand struct {
	Header
	Input      Node
	Calls      []expr.FunctionRows
	Ordinality bool
}

// Join hashes Right by its keys and probes it with each row of Left. Rows match if their keys, of
// pairwise the same type, are equal and not NULL, and Condition, if set, is true. Without keys,
// every pair is tried. Its Columns are any of those that its Kind yields.
type Join struct {
	Header
	Kind                expr.JoinKind
	Left, Right         Node
	LeftKeys, RightKeys []*expr.Expr
	Condition           *expr.Expr
	// Narrows, if set, is a search within Left that may leave out the rows whose keys match nothing.
	Narrows *Search
	Feed    *Feed // nil unless scans within Left use it
}

// Apply runs Right again for each row of Left, whose columns Right uses as outer variables. Kind is
// an inner, left, semi or anti join, in which every row of Right matches. Its Columns are any of
// those that its Kind yields.
type Apply struct {
	Header
	Kind        expr.JoinKind
	Left, Right Node
}

// Lookup yields the rows of Input whose Keys equal Probes, in their order. Only Probes use outer
// variables, so Input is read and hashed once, however often the node runs.
type Lookup struct {
	Header
	Input        Node
	Keys, Probes []*expr.Expr
}

// Aggregate groups rows. Its Columns are the variables of the keys, masks and aggregates.
type Aggregate struct {
	Header
	Input Node
	expr.Grouping

	// dependent are the aggregates that stand for a column of a table which is grouped by its key.
	dependent []expr.Binding
}

// Window computes Calls, which have the same PartitionBy and OrderBy; Input is sorted by both. Its
// Columns are those of Input, then the variables of Calls.
type Window struct {
	Header
	Input Node
	Calls []*expr.WindowCall
}

// Sort orders rows, stably. If Limit is set and not NULL, only the first Limit + Offset are needed.
// Unless it is Presorted, its Columns are any of those of Input.
type Sort struct {
	Header
	Input         Node
	Keys          []expr.SortKey
	Limit, Offset *expr.Expr
	// Head, if set in place of those, is all the rows that Input need yield.
	Head *Head
	// Driver, if set, is a copy of either limit. The scans and sorts within Input that it bounds lie beneath joins
	// that may drop rows. If too few are left, Input must be read again with those bounds multiplied,
	// or go on where it ended.
	Driver *expr.Expr
	// Fallback, if set, is another plan for Input, which is quicker once those bounds exceed Patience.
	Fallback Node
	Patience int64
	// Input is in the order of the first Presorted keys already, if Provided is nil or true.
	Presorted int
	Provided  *expr.Expr
	// Paging is set if the first rows can be had without sorting all, and may be enough.
	Paging *Paging

	skips    bool // the Limit that bounds it lies right above
	searched bool // it is Presorted by a Search
}

// Distinct keeps the first row for each value of Keys, in the order of Input.
type Distinct struct {
	Header
	Input Node
	Keys  []*expr.Expr
}

// Limit skips Offset rows and yields Limit; either may be nil, or evaluate to NULL. With Ties, it
// goes on while those expressions equal the last row's.
type Limit struct {
	Header
	Input         Node
	Limit, Offset *expr.Expr
	Ties          []*expr.Expr
}

// Append yields the rows of each input in turn, under its own Columns.
type Append struct {
	Header
	Inputs []Node
}

// SetOperation is INTERSECT or EXCEPT, under its own Columns.
type SetOperation struct {
	Header
	Kind        expr.SetKind
	All         bool
	Left, Right Node
}

// Shared is a CTE that is computed once, only as far as it is read, for all of its readers.
type Shared struct {
	Name string
	Root Node
	// Outer lists the outer variables that Root uses. Its rows last until one of them is bound anew.
	Outer []*expr.Expr
}

// SharedScan reads all the columns of a CTE, under its own Columns.
type SharedScan struct {
	Header
	Shared *Shared
}

// Recursion yields Initial, and then Step over the previous round's rows until there are none,
// under its own Columns. Unless All, rows seen before are dropped.
type Recursion struct {
	Header
	Initial, Step Node
	All           bool
	Working       *WorkingTable
}

// WorkingTable identifies the rows that pass from one round of a Recursion to the next.
type WorkingTable struct {
	Name string
	// Round is an outer variable of Step that is bound anew for each round; its value means nothing.
	// A WorkingScan counts as using it, so what depends on the working table is not kept.
	Round *expr.Expr
}

// WorkingScan reads all the columns of a working table, under its own Columns.
type WorkingScan struct {
	Header
	Working *WorkingTable
}

// Write changes a table. Its Columns are those of Input, then all those of the stored row; for a
// Delete, only those of Input.
type Write struct {
	Header
	Kind   expr.WriteKind
	Table  *catalog.Table
	Input  Node
	Target *Scan // for Update and Delete: the scan within Input whose rows change
	// RowID and Ordinal are the columns of Target that identify its rows.
	RowID, Ordinal *expr.Expr
	Values         []*expr.Expr
	// Instead is set if Table is a view whose triggers take the rows. Old then replaces Target.
	Instead bool
	Old     []*expr.Expr
	// System has the Number of each system column of the stored or deleted row. They end its Columns.
	System    []int16
	Choice    *Choice    // for MERGE and ON CONFLICT
	Admission *Admission // nil unless policies apply
	Untouched Untouched

	reads bool // as in expr.Write
}
