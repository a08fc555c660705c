package radix

import (
	"math/bits"

	"github.com/pgflat/pgflat/internal/lists"
)

const (
	// maxInsertionRows is the longest run for which insertion beats a pass of radix sort.
	maxInsertionRows = 24
	// Up to maxCachedRows, a pass has about a digit for each row. Beyond, it writes to few places at a time.
	maxCachedRows              = 1 << 15
	maxDigitBits, farDigitBits = 12, 9
)

// sortByWord is a radix sort that splits on the highest bits in which the words differ.
func (s *Sorter) sortByWord(entries []Entry) {
	if len(entries) <= maxInsertionRows {
		insertionSort(entries)
		return
	}
	differing, descents := uint64(0), uint64(0)
	for i, e := range entries[1:] {
		_, descends := bits.Sub64(e.Word, entries[i].Word, 0)
		differing, descents = differing|(e.Word^entries[i].Word), descents|descends
	}
	if s.Spend(len(entries)); descents == 0 {
		return
	}
	width := min(bits.Len(uint(len(entries))), maxDigitBits)
	if len(entries) > maxCachedRows {
		width = farDigitBits
	}
	width = min(width, bits.Len64(differing))
	shift, below := bits.Len64(differing)-width, len(s.counts)
	s.counts = lists.Extend(s.counts, 1<<width)
	ends := s.counts[below:]
	if s.distribute(entries, shift, ends); bits.TrailingZeros64(differing) < shift {
		s.sortBuckets(entries, ends)
	}
	s.counts = s.counts[:below]
}

// distribute orders entries by one digit, and notes in next, which comes zeroed, where each digit's end.
func (s *Sorter) distribute(entries []Entry, shift int, next []int32) {
	mask, scratch := uint64(len(next)-1), s.scratch
	shift &= wordBits - 1
	for _, e := range entries {
		next[e.Word>>shift&mask]++
	}
	total := int32(0)
	for digit, count := range next {
		next[digit], total = total, total+count
	}
	for lo := 0; lo < len(entries); lo += rowsPerPoll {
		part := entries[lo:min(lo+rowsPerPoll, len(entries))]
		for _, e := range part {
			at := &next[e.Word>>shift&mask]
			scratch[*at] = e
			*at++
		}
		s.Spend(len(part))
	}
	copy(entries, scratch)
}

// sortBuckets sorts each bucket. Small neighbours are taken together, as no entry leaves its own.
func (s *Sorter) sortBuckets(entries []Entry, ends []int32) {
	start, unsorted := int32(0), int32(0)
	for _, end := range ends {
		if end-start > maxInsertionRows {
			insertionSort(entries[unsorted:start])
			s.sortByWord(entries[start:end])
			unsorted = end
		}
		start = end
	}
	insertionSort(entries[unsorted:])
}

func insertionSort(entries []Entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].Word > e.Word; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
