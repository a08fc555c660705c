package eval

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// connective is AND, or OR if true is the decisive value.
//
//go:noinline
func connective(args []*Expr, decisive bool) Step {
	out := types.Bool.Column()
	var open types.Selection
	return func(columns []*types.Column, rows types.Selection) (*types.Column, error) {
		started := false // out is needed only once the rows part ways, or meet a NULL
		for k, arg := range args {
			operand, err := arg.step(columns, rows)
			if err != nil {
				return nil, err
			}
			if row := int(rows[0]); !started {
				isPlain := len(rows) == 1 && !operand.IsNull(row)
				if k == len(args)-1 || isPlain && types.Values[bool](operand)[row] == decisive {
					return operand, nil
				}
				if isPlain {
					continue
				}
				started = true
				out.Reset(rows.Extent())
			}
			combine(out, operand, rows, decisive)
			open = rows.Where(types.Values[bool](out), !decisive, open)
			if rows = open; len(rows) == 0 {
				break
			}
		}
		return out, nil
	}
}

// combine folds an operand into undecided rows. Those that stay so hold !decisive, even if NULL.
func combine(out, operand *types.Column, rows types.Selection, decisive bool) {
	truths, r := types.Values[bool](operand), types.Values[bool](out)
	if len(operand.Nulls())+len(out.Nulls()) == 0 {
		out.CopyRows(operand, rows)
		return
	}
	for i := range rows.All() {
		if r[i] = !decisive; operand.IsNull(i) {
			out.SetNull(i)
		} else if truths[i] == decisive {
			out.Set(i, operand, i)
		}
	}
}

// choose is CASE.
func choose(t *types.Type, args []*Expr) Step {
	out := t.NewColumn(0)
	var open types.Selection
	return func(columns []*types.Column, rows types.Selection) (_ *types.Column, err error) {
		all := len(rows)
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
				if err != nil || len(chosen) == all && result.Type == t {
					return result, err
				}
				if len(rows) == all {
					out.Reset(rows.Extent())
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
		for k, arg := range args {
			value, err := arg.step(columns, rows)
			if err != nil || k == 0 && !mayHoldNull(value) && value.Type == t {
				return value, err
			}
			if k == 0 {
				out.Reset(rows.Extent())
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
//
//go:noinline
func extreme(sign int) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		out.CopyRows(args[0], rows)
		for _, arg := range args[1:] {
			for _, row := range rows {
				i := int(row)
				if !arg.IsNull(i) && (out.IsNull(i) || sign*arg.Compare(i, out, i) > 0) {
					out.Set(i, arg, i)
				}
			}
		}
		return nil
	}
}

func requirement(list *List, failure *pgerr.Error) Step {
	return func(columns []*types.Column, rows types.Selection) (*types.Column, error) {
		args, err := list.eval(columns, rows)
		if err != nil {
			return nil, err
		}
		holds := types.Values[bool](args[1])
		for _, row := range rows {
			i := int(row)
			if !args[1].IsNull(i) && !holds[i] {
				return nil, pgerr.From(failure)
			}
		}
		return args[0], nil
	}
}
