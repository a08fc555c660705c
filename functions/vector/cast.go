package vector

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var casts = slices.Concat(
	fromArrayOf(types.Int4, narrow[int32]),
	fromArrayOf(types.Float4, narrow[float32]),
	fromArrayOf(types.Float8, narrow[float64]),
	fromArrayOf(types.Numeric, narrowDecimal),
	[]functions.Builtin{
		functions.Pure1("", vector, types.Float4.ArrayOf(), toArray).Cast(functions.Implicit),
		functions.Strict3("vector_to_float4", vector, types.Int4, types.Bool, types.Float4.ArrayOf(),
			func(v []float32, _ int32, _ bool) (types.Array, error) { return toArray(v), nil }),
		functions.Strict3("vector", vector, types.Int4, types.Bool, vector, vector.Def().Fit),
	},
)

func toArray(v []float32) types.Array { return types.NewArray(types.Float4.Column(v...)) }

func narrow[T int32 | float32 | float64](x T) (float32, error) { return float32(x), nil }

// narrowDecimal fails, as the cast to real does, where a float32 would be infinite or zero.
func narrowDecimal(d decimal.Decimal) (float32, error) {
	if x := d.Float32(); !d.IsFinite() || d.IsZero() || x != 0 && types.CheckComponent(x) == nil {
		return x, nil
	}
	return types.Float4.Def().ParseText(nil, []byte(d.String()))
}

// fromArrayOf returns the cast from arrays of elem, and the function that also takes a modifier.
func fromArrayOf[T any](elem types.Of[T], convert func(T) (float32, error)) []functions.Builtin {
	return []functions.Builtin{
		functions.Strict1("", elem.ArrayOf(), vector, func(a types.Array) ([]float32, error) {
			return fromArray(a, types.NoTypmod, convert)
		}).Cast(functions.Assignment),
		functions.Strict3("array_to_vector", elem.ArrayOf(), types.Int4, types.Bool, vector,
			func(a types.Array, dim int32, _ bool) ([]float32, error) { return fromArray(a, dim, convert) }),
	}
}

// elementsOf returns the elements of an array that may stand for a vector.
func elementsOf[T any](a types.Array, dim types.Typmod) ([]T, error) {
	switch {
	case len(a.Dims) > 1:
		return nil, pgerr.New(pgerr.DataException, "array must be 1-D")
	case slices.Contains(a.Elements.Nulls(), true):
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "array must not contain nulls")
	}
	n := a.Elements.Len()
	return types.Values[T](a.Elements), cmp.Or(types.CheckDimensions(n), types.CheckExpectedDimensions(n, dim))
}

func fromArray[T any](a types.Array, dim types.Typmod, convert func(T) (float32, error)) ([]float32, error) {
	elements, err := elementsOf[T](a, dim)
	if err != nil {
		return nil, err
	}
	return components(elements, convert)
}

func components[T any](elements []T, convert func(T) (float32, error)) (v []float32, err error) {
	v = make([]float32, len(elements))
	for i, x := range elements {
		if v[i], err = convert(x); err != nil {
			return nil, err
		}
		if err = types.CheckComponent(v[i]); err != nil {
			return nil, err
		}
	}
	return v, nil
}
