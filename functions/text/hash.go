package text

import (
	"encoding/binary"
	"math/bits"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Applications derive advisory lock keys from these, so the values are PostgreSQL's on a
// little-endian machine.
var hashes = []functions.Builtin{
	functions.Pure1("hashtext", types.Text, types.Int4, func(s string) int32 { return int32(hashText(s, 0)) }),
	functions.Pure2("hashtextextended", types.Text, types.Int8, types.Int8, hashText),
}

// lookup3 is the state of Bob Jenkins's hash of that name.
type lookup3 [3]uint32

func hashText(s string, seed int64) int64 {
	const blockSize = 12
	start := 0x9e3779b9 + 3923095 + uint32(len(s))
	h := lookup3{start + uint32(seed>>32), start + uint32(seed), start}
	if seed != 0 {
		h.mix()
	}
	for ; len(s) >= blockSize; s = s[blockSize:] {
		h.add([]byte(s[:blockSize]))
		h.mix()
	}
	// The last block skips the low byte of its third word.
	var tail [blockSize]byte
	copy(tail[9:], s[copy(tail[:8], s):])
	h.add(tail[:])
	h.finish()
	return int64(h[1])<<32 | int64(h[2])
}

func (h *lookup3) add(block []byte) {
	for i := range h {
		h[i] += binary.LittleEndian.Uint32(block[4*i:])
	}
}

func (h *lookup3) mix() {
	a, b, c := h[0], h[1], h[2]
	for _, turn := range [...]int{4, 6, 8, 16, 19, 4} {
		a, b, c = b, c+b, (a-c)^bits.RotateLeft32(c, turn)
	}
	*h = lookup3{a, b, c}
}

func (h *lookup3) finish() {
	a, b, c := h[2], h[0], h[1]
	for _, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		a, b, c = b, c, (a^c)-bits.RotateLeft32(c, turn)
	}
	*h = lookup3{a, b, c}
}
