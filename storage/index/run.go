// Package index keeps the entries of B-tree indexes: pairs of a key, as bytes that sort, and a row id.
// It also has the Postings of inverted indexes.
//
// An index is a short list of sorted runs, each soon more than twice as long as the next. New entries
// arrive as a run, which is merged with its neighbours as the digits of a counter carry. Unlike the
// nodes of a tree, runs hold no pointers for the collector to follow, a snapshot of them costs
// nothing, and a commit hands them over without touching their entries.
//
// Invariants:
//   - The entries of a run never change once it is shared, and are in order of key, then id.
//   - The ids of a run are above those of the runs before it.
//   - An entry may outlive its row until a merge drops it, so readers check each id.
//   - A gap in a run has only rows that are dead for everybody who is given that version of the run.
package index

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync/atomic"
)

// headBytes of a key lie in its entry, where comparing them takes no call and no second cache miss.
const headBytes = 16

// head is the start of a key, as numbers in the same order.
type head struct{ high, low uint64 }

// split returns the head of a key, filled up with pad, and the rest.
func split(key []byte, pad byte) (h head, tail []byte) {
	if len(key) >= headBytes {
		return head{binary.BigEndian.Uint64(key), binary.BigEndian.Uint64(key[8:])}, key[headBytes:]
	}
	if len(key) >= 8 {
		return head{binary.BigEndian.Uint64(key), padded(key[8:], pad)}, nil
	}
	return head{padded(key, pad), padded(nil, pad)}, nil
}

// padded returns fewer than eight bytes as a number, filled up with pad.
func padded(bytes []byte, pad byte) uint64 {
	word := uint64(pad) * 0x0101010101010101 >> (8 * len(bytes))
	for i, b := range bytes {
		word |= uint64(b) << ((56 - 8*i) & 63)
	}
	return word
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

// tails holds what the heads of a run lack. That of entry i is bytes[ends[i]:ends[i+1]].
type tails struct {
	bytes []byte
	ends  []int
}

// Run is a sequence of entries.
type Run struct {
	entries []entry
	shift   int64 // added to each id
	// long is nil if no key is longer than its head.
	long *tails
	// gaps is nil unless readers have had to step over a stretch of dead rows.
	gaps *gaps
	// borrowed is set if the entries and tails are not on the heap.
	borrowed bool

	misses     atomic.Int64 // how often a reader has stepped over the entry of a dead row
	lastMissed atomic.Int64 // which entry that was
}

// shortRun is a run with room for the entry of a one-row statement, in one allocation.
type shortRun struct {
	Run
	room [1]entry
}

// newRun returns a run whose entries are to be set, in order.
func newRun(entries, tailBytes int) (r *Run) {
	if entries <= len(shortRun{}.room) {
		short := new(shortRun)
		r, short.entries = &short.Run, short.room[:entries]
	} else {
		r = &Run{entries: make([]entry, entries)}
	}
	if tailBytes > 0 {
		r.long = &tails{make([]byte, tailBytes), make([]int, entries+1)}
	}
	return r
}

// version returns a run that shares the entries of r.
func (r *Run) version(shift int64, gaps *gaps, misses int64) *Run {
	next := &Run{entries: r.entries, long: r.long, borrowed: r.borrowed, shift: shift, gaps: gaps}
	next.misses.Store(misses)
	return next
}

// shares reports whether r is a version of another run.
func (r *Run) shares(other *Run) bool { return &r.entries[0] == &other.entries[0] }

func (r *Run) set(i int, e entry, tail []byte) {
	if r.entries[i] = e; r.long != nil {
		start := r.long.ends[i]
		r.long.ends[i+1] = start + copy(r.long.bytes[start:], tail)
	}
}

// Len returns the number of entries.
func (r *Run) Len() int { return len(r.entries) }

// Misses returns how often readers have stepped over the entries of dead rows.
func (r *Run) Misses() int { return int(r.misses.Load()) }

// ID returns the row of an entry.
func (r *Run) ID(i int) int64 { return r.entries[i].id + r.shift }

func (r *Run) tail(i int) []byte {
	if r.long == nil {
		return nil
	}
	return r.long.bytes[r.long.ends[i]:r.long.ends[i+1]]
}

func (r *Run) tailBytes() int {
	if r.long == nil {
		return 0
	}
	return r.long.ends[r.Len()] - r.long.ends[0]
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
