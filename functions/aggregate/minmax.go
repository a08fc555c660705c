package aggregate

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/types"
)

// MinMax returns min and max for an ordered type, which may be polymorphic.
func MinMax[T any](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{extreme("min", t, -1), extreme("max", t, 1)}
}

// extreme keeps the value that lies furthest in direction. Of equal values it keeps the last or, as
// PostgreSQL does for character(n), the first.
func extreme[T any](name string, t types.Of[T], direction int) functions.Builtin {
	margin := branchless.OneIf(t.Is(types.Bpchar))
	actual := func(c *types.Column) types.Of[T] { return types.Of[T]{Type: c.Type.Underlying()} }
	return functions.Aggregate(name, functions.Args(t), t, functions.Fold[T, T]{
		Loop: func(groups []functions.Group[T], args []*types.Column, rows types.Selection, numbers []int32) error {
			if err := args[0].Type.CheckOrdered(); err != nil {
				return err
			}
			values, compare := types.Values[T](args[0]), actual(args[0]).Def().Compare
			for _, i := range rows {
				g := &groups[numbers[i]]
				if best := g.Next(); g.Rows == 1 || compare(values[i], *best)*direction >= margin {
					*best = values[i]
				}
			}
			return nil
		},
		Undo: func(best *T, r functions.Row) bool {
			return actual(r.Columns[0]).Def().Compare(functions.Arg[T](r, 0), *best) != 0
		},
		Final: itself[T],
	}).InAnyOrder().From(t.Extension)
}
