package operator

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

func (b builder) project(node *plan.Project) operator {
	mark := b.scope.Mark()
	exprs := b.compileList(node.Exprs, node.Input)
	t := b.transform(node.Input, mark, func(in, out *types.Batch) (err error) {
		out.Rows = in.Rows
		out.Columns, err = exprs.Eval(in)
		return err
	})
	if t.volatile && callsInteract(node.Exprs) {
		t.pace = singleRows
	}
	return t
}

// callsInteract reports whether one call among exprs may see the effect of another, so that computing
// them a column at a time would show: two on the same sequence, or any beside a user's volatile function.
func callsInteract(exprs []*expr.Expr) bool {
	var sequences []*expr.Expr
	calls, opaque := 0, false
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool {
		return e.Contains(func(call *expr.Expr) bool {
			if call.Func == nil || call.Func.Volatility != expr.Volatile {
				return false
			}
			calls, opaque = calls+1, opaque || call.Func.OID != 0 || call.Func.Name == "lastval"
			if len(call.Args) > 0 && call.Args[0].Type.Is(types.RegClass) {
				if slices.ContainsFunc(sequences, call.Args[0].Equal) {
					return true
				}
				sequences = append(sequences, call.Args[0])
			}
			return opaque && calls > 1
		})
	})
}
