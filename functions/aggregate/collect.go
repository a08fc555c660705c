package aggregate

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var collectors = []functions.Builtin{
	functions.Aggregate("any_value", functions.Args(types.AnyElement), anyResult, functions.Fold[collection, struct{}]{
		Step: func(c *collection, r functions.Row) error {
			if c.values != nil {
				return nil
			}
			return c.add(r, 0)
		},
		Emit: func(c *collection, _ *functions.Site, out *types.Column) error {
			out.AppendRow(c.values, 0)
			return nil
		},
	}),
	arrayAgg(types.AnyNonArray, func(values *types.Column) (types.Array, error) { return types.NewArray(values), nil }),
	arrayAgg(types.AnyArray, types.Accumulate),
}

func arrayAgg(input types.Ref, build func(values *types.Column) (types.Array, error)) functions.Builtin {
	return functions.Aggregate("array_agg", functions.Args(input), types.AnyArray, functions.Fold[collection, types.Array]{
		Step: func(c *collection, r functions.Row) error { return c.add(r, 0) },
		Final: func(c *collection, _ *functions.Site) (types.Array, error) {
			return build(c.values.Slice(0, c.values.Len()))
		},
	}).AcceptsNull()
}

// collection keeps the values of a group. It only appends, so earlier results stay as they are.
type collection struct{ values *types.Column }

// add keeps argument n.
func (c *collection) add(r functions.Row, n int) error {
	if c.values == nil {
		c.values = r.Columns[n].Type.NewColumn(1)
	}
	c.values.AppendRow(r.Columns[n], r.Index)
	return r.Reserve(r.Columns[n].RowBytes(r.Index))
}
