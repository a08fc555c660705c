package search

import (
	"cmp"
	"math"
	"math/bits"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/sketch"
)

// SparseRatio is how many rows' coarse codes can be read in the time that scoring one scattered
// row takes. Candidates rarer than that are scored without the sketch.
const SparseRatio = 16

// A worker searches one run after another, for all of its readers.
type worker struct {
	*pass
	*scratch
	run
	sieves []*sketch.Sieve // by search; each is made on first use
	probes []*simd.Probe   // of the tasks that wait for a full tile
}

// scratch is the memory of a worker, which is too large to clear for each pass.
type scratch struct {
	sifter simd.Sifter
	wanted [simd.TileProbes][simd.MaxWords]uint64
	rows   [simd.MaxWords * wordRows]int32
	hits   []Hit

	buffer   []float32 // for Column.Floats
	halves   []types.Half
	overlaps [wordRows]simd.Overlap
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A task is one search's part in a run.
type task struct {
	*search
	segment int
	cutoff  Hit
}

func (p *pass) work() {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err := cmp.Or[error](disk.Fault(cause), pgerr.New(pgerr.InternalError, "vector search failed: %v", cause))
			for _, s := range p.searches {
				s.fail(err)
			}
		}
	}()
	w := &worker{pass: p, scratch: scratches.Get().(*scratch), sieves: make([]*sketch.Sieve, len(p.searches))}
	defer scratches.Put(w.scratch)
	for r, ok := p.nextRun(); ok; r, ok = p.nextRun() {
		w.run = r
		w.searchRun()
	}
}

func (w *worker) searchRun() {
	var tile [simd.TileProbes]task
	for _, r := range w.readers {
		var ok bool
		t := task{search: w.searches[r.search], segment: r.segment}
		if t.cutoff, ok = t.search.cutoff(); !ok || !t.reaches(w.run) {
			continue
		}
		segment, wanted := &t.Segments[t.segment], w.wanted[len(w.probes)][:w.to-w.from]
		count := w.findCandidates(&t, wanted)
		score, bounded := t.scoreToReach(t.cutoff)
		pays := bounded && count*SparseRatio >= len(wanted)*wordRows
		if pays && t.Bits != nil && t.fits(segment) {
			w.siftBits(&t, wanted, score)
		}
		if !pays || !t.sifts(segment) {
			w.consider(&t, w.listRows(wanted), 0)
			continue
		}
		if w.sieves[r.search] == nil {
			w.sieves[r.search] = sketch.NewSieve(w.kernels, t.Metric, t.Vector, t.Descending, t.Rounded)
		}
		tile[len(w.probes)] = t
		if w.probes = append(w.probes, w.sieves[r.search].Probe(segment.Sketch, wanted, score)); len(w.probes) == len(tile) {
			w.sift(&tile)
		}
	}
	if len(w.probes) > 0 {
		w.sift(&tile)
	}
}

// reaches reports whether a run may hold a row of the result, going by its place alone.
func (t *task) reaches(r run) bool {
	first, last := storedAt(t.segment, int32(r.from*wordRows)), storedAt(t.segment, int32(r.to*wordRows-1))
	return !t.AsStored || first.before(&t.cutoff) && (t.After == nil || t.After.before(&last))
}

// findCandidates deals with the rows whose score is NULL, and leaves in wanted those that need a look.
func (w *worker) findCandidates(t *task, wanted []uint64) (count int) {
	segment := &t.Segments[t.segment]
	nullsCount := t.Radius == nil && !t.AsStored && t.nullRank() <= t.cutoff.rank
	nullsFill := t.cutoff.rank <= nullFirst && t.fits(segment) && !t.Rounded
	rows := w.rows[:0]
	for i := range wanted {
		values, nulls := segment.word(w.from + i)
		if t.isNull() {
			values, nulls = 0, values|nulls
		}
		if nullsCount {
			rows = appendRows(rows, w.from+i, nulls)
		}
		if nullsFill {
			values = 0
		}
		wanted[i], count = values, count+bits.OnesCount64(values)
	}
	w.consider(t, rows, 0)
	return count
}

func (w *worker) listRows(wanted []uint64) []int32 {
	rows := w.rows[:0]
	for i, word := range wanted {
		rows = appendRows(rows, w.from+i, word)
	}
	return rows
}

func (w *worker) sift(tile *[simd.TileProbes]task) {
	first, planes := w.from*wordRows, tile[0].Segments[tile[0].segment].Sketch.Planes()
	w.sifter.Sift(w.kernels, planes, first, w.probes, func(i int, rows []int32, refined int) {
		for j := range rows {
			rows[j] += int32(first)
		}
		w.consider(&tile[i], rows, refined)
	})
	w.probes = w.probes[:0]
}

// consider gives rows their real score, and hands in those that come before the cutoff.
func (w *worker) consider(t *task, rows []int32, refined int) {
	if len(rows) > 0 && t.Admit != nil {
		var err error
		if rows, err = t.Admit(t.segment, rows); err != nil {
			t.fail(err)
			return
		}
	}
	if len(rows)+refined == 0 {
		return
	}
	w.hits, w.buffer = w.hits[:0], slices.Grow(w.buffer, len(t.Vector))
	segment, scored := &t.Segments[t.segment], 0
	for row := range segment.fetching(rows) {
		hit := Hit{Segment: int32(t.segment), Row: row, rank: t.nullRank()}
		if !t.isNull() && !segment.isNull(row) {
			hit.rank = misfit
			if score, fits := w.score(t, segment, int(row)); fits {
				hit.Score, hit.rank, scored = score, t.rankOf(score), scored+1
			}
		}
		if t.keeps(&hit, segment) {
			w.hits = append(w.hits, hit)
		}
	}
	t.handIn(w.hits, refined, scored)
}

// score returns the real score of a row, if it has one.
func (w *worker) score(t *task, segment *Segment, row int) (score float64, fits bool) {
	if t.Bits != nil {
		return w.scoreBits(t, segment, row)
	}
	vector := segment.Floats(row, w.buffer)
	if len(vector) != len(t.Vector) {
		return 0, false
	}
	if !t.Rounded {
		return t.Metric.Score(w.kernels, vector, t.Vector), true
	}
	w.halves = w.kernels.Narrow(w.halves, vector)
	score = t.Metric.Score(w.kernels, w.kernels.Widen(w.buffer, w.halves), t.Vector)
	// An infinite component leaves no score finite.
	return score, math.Abs(score) <= math.MaxFloat64 || types.HalfvecSpace.CheckComponents(vector) == nil
}

// keeps completes a hit's place in the order, and reports whether it may be in the result.
func (t *task) keeps(hit *Hit, segment *Segment) bool {
	switch {
	case t.Radius != nil && hit.rank.isScore() && hit.rank > t.rankOf(*t.Radius) && !math.IsInf(hit.Score, 0):
		return false
	case t.AsStored:
		*hit = storedAt(t.segment, hit.Row)
	case hit.rank > t.cutoff.rank:
		return false
	default:
		hit.ordinal = segment.Ordinals[hit.Row]
	}
	return hit.before(&t.cutoff) && (t.After == nil || t.After.before(hit))
}
