// Package digits prints integers in decimal, eight digits at a time and without a branch on how many
// there are, which could not be predicted.
//
// Invariant: nothing is allocated but by append, which may write past the result into the spare memory of
// dst.
package digits

import (
	"encoding/binary"
	"math/bits"
)

// Zeros turns a result of Eight into characters.
const Zeros = 0x3030303030303030

// Eight spreads the digits of n, which is below 10⁸, over the bytes of a word, the first one lowest.
func Eight(n uint32) uint64 { return uint64(quads[n/1e4]) | uint64(quads[n%1e4])<<32 }

// quads holds the same for four digits. Looking them up is a sixth quicker than multiplying.
var quads [1e4]uint32

func init() {
	for n := range uint32(len(quads)) {
		quads[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
}

// Append appends n, with leading zeros up to a positive width. It may write to the spare memory of dst.
func Append(dst []byte, n uint64, width int) []byte {
	if n >= 1e8 || width > 8 {
		dst, n, width = Append(dst, n/1e8, max(width-8, 1)), n%1e8, 8
	}
	word := Eight(uint32(n))
	unwanted := min(bits.TrailingZeros64(word)/8, 8-width)
	dst = binary.LittleEndian.AppendUint64(dst, (word|Zeros)>>(8*unwanted&63))
	return dst[:len(dst)-unwanted]
}

// AppendSigned is Append for an n that may be negative, without leading zeros.
func AppendSigned(dst []byte, n int64) []byte {
	if n < 0 {
		return Append(append(dst, '-'), -uint64(n), 1)
	}
	return Append(dst, uint64(n), 1)
}

// AppendFraction appends the sixteen digits of a positive n without the zeros at their end.
func AppendFraction(dst []byte, n uint64) []byte {
	first, second := Eight(uint32(n/1e8)), Eight(uint32(n%1e8))
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, first|Zeros), second|Zeros)
	unwanted := bits.LeadingZeros64(second) / 8
	return dst[:len(dst)-unwanted-unwanted/8*(bits.LeadingZeros64(first)/8)]
}
