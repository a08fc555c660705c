package aggregate

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var collectors = []functions.Builtin{
	functions.Aggregate("any_value", functions.Args(types.AnyElement), anyResult, functions.Fold[collection, struct{}]{
		Stretch: func(c *collection, site *functions.Site, args []*types.Column, rows types.Selection) error {
			if c.values != nil {
				return nil
			}
			return c.add(site, args, rows[:1])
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
		Stretch: (*collection).add,
		Final: func(c *collection, _ *functions.Site) (types.Array, error) {
			return build(c.values.Slice(0, c.values.Len()))
		},
	}).AcceptsNull()
}

// collection keeps the values of a group. It only appends, so earlier results stay as they are.
type collection struct{ values *types.Column }

// add keeps some rows of the last argument.
func (c *collection) add(site *functions.Site, args []*types.Column, rows types.Selection) error {
	values := args[len(args)-1]
	if c.values == nil {
		c.values = values.Type.NewColumn(len(rows))
	}
	c.values.AppendRows(values, rows)
	return site.Reserve(values.Bytes(rows))
}
