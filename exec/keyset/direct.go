package keyset

import (
	"math"
	"unsafe"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	// minDirectTuples is the least number of tuples for which a direct table is considered.
	minDirectTuples = 256
	// maxGap is how far apart keys may lie on average, and maxCachedGap the same up to maxCachedWidth.
	maxGap, maxCachedGap = 8, 64
	maxCachedWidth       = 1 << 21
	// maxWidth keeps the positions in a table, with its margins, within an int32.
	maxWidth = 1 << 29
)

// A directTable has an entry for each rank in a range, as suits the serial keys of most tables. It is
// smaller than a hash table, needs no comparison of keys, and is read in order if they come in order.
type directTable struct {
	entries []int32 // id + 1, by rank from lowest
	lowest  int64
	null    int32 // the entry for NULL

	nextTry int     // the number of tuples at which to consider this table again
	ranks   []int64 // by row of the current batch
	present types.Selection
}

func (t *directTable) inUse() bool { return len(t.entries) > 0 }

func (t *directTable) clear() { t.entries, t.nextTry = t.entries[:0], 0 }

// An extent is the least and the greatest of some ranks.
type extent struct{ low, high int64 }

var noRanks = extent{math.MaxInt64, math.MinInt64}

func (e extent) within(gap int) bool { return e.low <= e.high && uint64(e.high-e.low) < uint64(gap) }

// rank loads the ranks of rows offset+i, and reports whether they have any.
func (t *directTable) rank(c *types.Column, offset int, rows types.Selection) bool {
	t.ranks = lists.Resize(t.ranks, rows.Extent())
	_, ok := c.Ranks(offset, rows, t.ranks)
	return ok
}

// widen returns e with the ranks that rank has loaded.
func (t *directTable) widen(e extent, c *types.Column, offset int, rows types.Selection) extent {
	if nulls := c.Nulls(); len(nulls) > 0 {
		t.present = rows.Where(nulls[offset:], false, t.present)
		rows = t.present
	}
	for _, i := range rows {
		e = extent{min(e.low, t.ranks[i]), max(e.high, t.ranks[i])}
	}
	return e
}

func (t *directTable) covers(e extent) bool {
	size := len(t.entries)
	return e == noRanks || e.within(size) && uint64(e.low-t.lowest) <= uint64(size-1-int(e.high-e.low))
}

// entry returns the place for a row whose rank is loaded and covered.
func (t *directTable) entry(c *types.Column, offset int, i int32) *int32 {
	if c.IsNull(offset + int(i)) {
		return &t.null
	}
	return &t.entries[t.ranks[i]-t.lowest]
}

// find sets the ids of rows whose ranks are loaded.
func (t *directTable) find(c *types.Column, rows types.Selection, ids []int32) {
	entries, ranks, last := t.entries, t.ranks, uint64(len(t.entries)-1)
	for _, i := range rows { // a rank that is not covered gets a negative position
		at := uint64(ranks[i] - t.lowest)
		ids[i] = int32(at) | -int32(branchless.OneIf(at > last))
	}
	simd.PrefetchItemsAt(entries, ids, rows)
	for _, i := range rows {
		at := ids[i]
		ids[i] = entries[at&^(at>>31)]&^(at>>31) - 1
	}
	if nulls := c.Nulls(); len(nulls) > 0 {
		t.present = rows.Where(nulls, true, t.present)
		for _, i := range t.present {
			ids[i] = t.null - 1
		}
	}
}

// chooseTable leaves the direct table in use, with the rows' ranks loaded, if it suits the keys. Otherwise it
// does not look at them again until their number has doubled.
func (s *Set) chooseTable(c *types.Column, rows types.Selection) error {
	t, tuples := &s.direct, s.count+len(rows)
	if !t.inUse() && (tuples < max(minDirectTuples, t.nextTry) || c.Type.Varies() || !t.rank(c, 0, nil)) {
		return nil
	}
	t.rank(c, 0, rows)
	e := t.widen(noRanks, c, 0, rows)
	if t.inUse() && t.covers(e) {
		return nil
	}
	widest := min(max(maxGap*tuples, min(maxCachedGap*tuples, maxCachedWidth)), maxWidth)
	for lo, hi := range types.Batches(s.count) {
		if e != noRanks && !e.within(widest) {
			break
		}
		t.rank(s.Keys[0], lo, types.FirstRows(hi-lo))
		e = t.widen(e, s.Keys[0], lo, types.FirstRows(hi-lo))
	}
	if !e.within(widest) {
		freed := len(t.entries) * int(unsafe.Sizeof(t.null))
		t.entries, t.nextTry = nil, 2*tuples
		return s.reserve(-freed)
	}
	defer t.rank(c, 0, rows)
	return s.layOut(e)
}

// layOut makes a direct table that covers e, with much room to spare at an end where keys have left an earlier one.
func (s *Set) layOut(e extent) error {
	t, width := &s.direct, int(e.high-e.low)+1
	below, above, much := width/64, width/64, width
	if s.Expected > 2*s.count {
		much = min(3*width, maxWidth)
	}
	if t.inUse() && !t.covers(extent{e.low, e.low}) {
		below = much
	}
	if t.inUse() && !t.covers(extent{e.high, e.high}) {
		above = much
	}
	size := below + width + above
	if err := s.reserve((size-len(t.entries))*int(unsafe.Sizeof(t.null)) - len(s.slots)*int(unsafe.Sizeof(slot(0)))); err != nil {
		return err
	}
	s.slots, t.entries, t.lowest, t.null = nil, lists.Extend(t.entries[:0], size), e.low-int64(below), 0
	for lo, hi := range types.Batches(s.count) {
		t.rank(s.Keys[0], lo, types.FirstRows(hi-lo))
		for _, i := range types.FirstRows(hi - lo) {
			*t.entry(s.Keys[0], lo, i) = int32(lo) + i + 1
		}
	}
	return nil
}

// addDirectly looks up all rows before it adds any, so that cache misses overlap.
func (s *Set) addDirectly(c *types.Column, rows types.Selection) {
	s.direct.find(c, rows, s.ids)
	absent, n := s.collided[:len(rows)], 0
	for _, i := range rows {
		absent[n] = i
		n += branchless.OneIf(s.ids[i] == Absent)
	}
	for _, i := range absent[:n] {
		entry := s.direct.entry(c, 0, i)
		if *entry == 0 {
			s.count++
			*entry, s.added = int32(s.count), append(s.added, i)
		}
		s.ids[i] = *entry - 1
	}
	s.Keys[0].AppendRows(c, s.added)
}
