package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// connective is AND, or OR if true is the decisive value.
func connective(args []*Expr, decisive bool) Step {
	var (
		values, nulls []bool
		open          types.Selection
	)
	out := types.Bool.Column()
	return func(columns []*types.Column, rows types.Selection) (*types.Column, error) {
		n, anyNull := rows.Extent(), false
		values, nulls = slices.Grow(values[:0], n)[:n], slices.Grow(nulls[:0], n)[:n]
		for _, i := range rows {
			values[i], nulls[i] = !decisive, false
		}
		for _, arg := range args {
			operand, err := arg.step(columns, rows)
			if err != nil {
				return nil, err
			}
			truths := types.Values[bool](operand)
			open = open[:0]
			for _, i := range rows {
				switch {
				case operand.IsNull(int(i)):
					nulls[i], anyNull, open = true, true, append(open, i)
				case truths[i] == decisive:
					values[i], nulls[i] = decisive, false
				default:
					open = append(open, i)
				}
			}
			if rows = open; len(rows) == 0 {
				break
			}
		}
		if !anyNull {
			nulls = nulls[:0]
		}
		types.Rewrap(out, values, nulls)
		return out, nil
	}
}

// choose is CASE.
func choose(t *types.Type, args []*Expr) Step {
	out := t.NewColumn(0)
	var open types.Selection
	return func(columns []*types.Column, rows types.Selection) (_ *types.Column, err error) {
		out.Reset(rows.Extent())
		for arms := args; len(rows) > 0; {
			chosen := rows
			if len(arms) > 1 {
				if chosen, err = arms[0].selectRows(columns, rows); err != nil {
					return nil, err
				}
				arms = arms[1:]
			}
			if len(chosen) > 0 {
				result, err := arms[0].step(columns, chosen)
				if err != nil {
					return nil, err
				}
				out.CopyRows(result, chosen)
				open = rows.Without(chosen, open)
				rows = open
			}
			arms = arms[1:]
		}
		return out, nil
	}
}

func coalesce(t *types.Type, args []*Expr) Step {
	out := t.NewColumn(0)
	var open types.Selection
	return func(columns []*types.Column, rows types.Selection) (*types.Column, error) {
		out.Reset(rows.Extent())
		for _, arg := range args {
			value, err := arg.step(columns, rows)
			if err != nil {
				return nil, err
			}
			out.CopyRows(value, rows)
			if len(value.Nulls()) == 0 {
				break
			}
			open = rows.Where(value.Nulls(), true, open)
			if rows = open; len(rows) == 0 {
				break
			}
		}
		return out, nil
	}
}

func not(args []*types.Column, rows types.Selection, out *types.Column) error {
	x, r := types.Values[bool](args[0]), types.Values[bool](out)
	for _, i := range rows {
		r[i] = !x[i]
	}
	return nil
}

func isNull(args []*types.Column, rows types.Selection, out *types.Column) error {
	r := types.Values[bool](out)
	for i := range rows.All() {
		r[i] = args[0].IsNull(i)
	}
	return nil
}

func isDistinct(args []*types.Column, rows types.Selection, out *types.Column) error {
	r := types.Values[bool](out)
	for i := range rows.All() {
		r[i] = args[0].Compare(i, args[1], i) != 0
	}
	return nil
}

// extreme is GREATEST for sign 1 and LEAST for -1.
func extreme(sign int) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		out.CopyRows(args[0], rows)
		for _, arg := range args[1:] {
			for i := range rows.All() {
				if !arg.IsNull(i) && (out.IsNull(i) || sign*arg.Compare(i, out, i) > 0) {
					out.Set(i, arg, i)
				}
			}
		}
		return nil
	}
}

func requirement(failure *pgerr.Error) Step {
	return func(args []*types.Column, rows types.Selection) (*types.Column, error) {
		holds := types.Values[bool](args[1])
		for i := range rows.All() {
			if !args[1].IsNull(i) && !holds[i] {
				return nil, pgerr.From(failure)
			}
		}
		return args[0], nil
	}
}
