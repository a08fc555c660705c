package index

import (
	"iter"
	"math/bits"
)

// MostRows is how many rows a RowSet has room for.
const MostRows = 1 << 14

// RowSet is some rows of a segment, as a bitmap.
type RowSet [MostRows / 64]uint64

// Add adds a row.
func (s *RowSet) Add(row int) { s[row/64] |= 1 << (row % 64) }

// Has reports whether a row is in the set.
func (s *RowSet) Has(row int) bool { return s[row/64]>>(row%64)&1 != 0 }

// Len returns the number of rows.
func (s *RowSet) Len() (n int) {
	for i := range s {
		n += bits.OnesCount64(s[i])
	}
	return n
}

// Includes reports whether the set has every row of another.
func (s *RowSet) Includes(other *RowSet) bool {
	var lacking uint64
	for i := range s {
		lacking |= other[i] &^ s[i]
	}
	return lacking == 0
}

// AddAll adds the rows of another set.
func (s *RowSet) AddAll(other *RowSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Keep removes the rows that another set lacks.
func (s *RowSet) Keep(other *RowSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Remove removes the rows that another set has.
func (s *RowSet) Remove(other *RowSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// All yields the rows in order.
func (s *RowSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s {
			for word := s[i]; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
