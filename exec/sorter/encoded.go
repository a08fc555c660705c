package sorter

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/internal/hugepage"
	"github.com/pgflat/pgflat/internal/types"
)

// maxLevels is how many words of the keys to sort by in turn. Rows that still tie are compared whole.
const maxLevels = 16

// encodedKeys is the keys of each row as bytes. None is a prefix of another.
type encodedKeys struct {
	bytes   []byte
	ends    []int // row i is bytes[ends[i]:ends[i+1]]
	longest int
}

// encode encodes the keys of the wanted rows, or of all if that is nil.
func (s *Sorter) encode(keys []Key, wanted []bool) {
	n, k := len(s.entries), &s.keys
	s.reserve(n * int(unsafe.Sizeof(n)))
	k.bytes, k.ends, k.longest = k.bytes[:0], hugepage.Resize(k.ends[:0], n+1), 0
	k.ends[0] = 0
	for lo, hi := range types.Batches(n) {
		for row := lo; row < hi; row++ {
			if wanted == nil || wanted[row] {
				for _, key := range keys {
					k.bytes = key.append(k.bytes, row)
				}
			}
			k.ends[row+1], k.longest = len(k.bytes), max(k.longest, len(k.bytes)-k.ends[row])
		}
		size := k.ends[hi] - k.ends[lo]
		s.reserve(size)
		s.spend(max(size/wordBytes, hi-lo))
		if room := cap(k.bytes) - len(k.bytes); hi < n && room < size {
			k.bytes = hugepage.Grow(k.bytes, min(size*(2+(n-hi)/types.BatchSize)/8*9, 64*len(k.bytes)))
		}
	}
	k.bytes = slices.Grow(k.bytes, wordBytes) // word reads past the last key
}

// encodeTies encodes the keys of the rows whose words tie, and reports whether there are any.
func (s *Sorter) encodeTies(keys []Key) bool {
	var tied []bool
	for i := range s.each(len(s.entries) - 1) {
		if a, b := s.entries[i], s.entries[i+1]; a.word == b.word {
			if tied == nil {
				tied = hugepage.Make[bool](len(s.entries))
			}
			tied[a.row], tied[b.row] = true, true
		}
	}
	if tied != nil {
		s.encode(keys, tied)
	}
	return tied != nil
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
func (k *encodedKeys) rest(row int32, depth int) []byte {
	end := k.ends[row+1]
	return k.bytes[min(k.ends[row]+depth, end):end]
}

// word returns the bytes of a row's key from depth on, padded with zeros.
func (k *encodedKeys) word(row int32, depth int) uint64 {
	rest := k.rest(row, depth)
	return binary.BigEndian.Uint64(rest[:wordBytes]) &^ (math.MaxUint64 >> (8 * min(len(rest), wordBytes)))
}

// skipShared returns the first place, from depth on, at which the keys of entries differ or end.
func (s *Sorter) skipShared(entries []entry, depth int) int {
	shared := s.keys.rest(entries[0].row, depth)
	for i := 1; i < len(entries) && len(shared) > 0; i++ {
		s.spend(1 + len(shared)/rowsPerPoll)
		if rest := s.keys.rest(entries[i].row, depth); !bytes.HasPrefix(rest, shared) {
			n := 0
			for rest[n] == shared[n] {
				n++
			}
			shared = shared[:n]
		}
	}
	return depth + len(shared)
}

// loadVarying adds to each word that many of the first bytes in which keys differ at all, and returns the
// depth reached. That often decides the order, which saves going back to the keys at random.
func (s *Sorter) loadVarying(room int) (depth int) {
	depth = s.skipShared(s.entries, 0)
	for end := min(s.keys.longest, depth+maxLevels*wordBytes); room > 0 && depth < end; {
		first, varying := s.keys.word(0, depth), uint64(0)
		for row := range s.each(len(s.entries)) {
			varying |= s.keys.word(int32(row), depth) ^ first
		}
		if varying == 0 {
			depth += wordBytes
			continue
		}
		skipped := bits.LeadingZeros64(varying) / 8
		taken := min(wordBytes-skipped-bits.TrailingZeros64(varying)/8, room)
		for row := range s.each(len(s.entries)) {
			e := &s.entries[row]
			e.word = e.word<<(8*taken) | s.keys.word(e.row, depth+skipped)>>(wordBits-8*taken)
		}
		depth, room = depth+skipped+taken, room-taken
	}
	return depth
}

// sortTies finishes sorting entries whose words are in order, and stand for the first depth bytes of their keys.
func (s *Sorter) sortTies(entries []entry, depth, level int) {
	// Runs of ties are loaded many at a time, so that their cache misses overlap.
	for len(entries) > 1 && depth < s.keys.longest {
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
			s.load(run, depth)
		}
		for _, run := range runs {
			s.spend(len(run))
			s.sortRun(run, depth, level)
		}
	}
}

func (s *Sorter) load(entries []entry, depth int) {
	for i := range entries {
		entries[i].word = s.keys.word(entries[i].row, depth)
	}
}

// sortRun sorts entries whose keys agree before depth, and whose words are loaded from there.
func (s *Sorter) sortRun(entries []entry, depth, level int) {
	first := entries[0]
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.word != first.word }) {
		// If one key has ended, all have.
		if depth = s.skipShared(entries, depth+wordBytes); len(s.keys.rest(first.row, depth)) == 0 {
			return
		}
		s.load(entries, depth)
	}
	if level < maxLevels {
		s.sortByWord(entries)
		s.sortTies(entries, depth+wordBytes, level+1)
		return
	}
	slices.SortFunc(entries, func(a, b entry) int {
		s.spend(1)
		return cmp.Or(bytes.Compare(s.keys.rest(a.row, depth), s.keys.rest(b.row, depth)), cmp.Compare(a.row, b.row))
	})
}
