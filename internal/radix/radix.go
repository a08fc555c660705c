// Package radix sorts rows by a 64-bit word and, where that ties, by strings of bytes, which it takes a
// word at a time. It knows no types: ORDER BY and indexes both encode their keys for it.
//
// Invariant: rows that tie throughout keep their order.
package radix

import (
	"iter"
	"slices"

	"github.com/pgflat/pgflat/internal/lists"
)

const (
	wordBytes, wordBits = 8, 64
	// rowsPerPoll is about the most work between calls to Spend.
	rowsPerPoll = 1 << 12
)

// Entry stands for a row.
type Entry struct {
	Word uint64
	Row  int32
}

// Sorter orders its Entries. It holds buffers that one sort leaves for the next.
type Sorter struct {
	Entries []Entry
	Keys    Keys
	// Spend is told of the work as it is done, and may end the sort with a panic.
	Spend func(rows int)

	scratch []Entry
	counts  []int32 // a stack, with the digits of each pass under way
}

// Start makes the entries those of rows 0 to n-1, with words of zero.
func (s *Sorter) Start(n int) {
	s.Entries, s.scratch, s.counts = lists.Resize(s.Entries[:0], n), lists.Resize(s.scratch[:0], n), s.counts[:0]
	for i := range s.Each(n) {
		s.Entries[i] = Entry{Row: int32(i)}
	}
}

// ByWords sorts by the words alone.
func (s *Sorter) ByWords() { s.sortByWord(s.Entries) }

// TiesByKeys follows ByWords. It reads the keys of only those rows whose words tie.
func (s *Sorter) TiesByKeys() {
	s.Keys.Bytes = slices.Grow(s.Keys.Bytes, wordBytes) // word reads past the last key
	s.sortTies(s.Entries, 0, 0)
}

// ByWordsAndKeys does both at once, for words of which only the lowest bits are used.
func (s *Sorter) ByWordsAndKeys(usedBits int) {
	s.Keys.Bytes = slices.Grow(s.Keys.Bytes, wordBytes)
	depth := s.loadVarying((wordBits - usedBits) / 8)
	s.sortByWord(s.Entries)
	s.sortTies(s.Entries, depth, 0)
}

// Each counts to n, and polls on the way.
func (s *Sorter) Each(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for lo := 0; lo < n; lo += rowsPerPoll {
			hi := min(lo+rowsPerPoll, n)
			s.Spend(hi - lo)
			for i := lo; i < hi; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}
