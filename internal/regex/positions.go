package regex

import "math/bits"

// positions is a set of offsets in the text, none below base.
type positions struct {
	base  int
	words []uint64
}

// newPositions returns an empty set for offsets lo to hi. It lasts until the arena is cut back.
func (re *Regexp) newPositions(lo, hi int) positions {
	start := len(re.arena)
	re.arena = append(re.arena, make([]uint64, (hi-lo)/64+1)...)
	return positions{lo, re.arena[start:]}
}

// add returns true, so that a scan that calls it goes on.
func (p positions) add(offset int) bool {
	i := uint(offset - p.base)
	p.words[i/64] |= 1 << (i % 64)
	return true
}

func (p positions) has(offset int) bool {
	i := uint(offset - p.base)
	return p.words[i/64]&(1<<(i%64)) != 0
}

// next returns the first member at or after offset, or -1.
func (p positions) next(offset int) int {
	for i := offset - p.base; i/64 < len(p.words); i += 64 - i%64 {
		if word := p.words[i/64] >> (i % 64); word != 0 {
			return p.base + i + bits.TrailingZeros64(word)
		}
	}
	return -1
}
