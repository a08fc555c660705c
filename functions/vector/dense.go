package vector

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// dense is a form that holds every component, as a T.
type dense[T float32 | types.Half] struct {
	form[[]T]
	narrow func([]float32) []T
}

// prefetchedComponents is where the processor has seen that a long vector is being read, and takes over.
const prefetchedComponents = 512

var (
	vector  = newDense(types.Vector, types.VectorSpace, func(_, v []float32) []float32 { return v }, func(v []float32) []float32 { return v })
	halfvec = newDense(types.Halfvec, types.HalfvecSpace, simd.Best.Widen, func(v []float32) []types.Half { return simd.Best.Narrow(nil, v) })
)

func newDense[T float32 | types.Half](
	t types.Of[[]T], space *types.Space, widen func(buffer []float32, v []T) []float32, narrow func([]float32) []T,
) dense[T] {
	return dense[T]{narrow: narrow, form: form[[]T]{
		sql: t, space: space,
		dimension: func(v []T) int { return len(v) },
		pack:      func(v []float32) ([]T, error) { return narrow(v), nil },
		prefetch: func(before, v []T) {
			if !raw.Adjoins(before, v) {
				simd.Best.Prefetch(raw.Bytes(v[:min(len(v), prefetchedComponents)]))
			}
		},
		unpack: func(v []T) []float32 { return widen(nil, v) },
		align: func(buffers *buffers, a, b []T) (x, y []float32) {
			buffers.x, buffers.y = widen(buffers.x, a), widen(buffers.y, b)
			return buffers.x, buffers.y
		},
	}}
}

func (d dense[T]) builtins(normName string, toArray functions.CastContext) []functions.Builtin {
	t, prefix := d.sql, d.sql.Name+"_"
	return slices.Concat(d.common(), d.aggregates(), d.castToArray(toArray), []functions.Builtin{
		functions.Strict2(prefix+"add", t, t, t, d.adding(1)).Operator("+"),
		functions.Strict2(prefix+"sub", t, t, t, d.adding(-1)).Operator("-"),
		functions.Strict2(prefix+"mul", t, t, t, d.multiply).Operator("*"),
		functions.Strict2(prefix+"concat", t, t, t, d.concat).Operator("||"),
		functions.Strict3("subvector", t, types.Int4, types.Int4, t, d.subvector),
		functions.Pure1("vector_dims", t, types.Int4, func(v []T) int32 { return int32(len(v)) }),
		functions.Pure1(normName, t, types.Float8, func(v []T) float64 { return norm(d.unpack(v)) }),
		functions.Pure1("l2_normalize", t, t, func(v []T) []T { return d.narrow(normalize(d.unpack(v))) }),
		functions.Pure1("binary_quantize", t, types.Bit, func(v []T) types.Bits { return signs(d.unpack(v)) }),
		d.scorer(prefix+"spherical_distance", sphericalDistance),
	})
}

func (d dense[T]) adding(sign float32) func(a, b []T) ([]T, error) {
	return func(a, b []T) ([]T, error) { return d.addInto(slices.Clone(a), b, sign) }
}

// addInto returns a + sign·b, and may overwrite a.
func (d dense[T]) addInto(a, b []T, sign float32) ([]T, error) {
	if err := d.checkSameDimensions(a, b); err != nil {
		return nil, err
	}
	sum := d.unpack(a)
	if largest := simd.Best.Subtract(sum, sum, d.unpack(b), -sign); !d.space.Holds(largest) {
		return nil, outOfRange("overflow")
	}
	return d.narrow(sum), nil
}

func (d dense[T]) multiply(a, b []T) ([]T, error) {
	if err := d.checkSameDimensions(a, b); err != nil {
		return nil, err
	}
	x, y, exact := d.unpack(a), d.unpack(b), make([]float32, len(a))
	for i := range exact {
		if exact[i] = x[i] * y[i]; !d.space.Holds(exact[i]) {
			return nil, outOfRange("overflow")
		}
	}
	product := d.narrow(exact)
	for i, p := range d.unpack(product) {
		if p == 0 && x[i] != 0 && y[i] != 0 {
			return nil, outOfRange("underflow")
		}
	}
	return product, nil
}

func (d dense[T]) concat(a, b []T) ([]T, error) {
	return slices.Concat(a, b), d.space.CheckDimensions(len(a) + len(b))
}

// subvector counts from 1 and, like substring, counts positions before the first.
func (d dense[T]) subvector(v []T, start, count int32) ([]T, error) {
	from, to := max(int(start), 1)-1, min(int(start)+int(count)-1, len(v))
	if err := d.space.CheckDimensions(to - from); err != nil {
		return nil, err
	}
	return v[from:to:to], nil
}

func signs(v []float32) types.Bits { return types.NewBits(simd.Best.Signs(v), len(v)) }
