// Package search finds the rows whose vectors score best against a query.
//
// Invariants:
//   - The result is that of scoring every candidate row and sorting by score, then ordinal. It does
//     not depend on the kernels, the number of workers, their timing, or which segments have sketches.
//   - Memory grows with the rows that are kept, never with K itself.
//   - No goroutine outlives Run, and a panic in one is Run's error.
package search

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/sketch"
)

// bytesPerWorker is about what a core reads in the time that it takes to wake another.
const bytesPerWorker = 2 << 20

// A Query asks for the first K rows in the order of their scores. As in PostgreSQL, NaN is above
// every number.
type Query struct {
	Metric     *metric.Metric
	Vector     []float32 // nil is NULL, which makes every score NULL
	Swapped    bool      // Vector is the first operand, which shows in error messages
	Descending bool
	NullsFirst bool
	K          int
	WithTies   bool // also return every row with the score of the K-th

	Workers int           // 0 chooses by the amount of data
	Kernels *simd.Kernels // nil chooses the fastest
}

// A Hit is a row of the result.
type Hit struct {
	Segment, Row int32
	Score        float64

	rank    rank
	ordinal int64
}

// Stats tells how much work a search took.
type Stats struct {
	Visited      int // rows that were candidates
	Refined      int // of those, the ones whose fine codes were read
	Scored       int // rows that were given the real score
	Replacements int // rows that pushed another out of the heap
	Workers      int
	Kernel       string
}

// Add counts in the work of another search.
func (s *Stats) Add(other Stats) {
	s.Visited += other.Visited
	s.Refined += other.Refined
	s.Scored += other.Scored
	s.Replacements += other.Replacements
	s.Workers, s.Kernel = max(s.Workers, other.Workers), other.Kernel
}

// Run returns the hits, best first.
func (q Query) Run(ctx context.Context, segments []Segment) ([]Hit, Stats, error) {
	if q.K == 0 {
		return nil, Stats{}, nil
	}
	q.Kernels = cmp.Or(q.Kernels, simd.Best)
	s := &scan{Query: q, segments: segments, sketched: q.Vector != nil && sketch.Helps(q.Metric, q.Vector)}
	bytes := 0
	for i := range segments {
		if err := q.checkDimensions(&segments[i]); err != nil {
			return nil, Stats{}, err
		}
		s.stats.Visited += segments[i].candidates()
		s.wordsLeft += segments[i].words()
		bytes += s.bytesToRead(&segments[i])
	}
	s.stats.Kernel = q.Kernels.Name
	s.stats.Workers = cmp.Or(q.Workers, min(1+bytes/bytesPerWorker, runtime.GOMAXPROCS(0)))
	s.best = newBest(q.K, q.WithTies, s.stats.Visited)

	var helpers sync.WaitGroup
	for range s.stats.Workers - 1 {
		helpers.Go(func() { s.work(ctx) })
	}
	s.work(ctx)
	helpers.Wait()
	if s.err != nil {
		return nil, s.stats, s.err
	}
	s.stats.Replacements = s.best.replacements
	return s.best.sorted(), s.stats, nil
}

// checkDimensions fails as scoring the segment's candidates in order would, whichever of them the
// search goes on to skip.
func (q *Query) checkDimensions(s *Segment) error {
	if q.Vector == nil || s.Dim == len(q.Vector) {
		return nil
	}
	for word := range s.words() {
		values, _ := s.word(word)
		for row := range rowsOf(word, values) {
			switch dim := len(s.Vector(int(row))); {
			case dim == len(q.Vector):
			case q.Swapped:
				return types.DifferentDimensions(types.Vector.Type, len(q.Vector), dim)
			default:
				return types.DifferentDimensions(types.Vector.Type, dim, len(q.Vector))
			}
		}
	}
	return nil
}
