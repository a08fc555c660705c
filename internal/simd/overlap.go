package simd

import (
	"encoding/binary"
	"math/bits"
)

// Overlap counts the bits that are set in both strings, and those that are set in either.
func (k *Kernels) Overlap(a, b string) (both, either int32) {
	b = b[:len(a)]
	n := len(a) &^ (wordBytes - 1)
	if both, either = k.overlap(a[:n], b); n == len(a) {
		return both, either
	}
	bothRest, eitherRest := overlapGo(a[n:], b[n:])
	return both + bothRest, either + eitherRest
}

func overlapGo(a, b string) (both, either int32) {
	add := func(x, y uint64) {
		both, either = both+int32(bits.OnesCount64(x&y)), either+int32(bits.OnesCount64(x|y))
	}
	for ; len(a) >= 8; a, b = a[8:], b[8:] {
		add(binary.LittleEndian.Uint64([]byte(a[:8])), binary.LittleEndian.Uint64([]byte(b[:8])))
	}
	for i := range len(a) {
		add(uint64(a[i]), uint64(b[i]))
	}
	return both, either
}
