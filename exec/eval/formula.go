package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Formula is an expression without subqueries, on parameters that it takes as input columns. It
// runs without a plan, and keeps its buffers from one evaluation to the next.
type Formula struct {
	Expr          *expr.Expr
	CallsUserCode bool

	env    *functions.Env
	layout []*expr.Expr // a variable for each parameter in use
	params []int
	// varies is set if a part that has no input may differ the next time, as now().
	varies bool
	idle   *evaluator // nil while in use, because a function may call itself
}

// evaluator is a compiled formula.
type evaluator struct {
	scope    Scope
	compiled *Expr
	input    types.Batch
}

// NewFormula returns the formula of e, which has no subqueries.
func NewFormula(env *functions.Env, e *expr.Expr) *Formula {
	f := &Formula{env: env}
	f.Expr = e.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind != expr.Param {
			return nil
		}
		if !slices.Contains(f.params, e.Index) {
			f.params, f.layout = append(f.params, e.Index), append(f.layout, expr.NewVar(e.Name, e.Type, e.Typmod))
		}
		return f.layout[slices.Index(f.params, e.Index)]
	})
	f.CallsUserCode = f.Expr.Contains(func(e *expr.Expr) bool { return e.Func != nil && e.Func.OID != 0 })
	f.varies = f.Expr.Contains(func(e *expr.Expr) bool {
		usesInput := func(e *expr.Expr) bool { return slices.ContainsFunc(f.layout, e.Equal) }
		return (e.Kind == expr.ViaText || e.Func != nil && e.Func.Volatility == expr.Stable) && !e.Contains(usesInput)
	})
	return f
}

// FormulaOf returns the formula that is all of a query, or nil.
func FormulaOf(env *functions.Env, q *expr.Query) *Formula {
	needsPlan := func(e *expr.Expr) bool {
		return e.Kind == expr.Subquery || e.Func != nil && e.Func.Class != expr.Scalar
	}
	if q.From != nil || q.With != nil || q.Where != nil || q.Grouping != nil || q.Windows != nil || q.OrderBy != nil ||
		q.Limit != nil || q.Offset != nil || len(q.Outputs) != 1 || q.Outputs[0].Expr.Contains(needsPlan) {
		return nil
	}
	return NewFormula(env, q.Outputs[0].Expr)
}

// Apply evaluates the formula for rows of params, and lends the result to use.
func (f *Formula) Apply(params []*types.Column, rows types.Selection, use func(*types.Column)) error {
	v := f.idle
	if f.idle = nil; v == nil || v.scope.Outdated() {
		v = &evaluator{scope: Scope{Env: f.env}, input: types.Batch{Columns: make([]*types.Column, len(f.params))}}
		v.compiled = v.scope.Compile(f.Expr, f.layout)
	} else if f.varies {
		v.scope.Restart(nil)
	}
	for k, i := range f.params {
		v.input.Columns[k] = params[i]
	}
	v.input.Rows = rows
	result, err := v.compiled.Eval(&v.input)
	if err != nil {
		return err
	}
	use(result)
	f.idle = v
	return nil
}
