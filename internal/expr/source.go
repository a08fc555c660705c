package expr

import "github.com/pgflat/pgflat/internal/types"

// Source is an item of FROM: one of the pointer types in this file.
type Source interface{ Defines() *Relation }

// Relation lists the variables that a source defines.
type Relation struct {
	Alias   string
	Columns []*Expr
	// Row is set if the query uses the whole row. It is NULL where an outer join pads the source.
	Row *Expr
	// System has a variable, under its name, for each system column of a Table or Write that the query uses.
	System []*Expr
	// Lock is set on a Table or Derived whose rows the query locks.
	Lock RowLock
}

// Defines returns r.
func (r *Relation) Defines() *Relation { return r }

// Table reads a table.
type Table struct {
	Relation
	OID types.OID
	// Stored is set in a tree that outlives changes to the table. Columns are then the ones that it
	// uses, and Numbers has the Number of each. Otherwise they are all of the table's.
	Stored  bool
	Numbers []int16
	Sample  *Sample
	// Via is the view whose query a write has taken the table from, or 0. Barriers has the conditions of
	// the views through which a Target is written, from the first that is a security barrier on.
	Via      types.OID
	Barriers []*Expr
}

// Sample is a TABLESAMPLE clause. Percent is a real; Seed is a double precision or nil.
type Sample struct {
	ByBlock       bool // SYSTEM rather than BERNOULLI
	Percent, Seed *Expr
}

// Derived reads a subquery or a view. Columns stand for the query's outputs.
type Derived struct {
	Relation
	Query  *Query
	View   types.OID // set if it reads a view, whose present query counts; a stored tree has no Query then
	Syntax *Syntax   // of JSON_TABLE
}

// Values is a VALUES list.
type Values struct {
	Relation
	Rows [][]*Expr
}

// Functions runs expressions side by side, as ROWS FROM does, and pads the shorter with NULLs.
type Functions struct {
	Relation
	Calls      []FunctionRows
	Ordinality bool // the last of Columns counts the rows
}

// FunctionRows is a call of a set-returning function, or any other expression, which gives one row.
type FunctionRows struct {
	Expr *Expr
	// Expand makes a column of each of the Fields of Expr's type, rather than one of the whole value.
	Expand bool
}

// CTERef reads a CTE or, inside the CTE's own Step, the rows of the previous round.
type CTERef struct {
	Relation
	CTE     *CTE
	Working bool
}

// SetOperation combines two queries whose outputs have the types of Columns.
type SetOperation struct {
	Relation
	Kind        SetKind
	All         bool
	Left, Right *Query
}

// SetKind is a set operator.
type SetKind uint8

// The set operators.
const (
	Union SetKind = iota
	Intersect
	Except
)

// Join combines two sources and defines no variables: a USING column is an expression on both.
type Join struct {
	Kind        JoinKind
	Left, Right Source
	On          *Expr // nil for a cross join
	Listed      bool  // written with a comma
}

// Defines returns nil.
func (*Join) Defines() *Relation { return nil }

// JoinKind says which rows without a match a join keeps.
type JoinKind uint8

// The kinds of join. Those after FullJoin arise only in plans, and yield one side's columns.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin      // each left row with a match, once
	AntiJoin      // each left row without one
	RightSemiJoin // likewise for right rows
	RightAntiJoin
)

// Stream is the rows that the client sends for COPY.
type Stream struct{ Relation }

// Write changes a table, and yields each row that it stored or deleted as Columns. The variables of
// Input remain visible beside them.
type Write struct {
	Relation
	Kind  WriteKind
	Table types.OID
	Via   types.OID // the last view on the way to the table, or 0
	Reads bool      // the statement uses values of the rows that it changes or stores
	Input Source    // nil for one row without columns
	// Target is the rows that change. For Update and Delete it is a source within Input. For Merge,
	// Where joins it to Input. With a Conflict, it is the row that is met.
	Target *Table
	Where  *Expr
	Shared []Binding // computed once for each row that passes Where, for use in Values
	Values []*Expr   // for Insert and Update: one for each column of the table, defaults included

	Returns bool // it has a RETURNING list

	Conflict *Conflict
	Actions  []*Action
	Taken    *Expr // for Merge and with a Conflict: the variable for the name of each row's action
}

// WriteKind is the statement behind a Write.
type WriteKind uint8

// The kinds of write.
const (
	Insert WriteKind = iota
	Update
	Delete
	Merge
	Nothing  // only of an Action
	Truncate // only of a trigger
)

func (k WriteKind) String() string {
	return [...]string{"INSERT", "UPDATE", "DELETE", "MERGE", "NOTHING", "TRUNCATE"}[k]
}
