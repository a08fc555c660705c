package array

import (
	"math/rand/v2"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// These functions move whole items of the first dimension.
var orderings = []functions.Builtin{
	functions.Rowwise("array_sort", functions.Args(types.AnyArray), types.AnyArray, sorted),
	functions.Rowwise("array_sort", functions.Args(types.AnyArray, types.Bool), types.AnyArray, sorted).Named("array", "descending"),
	functions.Rowwise("array_sort", functions.Args(types.AnyArray, types.Bool, types.Bool), types.AnyArray, sorted).
		Named("array", "descending", "nulls_first"),
	functions.Strict1("array_reverse", types.AnyArray, types.AnyArray, reversed),
	functions.Strict1("array_shuffle", types.AnyArray, types.AnyArray, func(a types.Array) (types.Array, error) {
		return pick(a, rand.Perm(outerLength(a)))
	}).Volatile(),
	functions.Strict2("array_sample", types.AnyArray, types.Int4, types.AnyArray, sample).Volatile(),
}

// pick returns the given items of a, counted from 0.
func pick(a types.Array, items []int) (types.Array, error) {
	size := stride(a)
	elements := a.Elem().NewColumn(len(items) * size)
	for _, item := range items {
		elements.AppendRange(a.Part(item*size, (item+1)*size).Span())
	}
	return resized(a, elements)
}

func allItems(a types.Array) []int {
	items := make([]int, outerLength(a))
	for i := range items {
		items[i] = i
	}
	return items
}

func reversed(a types.Array) (types.Array, error) {
	items := allItems(a)
	slices.Reverse(items)
	return pick(a, items)
}

func sample(a types.Array, n int32) (types.Array, error) {
	if n < 0 || int(n) > outerLength(a) {
		return a, pgerr.New(pgerr.InvalidParameterValue, "sample size must be between 0 and %d", outerLength(a))
	}
	picked, err := pick(a, rand.Perm(outerLength(a))[:n])
	return countedFromOne(picked, 1), err
}

func sorted(r functions.Row) (types.Array, error) {
	a, descending := functions.Arg[types.Array](r, 0), functions.ArgOr(r, 1, false)
	if outerLength(a) < 2 {
		return a, nil
	}
	if err := r.Result.CheckOrdered(); err != nil {
		return a, pgerr.New(pgerr.FeatureNotSupported, "%s", pgerr.From(err).Message)
	}
	if a.Rank() == 1 {
		return resized(a, sortedElements(a, descending, functions.ArgOr(r, 2, descending)))
	}
	elements, size, items := a.Elements(), stride(a), allItems(a)
	slices.SortFunc(items, func(x, y int) (order int) {
		for i := 0; order == 0 && i < size; i++ {
			order = elements.Compare(x*size+i, elements, y*size+i)
		}
		return order
	})
	if descending {
		slices.Reverse(items)
	}
	return pick(a, items)
}

func sortedElements(a types.Array, descending, nullsFirst bool) *types.Column {
	values, nulls := a.Elem().NewColumn(a.Len()), a.Elem().NewColumn(0)
	for i := range a.Len() {
		if a.IsNull(i) {
			nulls.AppendNull()
		} else {
			values.AppendRow(a.At(i))
		}
	}
	values.Sort(descending)
	first, second := values, nulls
	if nullsFirst {
		first, second = nulls, values
	}
	first.AppendRange(second, 0, second.Len())
	return first
}
