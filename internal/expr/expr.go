// Package expr holds resolved trees: what the binder emits, what the planner rewrites, and what the
// catalog stores for defaults, checks and views.
//
// Invariants:
//   - Every name is resolved and every conversion is explicit: the arguments of a node have exactly
//     the types that it needs.
//   - Trees are immutable once bound, so subtrees may be shared. A rewrite copies.
//   - Trees hold data and no closures, so they can be stored.
package expr

import (
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Kind says what an Expr computes, and so which of its fields are set.
type Kind uint8

// The kinds of expression. Unless stated, a node evaluates all of its Args.
const (
	Const Kind = iota // the one row of Value
	Param             // parameter Index, counted from 0
	Var               // the column or variable ID
	Call              // Func(Args...); if Spread, the last argument is an array of variadic arguments

	And      // of two or more Args, left to right, each only for rows still undecided
	Or       // likewise
	Not      // of Args[0]
	IsNull   // Args[0] itself is NULL, whatever its type
	Distinct // Args[0] IS DISTINCT FROM Args[1], of one type, by that type's order

	Case     // Args are condition, result, ..., else; each is evaluated only for the rows that reach it
	Coalesce // the first of Args that is not NULL; lazy like Case
	Greatest // of Args, ignoring NULLs
	Least    // likewise
	Let      // Args[1], in which the variable ID is Args[0]
	Require  // Args[0], unless Args[1] is false, which raises Failure

	Relabel  // Args[0] as Type, which has the same Go values
	ViaText  // Args[0] printed, then parsed as Type
	Fit      // Args[0] made to conform to Typmod; Explicit allows truncation
	MapArray // the array Args[0] with each element replaced by Args[1], in which the variable ID is the element

	ArrayOf    // ARRAY[Args...]; if Args are themselves of Type, they are stacked into one more dimension
	Element    // Args[0][Args[1]][Args[2]]...
	Slice      // Args[0][Args[1]:Args[2]][Args[3]:Args[4]]...; an absent bound is the extreme int4
	SetElement // the array Args[0] with Args[1] stored at the subscripts Args[2:]
	SetSlice   // the array Args[0] with the array Args[1] stored at the bounds Args[2:]
	AnyOf      // Func(Args[0], e) for some element e of the array Args[1], in three-valued logic
	AllOf      // likewise for every element

	RowOf      // a row of Type, whose fields are Args
	Field      // field Index of the row Args[0]
	FieldsNull // the row Args[0] is NULL or, if Index is 0, all its fields are NULL; if 1, any is

	Subquery // Sub; only in bound trees
	Subplan  // subplan Index of the plan, which is given Args; only in plans
)

// Spelling tells how a node was written, where it could have been written in several ways. Only
// printing depends on it.
type Spelling uint8

// The spellings.
const (
	Plainly      Spelling = iota // as its Kind suggests; a Call as its operator or cast, if it has one
	AsFunction                   // name(...)
	AsSQLSyntax                  // EXTRACT(... FROM ...)
	AsKeyword                    // CURRENT_DATE
	AsTest                       // IS [NOT] NULL, TRUE or FALSE
	AsNullIf                     // a Case
	AsSimpleCase                 // CASE x WHEN
)

// VarID identifies a variable within the process.
type VarID uint64

// Expr is a node of a scalar expression.
type Expr struct {
	Kind     Kind
	Explicit bool // a conversion that was written as a cast
	Spread   bool
	Written  Spelling
	Typmod   types.Typmod
	Position int32 // where it was written, as in pgerr.Error; only the binder reads it
	Type     *types.Type
	Args     []*Expr

	Value   *types.Column
	Index   int
	ID      VarID
	Name    string // of a Var, for EXPLAIN
	Func    *Routine
	Failure *pgerr.Error
	Sub     *Sub
	Syntax  *Syntax
}

// New returns a node of a kind that needs only arguments.
func New(kind Kind, t *types.Type, args ...*Expr) *Expr {
	return &Expr{Kind: kind, Type: t, Typmod: types.NoTypmod, Args: args}
}

// NewConst returns the constant in the one row of value.
func NewConst(value *types.Column) *Expr {
	return &Expr{Kind: Const, Type: value.Type, Typmod: types.NoTypmod, Value: value}
}

// NewBool returns TRUE or FALSE.
func NewBool(v bool) *Expr { return NewConst(types.Bool.Column(v)) }

var lastVarID atomic.Uint64

// NewNot returns the negation of a condition.
func NewNot(condition *Expr) *Expr { return New(Not, types.Bool.Type, condition) }

// NewIsTrue returns condition IS TRUE.
func NewIsTrue(condition *Expr) *Expr {
	return New(Coalesce, types.Bool.Type, condition, NewBool(false))
}

// NewIsNull returns e IS NULL.
func NewIsNull(e *Expr) *Expr { return New(IsNull, types.Bool.Type, e) }

// NewVar returns a variable that differs from every other, so trees combine without capture.
func NewVar(name string, t *types.Type, typmod types.Typmod) *Expr {
	return &Expr{Kind: Var, Type: t, Typmod: typmod, ID: VarID(lastVarID.Add(1)), Name: name}
}

// NewVars returns a variable for each item, or nil. They take one allocation, and their ids are adjacent.
func NewVars[T any](items []T, field func(T) types.Field) []*Expr {
	nodes, id := make([]Expr, len(items)), VarID(lastVarID.Add(uint64(len(items))))-VarID(len(items))
	return lists.Map(items, func(item T) *Expr {
		v, f := &nodes[0], field(item)
		nodes, id = nodes[1:], id+1
		v.Kind, v.Type, v.Typmod, v.ID, v.Name = Var, f.Type, f.Typmod, id, f.Name
		return v
	})
}

// AsField returns the name and type of e.
func (e *Expr) AsField() types.Field {
	return types.Field{Name: e.Name, Type: e.Type, Typmod: e.Typmod}
}

// NewCall returns f(args...), whose result has type t.
func NewCall(f *Routine, t *types.Type, args ...*Expr) *Expr {
	return &Expr{Kind: Call, Type: t, Typmod: types.NoTypmod, Func: f, Args: args}
}

// Conjoin returns the AND of conditions, or nil if there are none.
func Conjoin(conditions ...*Expr) *Expr {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return New(And, types.Bool.Type, conditions...)
}
