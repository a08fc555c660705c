package index

import (
	"slices"

	"github.com/pgflat/pgflat/internal/terms"
)

// RowBits is the width of a row's number in a Posting.
const RowBits = 64 - terms.Bits

// Posting says that a row of a segment has a term.
type Posting uint64

// NewPosting returns the posting of a term in a row.
func NewPosting(term terms.Term, row int) Posting { return Posting(term)<<RowBits | Posting(row) }

// Postings is an inverted index of a segment, in order of term. Its methods never write to it.
type Postings []Posting

// With returns ps together with others.
func (ps Postings) With(others []Posting) Postings {
	const digitBits = terms.Bits / 4
	from := slices.Concat(ps, others)
	to := make(Postings, len(from))
	for shift := RowBits; shift < 64; shift += digitBits {
		var next [1 << digitBits]int32
		for _, p := range from {
			next[p>>shift%(1<<digitBits)]++
		}
		total := int32(0)
		for digit, count := range &next {
			next[digit], total = total, total+count
		}
		for _, p := range from {
			digit := p >> shift % (1 << digitBits)
			to[next[digit]] = p
			next[digit]++
		}
		from, to = to, from
	}
	return slices.Compact(from)
}

// Mark sets the bit of each row that meets a need. The bitmap may be too short for the last rows.
func (ps Postings) Mark(need terms.Need, bitmap []uint64) {
	switch need.Kind {
	case terms.Within:
		first, _ := slices.BinarySearch(ps, NewPosting(need.Low, 0))
		for _, p := range ps[first:] {
			if terms.Term(p>>RowBits) > need.High {
				break
			}
			if row := int(p % (1 << RowBits)); row/64 < len(bitmap) {
				bitmap[row/64] |= 1 << (row % 64)
			}
		}
	case terms.Any:
		for _, part := range need.Parts {
			ps.Mark(part, bitmap)
		}
	case terms.All:
		ps.markAll(need.Parts, bitmap)
	}
}

func (ps Postings) markAll(needs []terms.Need, bitmap []uint64) {
	failing, meeting := make([]uint64, len(bitmap)), make([]uint64, len(bitmap))
	for _, need := range needs {
		ps.Mark(need, meeting)
		for i, word := range meeting {
			failing[i], meeting[i] = failing[i]|^word, 0
		}
	}
	for i, word := range failing {
		bitmap[i] |= ^word
	}
}
