package array

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var shapes = []functions.Builtin{
	functions.Pure1("cardinality", types.AnyArray, types.Int4, func(a types.Array) int32 { return int32(a.Len()) }),
	ofShape("array_ndims", types.Int4, func(a types.Array) int32 { return int32(a.Rank()) }),
	ofShape("array_dims", types.Text, func(a types.Array) string { return string(a.AppendBounds(nil)) }),
	ofDimension("array_length", func(d types.Dimension) int32 { return d.Length }),
	ofDimension("array_lower", func(d types.Dimension) int32 { return d.Lower }),
	ofDimension("array_upper", types.Dimension.Upper),
}

// ofShape returns a function that is NULL for an empty array.
func ofShape[R any](name string, result types.Of[R], f func(types.Array) R) functions.Builtin {
	return functions.Strict1(name, types.AnyArray, result, func(a types.Array) (none R, err error) {
		if a.Rank() == 0 {
			return none, functions.ErrNull
		}
		return f(a), nil
	})
}

// ofDimension returns a function that is NULL for a dimension that the array lacks.
func ofDimension(name string, f func(types.Dimension) int32) functions.Builtin {
	return functions.Strict2(name, types.AnyArray, types.Int4, types.Int4, func(a types.Array, n int32) (int32, error) {
		if d := dimension(a, n); d.Length > 0 {
			return f(d), nil
		}
		return 0, functions.ErrNull
	})
}

// dimension counts from 1, and returns an empty dimension for one that a lacks.
func dimension(a types.Array, n int32) types.Dimension {
	if n < 1 || int(n) > a.Rank() {
		return types.Dimension{}
	}
	return a.Dims()[n-1]
}
