package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// operation computes a value from those of all its arguments.
type operation struct {
	kernel functions.Kernel
	strict bool // the kernel is not given a row with a NULL argument, whose result is NULL
	// newDirect, if set, is as a built-in's NewDirect. It may return nil.
	newDirect func(args []*types.Column, out *types.Column) func() error
	// unpaced is set if kernel is that under a pacer.
	unpaced functions.Kernel
}

func lenient(kernel functions.Kernel) operation { return operation{kernel: kernel} }

func strict(kernel functions.Kernel) operation { return operation{kernel: kernel, strict: true} }

// application is an operation at one place, with its buffers.
type application struct {
	operation
	args    *List
	out     *types.Column
	extent  int // of out
	present types.Selection
}

// over returns the step that applies o to the results of args or, if that is nil, to its input.
func (o operation) over(args *List, result *types.Type) Step {
	return (&application{operation: o, args: args, out: result.NewColumn(0)}).run
}

func (a *application) run(args []*types.Column, rows types.Selection) (_ *types.Column, err error) {
	if a.args != nil {
		if args, err = a.args.eval(args, rows); err != nil {
			return nil, err
		}
	}
	if a.out.ClearNulls(); a.extent != rows.Extent() {
		a.extent = rows.Extent()
		a.out.Reset(a.extent)
	}
	if a.strict && slices.ContainsFunc(args, mayHoldNull) {
		present := rows.NotNull(args, &a.present)
		if len(present) < len(rows) {
			a.out.UnionNulls(args, rows)
		}
		if rows = present; len(rows) == 0 {
			return a.out, nil
		}
	}
	return a.out, a.kernel(args, rows, a.out)
}

func mayHoldNull(c *types.Column) bool { return len(c.Nulls()) > 0 }

// Function returns the step from the arguments of a scalar function to its result.
func (s *Scope) Function(f *expr.Routine, args []*types.Type, result *types.Type, typmod types.Typmod) Step {
	return s.function(f, args, result, typmod).over(nil, result)
}

func (s *Scope) function(f *expr.Routine, args []*types.Type, result *types.Type, typmod types.Typmod) operation {
	if f.OID == 0 && builtin.Of(f).SelfContained {
		s.formats, s.knowsFormats = s.Env.Formats(), true
	}
	newKernel := func(env *functions.Env) functions.Kernel {
		return builtin.Of(f).NewKernel(&functions.Site{Env: env, Args: args, Result: result, Typmod: typmod})
	}
	o := operation{kernel: newKernel(s.Env), strict: f.Strict, newDirect: builtin.Of(f).NewDirect}
	if f.OID != 0 || f.Volatility != expr.Immutable {
		newKernel = nil
	}
	return s.paced(o, args, result, newKernel)
}

func (s *Scope) call(e *expr.Expr) operation {
	if e.Spread {
		return lenient(s.spread(e))
	}
	return s.function(e.Func, Types(e.Args), e.Type, e.Typmod)
}

// spread calls a function row by row, with the elements of its last argument as arguments.
func (s *Scope) spread(e *expr.Expr) functions.Kernel {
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
			elements := types.Values[types.Array](args[fixed])[i].Elements()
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
