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
	sketch, wanted := Build(len(vectors)/len(query), len(query), vectortest.Rows(vectors, len(query))), everyRow(len(vectors)/len(query))
	scored := [][]float32{vectors}
	if sketch.Roundable() {
		scored = append(scored, simd.Best.Widen(nil, simd.Best.Narrow(nil, vectors)))
	}
	for _, m := range metric.All {
		if !Helps(simd.Best, m, query) {
			continue
		}
		for i := range len(scored) * 2 {
			descending := i%2 == 1
			sieve := NewSieve(simd.Best, m, query, descending, i >= 2)
			for row, score := range scores(m, scored[i/2], query) {
				if kept, _ := sift(sieve, sketch, wanted, score); !slices.Contains(kept, int32(row)) {
					t.Fatalf("%s, descending %v, %d dimensions: dropped row %d at %g", m.Function, descending, len(query), row, score)
				}
			}
		}
	}
}

var dims = []int{1, 2, 3, 15, 17, 32, 33, 47, 48, 64, 65, 127, 129, 300, 1536}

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
		sketch := Build(rows, dim, vectortest.Rows(vectors, dim))
		require.Less(t, sketch.Bytes(), 4*len(vectors)*30/100)
		for _, m := range metric.All {
			if !Helps(simd.Best, m, query) {
				continue
			}
			sorted := slices.Sorted(slices.Values(scores(m, vectors, query)))
			for descending, cutoff := range map[bool]float64{false: sorted[k-1], true: sorted[rows-k]} {
				kept, refined := sift(NewSieve(simd.Best, m, query, descending, false), sketch, everyRow(rows), cutoff)
				if m == metric.L1 { // which stops at the coarse plane
					refined, kept = len(kept), nil
				}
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
		Build(rows, dim, vectortest.Rows(vectors, dim))
	}
}

// Rows that lie on the axis have no loss in their codes to hide the rounding behind.
func TestRowsThatRoundFarAreNotDropped(t *testing.T) {
	const dim = 64
	for _, x := range []float32{1 + 0x1p-11 - 0x1p-20, 1 + 0x1p-11 + 0x1p-20, 0x1.002p-14, 0x1.8p-24} {
		row, query := slices.Repeat([]float32{x}, dim), slices.Repeat([]float32{2}, dim)
		require.Equal(t, x > 0x1p-14, Build(1, dim, vectortest.Rows(row, dim)).Roundable())
		requireNoneDropped(t, row, query)
	}
	require.False(t, Build(1, dim, vectortest.Rows(append(make([]float32, dim-1), 65520), dim)).Roundable())
}
