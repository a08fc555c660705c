package vector

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
)

// Components are small integers, so that sums are exact in any order.
func TestSparseScoresAsDense(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	var reused buffers
	for range 300 {
		dim := 1 + r.IntN([]int{4, 100, 10000}[r.IntN(3)])
		a, b := make([]float32, dim), make([]float32, dim)
		for _, v := range [][]float32{a, b} {
			for range r.IntN(min(dim, 1500) + 1) {
				v[r.IntN(dim)] = float32(r.IntN(19) - 9)
			}
		}
		sparseA, _ := dropZeros(a)
		sparseB, _ := dropZeros(b)
		x, y := alignSparse(&reused, sparseA, sparseB)
		for _, m := range metric.All {
			require.InDelta(t, m.Score(simd.Best, a, b), m.Score(simd.Best, x, y), 0, "%s in %d dimensions", m.Function, dim)
		}
	}
}
