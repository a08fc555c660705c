// Package sorter orders the rows of columns by a radix sort of 64-bit words, so no comparison goes
// through a type. Leading keys that are numbers are packed into the first word. Where that leaves
// ties, the other keys are encoded as bytes that sort as they do, for package radix.
//
// Invariant: rows with equal keys keep their order.
package sorter

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/radix"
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

// Sorter holds buffers that one sort leaves for the next.
type Sorter struct {
	Env *functions.Env

	radix radix.Sorter
	ranks []int64 // of one batch
	order types.Selection
	work  int // in rows, since the last poll
}

// Sort returns rows 0 to n-1 in the order of keys. The result is valid until the next call.
func (s *Sorter) Sort(keys []Key, n int) (_ types.Selection, err error) {
	defer pgerr.Catch(&err)
	if s.radix.Spend == nil {
		s.radix.Spend = s.spend
	}
	reserved := s.Env.Reserved()
	defer func() { s.Env.Release(s.Env.Reserved() - reserved) }()
	keys, reversed := s.needed(keys, n)
	if s.order = lists.Resize(s.order[:0], n); keys == nil {
		for i := range s.radix.Each(n) {
			s.order[i] = int32(i)
		}
		if reversed {
			slices.Reverse(s.order)
		}
		return s.order, s.Env.Interrupted()
	}
	s.reserve(2 * n * int(unsafe.Sizeof(radix.Entry{})))
	s.radix.Start(n)
	s.sortEntries(keys)
	for i := range s.radix.Each(n) {
		s.order[i] = s.radix.Entries[i].Row
	}
	if n > 4*types.BatchSize {
		s.radix = radix.Sorter{}
	}
	return s.order, s.Env.Interrupted()
}

func (s *Sorter) sortEntries(keys []Key) {
	used, rest := s.pack(keys)
	if len(rest) > 0 && used <= bits.Len(uint(len(s.radix.Entries))) { // so most rows would tie
		s.encode(rest, nil)
		s.radix.ByWordsAndKeys(used)
	} else if s.radix.ByWords(); len(rest) > 0 && s.encodeTies(rest) {
		s.radix.TiesByKeys()
	}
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
