// Package eval evaluates expressions over batches.
//
// Invariants:
//   - An expression is evaluated only for the rows selected, so no other row can raise an error.
//   - A subtree that is the same for every row is computed when first needed, and again only after
//     an outer variable that it uses has been bound anew.
//   - Buffers grow to the batches seen, so one row costs one row's memory.
//   - A Tape, which serves one row, runs the same kernels as an Expr.
//   - A result is valid until the expression is next evaluated, and must not be written to.
package eval

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Expr is a compiled expression. It keeps buffers, so it serves one execution.
type Expr struct {
	Type *types.Type

	step Step
	// firstInput is the lowest input position that the expression reads: noInput if it is the same
	// for every row, and volatileInput if it may differ even for the same row.
	firstInput int
	isInput    bool          // it is just that column
	first      *types.Column // always has the result for row 0, if set
	invariant  *invariant    // set if firstInput is noInput
	conjuncts  []*Expr       // set for AND
	selected   types.Selection
}

const (
	volatileInput = -1
	noInput       = math.MaxInt
)

// Step computes a column from others, for a selection that is not empty.
type Step func(columns []*types.Column, rows types.Selection) (*types.Column, error)

// Constant evaluates an expression without variables, parameters or subplans to a column of one row.
func Constant(env *functions.Env, e *expr.Expr) (*types.Column, error) {
	scope := Scope{Env: env}
	return scope.Compile(e, nil).Value()
}

// Eval returns a column that holds the result at each of the batch's rows, which must not be none.
func (e *Expr) Eval(b *types.Batch) (*types.Column, error) { return e.step(b.Columns, b.Rows) }

// Value evaluates an expression that was compiled without input. The result is in row 0.
func (e *Expr) Value() (*types.Column, error) { return e.step(nil, types.FirstRows(1)) }

// Select returns the batch's rows for which a condition is true.
func (e *Expr) Select(b *types.Batch) (types.Selection, error) {
	return e.selectRows(b.Columns, b.Rows)
}

func (e *Expr) selectRows(columns []*types.Column, rows types.Selection) (_ types.Selection, err error) {
	switch {
	case len(rows) == 0:
		return nil, nil
	case e.invariant != nil:
		value, err := e.invariant.get()
		if err != nil || value.IsNull(0) || !types.Values[bool](value)[0] {
			return nil, err
		}
		return rows, nil
	case e.conjuncts != nil:
		for _, conjunct := range e.conjuncts {
			if rows, err = conjunct.selectRows(columns, rows); err != nil {
				return nil, err
			}
		}
		return rows, nil
	}
	result, err := e.step(columns, rows)
	if err != nil {
		return nil, err
	}
	if row := int(rows[0]); len(rows) == 1 {
		if result.IsNull(row) || !types.Values[bool](result)[row] {
			return nil, nil
		}
		return rows, nil
	}
	e.selected = rows.Where(types.Values[bool](result), true, e.selected)
	return e.selected.NotNull([]*types.Column{result}, &e.selected), nil
}

// List is several expressions over the same input.
type List struct {
	exprs   []*Expr
	results []*types.Column
}

func newList(exprs []*Expr) *List { return &List{exprs, make([]*types.Column, len(exprs))} }

// Eval evaluates each expression, as Expr.Eval does.
func (l *List) Eval(b *types.Batch) ([]*types.Column, error) { return l.eval(b.Columns, b.Rows) }

// Values evaluates each expression, as Expr.Value does.
func (l *List) Values() ([]*types.Column, error) { return l.eval(nil, types.FirstRows(1)) }

func (l *List) eval(columns []*types.Column, rows types.Selection) (_ []*types.Column, err error) {
	for i, e := range l.exprs {
		switch {
		case e.isInput:
			l.results[i] = columns[e.firstInput]
		case e.first != nil && rows[len(rows)-1] == 0:
			l.results[i] = e.first
		default:
			if l.results[i], err = e.step(columns, rows); err != nil {
				return nil, err
			}
		}
	}
	return l.results, nil
}

// Types returns the type of each expression.
func Types(exprs []*expr.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}
