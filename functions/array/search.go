package array

import (
	"math"
	"sort"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var searches = []functions.Builtin{
	setOperator("arraycontains", "@>", func(a, b types.Array) bool { return !anyMembership(b, a, false) }),
	setOperator("arraycontained", "<@", func(a, b types.Array) bool { return !anyMembership(a, b, false) }),
	setOperator("arrayoverlap", "&&", func(a, b types.Array) bool { return anyMembership(a, b, true) }),
	searching("array_position", types.Int4, position),
	searching("array_position", types.Int4, position, types.Int4),
	searching("array_positions", types.Int4.ArrayOf(), positions),
	searching("array_remove", compatibleArray, remove),
	searching("array_replace", compatibleArray, replace, compatibleElement),
	functions.Rowwise("width_bucket", functions.Args(compatibleElement, compatibleArray), types.Int4, widthBucket),
}

func setOperator(name, symbol string, holds func(a, b types.Array) bool) functions.Builtin {
	return functions.Strict2(name, types.AnyArray, types.AnyArray, types.Bool, func(a, b types.Array) (bool, error) {
		if err := a.Elem().CheckEquality(); err != nil {
			return false, err
		}
		return holds(a, b), nil
	}).Operator(symbol)
}

// anyMembership reports whether some probe is in set or, if member is false, is missing from it.
// NULL is in no set.
func anyMembership(probes, set types.Array, member bool) bool {
	const fewEnoughToScan = 12
	members, lo, hi := set.Span()
	contains := func(i int) bool {
		wanted, row := probes.At(i)
		return members.Index(lo, hi, wanted, row) >= 0
	}
	if min(probes.Len(), set.Len()) > fewEnoughToScan {
		contains = hashedContains(probes, set)
	}
	for i := range probes.Len() {
		if (!probes.IsNull(i) && contains(i)) == member {
			return true
		}
	}
	return false
}

func hashedContains(probes, set types.Array) func(int) bool {
	var key []byte
	keyOf := func(elements *types.Column, row int) []byte {
		key = elements.AppendKey(key[:0], row)
		return key
	}
	keys := make(map[string]bool, set.Len())
	for i := range set.Len() {
		keys[string(keyOf(set.At(i)))] = true
	}
	return func(i int) bool { return keys[string(keyOf(probes.At(i)))] }
}

// matches stands for the elements of an array that are not distinct from a row of wanted.
type matches struct {
	array  types.Array
	wanted *types.Column
	row    int
}

// all yields their positions.
func (m matches) all(yield func(int) bool) {
	elements, lo, hi := m.array.Span()
	for i := elements.Index(lo, hi, m.wanted, m.row); i >= 0 && yield(i-lo); {
		i = elements.Index(i+1, hi, m.wanted, m.row)
	}
}

// searching returns a function of an array, a value that may be NULL, and any more arguments. f is
// given the positions at which the array holds the value.
func searching[R any](name string, result types.Of[R], f func(r functions.Row, a types.Array, found matches) (R, error), more ...types.Ref) functions.Builtin {
	args := append(functions.Args(compatibleArray, compatibleElement), functions.Args(more...)...)
	return functions.Rowwise(name, args, result, func(r functions.Row) (none R, err error) {
		if r.IsNull(0) {
			return none, functions.ErrNull
		}
		a := functions.Arg[types.Array](r, 0)
		if err := a.Elem().CheckEquality(); err != nil && a.Rank() > 0 {
			return none, err
		}
		return f(r, a, matches{a, r.Columns[1], r.Index})
	}).AcceptsNull()
}

var errSearchNotFlat = pgerr.Unsupported("searching for elements in multidimensional arrays")

func position(r functions.Row, a types.Array, found matches) (int32, error) {
	switch {
	case a.Rank() > 1:
		return 0, errSearchNotFlat
	case a.Rank() == 0 || r.IsNull(1) && !a.HasNull():
		return 0, functions.ErrNull
	case len(r.Columns) > 2 && r.IsNull(2):
		return 0, pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null")
	}
	for i := range found.all {
		if subscript := a.Dims()[0].Lower + int32(i); subscript >= functions.ArgOr[int32](r, 2, math.MinInt32) {
			return subscript, nil
		}
	}
	return 0, functions.ErrNull
}

func positions(_ functions.Row, a types.Array, found matches) (types.Array, error) {
	if a.Rank() > 1 {
		return a, errSearchNotFlat
	}
	subscripts := types.Int4.Column()
	for i := range found.all {
		types.Append(subscripts, a.Dims()[0].Lower+int32(i))
	}
	return types.NewArray(subscripts), nil
}

func remove(r functions.Row, a types.Array, found matches) (types.Array, error) {
	if a.Rank() > 1 {
		return a, pgerr.Unsupported("removing elements from multidimensional arrays")
	}
	kept, next := newElements(r, a.Len()), 0
	for i := range found.all {
		kept.AppendRange(a.Part(next, i).Span())
		next = i + 1
	}
	kept.AppendRange(a.Part(next, a.Len()).Span())
	return resized(a, kept)
}

func replace(r functions.Row, a types.Array, found matches) (types.Array, error) {
	elements := newElements(r, a.Len())
	elements.AppendRange(a.Span())
	for i := range found.all {
		elements.Set(i, r.Columns[2], r.Index)
	}
	return a.With(elements), nil
}

func widthBucket(r functions.Row) (int32, error) {
	thresholds := functions.Arg[types.Array](r, 1)
	switch err := thresholds.Elem().CheckOrdered(); {
	case thresholds.Rank() > 1:
		return 0, pgerr.New(pgerr.ArraySubscriptError, "thresholds must be one-dimensional array")
	case thresholds.HasNull():
		return 0, pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	case err != nil:
		return 0, err
	}
	elements, start := thresholds.At(0)
	above := func(i int) bool { return elements.Compare(start+i, r.Columns[0], r.Index) > 0 }
	return int32(sort.Search(thresholds.Len(), above)), nil
}
