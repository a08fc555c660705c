package eval

import (
	"cmp"
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// arrayAt returns the array in a row, taking NULL as the empty array.
func arrayAt(c *types.Column, row int) types.Array {
	if c.IsNull(row) {
		return types.NewArray(c.Type.Underlying().Elem.NewColumn(0))
	}
	return types.Values[types.Array](c)[row]
}

// isStack reports whether ARRAY[...] is made of arrays.
func isStack(e *expr.Expr) bool { return len(e.Args) > 0 && e.Args[0].Type.Is(e.Type) }

func arrayOf(e *expr.Expr) functions.Kernel {
	elem := e.Type.Underlying().Elem
	if isStack(e) {
		return stack
	}
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		// The arrays of one batch share their memory.
		n := len(args)
		elements, arrays := elem.NewColumn(n*len(rows)), types.Values[types.Array](out)
		elements.Reset(n * len(rows))
		for position, arg := range args {
			for k, i := range rows {
				elements.Set(k*n+position, arg, int(i))
			}
		}
		for k, i := range rows {
			arrays[i] = types.ArrayIn(elements, k*n, k*n+n)
		}
		return nil
	}
}

func stack(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
	parts := make([]types.Array, len(args))
	for i := range rows.All() {
		for k, arg := range args {
			parts[k] = arrayAt(arg, i)
		}
		if types.Values[types.Array](out)[i], err = types.Stack(parts); err != nil {
			return err
		}
	}
	return nil
}

// subscripts has room for the bounds of a slice along every dimension.
type subscripts [2 * types.MaxDimensions]int32

func (s *subscripts) read(args []*types.Column, row int) []int32 {
	list := s[:0]
	for _, arg := range args {
		list = append(list, types.Values[int32](arg)[row])
	}
	return list
}

func element(args []*types.Column, rows types.Selection, out *types.Column) error {
	var buffer subscripts
	arrays := types.Values[types.Array](args[0])
	for _, i := range rows {
		if at, ok := arrays[i].Find(buffer.read(args[1:], int(i))); ok {
			elements, row := arrays[i].At(at)
			out.Set(int(i), elements, row)
		} else {
			out.SetNull(int(i))
		}
	}
	return nil
}

func directElement(args []*types.Column, out *types.Column) func() error {
	subscripts := lists.Map(args[1:], func(c *types.Column) *int32 { return &types.Values[int32](c)[0] })
	return out.ElementMover(&types.Values[types.Array](args[0])[0], subscripts...)
}

func slice(args []*types.Column, rows types.Selection, out *types.Column) error {
	var buffer subscripts
	for i := range rows.All() {
		types.Values[types.Array](out)[i] = arrayAt(args[0], i).Slice(buffer.read(args[1:], i))
	}
	return nil
}

// assignment returns array with one row of value stored at the subscripts.
type assignment func(array types.Array, subscripts []int32, value *types.Column, row int) (types.Array, error)

func setElement(array types.Array, subscripts []int32, value *types.Column, row int) (types.Array, error) {
	if !follows(array, subscripts) {
		return array.WithElement(subscripts, value.Slice(row, row+1))
	}
	own := array.With(array.Extension(array.Elem(), 1)).Shaped(array.Dims()...)
	return lengthened(own, gapBefore(array, subscripts[0]), value, row, row+1)
}

// lengthened appends gap NULLs and rows of values to an array of one dimension, whose column and shape nobody shares.
func lengthened(array types.Array, gap int, values *types.Column, lo, hi int) (types.Array, error) {
	elements, _, end := array.Span()
	longer := [1]types.Dimension{{Length: int32(min(end+gap+hi-lo, math.MaxInt32)), Lower: array.Dims()[0].Lower}}
	count, err := types.CountElements(longer[:])
	if err == nil && elements.Spare() < gap+hi-lo {
		err = elements.Type.AllotElements(count)
	}
	if err != nil {
		return array, err
	}
	if gap > 0 {
		elements.Pad(end + gap)
	}
	for i := range gap {
		elements.SetNull(end + i)
	}
	elements.AppendRange(values, lo, hi)
	return array.Grown(), nil
}

// follows reports whether subscripts lie past the end of an array of one dimension.
func follows(array types.Array, subscripts []int32) bool {
	return array.Rank() == 1 && len(subscripts) == 1 && subscripts[0] < math.MaxInt32 && gapBefore(array, subscripts[0]) >= 0
}

func gapBefore(array types.Array, subscript int32) int {
	return int(subscript) - int(array.Dims()[0].Upper()) - 1
}

func setSlice(array types.Array, bounds []int32, value *types.Column, row int) (types.Array, error) {
	if value.IsNull(row) {
		return array, nil
	}
	return array.WithSlice(bounds, arrayAt(value, row).Elements())
}

func (s *Scope) assign(store assignment) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
		var buffer subscripts
		for _, row := range rows {
			i := int(row)
			if types.AnyNull(args[2:], i) {
				return pgerr.New(pgerr.NullValueNotAllowed, "array subscript in assignment must not be null")
			}
			types.Values[types.Array](out)[i], err = store(arrayAt(args[0], i), buffer.read(args[2:], i), args[1], i)
			if err = cmp.Or(err, s.Env.Interrupted()); err != nil {
				return err
			}
		}
		return nil
	}
}
