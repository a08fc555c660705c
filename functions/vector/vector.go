// Package vector holds the functions, operators, casts and aggregates of pgvector, and cosine.
//
// Invariants:
//   - No function returns a vector with a component that is not finite.
//   - Arithmetic is written once, on float32 components, which every type converts to exactly.
package vector

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins lists the family. cosine is pgflat's own, and has one overload so that it can take
// untyped arguments.
var Builtins = append(fromExtension(
	vector.builtins("vector_norm", functions.Implicit),
	halfvec.builtins("l2_norm", functions.Assignment),
	sparseBuiltins, conversions, bitDistances(),
), vector.distance(metric.Cosine).Yielding())

func fromExtension(tables ...[]functions.Builtin) []functions.Builtin {
	rows := slices.Concat(tables...)
	for i, row := range rows {
		rows[i] = row.From(types.Vector.Extension)
	}
	return rows
}

// A form is one of pgvector's three ways to hold a vector, as Go values of type V.
type form[V any] struct {
	sql       types.Of[V]
	space     *types.Space
	dimension func(V) int

	// pack takes over components that the space holds; unpack returns all of them, for reading.
	pack   func([]float32) (V, error)
	unpack func(V) []float32
	// align returns two lists of components that score as a and b do.
	align func(buffers *buffers, a, b V) (x, y []float32)
	// prefetch asks for a value ahead, unless reading the one before it will bring it in.
	prefetch func(before, v V)
}

// from checks components, and takes them over.
func (f form[V]) from(components []float32) (v V, err error) {
	if err := cmp.Or(f.space.CheckDimensions(len(components)), f.space.CheckComponents(components)); err != nil {
		return v, err
	}
	return f.pack(components)
}

func (f form[V]) checkSameDimensions(a, b V) error {
	if m, n := f.dimension(a), f.dimension(b); m != n {
		return types.DifferentDimensions(f.sql.Type, m, n)
	}
	return nil
}

// common returns what all three types have.
func (f form[V]) common() []functions.Builtin {
	t, def, prefix := f.sql, f.sql.Def(), f.sql.Name+"_"
	return slices.Concat(f.distances(), f.arrayCasts(), functions.Comparisons(prefix, t), []functions.Builtin{
		functions.Pure2(prefix+"cmp", t, t, types.Int4, func(a, b V) int32 { return int32(def.Compare(a, b)) }),
		functions.Strict3(t.Name, t, types.Int4, types.Bool, t, def.Fit),
	})
}

func outOfRange(direction string) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: %s", direction)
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
