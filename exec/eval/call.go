package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/functions/sequence"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// lenient runs a kernel on every selected row.
func lenient(t *types.Type, kernel functions.Kernel) Step {
	out := t.NewColumn(0)
	return func(args []*types.Column, rows types.Selection) (*types.Column, error) {
		out.Reset(rows.Extent())
		return out, kernel(args, rows, out)
	}
}

// strict runs a kernel on the rows without a NULL argument, and makes the others NULL.
func strict(t *types.Type, kernel functions.Kernel) Step {
	out := t.NewColumn(0)
	var buffer types.Selection
	return func(args []*types.Column, rows types.Selection) (*types.Column, error) {
		out.Reset(rows.Extent())
		present := rows.NotNull(args, &buffer)
		if len(present) < len(rows) {
			out.UnionNulls(args, rows)
		}
		if len(present) == 0 {
			return out, nil
		}
		return out, kernel(args, present, out)
	}
}

// Function returns the step from the arguments of a scalar function to its result.
func (s *Scope) Function(f *expr.Routine, args []*types.Type, result *types.Type, typmod types.Typmod) Step {
	// A kernel may keep what it has learnt of settings or of the catalog for as long as a statement lasts.
	if f.OID == 0 && builtin.Of(f).SelfContained {
		s.formats, s.knowsFormats = s.Env.Formats(), true
	} else {
		s.once = s.once || f.OID != 0 || f.Volatility != expr.Immutable && len(args) > 0 && !sequence.Draws(f.Name)
	}
	newKernel := func(env *functions.Env) functions.Kernel {
		return builtin.Of(f).NewKernel(&functions.Site{Env: env, Args: args, Result: result, Typmod: typmod})
	}
	kernel := newKernel(s.Env)
	if f.OID != 0 || f.Volatility != expr.Immutable {
		newKernel = nil
	}
	if kernel = s.pacedApart(args, result, kernel, newKernel); f.Strict {
		return strict(result, kernel)
	}
	return lenient(result, kernel)
}

func (s *Scope) call(e *expr.Expr) Step {
	if e.Spread {
		return lenient(e.Type, s.spread(e))
	}
	return s.Function(e.Func, Types(e.Args), e.Type, e.Typmod)
}

// spread calls a function row by row, with the elements of its last argument as arguments.
func (s *Scope) spread(e *expr.Expr) functions.Kernel {
	s.once = true
	fixed := len(e.Args) - 1
	elem := e.Args[fixed].Type.Underlying().Elem
	withArity := functions.Memo(func(elements int) (Step, error) {
		argTypes := append(Types(e.Args[:fixed]), slices.Repeat([]*types.Type{elem}, elements)...)
		return s.Function(e.Func, argTypes, e.Type, e.Typmod), nil
	})
	var spread []*types.Column
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		for i := range rows.All() {
			if args[fixed].IsNull(i) {
				out.SetNull(i)
				continue
			}
			spread = spread[:0]
			for _, arg := range args[:fixed] {
				spread = append(spread, arg.Slice(i, i+1))
			}
			elements := types.Values[types.Array](args[fixed])[i].Elements
			for k := range elements.Len() {
				spread = append(spread, elements.Slice(k, k+1))
			}
			apply, _ := withArity(elements.Len())
			result, err := apply(spread, types.FirstRows(1))
			if err != nil {
				return err
			}
			out.Set(i, result, 0)
		}
		return nil
	}
}

// chained returns a call with the arguments of like calls in its first one, if its function takes that.
func chained(e *expr.Expr) *expr.Expr {
	if e.Func.OID != 0 || !builtin.Of(e.Func).Chains {
		return e
	}
	var args []*expr.Expr
	first := e
	for ; first.Kind == expr.Call && first.Func.OID == 0 && first.Func.ID == e.Func.ID; first = first.Args[0] {
		args = append(args, first.Args[1])
	}
	args = append(args, first)
	slices.Reverse(args)
	return expr.NewCall(e.Func, e.Type, args...)
}
