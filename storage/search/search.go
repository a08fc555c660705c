// Package search finds the rows whose vectors score best against a query.
//
// Invariants:
//   - The result is that of scoring every candidate row and sorting by score, then ordinal. It does
//     not depend on the kernels, the number of workers, their timing, which segments have sketches,
//     which other queries share the pass, or what a sample suggests.
//   - A row whose vector is not as long as the query has no score. It comes before all others, so
//     that whoever computes its score raises the error, if the row gets that far.
//   - Memory grows with the rows that are kept, never with K itself.
//   - A query's segments are not read after its call returns, and a panic in a worker is its error.
package search

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/sketch"
)

// An Order says which rows come first.
type Order struct {
	Descending bool
	NaNsFirst  bool // before the numbers
	NullsFirst bool // before NaN and the numbers
	// AsStored orders rows by their place alone, and leaves out NULL scores. Descending still tells
	// which side of a radius is in.
	AsStored bool
}

// A Query asks for the first K rows of its segments.
type Query struct {
	Segments []Segment
	Metric   *metric.Metric
	// One of these is set, as the metric demands. Neither is for NULL, which makes every score NULL.
	Vector []float32
	Bits   *types.Bits

	// Rounded scores each row as the nearest halfvec. One that overflows that has no score.
	Rounded bool
	Order
	K int

	// After, if set, resumes a search: only the rows that follow this hit count.
	After *Hit
	// Radius, if set, leaves out NULL scores and the finite ones that come after it.
	Radius *float64
	// Admit, if set, returns those rows of a segment that count, in their memory. It is asked only
	// about rows that may be in the result, and from several goroutines.
	Admit func(segment int, rows []int32) ([]int32, error)

	Workers int           // 0 chooses by the amount of data
	Kernels *simd.Kernels // nil chooses the fastest
}

func (q *Query) kernels() *simd.Kernels { return cmp.Or(q.Kernels, simd.Best) }

func (q *Query) isNull() bool { return q.Vector == nil && q.Bits == nil }

// fits reports whether every row of the segment is known to be as long as the query.
func (q *Query) fits(segment *Segment) bool {
	return segment.Dim > 0 && (segment.Dim == len(q.Vector) || q.Bits != nil && segment.Dim == q.Bits.Len)
}

// rowBytes is about what can be read in the time that scoring a row takes.
func (q *Query) rowBytes() int {
	const overhead = 256
	if q.Bits != nil {
		return len(q.Bits.Packed)
	}
	return 4*len(q.Vector) + overhead
}

// A Hit is a row of the result.
type Hit struct {
	Segment, Row int32
	Score        float64

	rank    rank
	ordinal int64
}

// A Result is the hits of a query, best first, or its error.
type Result struct {
	Hits  []Hit
	Stats Stats
	Err   error
}

// Stats tells how much work a search took.
type Stats struct {
	Passes       int
	Visited      int // rows that were candidates
	Refined      int // of those, the ones whose fine codes were read
	Scored       int // rows that were given the real score
	Replacements int // rows that pushed another out of the heap
	Queries      int // that shared the pass
	Workers      int
	Kernel       string
}

// Add counts in the work of another search.
func (s *Stats) Add(other Stats) {
	s.Passes += other.Passes
	s.Visited += other.Visited
	s.Refined += other.Refined
	s.Scored += other.Scored
	s.Replacements += other.Replacements
	s.Queries, s.Workers, s.Kernel = max(s.Queries, other.Queries), max(s.Workers, other.Workers), other.Kernel
}

// Run answers a query. While others are searching the same table, it shares their next pass.
func (q *Query) Run(ctx context.Context) Result {
	return runWith(ctx, []*Query{q}, func(only []*search) {
		if table := only[0].sharedTable(); table != nil {
			passes.join(table, only[0])
		} else {
			runPass(only)
		}
	})[0]
}

// RunAll answers queries in one pass over their segments, with the first one's Workers. Their Kernels must be the same.
func RunAll(ctx context.Context, queries []*Query) []Result { return runWith(ctx, queries, runPass) }

func runWith(ctx context.Context, queries []*Query, pass func([]*search)) []Result {
	searches := lists.Map(queries, func(q *Query) *search { return newSearch(ctx, q) })
	guess(searches)
	pass(searches)
	results := lists.Map(searches, (*search).result)
	complete(searches, results)
	return results
}

// A search is a query being answered. Workers meet at it once for each run of rows, to hand in
// their hits. With one heap for all, the cutoff is as tight on many cores as on one.
type search struct {
	*Query
	ctx      context.Context
	sketched bool // sketches bound this query's scores
	bytes    int  // that it must read

	mu    sync.Mutex // guards the rest
	best  best
	stats Stats
	err   error
}

func newSearch(ctx context.Context, q *Query) *search {
	s := &search{Query: q, ctx: ctx, stats: Stats{Passes: 1}}
	s.sketched = len(q.Vector) > 0 && sketch.Helps(q.kernels(), q.Metric, q.Vector)
	for i := range q.Segments {
		segment := &q.Segments[i]
		s.stats.Visited += segment.candidates()
		if s.sifts(segment) {
			s.bytes += segment.Sketch.CoarseBytes()
		} else {
			s.bytes += q.rowBytes() * len(segment.Ordinals)
		}
	}
	s.best = newBest(q.K, s.stats.Visited)
	return s
}

func (s *search) sifts(segment *Segment) bool {
	return s.sketched && segment.Sketch != nil && s.fits(segment) && (!s.Rounded || segment.Sketch.Roundable())
}

// cutoff returns the hit that a row must come before, unless the search has failed.
func (s *search) cutoff() (cutoff Hit, ok bool) {
	if s.ctx.Err() != nil {
		s.fail(context.Cause(s.ctx))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.best.cutoff(), s.err == nil
}

// scoreToReach returns the score that a row with a finite one cannot afford to be worse than.
func (s *search) scoreToReach(cutoff Hit) (score float64, known bool) {
	if !s.AsStored && cutoff.rank.isScore() && !math.IsInf(cutoff.Score, 0) {
		return cutoff.Score, true
	}
	if s.Radius != nil {
		return *s.Radius, true
	}
	return 0, false
}

func (s *search) handIn(hits []Hit, refined, scored int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, hit := range hits {
		s.best.offer(hit)
	}
	s.stats.Refined += refined
	s.stats.Scored += scored
}

func (s *search) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
}

func (s *search) result() Result {
	if s.stats.Replacements = s.best.replacements; s.err != nil {
		return Result{Stats: s.stats, Err: s.err}
	}
	return Result{Hits: s.best.sorted(), Stats: s.stats}
}
