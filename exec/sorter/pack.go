package sorter

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// rankedBatches yields the first row and the ranks of each batch of a column, ascending where the key
// does. The ranks are nil from where the values have none that compare with those before.
func (s *Sorter) rankedBatches(key Key, n int) iter.Seq2[int, []int64] {
	return func(yield func(int, []int64) bool) {
		first := -1
		for lo, hi := range types.Batches(n) {
			s.spend(hi - lo)
			s.ranks = lists.Resize(s.ranks, hi-lo)
			unit, ok := key.Column.Ranks(lo, types.FirstRows(hi-lo), s.ranks)
			if first < 0 {
				first = unit
			}
			if !ok || unit >= 0 && unit != first {
				yield(lo, nil)
				return
			}
			for i := 0; key.Descending && i < len(s.ranks); i++ {
				s.ranks[i] = ^s.ranks[i]
			}
			if !yield(lo, s.ranks) {
				return
			}
		}
	}
}

// A trend says how a key may go from one row to the next.
type trend struct{ rises, falls, stays bool }

// add notes how a row compares with the one before, and reports whether the key may still go one way.
func (t *trend) add(order int) bool {
	t.rises, t.falls, t.stays = t.rises || order > 0, t.falls || order < 0, t.stays || order == 0
	return !t.rises || !t.falls
}

func (s *Sorter) trendOf(key Key, n int) (t trend) {
	if len(key.Column.Nulls()) > 0 {
		return s.comparedTrend(key, n)
	}
	var previous int64
	for lo, ranks := range s.rankedBatches(key, n) {
		if ranks == nil {
			return s.comparedTrend(key, n)
		}
		if lo == 0 {
			previous, ranks = ranks[0], ranks[1:]
		}
		for _, rank := range ranks {
			if !t.add(cmp.Compare(rank, previous)) {
				return t
			}
			previous = rank
		}
	}
	return t
}

// comparedTrend is trendOf for values without ranks.
func (s *Sorter) comparedTrend(key Key, n int) (t trend) {
	for row := range s.radix.Each(n - 1) {
		if !t.add(key.Compare(row+1, key.Column, row)) {
			break
		}
	}
	return t
}

// needed returns the keys by which the rows have to be sorted, or none if they lie in order or in reverse.
func (s *Sorter) needed(keys []Key, n int) (_ []Key, reversed bool) {
	for ; n > 1 && len(keys) > 0; keys = keys[:len(keys)-1] {
		// Rows that tie stay as they are, so they need not be sorted by last keys whose order they already have.
		last := s.trendOf(keys[len(keys)-1], n)
		if !last.falls {
			continue
		}
		rises := func(key Key) bool { return s.trendOf(key, n).rises }
		if last.rises || last.stays || slices.ContainsFunc(keys[:len(keys)-1], rises) {
			return keys, false
		}
		return nil, true
	}
	return nil, false
}

// extent returns the least and the greatest rank of a key, counting NULL as one beyond the others.
func (s *Sorter) extent(key Key) (low, high int64, ok bool) {
	low, high = math.MaxInt64, math.MinInt64
	nulls := key.Column.Nulls()
	for lo, ranks := range s.rankedBatches(key, len(s.radix.Entries)) {
		if ranks == nil {
			return 0, 0, false
		}
		for i, rank := range ranks {
			if len(nulls) == 0 || !nulls[lo+i] {
				low, high = min(low, rank), max(high, rank)
			}
		}
	}
	switch {
	case low > high:
		return 0, 0, true
	case len(nulls) == 0:
		return low, high, true
	case key.NullsFirst:
		return low - 1, high, low > math.MinInt64
	}
	return low, high + 1, high < math.MaxInt64
}

// pack puts leading keys into the low bits of the words, each in as few as its extent needs. It returns
// how many it has used, and the keys from the first that it could not take whole.
func (s *Sorter) pack(keys []Key) (used int, rest []Key) {
	for ; len(keys) > 0 && used < wordBits; keys = keys[1:] {
		low, high, ok := s.extent(keys[0])
		if !ok {
			break
		}
		width := bits.Len64(uint64(high - low))
		taken, null, nulls := min(width, wordBits-used), high, keys[0].Column.Nulls()
		if keys[0].NullsFirst {
			null = low
		}
		for lo, ranks := range s.rankedBatches(keys[0], len(s.radix.Entries)) {
			entries := s.radix.Entries[lo:][:len(ranks)]
			for i, rank := range ranks {
				if len(nulls) > 0 && nulls[lo+i] {
					rank = null
				}
				entries[i].Word = entries[i].Word<<uint(taken) | uint64(rank-low)>>uint(width-taken)
			}
		}
		if used += taken; taken < width {
			break
		}
	}
	return used, keys
}
