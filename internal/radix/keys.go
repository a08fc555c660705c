package radix

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Keys is a string of bytes for each row. None is a prefix of another.
type Keys struct {
	Bytes   []byte
	Ends    []int // row i is Bytes[Ends[i]:Ends[i+1]]
	longest int
}

// Reset removes all keys.
func (k *Keys) Reset() { k.Bytes, k.Ends, k.longest = k.Bytes[:0], append(k.Ends[:0], 0), 0 }

// End makes what has been appended to Bytes the key of the next row.
func (k *Keys) End() {
	k.longest, k.Ends = max(k.longest, len(k.Bytes)-k.Ends[len(k.Ends)-1]), append(k.Ends, len(k.Bytes))
}

// Of returns the key of a row.
func (k *Keys) Of(row int32) []byte { return k.rest(row, 0) }

// maxLevels is how many words of the keys to sort by in turn. Rows that still tie are compared whole.
const maxLevels = 16

// rest returns a row's key without its first depth bytes.
func (k *Keys) rest(row int32, depth int) []byte {
	end := k.Ends[row+1]
	return k.Bytes[min(k.Ends[row]+depth, end):end]
}

// word returns the bytes of a row's key from depth on, padded with zeros.
func (k *Keys) word(row int32, depth int) uint64 {
	rest := k.rest(row, depth)
	return binary.BigEndian.Uint64(rest[:wordBytes]) &^ (math.MaxUint64 >> (8 * min(len(rest), wordBytes)))
}

// skipShared returns the first place, from depth on, at which the keys of entries differ or end.
func (s *Sorter) skipShared(entries []Entry, depth int) int {
	shared := s.Keys.rest(entries[0].Row, depth)
	for i := 1; i < len(entries) && len(shared) > 0; i++ {
		s.Spend(1 + len(shared)/rowsPerPoll)
		if rest := s.Keys.rest(entries[i].Row, depth); !bytes.HasPrefix(rest, shared) {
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
	depth = s.skipShared(s.Entries, 0)
	for end := min(s.Keys.longest, depth+maxLevels*wordBytes); room > 0 && depth < end; {
		first, varying := s.Keys.word(0, depth), uint64(0)
		for row := range s.Each(len(s.Entries)) {
			varying |= s.Keys.word(int32(row), depth) ^ first
		}
		if varying == 0 {
			depth += wordBytes
			continue
		}
		skipped := bits.LeadingZeros64(varying) / 8
		taken := min(wordBytes-skipped-bits.TrailingZeros64(varying)/8, room)
		for row := range s.Each(len(s.Entries)) {
			e := &s.Entries[row]
			e.Word = e.Word<<(8*taken) | s.Keys.word(e.Row, depth+skipped)>>(wordBits-8*taken)
		}
		depth, room = depth+skipped+taken, room-taken
	}
	return depth
}

// sortTies finishes sorting entries whose words are in order, and stand for the first depth bytes of their keys.
func (s *Sorter) sortTies(entries []Entry, depth, level int) {
	// Runs of ties are loaded many at a time, so that their cache misses overlap.
	for len(entries) > 1 && depth < s.Keys.longest {
		var buffer [32][]Entry
		runs := buffer[:0]
		for len(entries) > 1 && len(runs) < len(buffer) {
			n := 1
			for n < len(entries) && entries[n].Word == entries[0].Word {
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
			s.Spend(len(run))
			s.sortRun(run, depth, level)
		}
	}
}

func (s *Sorter) load(entries []Entry, depth int) {
	for i := range entries {
		entries[i].Word = s.Keys.word(entries[i].Row, depth)
	}
}

// sortRun sorts entries whose keys agree before depth, and whose words are loaded from there.
func (s *Sorter) sortRun(entries []Entry, depth, level int) {
	first := entries[0]
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Word != first.Word }) {
		// If one key has ended, all have.
		if depth = s.skipShared(entries, depth+wordBytes); len(s.Keys.rest(first.Row, depth)) == 0 {
			return
		}
		s.load(entries, depth)
	}
	if level < maxLevels {
		s.sortByWord(entries)
		s.sortTies(entries, depth+wordBytes, level+1)
		return
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		s.Spend(1)
		return cmp.Or(bytes.Compare(s.Keys.rest(a.Row, depth), s.Keys.rest(b.Row, depth)), cmp.Compare(a.Row, b.Row))
	})
}
