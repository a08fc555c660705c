package types

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// The methods in this file take the bounds of a slice as lower, upper, lower, upper and so on, with
// the extreme int32 for one that is absent.

func (d Dimension) covers(other Dimension) bool {
	return d.Lower <= other.Lower && other.Upper() <= d.Upper()
}

// between returns the dimension from lower to upper. One that is too long stays too long.
func between(lower, upper int32) Dimension {
	return Dimension{Length: int32(max(0, min(int64(upper)-int64(lower)+1, math.MaxInt32))), Lower: lower}
}

func subscriptError(message string) *pgerr.Error {
	return pgerr.New(pgerr.ArraySubscriptError, "%s", message)
}

// Find returns which element has the given subscripts, counted from 0, if there is one.
func (a Array) Find(subscripts []int32) (at int, ok bool) {
	if a.shape == nil {
		return int(subscripts[0]) - 1, len(subscripts) == 1 && subscripts[0] >= 1 && subscripts[0] <= a.length
	}
	if len(subscripts) != len(*a.shape) {
		return 0, false
	}
	for i, d := range *a.shape {
		if subscripts[i] < d.Lower || subscripts[i] > d.Upper() {
			return 0, false
		}
		at = at*int(d.Length) + int(subscripts[i]-d.Lower)
	}
	return at, true
}

// Slice returns the part of a that lies within bounds, counted from 1.
func (a Array) Slice(bounds []int32) Array {
	dims := a.Dims()
	if len(bounds) > 2*len(dims) {
		return NewArray(a.Elem().NewColumn(0))
	}
	box, count := append(make([]Dimension, 0, MaxDimensions), dims...), 1
	for i, d := range dims {
		if i < len(bounds)/2 {
			box[i] = between(max(bounds[2*i], d.Lower), min(bounds[2*i+1], d.Upper()))
		}
		count *= int(box[i].Length)
	}
	elements := a.Elem().NewColumn(count)
	if count > 0 {
		eachRun(dims, box, 0, func(lo, hi int) { elements.AppendRange(a.Part(lo, hi).Span()) })
	}
	for i := range box {
		box[i].Lower = 1
	}
	return NewArray(elements).Shaped(box...)
}

// Part returns the list of elements lo to hi-1, without copying.
func (a Array) Part(lo, hi int) Array {
	return Array{a.column, a.start + int32(lo), int32(hi - lo), nil}
}

// leastExtension spares a list that grows from nothing its first moves.
const leastExtension = 4

// Extension returns a column of type elem with the elements, for the caller to append more to. If they are the
// whole of an Extensible column it copies nothing, so that an array grows in linear time.
func (a Array) Extension(elem *Type, more int) (next *Column) {
	if c := a.column; c.Extensible() && c.Len() == a.Len() && c.extensible.Swap(false) {
		next = c.continued()
		next.Type = elem
	} else {
		next = elem.NewColumn(max(a.Len()+more, leastExtension))
		next.AppendRange(a.Span())
	}
	next.extensible.Store(true)
	return next
}

// Grown returns an array of one dimension, whose column and shape nobody shares, with what has been appended to that column.
func (a Array) Grown() Array {
	if a.length = int32(a.column.Len()); a.shape != nil {
		(*a.shape)[0].Length = a.length
	}
	return a
}

// eachRun visits, in order, each run of neighbouring elements of the box within dims.
func eachRun(dims, box []Dimension, outer int, visit func(lo, hi int)) {
	lo := outer*int(dims[0].Length) + int(box[0].Lower-dims[0].Lower)
	if len(dims) == 1 {
		visit(lo, lo+int(box[0].Length))
		return
	}
	for i := range int(box[0].Length) {
		eachRun(dims[1:], box[1:], lo+i, visit)
	}
}

// WithElement returns a with the one row of value stored at the subscripts.
func (a Array) WithElement(subscripts []int32, value *Column) (Array, error) {
	if a.Rank() > 0 && len(subscripts) != a.Rank() {
		return Array{}, subscriptError("wrong number of array subscripts")
	}
	box := make([]Dimension, len(subscripts))
	for i, subscript := range subscripts {
		box[i] = Dimension{Length: 1, Lower: subscript}
	}
	return a.withBox(box, value)
}

// WithSlice returns a with the first of values stored within bounds.
func (a Array) WithSlice(bounds []int32, values *Column) (Array, error) {
	box := slices.Clone(a.Dims())
	switch {
	case a.Rank() > 0 && len(bounds) > 2*a.Rank():
		return Array{}, subscriptError("wrong number of array subscripts")
	case a.Rank() > 0:
	case slices.Contains(bounds, math.MinInt32) || slices.Contains(bounds, math.MaxInt32):
		return Array{}, subscriptError("array slice subscript must provide both boundaries").
			WithDetail("When assigning to a slice of an empty array value, slice boundaries must be fully specified.")
	default:
		box = make([]Dimension, len(bounds)/2)
	}
	for i := range len(bounds) / 2 {
		lower, upper := bounds[2*i], bounds[2*i+1]
		if lower == math.MinInt32 {
			lower = box[i].Lower
		}
		if upper == math.MaxInt32 {
			upper = box[i].Upper()
		}
		if lower > upper {
			return Array{}, subscriptError("upper bound cannot be less than lower bound")
		}
		box[i] = between(lower, upper)
	}
	return a.withBox(box, values)
}

// withBox fills box from values. Only an array of one dimension grows to take it in.
func (a Array) withBox(box []Dimension, values *Column) (Array, error) {
	dims := a.Dims()
	switch len(dims) {
	case 0:
		dims = box
	case 1:
		dims = []Dimension{between(min(dims[0].Lower, box[0].Lower), max(dims[0].Upper(), box[0].Upper()))}
	}
	total, err := CountElements(dims)
	if err != nil {
		return Array{}, err
	}
	if !slices.EqualFunc(dims, box, Dimension.covers) {
		return Array{}, subscriptError("array subscript out of range")
	}
	if needed, _ := CountElements(box); values.Len() < needed {
		return Array{}, subscriptError("source array too small")
	}
	if err := a.Elem().AllotElements(total); err != nil {
		return Array{}, err
	}
	elements := a.Elem().NewColumn(total)
	for a.Rank() == 1 && elements.Len() < int(a.Dims()[0].Lower-dims[0].Lower) {
		elements.AppendNull()
	}
	for elements.AppendRange(a.Span()); elements.Len() < total; {
		elements.AppendNull()
	}
	next := 0
	eachRun(dims, box, 0, func(lo, hi int) {
		for at := lo; at < hi; at, next = at+1, next+1 {
			elements.Set(at, values, next)
		}
	})
	return NewArray(elements).Shaped(dims...), nil
}

// Stack returns the array with one more dimension that consists of parts, which must not be none.
func Stack(parts []Array) (Array, error) {
	first := parts[0]
	if slices.ContainsFunc(parts, func(a Array) bool { return !slices.Equal(a.Dims(), first.Dims()) }) {
		return Array{}, subscriptError("multidimensional arrays must have array expressions with matching dimensions")
	}
	if first.Rank() == 0 {
		return first, nil
	}
	dims := append([]Dimension{{Length: int32(len(parts)), Lower: 1}}, first.Dims()...)
	total, err := CountElements(dims)
	if err != nil {
		return Array{}, err
	}
	if err := first.Elem().AllotElements(total); err != nil {
		return Array{}, err
	}
	elements := first.Elem().NewColumn(total)
	for _, part := range parts {
		elements.AppendRange(part.Span())
	}
	return NewArray(elements).Shaped(dims...), nil
}

// Accumulate is Stack for a column of arrays, under the rules of array_agg and ARRAY(subquery).
func Accumulate(arrays *Column) (Array, error) {
	parts := Values[Array](arrays)
	if len(parts) == 0 {
		return NewArray(arrays.Type.Underlying().Elem.NewColumn(0)), nil
	}
	for i, part := range parts {
		switch {
		case arrays.IsNull(i):
			return Array{}, pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
		case parts[0].Rank() == 0:
			return Array{}, subscriptError("cannot accumulate empty arrays")
		case !slices.Equal(part.Dims(), parts[0].Dims()):
			return Array{}, subscriptError("cannot accumulate arrays of different dimensionality")
		}
	}
	return Stack(parts)
}
