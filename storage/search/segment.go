package search

import (
	"iter"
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

	Column
	Dim    int            // the length of every vector, if they lie in one array; otherwise 0
	Sketch *sketch.Sketch // may be nil
}

// A Column holds the vectors of a segment.
type Column interface {
	// Floats returns a row, which it may have to write to the buffer.
	Floats(row int, buffer []float32) []float32
	// Bits replaces Floats for a query of bits. It returns rows lo to hi-1, and the length of the first.
	Bits(lo, hi int) (packed string, length int)
	// Prefetch says that a row will soon be read.
	Prefetch(row int)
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

// fetching yields ascending rows, while the next few are on their way from memory. The processor follows
// rows that lie close together in one array by itself.
func (s *Segment) fetching(rows []int32) iter.Seq[int32] {
	const ahead = 4
	return func(yield func(int32) bool) {
		fetched := 0
		if last := len(rows) - 1; last > 0 && s.Dim > 0 && int(rows[last]-rows[0]) < 2*last {
			fetched = len(rows)
		}
		for i, row := range rows {
			for ; fetched < min(i+ahead, len(rows)); fetched++ {
				s.Prefetch(int(rows[fetched]))
			}
			if !yield(row) {
				return
			}
		}
	}
}

// appendRows adds the rows that are set in the i-th word of a bitmap.
func appendRows(rows []int32, i int, word uint64) []int32 {
	for ; word != 0; word &= word - 1 {
		rows = append(rows, int32(i*wordRows+bits.TrailingZeros64(word)))
	}
	return rows
}
