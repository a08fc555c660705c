package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/radix"
)

// A rank is a score's place in the order of the result: lower comes first.
type rank uint64

// No number has one of these ranks.
const (
	misfit rank = iota // of a vector whose length is not the query's
	nullFirst
	nanFirst

	nanLast  = nullLast - 1
	nullLast = rank(math.MaxUint64)
)

func (r rank) isScore() bool { return nanFirst < r && r < nanLast }

func (o Order) rankOf(score float64) rank {
	r := rank(math.Float64bits(score) | 1<<63) // the same for both zeros
	switch {
	case math.IsNaN(score) && o.NaNsFirst:
		return nanFirst
	case math.IsNaN(score):
		return nanLast
	case score < 0:
		r = ^r
	}
	if o.Descending {
		return ^r
	}
	return r
}

func (o Order) nullRank() rank {
	if o.NullsFirst {
		return nullFirst
	}
	return nullLast
}

// storedAt returns the hit for a row under AsStored.
func storedAt(segment int, row int32) Hit {
	return Hit{Segment: int32(segment), Row: row, rank: nanLast, ordinal: int64(segment)<<32 | int64(row)}
}

func (h *Hit) before(other *Hit) bool {
	return h.rank < other.rank || h.rank == other.rank && h.ordinal < other.ordinal
}

// noCutoff comes after every row.
var noCutoff = Hit{rank: nullLast, ordinal: math.MaxInt64}

// best keeps the first k hits of those that it is offered.
type best struct {
	k, capacity  int
	heap         []Hit // once full, a heap with the last hit on top
	guess        Hit   // the cutoff until then
	replacements int
}

func newBest(k, rows int) best {
	b := best{k: k, capacity: max(k, 1), guess: noCutoff}
	if k > rows/2 { // a heap would drop too little to pay for itself
		b.capacity = math.MaxInt
	}
	return b
}

// cutoff returns a hit that a row must come before to be kept.
func (b *best) cutoff() Hit {
	if len(b.heap) < b.capacity {
		return b.guess
	}
	return b.heap[0]
}

func (b *best) offer(hit Hit) {
	if len(b.heap) < b.capacity {
		if b.heap = append(b.heap, hit); len(b.heap) == b.capacity {
			for i := len(b.heap) / 2; i >= 0; i-- {
				b.sink(i)
			}
		}
	} else if hit.before(&b.heap[0]) {
		b.heap[0] = hit
		b.sink(0)
		b.replacements++
	}
}

func (b *best) sink(i int) {
	h := b.heap
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child].before(&h[child+1]) {
			child++
		}
		if !h[i].before(&h[child]) {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}

func (b *best) sorted() []Hit {
	const fewestForRadix = 512
	if len(b.heap) >= fewestForRadix { // which leaves only ties for the sort below
		sorter := radix.Sorter{Spend: func(int) {}}
		sorter.Start(len(b.heap))
		for i := range b.heap {
			sorter.Entries[i].Word = uint64(b.heap[i].rank)
		}
		sorter.ByWords()
		b.heap = lists.Map(sorter.Entries, func(e radix.Entry) Hit { return b.heap[e.Row] })
	}
	slices.SortFunc(b.heap, func(a, b Hit) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return cmp.Compare(a.ordinal, b.ordinal)
	})
	return b.heap[:min(b.k, len(b.heap))]
}
