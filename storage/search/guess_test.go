package search

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/vectortest"
)

func TestGuessesChangeNoResult(t *testing.T) {
	const dim, rows = 8, 8000
	repaired := 0
	for i, shape := range vectortest.Shapes {
		r := rand.New(rand.NewPCG(*seed, uint64(i)))
		// Sorting puts the best rows of some queries into the sample's first word.
		all := slices.Collect(slices.Chunk(shape.Draw(r, rows, dim), dim))
		slices.SortStableFunc(all, func(a, b []float32) int { return cmp.Compare(a[0], b[0]) })
		vectors := slices.Concat(all...)
		segments := randomTable(r, vectors, dim)
		queries := make([]*Query, 10)
		for j := range queries {
			q := randomQuery(r, segments, vectors, dim)
			q.K, q.Kernels, q.Vector = fewestToGuess+r.IntN(30), simd.Best, pick(r, q.Vector, all[0], []float32{-1, 0, 0, 0, 0, 0, 0, 0})
			queries[j] = q
		}
		for j, result := range RunAll(t.Context(), queries) {
			q := queries[j]
			repaired += result.Stats.Passes - 1
			requireAnswer(t, q, result, func(row []float32) float64 { return q.Metric.Score(simd.Best, row, q.Vector) })
		}
	}
	require.Positive(t, repaired)
}

func TestAGuessSparesMostScores(t *testing.T) {
	q := noise(1<<16, 16)
	q.K = 1000
	stats := q.Run(t.Context()).Stats
	require.Equal(t, 1, stats.Passes)
	require.Less(t, stats.Scored, 4*q.K) // without one, K·(1 + ln(rows/K)) enter the heap
}
