package aggregate

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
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
	functions.Aggregate("array_agg", functions.Args(types.AnyNonArray), types.AnyArray, functions.Fold[collection, types.Array]{
		Step:  func(c *collection, r functions.Row) error { return c.add(r, 0) },
		Undo:  func(c *collection, _ functions.Row) bool { c.values.View(c.values, 1, c.values.Len()); return true },
		Final: func(c *collection, _ *functions.Site) (types.Array, error) { return types.NewArray(c.snapshot()), nil },
	}).AcceptsNull(),
	functions.Aggregate("array_agg", functions.Args(types.AnyArray), types.AnyArray, functions.Fold[stack, types.Array]{
		Step: (*stack).add,
		Final: func(s *stack, _ *functions.Site) (types.Array, error) {
			return types.Array{Elements: s.snapshot(), Dims: slices.Clone(s.dims)}, nil
		},
	}).AcceptsNull(),
}

// collection keeps the values of a group. It only appends, so earlier results stay as they are.
type collection struct{ values *types.Column }

// add keeps argument n.
func (c *collection) add(r functions.Row, n int) error {
	if c.values == nil {
		c.values = r.Columns[n].Type.NewColumn(1)
	}
	c.values.AppendRow(r.Columns[n], r.Index)
	return reserve(r, n)
}

func (c *collection) snapshot() *types.Column { return c.values.Slice(0, c.values.Len()) }

// stack joins arrays of one shape along a new first dimension.
type stack struct {
	collection
	dims []types.Dimension
}

func (s *stack) add(r functions.Row) error {
	if r.IsNull(0) {
		return pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
	}
	a := functions.Arg[types.Array](r, 0)
	switch {
	case s.values == nil && len(a.Dims) == 0:
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate empty arrays")
	case s.values == nil:
		s.values, s.dims = a.Elements.Type.NewColumn(0), append([]types.Dimension{{Lower: 1}}, a.Dims...)
	case !slices.Equal(s.dims[1:], a.Dims):
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
	}
	s.dims[0].Length++
	if _, err := types.CountElements(s.dims); err != nil {
		return err
	}
	s.values.AppendRange(a.Elements, 0, a.Elements.Len())
	return reserve(r, 0)
}

// reserve counts the memory of argument n against the statement.
func reserve(r functions.Row, n int) error { return r.Reserve(r.Columns[n].RowBytes(r.Index)) }
