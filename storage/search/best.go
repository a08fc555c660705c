package search

import (
	"cmp"
	"math"
	"slices"
)

// A rank is a score's place in the order of the result: lower comes first.
type rank uint64

// No number has one of these ranks.
const (
	nullFirst rank = 0
	nullLast  rank = math.MaxUint64
	nanRank        = nullLast - 1 // when ascending
)

func rankOf(score float64, descending bool) rank {
	r := rank(math.Float64bits(score) | 1<<63) // the same for both zeros
	switch {
	case math.IsNaN(score):
		r = nanRank
	case score < 0:
		r = ^r
	}
	if descending {
		return ^r
	}
	return r
}

// IsNull reports whether the row's score is NULL.
func (h *Hit) IsNull() bool { return h.rank == nullFirst || h.rank == nullLast }

func (h *Hit) before(other *Hit) bool {
	return h.rank < other.rank || h.rank == other.rank && h.ordinal < other.ordinal
}

// noCutoff comes after every row.
var noCutoff = Hit{rank: nullLast, ordinal: math.MaxInt64}

// best keeps the first k hits of those that it is offered.
type best struct {
	k, capacity  int
	withTies     bool
	heap         []Hit // once full, a heap with the last hit on top
	ties         []Hit // outside the heap, with the rank of its top
	replacements int
}

func newBest(k int, withTies bool, rows int) best {
	b := best{k: k, capacity: k, withTies: withTies}
	if k > rows/2 { // a heap would drop too little to pay for itself
		b.capacity = math.MaxInt
	}
	return b
}

// cutoff returns a hit that a row must come before to be kept.
func (b *best) cutoff() Hit {
	if len(b.heap) < b.capacity {
		return noCutoff
	}
	cutoff := b.heap[0]
	if b.withTies {
		cutoff.ordinal = noCutoff.ordinal
	}
	return cutoff
}

func (b *best) offer(hit Hit) {
	if len(b.heap) < b.capacity {
		if b.heap = append(b.heap, hit); len(b.heap) == b.capacity {
			for i := len(b.heap) / 2; i >= 0; i-- {
				b.sink(i)
			}
		}
		return
	}
	if top := &b.heap[0]; hit.before(top) {
		hit, *top = *top, hit
		b.sink(0)
		b.replacements++
		if hit.rank != top.rank {
			b.ties = b.ties[:0]
		}
	}
	if b.withTies && hit.rank == b.heap[0].rank {
		b.ties = append(b.ties, hit)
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
	hits := slices.Concat(b.heap, b.ties)
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.ordinal, b.ordinal))
	})
	n := min(b.k, len(hits))
	for b.withTies && n < len(hits) && hits[n].rank == hits[n-1].rank {
		n++
	}
	return hits[:n]
}
