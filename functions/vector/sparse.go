package vector

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

var sparsevec = form[types.Sparse]{
	sql: types.Sparsevec, space: types.SparsevecSpace,
	dimension: func(v types.Sparse) int { return v.Dim },
	pack:      dropZeros, unpack: fillZeros, align: alignSparse,
	prefetch: func(_, v types.Sparse) {
		simd.Best.Prefetch(raw.Bytes(v.Indices))
		simd.Best.Prefetch(raw.Bytes(v.Values))
	},
}

var sparseBuiltins = append(sparsevec.common(),
	functions.Pure1("l2_norm", types.Sparsevec, types.Float8, func(v types.Sparse) float64 { return norm(v.Values) }),
	functions.Pure1("l2_normalize", types.Sparsevec, types.Sparsevec, normalizeSparse),
)

func dropZeros(components []float32) (types.Sparse, error) {
	n := 0
	for _, x := range components {
		if x != 0 {
			n++
		}
	}
	indices, values, kept := make([]int32, n), make([]float32, n), 0
	for i, x := range components {
		if x != 0 {
			indices[kept], values[kept] = int32(i), x
			kept++
		}
	}
	return types.Sparse{Dim: len(components), Indices: indices, Values: values}, types.CheckNonZero(n)
}

func fillZeros(v types.Sparse) []float32 {
	components := make([]float32, v.Dim)
	for i, index := range v.Indices {
		components[index] = v.Values[i]
	}
	return components
}

// alignSparse lists the dimensions of a, then the rest of those of b. The others add nothing to a score.
func alignSparse(buffers *buffers, a, b types.Sparse) (x, y []float32) {
	m, n := len(a.Values), len(b.Values)
	x = append(append(buffers.x[:0], a.Values...), make([]float32, n)...)
	y = append(append(buffers.y[:0], make([]float32, m)...), b.Values...)
	buffers.x, buffers.y = x, y

	// Few dimensions are in both, and a filter finds those without a merge's unpredictable branches.
	mayBeInB, j := buffers.filter.of(b.Indices), 0
	for i, index := range a.Indices {
		if !mayBeInB[uint32(index)%filterSize] {
			continue
		}
		for j < n && b.Indices[j] < index {
			j++
		}
		if j < n && b.Indices[j] == index {
			y[i], y[m+j] = y[m+j], 0
		}
	}
	return x, y
}

const filterSize = 1 << 14

// An indexFilter marks the remainders of some indices. In a search they are the query's, for every row.
type indexFilter struct {
	indices []int32
	marks   *[filterSize]bool
}

func (f *indexFilter) of(indices []int32) *[filterSize]bool {
	if f.marks == nil {
		f.marks = new([filterSize]bool)
	}
	if !slices.Equal(f.indices, indices) {
		f.mark(false)
		f.indices = append(f.indices[:0], indices...)
		f.mark(true)
	}
	return f.marks
}

func (f *indexFilter) mark(present bool) {
	for _, index := range f.indices {
		f.marks[uint32(index)%filterSize] = present
	}
}

func normalizeSparse(v types.Sparse) types.Sparse {
	unit := types.Sparse{Dim: v.Dim}
	for i, x := range normalize(v.Values) {
		unit.Add(v.Indices[i], x)
	}
	return unit
}
