// Package sorter orders the rows of columns by a radix sort of 64-bit words, so no comparison goes
// through a type. Leading keys that are numbers are packed into the first word. Where that leaves
// ties, the other keys are encoded as bytes that sort as they do, and taken a word at a time.
//
// Invariant: rows with equal keys keep their order.
package sorter

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/hugepage"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Key is a column to sort by.
type Key struct {
	Column     *types.Column
	Descending bool
	NullsFirst bool
}

// Compare orders row i of the key's column and row j of other.
func (k Key) Compare(i int, other *types.Column, j int) int {
	order := k.Column.Compare(i, other, j)
	if k.Column.IsNull(i) || other.IsNull(j) {
		if k.NullsFirst {
			return -order
		}
	} else if k.Descending {
		return -order
	}
	return order
}

const (
	wordBytes, wordBits = 8, 64
	rowsPerPoll         = 1 << 12
)

type entry struct {
	word uint64
	row  int32
}

// Sorter holds buffers that one sort leaves for the next.
type Sorter struct {
	Env *functions.Env

	entries, scratch []entry
	counts           []int32 // a stack, with the digits of each pass under way
	ranks            []int64 // of one batch
	keys             encodedKeys
	order            types.Selection
	work             int // in rows, since the last poll
}

// Sort returns rows 0 to n-1 in the order of keys. The result is valid until the next call.
func (s *Sorter) Sort(keys []Key, n int) (_ types.Selection, err error) {
	defer pgerr.Catch(&err)
	reserved := s.Env.Reserved()
	defer func() { s.Env.Release(s.Env.Reserved() - reserved) }()
	// Rows that tie stay as they are, so they need not be sorted by last keys whose order they already have.
	for n > 1 && len(keys) > 0 && s.inOrder(keys[len(keys)-1], n) {
		keys = keys[:len(keys)-1]
	}
	if s.order = hugepage.Resize(s.order[:0], n); n <= 1 || len(keys) == 0 {
		for i := range s.each(n) {
			s.order[i] = int32(i)
		}
		return s.order, s.Env.Interrupted()
	}
	s.reserve(2 * n * int(unsafe.Sizeof(entry{})))
	s.entries, s.scratch, s.counts = hugepage.Resize(s.entries[:0], n), hugepage.Resize(s.scratch[:0], n), s.counts[:0]
	for i := range s.each(n) {
		s.entries[i] = entry{row: int32(i)}
	}
	s.sortEntries(keys)
	for i := range s.each(n) {
		s.order[i] = s.entries[i].row
	}
	if n > 4*types.BatchSize {
		s.keys, s.entries, s.scratch = encodedKeys{}, nil, nil
	}
	return s.order, s.Env.Interrupted()
}

func (s *Sorter) sortEntries(keys []Key) {
	used, rest := s.pack(keys)
	depth := 0
	if len(rest) > 0 && used <= bits.Len(uint(len(s.entries))) { // so most rows would tie
		s.encode(rest, nil)
		depth = s.loadVarying((wordBits - used) / 8)
		s.sortByWord(s.entries)
	} else if s.sortByWord(s.entries); len(rest) == 0 || !s.encodeTies(rest) {
		return
	}
	s.sortTies(s.entries, depth, 0)
}

// reserve leaves Sort with a panic if memory is short.
func (s *Sorter) reserve(bytes int) {
	if err := s.Env.Reserve(bytes); err != nil {
		panic(pgerr.From(err))
	}
}

// spend counts work on rows, and leaves Sort with a panic if the statement has been cancelled.
func (s *Sorter) spend(rows int) {
	if s.work += rows; s.work < rowsPerPoll {
		return
	}
	s.work = 0
	if err := s.Env.Interrupted(); err != nil {
		panic(pgerr.From(err))
	}
}

// each counts to n, and polls on the way.
func (s *Sorter) each(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for lo := 0; lo < n; lo += rowsPerPoll {
			hi := min(lo+rowsPerPoll, n)
			s.spend(hi - lo)
			for i := lo; i < hi; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}
