package array

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	compatibleArray, compatibleElement = types.AnyCompatibleArray, types.AnyCompatible

	constructors = []functions.Builtin{
		functions.Rowwise("array_append", functions.Args(compatibleArray, compatibleElement), compatibleArray, appendElement).Operator("||").AcceptsNull(),
		functions.Stateful("array_prepend", functions.Args(compatibleElement, compatibleArray), compatibleArray, newPrepender).Operator("||").AcceptsNull(),
		functions.Stateful("array_cat", functions.Args(compatibleArray, compatibleArray), compatibleArray, newConcatenator).Operator("||").AcceptsNull(),
		functions.Rowwise("array_fill", functions.Args(types.AnyElement, types.Int4.Array), types.AnyArray, fill).AcceptsNull(),
		functions.Rowwise("array_fill", functions.Args(types.AnyElement, types.Int4.Array, types.Int4.Array), types.AnyArray, fill).AcceptsNull(),
		functions.Strict2("trim_array", types.AnyArray, types.Int4, types.AnyArray, trim),
	}
)

var errNotFlat = pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array")

func appendElement(r functions.Row) (types.Array, error) {
	a := arrayArg(r, 0)
	if a.Rank() > 1 {
		return a, errNotFlat
	}
	elements := a.Extension(r.Result.Underlying().Elem, 1)
	elements.AppendRow(r.Columns[1], r.Index)
	return resized(a, elements)
}

// headroom lets a call site put elements before its own last result, as in a loop, without copying that.
type headroom struct {
	last   *types.Column
	memory *types.Column // if set, ends in last
}

func (h *headroom) made(a types.Array) bool {
	elements, _, _ := a.Span()
	return elements == h.last && elements.Len() == a.Len()
}

// prepend returns rows lo to hi-1 of added followed by the elements of a. The result is never Extensible.
func (h *headroom) prepend(r functions.Row, added *types.Column, lo, hi int, a types.Array) *types.Column {
	length := hi - lo + a.Len()
	if !h.made(a) || h.memory == nil || h.memory.Len() < length {
		spare := 0
		if h.made(a) {
			spare = length / 2
		}
		h.memory = newElements(r, spare+length)
		h.memory.Pad(spare + hi - lo)
		h.memory.AppendRange(a.Span())
	}
	start := h.memory.Len() - length
	for i := lo; i < hi; i++ {
		h.memory.Set(start+i-lo, added, i)
	}
	if h.last = h.memory; start > 0 {
		h.last = h.memory.Slice(start, start+length)
	}
	return h.last
}

func newPrepender(*functions.Site) func(functions.Row) (types.Array, error) {
	var h headroom
	return func(r functions.Row) (types.Array, error) {
		a := arrayArg(r, 1)
		if a.Rank() > 1 {
			return a, errNotFlat
		}
		return resized(a, h.prepend(r, r.Columns[0], r.Index, r.Index+1, a))
	}
}

func newConcatenator(*functions.Site) func(functions.Row) (types.Array, error) {
	return new(headroom).concatenate
}

func (h *headroom) concatenate(r functions.Row) (types.Array, error) {
	a, b := arrayArg(r, 0), arrayArg(r, 1)
	switch {
	case r.IsNull(0) && r.IsNull(1):
		return a, functions.ErrNull
	case a.Rank() == 0:
		return b, nil
	case b.Rank() == 0:
		return a, nil
	}
	outer, err := outerOperand(a, b)
	if err = cmp.Or(err, a.Elem().AllotElements(a.Len()+b.Len())); err != nil {
		return a, err
	}
	if h.made(b) && a.Len() < b.Len() {
		first, lo, hi := a.Span()
		return resized(outer, h.prepend(r, first, lo, hi, b))
	}
	h.last, h.memory = a.Extension(r.Result.Underlying().Elem, b.Len()), nil
	h.last.AppendRange(b.Span())
	return resized(outer, h.last)
}

// outerOperand returns the operand whose first dimension a concatenation extends.
func outerOperand(a, b types.Array) (types.Array, error) {
	incompatible := func(format string, args ...any) (types.Array, error) {
		return a, pgerr.New(pgerr.ArraySubscriptError, "cannot concatenate incompatible arrays").
			WithDetail("Arrays "+format+" are not compatible for concatenation.", args...)
	}
	outer, inner := a, b
	if b.Rank() > a.Rank() {
		outer, inner = b, a
	}
	switch extra := outer.Rank() - inner.Rank(); {
	case extra > 1:
		return incompatible("of %d and %d dimensions", a.Rank(), b.Rank())
	case extra == 1 && !slices.Equal(outer.Dims()[1:], inner.Dims()):
		return incompatible("with differing dimensions")
	case extra == 0 && !slices.Equal(outer.Dims()[1:], inner.Dims()[1:]):
		return incompatible("with differing element dimensions")
	}
	return outer, nil
}

func fill(r functions.Row) (types.Array, error) {
	dims, err := requestedShape(r)
	if err != nil {
		return types.Array{}, err
	}
	count, err := types.CountElements(dims)
	elements := newElements(r, min(count, types.BatchSize))
	switch {
	case err != nil || count == 0:
		return types.NewArray(elements), err
	case count*r.Columns[0].RowBytes(r.Index) >= limit.ValueSize.Get():
		return types.Array{}, pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", limit.ValueSize.Get()-1)
	}
	if err := elements.Type.AllotElements(count); err != nil {
		return types.Array{}, err
	}
	elements.Fill(count, r.Columns[0], r.Index)
	return types.NewArray(elements).Shaped(dims...), nil
}

// requestedShape reads the lengths and the optional lower bounds that are passed to array_fill.
func requestedShape(r functions.Row) ([]types.Dimension, error) {
	wrongSubscripts := func(detail string) error {
		return pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts").WithDetail("%s", detail)
	}
	if r.IsNull(1) || r.IsNull(len(r.Columns)-1) {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	lists := make([][]int32, 0, 2)
	for n := 1; n < len(r.Columns); n++ {
		list := functions.Arg[types.Array](r, n)
		switch {
		case list.Rank() > 1:
			return nil, wrongSubscripts("Dimension array must be one dimensional.")
		case list.HasNull():
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null")
		case n > 1 && list.Len() != len(lists[0]):
			return nil, wrongSubscripts("Low bound array has different size than dimensions array.")
		}
		lists = append(lists, types.Elements[int32](list))
	}
	dims := make([]types.Dimension, len(lists[0]))
	for i, length := range lists[0] {
		dims[i] = types.Dimension{Length: length, Lower: 1}
		if len(lists) > 1 {
			dims[i].Lower = lists[1][i]
		}
	}
	return dims, nil
}

func trim(a types.Array, n int32) (types.Array, error) {
	if n < 0 || int(n) > outerLength(a) {
		return a, pgerr.New(pgerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", outerLength(a))
	}
	trimmed, err := resized(a, a.Part(0, a.Len()-int(n)*stride(a)).Elements())
	return countedFromOne(trimmed, a.Rank()), err
}
