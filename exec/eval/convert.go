package eval

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

func relabel(t *types.Type, arg *Expr) Step {
	view := t.NewColumn(0)
	return func(columns []*types.Column, rows types.Selection) (*types.Column, error) {
		value, err := arg.step(columns, rows)
		if err == nil {
			view.View(value, 0, rows.Extent())
		}
		return view, err
	}
}

func (s *Scope) viaText(from, to *types.Type) operation {
	if !from.Varies() && isPlainString(to) {
		return strict(reparse(s.Env, to))
	}
	newKernel := func(env *functions.Env) functions.Kernel { return reparse(env, to) }
	if !printsAlone(from) || !printsAlone(to) {
		newKernel = nil
	}
	return s.paced(strict(reparse(s.Env, to)), []*types.Type{from, types.Text.Type}, to, newKernel)
}

func isPlainString(t *types.Type) bool { return t == types.Text.Type || t == types.Varchar.Type }

const shortText = 64

func reparse(env *functions.Env, t *types.Type) functions.Kernel {
	var text []byte
	var short types.Strings
	var parser types.Parser
	parsed := t.NewColumn(0)
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		parser = types.Parser{Expected: len(rows)}
		for i := range rows.All() {
			text = args[0].FormatText(env.Context, text[:0], i)
			if isPlainString(t) && len(text) <= shortText {
				types.Values[string](out)[i] = short.Copy(text)
				continue
			}
			parsed.Reset(0)
			if err := parser.Parse(env.Context, parsed, text, types.NoTypmod, false); err != nil {
				return err
			}
			out.Set(i, parsed, 0)
		}
		return nil
	}
}

//go:noinline
func fit(typmod types.Typmod, explicit bool) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		out.CopyRows(args[0], rows)
		return out.Fit(rows, typmod, explicit)
	}
}

// mapArray evaluates its body over the elements of each array, beside copies of whatever else the
// body reads from that array's row.
func (s *Scope) mapArray(e *expr.Expr, layout []*expr.Expr) *Expr {
	inner := []*expr.Expr{{Kind: expr.Var, ID: e.ID}}
	e.Args[1].FreeVars(func(v *expr.Expr) {
		if Position(layout, v) >= 0 && Position(inner, v) < 0 {
			inner = append(inner, v)
		}
	})
	inputs := append([]*expr.Expr{e.Args[0]}, inner[1:]...)
	args, body := s.CompileList(inputs, layout), s.Compile(e.Args[1], inner)

	compiled := &Expr{Type: e.Type, firstInput: noInput}
	for _, arg := range args.exprs {
		compiled.firstInput = min(compiled.firstInput, arg.firstInput)
	}
	if body.firstInput == volatileInput {
		compiled.firstInput = volatileInput
	}
	compiled.step = lenient(s.mapElements(body, Types(inputs), e.Type.Underlying().Elem)).over(args, e.Type)
	return compiled
}

func (s *Scope) mapElements(body *Expr, argTypes []*types.Type, elem *types.Type) functions.Kernel {
	columns := types.NewColumns(append([]*types.Type{argTypes[0].Underlying().Elem}, argTypes[1:]...))
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		for i := range rows.All() {
			if args[0].IsNull(i) {
				out.SetNull(i)
				continue
			}
			array := types.Values[types.Array](args[0])[i]
			mapped := elem.NewColumn(array.Len())
			for lo, hi := range types.Batches(array.Len()) {
				columns[0].View(array.Part(lo, hi).Span())
				for k := 1; k < len(args); k++ {
					columns[k].Fill(hi-lo, args[k], i)
				}
				part, err := body.step(columns, types.FirstRows(hi-lo))
				if err = cmp.Or(err, s.Env.Interrupted()); err != nil {
					return err
				}
				mapped.AppendRange(part, 0, hi-lo)
			}
			types.Values[types.Array](out)[i] = array.With(mapped)
		}
		return nil
	}
}
