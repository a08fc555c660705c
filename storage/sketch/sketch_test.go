package sketch

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/vectortest"
)

func everyRow(rows int) []uint64 {
	wanted := make([]uint64, (rows+simd.WordRows-1)/simd.WordRows)
	for row := range rows {
		wanted[row/simd.WordRows] |= 1 << (row % simd.WordRows)
	}
	return wanted
}

func scores(m *metric.Metric, vectors, query []float32) (scores []float64) {
	for v := range slices.Chunk(vectors, len(query)) {
		scores = append(scores, m.Score(simd.Best, v, query))
	}
	return scores
}

// A row's own score is the tightest cutoff that it must survive.
func TestNoRowIsDroppedAtItsOwnScore(t *testing.T) {
	const rows = 21
	for i, shape := range vectortest.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(2, uint64(i)))
			for _, dim := range []int{32, 33, 47, 48, 64, 65, 127, 129, 300, 1536} {
				vectors := shape.Draw(r, rows, dim)
				sketch := Build(vectors, dim)
				for range 3 {
					query := vectortest.Query(r, vectors, dim)
					for _, m := range metric.All {
						if !Helps(m, query) {
							continue
						}
						descending := r.IntN(2) == 0
						sieve := NewSieve(simd.Best, m, query, descending)
						for row, score := range scores(m, vectors, query) {
							kept, _ := sieve.Sift(sketch, 0, everyRow(rows), score)
							if !slices.Contains(kept, int32(row)) {
								t.Fatalf("%s, descending %v, %d dimensions: dropped row %d at %g", m.Function, descending, dim, row, score)
							}
						}
					}
				}
			}
		})
	}
}

func TestMostRowsAreDropped(t *testing.T) {
	const rows, dim, k = 4000, 128, 10
	for _, shape := range vectortest.Shapes[:2] {
		vectors := shape.Draw(rand.New(rand.NewPCG(3, 0)), rows+1, dim)
		query, vectors := vectors[:dim], vectors[dim:]
		sketch := Build(vectors, dim)
		require.Less(t, sketch.Bytes(), 4*len(vectors)*30/100)
		for _, m := range metric.All {
			if !Helps(m, query) {
				continue
			}
			sorted := slices.Sorted(slices.Values(scores(m, vectors, query)))
			for descending, cutoff := range map[bool]float64{false: sorted[k-1], true: sorted[rows-k]} {
				kept, refined := NewSieve(simd.Best, m, query, descending).Sift(sketch, 0, everyRow(rows), cutoff)
				require.Less(t, refined, rows/4, "%s on %s", m.Function, shape.Name)
				require.Less(t, len(kept), 4*k, "%s on %s", m.Function, shape.Name)
			}
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	const rows, dim = 16384, 384
	vectors := vectortest.Shapes[0].Draw(rand.New(rand.NewPCG(4, 0)), rows, dim)
	b.SetBytes(4 * rows * dim)
	for b.Loop() {
		Build(vectors, dim)
	}
}
