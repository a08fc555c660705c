// Package sorter orders the rows of columns. It encodes each row's keys as bytes that sort as the
// keys do, so no comparison goes through a type, and sorts by eight of those bytes at a time.
//
// Invariant: rows with equal keys keep their order.
package sorter

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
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
	wordBytes = 8
	// maxRadixDepth is how far into the keys to go by words. Rows that still tie are compared whole.
	maxRadixDepth = 16 * wordBytes
	// maxInsertionRows is the longest run for which insertion beats a pass of radix sort.
	maxInsertionRows = 48
	rowsPerPoll      = 1 << 12
)

type entry struct {
	word uint64
	row  int32
}

// Sorter holds buffers that one sort leaves for the next.
type Sorter struct {
	Env *functions.Env

	encoded          []byte
	ends             []int // row i is encoded[ends[i]:ends[i+1]]
	longest          int   // of the keys
	entries, scratch []entry
	order            types.Selection
	work             int // in rows, since the last poll
}

// Sort returns rows 0 to n-1 in the order of keys. The result is valid until the next call.
func (s *Sorter) Sort(keys []Key, n int) (_ types.Selection, err error) {
	defer pgerr.Catch(&err)
	reserved := s.Env.Reserved()
	defer func() { s.Env.Release(s.Env.Reserved() - reserved) }()
	if err := s.encode(keys, n); err != nil {
		return nil, err
	}
	s.entries, s.scratch = slices.Grow(s.entries[:0], n)[:n], slices.Grow(s.scratch[:0], n)[:n]
	for i := range s.each(n) {
		s.entries[i] = entry{row: int32(i)}
	}
	s.sortFrom(s.entries, s.loadVarying())
	s.order = slices.Grow(s.order[:0], n)[:n]
	for i := range s.each(n) {
		s.order[i] = s.entries[i].row
	}
	if n > 4*types.BatchSize {
		s.encoded, s.ends, s.entries, s.scratch = nil, nil, nil, nil
	}
	return s.order, s.Env.Interrupted()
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

func (s *Sorter) encode(keys []Key, n int) error {
	const bytesPerRow = int(2*unsafe.Sizeof(entry{}) + unsafe.Sizeof(n))
	s.encoded, s.ends, s.longest = s.encoded[:0], append(slices.Grow(s.ends[:0], n+1), 0), 0
	for lo, hi := range types.Batches(n) {
		for row := lo; row < hi; row++ {
			for _, key := range keys {
				s.encoded = key.append(s.encoded, row)
			}
			s.ends, s.longest = append(s.ends, len(s.encoded)), max(s.longest, len(s.encoded)-s.ends[row])
		}
		size := s.ends[hi] - s.ends[lo]
		if err := cmp.Or(s.Env.Reserve(size+(hi-lo)*bytesPerRow), s.Env.Interrupted()); err != nil {
			return err
		}
		if room := cap(s.encoded) - len(s.encoded); hi < n && room < size {
			s.encoded = slices.Grow(s.encoded, min(size*(2+(n-hi)/types.BatchSize)/8*9, 64*len(s.encoded)))
		}
	}
	s.encoded = slices.Grow(s.encoded, wordBytes) // word reads past the last key
	return nil
}

func (k Key) append(dst []byte, row int) []byte {
	if len(k.Column.Nulls()) > 0 {
		switch {
		case !k.Column.IsNull(row):
			dst = append(dst, 1)
		case k.NullsFirst:
			return append(dst, 0)
		default:
			return append(dst, 2)
		}
	}
	start := len(dst)
	dst = k.Column.AppendValueKey(dst, row)
	if k.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// rest returns a row's key without its first depth bytes.
func (s *Sorter) rest(row int32, depth int) []byte {
	end := s.ends[row+1]
	return s.encoded[min(s.ends[row]+depth, end):end]
}

// word returns the bytes of a row's key from depth on, padded with zeros.
func (s *Sorter) word(row int32, depth int) uint64 {
	rest := s.rest(row, depth)
	return binary.BigEndian.Uint64(rest[:wordBytes]) &^ (math.MaxUint64 >> (8 * min(len(rest), wordBytes)))
}

// loadVarying fills each word with the first bytes in which keys differ at all, and returns the
// depth reached. That often decides the order, which saves going back to the keys at random.
func (s *Sorter) loadVarying() (depth int) {
	filled := 0
	for filled < wordBytes && depth < min(s.longest, maxRadixDepth) {
		first, varying := s.word(0, depth), uint64(0)
		for row := range s.each(len(s.entries)) {
			varying |= s.word(int32(row), depth) ^ first
		}
		if varying == 0 {
			depth += wordBytes
			continue
		}
		skipped := bits.LeadingZeros64(varying) / 8
		taken := min(wordBytes-skipped-bits.TrailingZeros64(varying)/8, wordBytes-filled)
		for row := range s.each(len(s.entries)) {
			e := &s.entries[row]
			e.word = e.word<<(8*taken) | s.word(e.row, depth+skipped)>>(64-8*taken)
		}
		depth, filled = depth+skipped+taken, filled+taken
	}
	return depth
}

// sortFrom sorts entries whose words give the order of the first depth bytes of their keys.
func (s *Sorter) sortFrom(entries []entry, depth int) {
	if s.sortByWord(entries); depth >= s.longest {
		return
	}
	// Runs of ties are loaded many at a time, so that their cache misses overlap.
	for len(entries) > 1 {
		var buffer [32][]entry
		runs := buffer[:0]
		for len(entries) > 1 && len(runs) < len(buffer) {
			n := 1
			for n < len(entries) && entries[n].word == entries[0].word {
				n++
			}
			if n > 1 {
				runs = append(runs, entries[:n])
			}
			entries = entries[n:]
		}
		for _, run := range runs {
			for i := range run {
				run[i].word = s.word(run[i].row, depth)
			}
		}
		for _, run := range runs {
			s.spend(len(run))
			s.breakTies(run, depth)
		}
	}
}

// breakTies sorts entries whose keys agree before depth, and whose words are loaded from there.
func (s *Sorter) breakTies(entries []entry, depth int) {
	switch {
	case len(s.rest(entries[0].row, depth)) == 0:
		// No key is a prefix of another, so if one has ended, all have.
	case depth < maxRadixDepth:
		s.sortFrom(entries, depth+wordBytes)
	default:
		slices.SortFunc(entries, func(a, b entry) int {
			s.spend(1)
			return cmp.Or(bytes.Compare(s.rest(a.row, depth), s.rest(b.row, depth)), cmp.Compare(a.row, b.row))
		})
	}
}

// sortByWord is a radix sort that splits on the highest eight bits in which the words differ.
func (s *Sorter) sortByWord(entries []entry) {
	if len(entries) <= maxInsertionRows {
		insertionSort(entries)
		return
	}
	differing, sorted := uint64(0), true
	for i, e := range entries[1:] {
		differing |= e.word ^ entries[i].word
		sorted = sorted && entries[i].word <= e.word
	}
	if s.spend(len(entries)); sorted {
		return
	}
	shift := max(bits.Len64(differing)-8, 0) & 63
	var next [256]int32
	for _, e := range entries {
		next[byte(e.word>>shift)]++
	}
	total := int32(0)
	for digit, count := range &next {
		next[digit], total = total, total+count
	}
	for i := range s.each(len(entries)) {
		digit := byte(entries[i].word >> shift)
		s.scratch[next[digit]] = entries[i]
		next[digit]++
	}
	copy(entries, s.scratch)
	start := int32(0)
	for _, end := range &next {
		if end-start > 1 {
			s.sortByWord(entries[start:end])
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].word > e.word; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
