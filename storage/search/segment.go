package search

import (
	"math/bits"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/storage/sketch"
)

const wordRows = simd.WordRows

// A Segment is what a search needs of a run of rows. Its bitmaps may end early; the rest is zeros,
// as are any bits beyond the last row.
type Segment struct {
	Ordinals []int64  // one for each row; the lower wins a tie
	Excluded []uint64 // rows that are deleted or filtered out; the others are candidates
	Nulls    []uint64

	// Vector returns a row, which it may have to write to the buffer.
	Vector func(row int, buffer []float32) []float32
	// Bits replaces Vector for a query of bits. It returns rows lo to hi-1, and the length of the first.
	Bits func(lo, hi int) (packed string, length int)

	Dim    int            // the length of every vector; 0 if they may differ
	Sketch *sketch.Sketch // may be nil
}

func (s *Segment) words() int { return (len(s.Ordinals) + wordRows - 1) / wordRows }

// word returns the candidates among 64 rows: those with a vector, and those without.
func (s *Segment) word(i int) (values, nulls uint64) {
	values = 1<<uint(len(s.Ordinals)-i*wordRows) - 1
	if i < len(s.Excluded) {
		values &^= s.Excluded[i]
	}
	if i < len(s.Nulls) {
		nulls = values & s.Nulls[i]
	}
	return values &^ nulls, nulls
}

func (s *Segment) candidates() int {
	n := len(s.Ordinals)
	for _, word := range s.Excluded {
		n -= bits.OnesCount64(word)
	}
	return n
}

func (s *Segment) isNull(row int32) bool {
	i := int(row / wordRows)
	return i < len(s.Nulls) && s.Nulls[i]>>(row%wordRows)&1 != 0
}

// appendRows adds the rows that are set in the i-th word of a bitmap.
func appendRows(rows []int32, i int, word uint64) []int32 {
	for ; word != 0; word &= word - 1 {
		rows = append(rows, int32(i*wordRows+bits.TrailingZeros64(word)))
	}
	return rows
}
