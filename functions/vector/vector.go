// Package vector holds the functions, operators, casts and aggregates of the vector type: those of
// pgvector, and cosine. No function returns a vector with a component that is not finite.
package vector

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

var vector = types.Vector

// Builtins lists the family.
var Builtins = slices.Concat(distances(), fromExtension(arithmetic, casts, aggregates), functions.Comparisons("vector_", vector))

var arithmetic = []functions.Builtin{
	functions.Strict2("vector_add", vector, vector, vector, elementwise(func(x, y float32) float32 { return x + y })).Operator("+"),
	functions.Strict2("vector_sub", vector, vector, vector, elementwise(func(x, y float32) float32 { return x - y })).Operator("-"),
	functions.Strict2("vector_mul", vector, vector, vector, multiply).Operator("*"),
	functions.Strict2("vector_concat", vector, vector, vector, concat).Operator("||"),
	functions.Strict3("subvector", vector, types.Int4, types.Int4, vector, subvector),
	functions.Pure1("vector_dims", vector, types.Int4, func(v []float32) int32 { return int32(len(v)) }),
	functions.Pure1("vector_norm", vector, types.Float8, norm),
	functions.Pure1("l2_normalize", vector, vector, normalize),
	functions.Pure1("binary_quantize", vector, types.Bit, signs),
	functions.Pure1("vector_send", vector, types.Bytea, func(v []float32) string { return string(vector.Def().AppendBinary(nil, nil, v)) }),
	functions.Pure2("vector_cmp", vector, vector, types.Int4, func(a, b []float32) int32 { return int32(slices.Compare(a, b)) }),
	functions.Strict2("vector_spherical_distance", vector, vector, types.Float8, sphericalDistance),
}

func fromExtension(tables ...[]functions.Builtin) []functions.Builtin {
	rows := slices.Concat(tables...)
	for i, row := range rows {
		rows[i] = row.From(vector.Extension)
	}
	return rows
}

func outOfRange(direction string) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: %s", direction)
}

func elementwise(f func(x, y float32) float32) func(a, b []float32) ([]float32, error) {
	return func(a, b []float32) ([]float32, error) {
		result := slices.Clone(a)
		return result, combineInto(result, b, f)
	}
}

func combineInto(a, b []float32, f func(x, y float32) float32) error {
	if len(a) != len(b) {
		return types.DifferentDimensions(len(a), len(b))
	}
	for i, y := range b {
		if a[i] = f(a[i], y); types.CheckComponent(a[i]) != nil {
			return outOfRange("overflow")
		}
	}
	return nil
}

func multiply(a, b []float32) ([]float32, error) {
	product, err := elementwise(func(x, y float32) float32 { return x * y })(a, b)
	if err != nil {
		return nil, err
	}
	for i, p := range product {
		if p == 0 && a[i] != 0 && b[i] != 0 {
			return nil, outOfRange("underflow")
		}
	}
	return product, nil
}

func concat(a, b []float32) ([]float32, error) {
	return slices.Concat(a, b), types.CheckDimensions(len(a) + len(b))
}

// subvector counts from 1 and, like substring, counts positions before the first.
func subvector(v []float32, start, count int32) ([]float32, error) {
	from, to := max(int(start), 1)-1, min(int(start)+int(count)-1, len(v))
	if err := types.CheckDimensions(to - from); err != nil {
		return nil, err
	}
	return v[from:to:to], nil
}

// signs has a bit for each component, set if it is positive.
func signs(v []float32) types.Bits {
	packed := make([]byte, (len(v)+7)/8)
	for i, x := range v {
		if x > 0 {
			packed[i/8] |= 0x80 >> (i % 8)
		}
	}
	return types.NewBits(packed, len(v))
}

func norm(v []float32) float64 { return math.Sqrt(simd.Best.Dot(v, v)) }

func normalize(v []float32) []float32 {
	unit := make([]float32, len(v))
	if length := norm(v); length > 0 {
		for i, x := range v {
			unit[i] = float32(float64(x) / length)
		}
	}
	return unit
}
