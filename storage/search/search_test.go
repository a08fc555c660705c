package search

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/vectortest"
	"github.com/pgflat/pgflat/storage/sketch"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomBitmap(r *rand.Rand, rows int, density float64) (bitmap []uint64) {
	for row := range rows {
		if r.Float64() < density {
			bitmap = append(bitmap, make([]uint64, row/64+1-len(bitmap))...)
			bitmap[row/64] |= 1 << (row % 64)
		}
	}
	return bitmap
}

func has(bitmap []uint64, row int) bool {
	return row/64 < len(bitmap) && bitmap[row/64]>>(row%64)&1 != 0
}

func rowsIn(vectors ...[]float32) func(int) []float32 {
	return func(row int) []float32 { return vectors[row] }
}

// randomTable cuts vectors into segments of every kind. Ordinals are shuffled, as updates leave them.
func randomTable(r *rand.Rand, vectors []float32, dim int) (segments []Segment) {
	var ordinals []int64
	for _, ordinal := range r.Perm(len(vectors) / dim) {
		ordinals = append(ordinals, int64(ordinal))
	}
	nullDensity := pick(r, 0, 0, 0.01, 0.5)
	for len(ordinals) > 0 {
		rows := min(len(ordinals), pick(r, 0, 64, 128, r.IntN(500), r.IntN(10000)))
		s := Segment{
			Ordinals: ordinals[:rows],
			Excluded: randomBitmap(r, rows, pick(r, 0, 0, 0, 0.1, 0.5, 0.97, 1)),
			Nulls:    randomBitmap(r, rows, nullDensity),
		}
		flat := vectors[:rows*dim]
		s.Vector = rowsIn(slices.Collect(slices.Chunk(flat, dim))...)
		if r.IntN(6) > 0 {
			s.Dim, s.Sketch = dim, sketch.Build(flat, dim)
		}
		segments, ordinals, vectors = append(segments, s), ordinals[rows:], vectors[rows*dim:]
	}
	return segments
}

// answer is a row of a result. Its score is in bits, so that NaN equals itself.
type answer struct {
	ordinal int64
	null    bool
	score   uint64
}

func scoreEverythingAndSort(q Query, segments []Segment) []answer {
	var all []answer
	for _, s := range segments {
		for row, ordinal := range s.Ordinals {
			a := answer{ordinal: ordinal, null: q.Vector == nil || has(s.Nulls, row)}
			if !a.null {
				a.score = math.Float64bits(q.Metric.Score(simd.Best, s.Vector(row), q.Vector))
			}
			if !has(s.Excluded, row) {
				all = append(all, a)
			}
		}
	}
	order := func(a, b answer) int {
		if a.null != b.null {
			return map[bool]int{true: -1, false: 1}[a.null == q.NullsFirst]
		}
		if !q.Descending {
			a, b = b, a
		}
		return cmp.Compare(-math.Float64frombits(a.score), -math.Float64frombits(b.score)) // NaN is highest
	}
	slices.SortFunc(all, func(a, b answer) int { return cmp.Or(order(a, b), cmp.Compare(a.ordinal, b.ordinal)) })
	n := min(q.K, len(all))
	for q.WithTies && n > 0 && n < len(all) && order(all[n-1], all[n]) == 0 {
		n++
	}
	return all[:n]
}

func randomQuery(r *rand.Rand, vectors []float32, dim int) Query {
	rows := len(vectors) / dim
	q := Query{
		Metric: pick(r, metric.All...), Vector: vectortest.Query(r, vectors, dim),
		Descending: r.IntN(2) == 0, NullsFirst: r.IntN(4) == 0, WithTies: r.IntN(3) == 0,
		K:       pick(r, 1, 2, 10, 10, 10, r.IntN(50), r.IntN(rows+2), math.MaxInt),
		Workers: pick(r, 0, 1, 2, 7), Kernels: pick(r, simd.Available...),
	}
	if r.IntN(50) == 0 {
		q.Vector = nil
	}
	return q
}

func TestSearchEqualsScoringEverything(t *testing.T) {
	for i, shape := range vectortest.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(*seed, uint64(i)))
			for range *tables {
				dim := max(1, pick(r, 2, 16, 32, 48, 64, 128, 256, r.IntN(400))+r.IntN(3)-1)
				vectors := shape.Draw(r, 1+r.IntN(pick(r, 20, 500, 1500, 400_000/(dim+30))), dim)
				segments := randomTable(r, vectors, dim)
				for range 10 {
					q := randomQuery(r, vectors, dim)
					hits, _, err := q.Run(t.Context(), segments)
					require.NoError(t, err)
					var got []answer
					for _, hit := range hits {
						got = append(got, answer{segments[hit.Segment].Ordinals[hit.Row], hit.IsNull(), math.Float64bits(hit.Score)})
					}
					if want := scoreEverythingAndSort(q, segments); !slices.Equal(want, got) {
						require.Equal(t, want, got, "%s with %s: %+v", q.Metric.Function, q.Kernels.Name, q)
					}
				}
			}
		})
	}
}

var (
	seed   = flag.Uint64("search.seed", 1, "seed of the exactness test")
	tables = flag.Int("search.tables", 30, "tables of each shape in the exactness test")
)

// noise returns a sealed segment and a search of it.
func noise(rows, dim int) (Query, []Segment) {
	vectors := vectortest.Shapes[0].Draw(rand.New(rand.NewPCG(7, 0)), rows+1, dim)
	s := Segment{Dim: dim, Vector: rowsIn(slices.Collect(slices.Chunk(vectors[dim:], dim))...), Sketch: sketch.Build(vectors[dim:], dim)}
	for row := range rows {
		s.Ordinals = append(s.Ordinals, int64(row))
	}
	return Query{Metric: metric.CosineDistance, Vector: vectors[:dim], K: 10}, []Segment{s}
}

func TestFewRowsAreScoredAndNoneAllocates(t *testing.T) {
	const rows = 16384
	q, segments := noise(rows, 64)
	var stats Stats
	allocations := testing.AllocsPerRun(3, func() { _, stats, _ = q.Run(t.Context(), segments) })
	require.Less(t, allocations, 40.0)
	require.Equal(t, rows, stats.Visited)
	require.Less(t, stats.Scored, rows/50)
	require.Equal(t, 1, stats.Workers)
}

func TestOnlyCandidatesMustMatchInDimension(t *testing.T) {
	q := Query{Metric: metric.L2, Vector: []float32{0, 0}, K: 1, NullsFirst: true}
	segments := []Segment{
		{Ordinals: []int64{0, 1, 2}, Vector: rowsIn(nil, []float32{1}, []float32{1, 2}), Nulls: []uint64{0b001}, Excluded: []uint64{0b010}},
		{Ordinals: []int64{3}, Dim: 3, Vector: rowsIn([]float32{1, 2, 3})},
	}
	_, _, err := q.Run(t.Context(), segments[:1])
	require.NoError(t, err)
	_, _, err = q.Run(t.Context(), segments)
	require.ErrorContains(t, err, "different vector dimensions 3 and 2")
	q.Swapped = true
	_, _, err = q.Run(t.Context(), segments)
	require.ErrorContains(t, err, "different vector dimensions 2 and 3")
}

func TestCancellationStopsEveryWorker(t *testing.T) {
	q, segments := noise(4096, 4)
	ctx, cancel := context.WithCancelCause(t.Context())
	reason := errors.New("statement timeout")
	q.Workers, q.Metric = 3, &metric.Metric{Measure: metric.Taxicab, Score: func(*simd.Kernels, []float32, []float32) float64 {
		cancel(reason)
		return 0
	}}
	_, stats, err := q.Run(ctx, segments)
	require.ErrorIs(t, err, reason)
	require.Less(t, stats.Scored, 1024)
}

func TestPanicInAWorkerIsAnError(t *testing.T) {
	q, segments := noise(4096, 4)
	q.Workers, segments[0].Vector = 3, rowsIn()
	_, _, err := q.Run(t.Context(), segments)
	require.ErrorContains(t, err, "XX000")
}
