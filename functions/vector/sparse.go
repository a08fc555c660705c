package vector

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var sparsevec = form[types.Sparse]{
	sql: types.Sparsevec, space: types.SparsevecSpace,
	dimension: func(v types.Sparse) int { return v.Dim },
	pack:      dropZeros, unpack: fillZeros, align: alignSparse,
}

var sparseBuiltins = append(sparsevec.common(),
	functions.Pure1("l2_norm", types.Sparsevec, types.Float8, func(v types.Sparse) float64 { return norm(v.Values) }),
	functions.Pure1("l2_normalize", types.Sparsevec, types.Sparsevec, normalizeSparse),
)

func dropZeros(components []float32) (types.Sparse, error) {
	v := types.Sparse{Dim: len(components)}
	for i, x := range components {
		v.Add(int32(i), x)
	}
	return v, types.CheckNonZero(len(v.Values))
}

func fillZeros(v types.Sparse) []float32 {
	components := make([]float32, v.Dim)
	for i, index := range v.Indices {
		components[index] = v.Values[i]
	}
	return components
}

// alignSparse lists the dimensions in which a or b is not zero. The others add nothing to a score.
func alignSparse(buffers *buffers, a, b types.Sparse) (x, y []float32) {
	most := len(a.Values) + len(b.Values)
	buffers.x, buffers.y = slices.Grow(buffers.x[:0], most), slices.Grow(buffers.y[:0], most)
	x, y = buffers.x[:most], buffers.y[:most]
	clear(x)
	clear(y)
	i, j, n := 0, 0, 0
	for ; i < len(a.Indices) && j < len(b.Indices); n++ {
		gap := a.Indices[i] - b.Indices[j]
		if gap <= 0 {
			x[n], i = a.Values[i], i+1
		}
		if gap >= 0 {
			y[n], j = b.Values[j], j+1
		}
	}
	n += copy(x[n:], a.Values[i:]) + copy(y[n:], b.Values[j:])
	return x[:n], y[:n]
}

func normalizeSparse(v types.Sparse) types.Sparse {
	unit := types.Sparse{Dim: v.Dim}
	for i, x := range normalize(v.Values) {
		unit.Add(v.Indices[i], x)
	}
	return unit
}
