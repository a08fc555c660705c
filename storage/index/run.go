// Package index keeps the entries of B-tree indexes: pairs of a key, as bytes that sort, and a row id.
// It also has the Postings of inverted indexes.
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
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"
)

// headBytes of a key lie in its entry, where comparing them takes no call and no second cache miss.
const headBytes = 16

// head is the start of a key, as numbers in the same order.
type head struct{ high, low uint64 }

// split returns the head of a key, filled up with pad, and the rest.
func split(key []byte, pad byte) (h head, tail []byte) {
	var padded [headBytes]byte
	n := copy(padded[:], key)
	for i := n; i < headBytes && pad != 0; i++ {
		padded[i] = pad
	}
	return head{binary.BigEndian.Uint64(padded[:]), binary.BigEndian.Uint64(padded[8:])}, key[n:]
}

func (h head) less(other head) bool { return h.below(other) != 0 }

// below is less as 1 or 0, for loops in which a branch would be mispredicted half of the time.
func (h head) below(other head) int {
	_, borrow := bits.Sub64(h.low, other.low, 0)
	_, borrow = bits.Sub64(h.high, other.high, borrow)
	return int(borrow)
}

type entry struct {
	head
	id int64
}

// Run is a sequence of entries.
type Run struct {
	entries []entry
	shift   int64 // added to each id
	// tails holds what the heads lack, and ends where each entry's part of it ends. Both are nil if no
	// key is longer than its head.
	tails []byte
	ends  []int

	misses atomic.Int64 // how often a reader has stepped over the entry of a dead row
}

// shortRun is a run with room for the entries of a one-row statement, in one allocation.
type shortRun struct {
	Run
	room [2]entry
}

func newRun(entries, tailBytes int) (r *Run) {
	if entries <= len(shortRun{}.room) {
		short := new(shortRun)
		r, short.entries = &short.Run, short.room[:0]
	} else {
		r = &Run{entries: make([]entry, 0, entries)}
	}
	if tailBytes > 0 {
		r.tails, r.ends = make([]byte, 0, tailBytes), make([]int, 0, entries)
	}
	return r
}

// Len returns the number of entries.
func (r *Run) Len() int { return len(r.entries) }

// ID returns the row of an entry.
func (r *Run) ID(i int) int64 { return r.entries[i].id + r.shift }

func (r *Run) tail(i int) []byte {
	switch {
	case r.ends == nil:
		return nil
	case i == 0:
		return r.tails[:r.ends[0]]
	}
	return r.tails[r.ends[i-1]:r.ends[i]]
}

// less reports whether the key of entry i is below that of entry j of other.
func (r *Run) less(i int, other *Run, j int) bool {
	if a, b := r.entries[i].head, other.entries[j].head; a != b {
		return a.less(b)
	}
	return bytes.Compare(r.tail(i), other.tail(j)) < 0
}

func (r *Run) equal(i int, other *Run, j int) bool {
	return r.entries[i].head == other.entries[j].head && bytes.Equal(r.tail(i), other.tail(j))
}

// Repeats reports whether an entry has the key of the one before it.
func (r *Run) Repeats(i int) bool { return i > 0 && i < r.Len() && r.equal(i-1, r, i) }

// add appends an entry to a run that is still being made.
func (r *Run) add(e entry, tail []byte) {
	if len(tail) > 0 && r.ends == nil {
		r.ends = make([]int, r.Len(), cap(r.entries))
	}
	if r.entries = append(r.entries, e); r.ends != nil {
		r.tails = append(r.tails, tail...)
		r.ends = append(r.ends, len(r.tails))
	}
}

// addRange adds entries lo to hi-1 of src to a run from newRun.
func (r *Run) addRange(src *Run, lo, hi int) {
	if r.ends == nil && src.shift == 0 {
		r.entries = append(r.entries, src.entries[lo:hi]...)
		return
	}
	for i := lo; i < hi; i++ {
		r.add(entry{src.entries[i].head, src.ID(i)}, src.tail(i))
	}
}

// sorted returns the entries of a run that is still being made, whose ids ascend, in order.
func (r *Run) sorted() *Run {
	ordered := true
	for i := 1; i < r.Len() && ordered; i++ {
		ordered = !r.less(i, r, i-1)
	}
	if ordered {
		return r
	}
	order := slices.Clone(r.entries)
	for i := range order {
		order[i].id = int64(i)
	}
	slices.SortFunc(order, func(a, b entry) int {
		switch {
		case a.head == b.head:
			return cmp.Or(bytes.Compare(r.tail(int(a.id)), r.tail(int(b.id))), int(a.id-b.id))
		case a.less(b.head):
			return -1
		}
		return 1
	})
	next := &Run{entries: order[:0]}
	for _, e := range order {
		next.add(r.entries[e.id], r.tail(int(e.id)))
	}
	return next
}

// merged returns the entries of two runs. It copies in one piece what lies outside their overlap.
func merged(older, newer *Run) *Run {
	next := newRun(older.Len()+newer.Len(), len(older.tails)+len(newer.tails))
	i, j := 0, 0
	if newer.Len() > 0 {
		i = older.seek(0, older.Len(), position{newer.entries[0].head, newer.tail(0), true})
	}
	next.addRange(older, 0, i)
	if next.ends == nil {
		i, j = next.addInterleaved(older, newer, i)
	}
	for i < older.Len() && j < newer.Len() {
		if newer.less(j, older, i) {
			next.addRange(newer, j, j+1)
			j++
		} else {
			next.addRange(older, i, i+1)
			i++
		}
	}
	next.addRange(older, i, older.Len())
	next.addRange(newer, j, newer.Len())
	return next
}

// addInterleaved merges runs without tails, older from entry i on, until one of them ends. It returns
// how far it has got in each.
func (r *Run) addInterleaved(older, newer *Run, i int) (int, int) {
	a, b, shifts := older.entries, newer.entries, [2]int64{older.shift, newer.shift}
	entries, j := r.entries, 0
	for i < len(a) && j < len(b) {
		side := b[j].below(a[i].head) & 1
		e := [2]*entry{&a[i], &b[j]}[side]
		entries, i, j = append(entries, entry{e.head, e.id + shifts[side]}), i+1-side, j+side
	}
	r.entries = entries
	return i, j
}

// without returns the run less the entries that drop selects.
func (r *Run) without(drop Garbage) *Run {
	next, from := r, 0
	for i := range r.Len() {
		if !drop(r, i) {
			continue
		}
		if next == r {
			next = newRun(r.Len()-1, len(r.tails))
		}
		next.addRange(r, from, i)
		from = i + 1
	}
	if next != r {
		next.addRange(r, from, r.Len())
	}
	return next
}
