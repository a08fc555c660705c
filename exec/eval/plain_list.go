package eval

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// isPlainList reports whether e makes an array of one dimension from constants and parameters, as an
// IN list does.
func isPlainList(e *expr.Expr) bool {
	return e.Kind == expr.ArrayOf && len(e.Args) > 0 && !isStack(e) &&
		!slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Kind != expr.Const && arg.Kind != expr.Param })
}

// plainList gathers such an array without compiling its elements, of which there may be very many.
func (s *Scope) plainList(e *expr.Expr) *Expr {
	return &Expr{Type: e.Type, firstInput: noInput, step: func([]*types.Column, types.Selection) (*types.Column, error) {
		elements := e.Type.Underlying().Elem.NewColumn(len(e.Args))
		for _, arg := range e.Args {
			value := arg.Value
			if arg.Kind == expr.Param {
				value = s.Params[arg.Index]
			}
			elements.AppendRow(value, 0)
		}
		return types.Wrap(e.Type, []types.Array{types.NewArray(elements)}, nil), nil
	}}
}
