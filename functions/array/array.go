// Package array holds the functions and operators of the types that are built from others: arrays,
// and with them records and enums.
//
// Invariants:
//   - A result may share its elements with an argument, so no function writes to the elements of one.
package array

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins lists the package's functions.
var Builtins = slices.Concat(
	functions.Comparisons("array_", types.AnyArray),
	shapes, constructors, searches, orderings, conversions, expansions, recordRows, enumRows,
)

// arrayArg returns argument n, with NULL taken as empty. The function's result must be of its type.
func arrayArg(r functions.Row, n int) types.Array {
	if r.IsNull(n) {
		return types.NewArray(newElements(r, 0))
	}
	return functions.Arg[types.Array](r, n)
}

// newElements returns an empty column for the elements of the function's result.
func newElements(r functions.Row, capacity int) *types.Column {
	return r.Result.Underlying().Elem.NewColumn(capacity)
}

// outerLength returns the length of the first dimension.
func outerLength(a types.Array) int {
	if a.Rank() == 0 {
		return 0
	}
	return int(a.Dims()[0].Length)
}

// stride returns how many elements lie under one subscript of the first dimension.
func stride(a types.Array) int { return a.Len() / max(outerLength(a), 1) }

// countedFromOne returns a with the lower bounds of its first n dimensions reset.
func countedFromOne(a types.Array, n int) types.Array {
	dims := slices.Clone(a.Dims())
	for i := range min(n, len(dims)) {
		dims[i].Lower = 1
	}
	return a.Shaped(dims...)
}

// resized returns an array with the shape of a, but as long in its first dimension as elements fill.
func resized(a types.Array, elements *types.Column) (types.Array, error) {
	if elements.Len() > types.MaxElements {
		return a, types.TooManyElements()
	}
	if a.Rank() == 0 || elements.Len() == 0 || a.Rank() == 1 && a.Dims()[0].Lower == 1 {
		return types.NewArray(elements), nil
	}
	dims := slices.Clone(a.Dims())
	dims[0].Length = int32(elements.Len() / stride(a))
	_, err := types.CountElements(dims)
	return types.NewArray(elements).Shaped(dims...), err
}
