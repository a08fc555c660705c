package search

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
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

// floats is a Column of vectors.
type floats func(row int, buffer []float32) []float32

func (f floats) Floats(row int, buffer []float32) []float32 { return f(row, buffer) }
func (floats) Bits(int, int) (string, int)                  { panic("not bits") }
func (floats) Prefetch(int)                                 {}

func rowsIn(vectors ...[]float32) floats {
	return func(row int, _ []float32) []float32 { return vectors[row] }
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
		s.Column = floats(vectortest.Rows(flat, dim))
		if r.IntN(6) > 0 {
			s.Dim, s.Sketch = dim, sketch.Build(rows, dim, s.Floats)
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

func scoreEverythingAndSort(q *Query, scoreOf func(row []float32) float64) (all []answer) {
	sign := map[bool]float64{false: 1, true: -1}[q.Descending]
	for _, s := range q.Segments {
		for row, ordinal := range s.Ordinals {
			a, score := answer{ordinal: ordinal, null: q.isNull() || has(s.Nulls, row)}, 0.0
			if !a.null {
				score = scoreOf(s.Floats(row, nil))
			}
			if !q.AsStored {
				a.score = math.Float64bits(score)
			}
			outside := q.Radius != nil && (a.null || sign*score > sign**q.Radius && !math.IsInf(score, 0))
			if !has(s.Excluded, row) && !outside && (!q.AsStored || !a.null) && (q.Admit == nil || row%3 == 0) {
				all = append(all, a)
			}
		}
	}
	apart := func(a, b, first bool) int {
		return map[[2]bool]int{{true, false}: 1, {false, true}: -1}[[2]bool{a != first, b != first}]
	}
	if !q.AsStored {
		slices.SortFunc(all, func(a, b answer) int {
			x, y := sign*math.Float64frombits(a.score), sign*math.Float64frombits(b.score)
			if a.null || b.null || x != x || y != y {
				return cmp.Or(apart(a.null, b.null, q.NullsFirst), apart(x != x, y != y, q.NaNsFirst), cmp.Compare(a.ordinal, b.ordinal))
			}
			return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.ordinal, b.ordinal))
		})
	}
	return all
}

func randomQuery(r *rand.Rand, segments []Segment, vectors []float32, dim int) *Query {
	rows := len(vectors) / dim
	q := &Query{
		Segments: segments[min(pick(r, 0, 0, 0, 1), len(segments)):], Metric: pick(r, metric.All...), Vector: vectortest.Query(r, vectors, dim),
		Order:   Order{Descending: r.IntN(2) == 0, NaNsFirst: r.IntN(2) == 0, NullsFirst: r.IntN(4) == 0, AsStored: r.IntN(8) == 0},
		K:       pick(r, 1, 2, 10, 10, 10, 1+r.IntN(50), 1+r.IntN(rows+2), math.MaxInt),
		Workers: pick(r, 0, 1, 2, 7), Kernels: pick(r, simd.Available...),
	}
	if radius := q.Metric.Score(simd.Best, q.Vector, vectors[r.IntN(rows)*dim:][:dim]); (q.AsStored || r.IntN(4) == 0) && radius-radius == 0 {
		q.Radius = &radius
	}
	if r.IntN(5) == 0 {
		q.Admit = func(_ int, rows []int32) ([]int32, error) {
			return slices.DeleteFunc(rows, func(row int32) bool { return row%3 != 0 }), nil
		}
	}
	if r.IntN(50) == 0 {
		q.Vector = nil
	}
	return q
}

// requireAnswer checks a result, and the one that resuming it gives.
func requireAnswer(t *testing.T, q *Query, result Result, scoreOf func(row []float32) float64) {
	want := scoreEverythingAndSort(q, scoreOf)
	for range 2 {
		require.NoError(t, result.Err)
		var got []answer
		for _, hit := range result.Hits {
			s := q.Segments[hit.Segment]
			got = append(got, answer{s.Ordinals[hit.Row], q.isNull() || has(s.Nulls, int(hit.Row)), math.Float64bits(hit.Score)})
		}
		if n := min(q.K, len(want)); !slices.Equal(want[:n], got) {
			require.Equal(t, want[:n], got, "%s with %s: %+v, K %d", q.Metric.Function, q.Kernels.Name, q.Order, q.K)
		}
		if len(got) < q.K || q.After != nil {
			return
		}
		want, q.After = want[len(got):], &result.Hits[len(got)-1]
		result = q.Run(t.Context())
	}
}

func TestSearchEqualsScoringEverything(t *testing.T) {
	for i, shape := range vectortest.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(*seed, uint64(i)))
			for range *tables {
				dim := max(1, pick(r, 2, 16, 32, 48, 64, 128, 256, r.IntN(400))+r.IntN(3)-1)
				vectors := shape.Draw(r, 1+r.IntN(pick(r, 20, 500, 1500, 400_000/(dim+30))), dim)
				segments := randomTable(r, vectors, dim)
				queries := make([]*Query, 14)
				for i := range queries {
					queries[i] = randomQuery(r, segments, vectors, dim)
				}
				for together := range slices.Chunk(queries, pick(r, 1, 1, 6, 14)) {
					for _, q := range together {
						q.Kernels = together[0].Kernels
					}
					for i, result := range RunAll(t.Context(), together) {
						q := together[i]
						requireAnswer(t, q, result, func(row []float32) float64 { return q.Metric.Score(simd.Best, row, q.Vector) })
					}
				}
			}
		})
	}
}

var (
	seed   = flag.Uint64("search.seed", 1, "seed of the exactness test")
	tables = flag.Int("search.tables", 20, "tables of each shape in the exactness test")
)

// noise returns a search of one sealed segment.
func noise(rows, dim int) *Query {
	vectors := vectortest.Shapes[0].Draw(rand.New(rand.NewPCG(7, 0)), rows+1, dim)
	s := Segment{Dim: dim, Column: floats(vectortest.Rows(vectors[dim:], dim))}
	s.Sketch = sketch.Build(rows, dim, s.Floats)
	for row := range rows {
		s.Ordinals = append(s.Ordinals, int64(row))
	}
	return &Query{Segments: []Segment{s}, Metric: metric.CosineDistance, Vector: vectors[:dim], K: 10}
}

func TestFewRowsAreScoredAndNoneAllocates(t *testing.T) {
	const rows = 16384
	q := noise(rows, 64)
	var stats Stats
	allocations := testing.AllocsPerRun(3, func() { stats = q.Run(t.Context()).Stats })
	require.Less(t, allocations, 40.0)
	require.Equal(t, rows, stats.Visited)
	require.Less(t, stats.Scored, rows/50)
	require.Equal(t, 1, stats.Workers)
}

func TestCandidatesOfAnotherDimensionComeFirst(t *testing.T) {
	q := Query{Metric: metric.L2, Vector: []float32{0, 0}, K: 2, Order: Order{NullsFirst: true}, Segments: []Segment{
		{Ordinals: []int64{0, 1, 2, 3}, Column: rowsIn(nil, nil, []float32{1}, []float32{1, 2}), Nulls: []uint64{0b0011}, Excluded: []uint64{0b0100}},
		{Ordinals: []int64{4}, Dim: 3, Column: rowsIn([]float32{1, 2, 3})},
	}}
	hits := q.Run(t.Context()).Hits
	require.Equal(t, []int64{4, 0}, []int64{hits[0].ordinal, hits[1].ordinal})
}

func TestCancellationStopsEveryWorker(t *testing.T) {
	q := noise(4096, 4)
	ctx, cancel := context.WithCancelCause(t.Context())
	reason := errors.New("statement timeout")
	q.Workers, q.Metric = 3, &metric.Metric{Measure: metric.Taxicab, Score: func(*simd.Kernels, []float32, []float32) float64 {
		cancel(reason)
		return 0
	}}
	result := q.Run(ctx)
	require.ErrorIs(t, result.Err, reason)
	require.Less(t, result.Stats.Scored, 1024)
}

func TestPanicInAWorkerIsAnError(t *testing.T) {
	q := noise(4096, 4)
	q.Workers, q.Segments[0].Column = 3, rowsIn()
	require.ErrorContains(t, q.Run(t.Context()).Err, "XX000")
}

func TestSearchesThatArriveDuringAPassShareTheNext(t *testing.T) {
	const followers = 20
	q, started, release := noise(2048, 64), make(chan struct{}), make(chan struct{})
	table, queue := q.Segments[0].Sketch, queues{waiting: map[*sketch.Sketch][]waiter{}}
	slow := *q
	hold := sync.OnceFunc(func() { close(started); <-release })
	slow.Admit = func(_ int, rows []int32) ([]int32, error) { hold(); return rows, nil }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	var group sync.WaitGroup
	first := newSearch(t.Context(), &slow)
	group.Go(func() { queue.join(table, first) })
	<-started
	searches := []*search{newSearch(cancelled, q)}
	for len(searches) < followers {
		searches = append(searches, newSearch(t.Context(), q))
	}
	for _, s := range searches {
		group.Go(func() { queue.join(table, s) })
	}
	for waiting := 0; waiting < followers; runtime.Gosched() {
		queue.mu.Lock()
		waiting = len(queue.waiting[table])
		queue.mu.Unlock()
	}
	close(release)
	group.Wait()

	require.Equal(t, 1, first.stats.Queries)
	require.ErrorIs(t, searches[0].result().Err, context.Canceled)
	for _, s := range searches[1:] {
		require.Equal(t, followers, s.stats.Queries)
		require.Equal(t, first.result().Hits, s.result().Hits)
	}
	require.Empty(t, queue.waiting)
}
