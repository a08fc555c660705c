package search

import (
	"cmp"
	"context"
	"math/bits"
	"runtime/debug"
	"sync"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/storage/sketch"
)

// sparseRatio is how many rows' coarse codes can be read in the time that scoring one scattered
// row takes. Candidates rarer than that are scored without the sketch.
const sparseRatio = 16

// A scan is what the workers of one search share. They meet once for each run of rows, to hand in
// its hits and take another. With one heap for all, the cutoff is as tight on many cores as on one.
type scan struct {
	Query
	segments []Segment
	sketched bool // sketches bound this query's scores

	mu                   sync.Mutex // guards the rest
	segment, word        int        // where the next run starts
	wordsDone, wordsLeft int
	best                 best
	stats                Stats
	err                  error
}

// A run is some consecutive words of a segment's bitmaps, and the cutoff when it was handed out.
type run struct {
	segment, from, to int
	cutoff            Hit
}

func (s *scan) bytesToRead(segment *Segment) int {
	if s.sketched && segment.Sketch != nil {
		return segment.Sketch.CoarseBytes()
	}
	return 4 * len(s.Vector) * len(segment.Ordinals)
}

func (s *scan) work(ctx context.Context) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			s.fail(pgerr.New(pgerr.InternalError, "vector search failed: %v", cause))
		}
	}()
	w := &worker{Query: &s.Query, sketched: s.sketched}
	for s.exchange(w) {
		if ctx.Err() != nil {
			s.fail(context.Cause(ctx))
			return
		}
		w.search(&s.segments[w.segment])
	}
}

func (s *scan) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
}

// exchange takes what w has found and gives it a new run, if there is one.
func (s *scan) exchange(w *worker) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, hit := range w.hits {
		s.best.offer(hit)
	}
	s.stats.Refined += w.refined
	s.stats.Scored += w.scored
	w.hits, w.refined, w.scored = w.hits[:0], 0, 0
	if s.err != nil || s.wordsLeft == 0 {
		return false
	}

	for s.word == s.segments[s.segment].words() {
		s.segment, s.word = s.segment+1, 0
	}
	// Runs start short, while the cutoff improves quickly, and end short, so that workers finish together.
	const shortestEnding = 8
	n := min(max(s.wordsDone, 1), max(s.wordsLeft/(2*s.stats.Workers), shortestEnding),
		simd.MaxWords, s.segments[s.segment].words()-s.word)
	w.run = run{s.segment, s.word, s.word + n, s.best.cutoff()}
	s.word, s.wordsDone, s.wordsLeft = s.word+n, s.wordsDone+n, s.wordsLeft-n
	return true
}

// A worker searches one run after another.
type worker struct {
	*Query
	run
	sketched bool
	sieve    *sketch.Sieve // made on first use
	wanted   [simd.MaxWords]uint64

	hits            []Hit
	refined, scored int
}

func (w *worker) search(s *Segment) {
	wanted, count := w.wanted[:w.to-w.from], 0
	for i := range wanted {
		values, nulls := s.word(w.from + i)
		if w.Vector == nil {
			values, nulls = 0, values|nulls
		}
		w.considerNulls(s, w.from+i, nulls)
		wanted[i], count = values, count+bits.OnesCount64(values)
	}
	switch {
	case w.cutoff.rank == nullFirst: // NULLs alone fill the result
	case w.sketched && s.Sketch != nil && !w.cutoff.IsNull() && count*sparseRatio >= len(wanted)*wordRows:
		w.sift(s, wanted)
	default:
		for i, word := range wanted {
			for row := range rowsOf(w.from+i, word) {
				w.score(s, row)
			}
		}
	}
}

func (w *worker) sift(s *Segment, wanted []uint64) {
	if w.sieve == nil {
		w.sieve = sketch.NewSieve(w.Kernels, w.Metric, w.Vector, w.Descending)
	}
	rows, refined := w.sieve.Sift(s.Sketch, w.from*wordRows, wanted, w.cutoff.Score)
	w.refined += refined
	for _, row := range rows {
		w.score(s, int32(w.from*wordRows)+row)
	}
}

func (w *worker) score(s *Segment, row int32) {
	w.scored++
	score := w.Metric.Score(w.Kernels, s.Vector(int(row)), w.Vector)
	w.consider(s, row, score, rankOf(score, w.Descending))
}

func (w *worker) considerNulls(s *Segment, i int, word uint64) {
	r := nullLast
	if w.NullsFirst {
		r = nullFirst
	}
	if r <= w.cutoff.rank {
		for row := range rowsOf(i, word) {
			w.consider(s, row, 0, r)
		}
	}
}

func (w *worker) consider(s *Segment, row int32, score float64, r rank) {
	if r > w.cutoff.rank {
		return
	}
	if hit := (Hit{int32(w.segment), row, score, r, s.Ordinals[row]}); hit.before(&w.cutoff) {
		w.hits = append(w.hits, hit)
	}
}
