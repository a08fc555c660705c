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

var sifter simd.Sifter

func sift(sieve *Sieve, sketch *Sketch, wanted []uint64, cutoff float64) (kept []int32, refined int) {
	probes := []*simd.Probe{sieve.Probe(sketch, wanted, cutoff)}
	sifter.Sift(simd.Best, sketch.Planes(), 0, probes, func(_ int, rows []int32, n int) { kept, refined = rows, n })
	return kept, refined
}

// requireNoneDropped uses each row's own score as the cutoff: the tightest that it must survive.
func requireNoneDropped(t *testing.T, vectors, query []float32) {
	sketch, wanted := Build(vectors, len(query)), everyRow(len(vectors)/len(query))
	for _, m := range metric.All {
		if !Helps(m, query) {
			continue
		}
		for _, descending := range []bool{false, true} {
			sieve := NewSieve(simd.Best, m, query, descending)
			for row, score := range scores(m, vectors, query) {
				if kept, _ := sift(sieve, sketch, wanted, score); !slices.Contains(kept, int32(row)) {
					t.Fatalf("%s, descending %v, %d dimensions: dropped row %d at %g", m.Function, descending, len(query), row, score)
				}
			}
		}
	}
}

var dims = []int{32, 33, 47, 48, 64, 65, 127, 129, 300, 1536}

func TestNoRowIsDroppedAtItsOwnScore(t *testing.T) {
	for i, shape := range vectortest.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(2, uint64(i)))
			for _, dim := range dims {
				vectors := shape.Draw(r, 21, dim)
				for range 3 {
					requireNoneDropped(t, vectors, vectortest.Query(r, vectors, dim))
				}
			}
		})
	}
}

// Random errors cancel, and leave most of the bound unused. Here every component is rounded the
// same way, which makes the Cauchy-Schwarz inequality an equality for one term after another.
func TestBoundHoldsWhenErrorsAlign(t *testing.T) {
	levels := []float32{simd.MaxCode, 126.51, 126.49, 112, 111.49, 0.49}
	for _, dim := range dims {
		flat := func(level float32) []float32 {
			return append(slices.Repeat([]float32{level}, dim-1), simd.MaxCode) // one step of a code is 1
		}
		for _, level := range levels {
			opposite := flat(level)
			for i := range opposite {
				opposite[i] *= -1
			}
			for _, queryLevel := range levels {
				requireNoneDropped(t, slices.Concat(flat(level), opposite), flat(queryLevel)) // the axis is zero
			}
		}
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
				kept, refined := sift(NewSieve(simd.Best, m, query, descending), sketch, everyRow(rows), cutoff)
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
