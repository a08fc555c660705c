// Package index keeps the entries of B-tree indexes: pairs of a key, as bytes that sort, and a row id.
//
// An index is a short list of sorted runs, each more than twice as long as the next. New entries
// arrive as a run, which is merged with its neighbours as the digits of a counter carry. Unlike the
// nodes of a tree, runs hold no pointers for the collector to follow, a snapshot of them costs
// nothing, and a commit hands them over without touching their entries.
//
// Invariants:
//   - The entries of a run never change, and are in order of key, then id.
//   - The ids of a run are above those of the runs before it.
//   - An entry may outlive its row until a merge drops it, so readers check each id.
package index

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"sync/atomic"
)

// Run is a sequence of entries.
type Run struct {
	keys  []byte
	ends  []int // of each key within keys
	ids   []int64
	shift int64 // added to each of ids

	misses atomic.Int64 // how often a reader has stepped over the entry of a dead row
}

func newRun(entries, keyBytes int) *Run {
	return &Run{keys: make([]byte, 0, keyBytes), ends: make([]int, 0, entries), ids: make([]int64, 0, entries)}
}

// Len returns the number of entries.
func (r *Run) Len() int { return len(r.ids) }

// Key returns the key of an entry.
func (r *Run) Key(i int) []byte { return r.keys[r.start(i):r.ends[i]] }

// ID returns the row of an entry.
func (r *Run) ID(i int) int64 { return r.ids[i] + r.shift }

func (r *Run) start(i int) int {
	if i == 0 {
		return 0
	}
	return r.ends[i-1]
}

// appendRange adds entries lo to hi-1 of src.
func (r *Run) appendRange(src *Run, lo, hi int) {
	moved := len(r.keys) - src.start(lo)
	r.keys = append(r.keys, src.keys[src.start(lo):src.start(hi)]...)
	for i := lo; i < hi; i++ {
		r.ends, r.ids = append(r.ends, src.ends[i]+moved), append(r.ids, src.ID(i))
	}
}

// sorted returns the entries of a run that is still being made, whose ids ascend, in order.
func (r *Run) sorted() *Run {
	ordered := true
	for i := 1; i < r.Len() && ordered; i++ {
		ordered = bytes.Compare(r.Key(i-1), r.Key(i)) <= 0
	}
	if ordered {
		return r
	}
	order := make([]int, r.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(bytes.Compare(r.Key(i), r.Key(j)), i-j) })
	next := newRun(r.Len(), len(r.keys))
	for _, i := range order {
		next.appendRange(r, i, i+1)
	}
	return next
}

// merged returns the entries of two runs. It copies stretches, so runs that hardly overlap cost little.
func merged(older, newer *Run) *Run {
	next := newRun(older.Len()+newer.Len(), len(older.keys)+len(newer.keys))
	i, j := 0, 0
	for j < newer.Len() {
		from := i
		i = older.seekFrom(i, Bound{newer.Key(j), true})
		next.appendRange(older, from, i)
		if i == older.Len() {
			break
		}
		from, j = j, newer.seekFrom(j+1, Bound{older.Key(i), false})
		next.appendRange(newer, from, j)
	}
	next.appendRange(older, i, older.Len())
	next.appendRange(newer, j, newer.Len())
	return next
}

// without returns the run less the entries that drop selects.
func (r *Run) without(drop func(r *Run, i int) bool) *Run {
	next, from := r, 0
	for i := range r.Len() {
		if !drop(r, i) {
			continue
		}
		if next == r {
			next = newRun(r.Len()-1, len(r.keys))
		}
		next.appendRange(r, from, i)
		from = i + 1
	}
	if next != r {
		next.appendRange(r, from, r.Len())
	}
	return next
}

// seek returns the position of a bound among entries lo to hi-1.
func (r *Run) seek(lo, hi int, b Bound) int {
	switch {
	case lo == hi || b.precedes(r.Key(lo)):
		return lo
	case !b.precedes(r.Key(hi - 1)):
		return hi
	}
	return lo + sort.Search(hi-lo, func(i int) bool { return b.precedes(r.Key(lo + i)) })
}

// seekFrom is seek for a bound that is likely to lie close after lo.
func (r *Run) seekFrom(lo int, b Bound) int {
	for step := 1; lo < r.Len(); step *= 2 {
		hi := min(lo+step, r.Len())
		if b.precedes(r.Key(hi - 1)) {
			return r.seek(lo, hi-1, b)
		}
		lo = hi
	}
	return lo
}

// Matches calls visit(i, id) for each entry i of r and each row that has the same key among runs.
// Entries that skip selects are left out.
func (r *Run) Matches(runs Runs, skip func(i int) bool, visit func(i int, id int64)) {
	for _, other := range runs {
		at := -1
		for i := 0; i < r.Len() && at < other.Len(); i++ {
			if skip(i) {
				continue
			}
			key := r.Key(i)
			if at < 0 {
				at = other.seek(0, other.Len(), Bound{Key: key})
			} else {
				at = other.seekFrom(at, Bound{Key: key})
			}
			for j := at; j < other.Len() && bytes.Equal(other.Key(j), key); j++ {
				visit(i, other.ID(j))
			}
		}
	}
}

// Repeats reports whether an entry has the key of the one before it.
func (r *Run) Repeats(i int) bool { return i > 0 && i < r.Len() && bytes.Equal(r.Key(i-1), r.Key(i)) }
