package decimal

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// uint128 is the size of most quotients, which have 16 decimals.
// Computing them here saves the allocations of math/big.
type uint128 struct{ high, low uint64 }

// magnitude128 returns the coefficient of |d| × 10^places, if that is quick to tell.
func (d Decimal) magnitude128(places int) (v uint128, ok bool) {
	if d.wide != nil {
		if places != 0 || d.wide.BitLen() > 127 {
			return v, false
		}
		for _, word := range slices.Backward(d.wide.Bits()) {
			shift := uint(bits.UintSize)
			v = uint128{v.high<<shift | v.low>>(64-shift), v.low<<shift | uint64(word)}
		}
		return v, true
	}
	last := min(places, len(smallPowers)-1)
	first, ok := shiftSmall(d.small, places-last)
	if !ok || places < 0 {
		return v, false
	}
	v.high, v.low = bits.Mul64(magnitude(first), uint64(smallPowers[last]))
	return v, true
}

func (v uint128) divide(divisor uint64, mode rounding) (q uint128) {
	if v.high >= divisor {
		q.high, v.high = v.high/divisor, v.high%divisor
	}
	low, remainder := bits.Div64(v.high, v.low, divisor)
	var up uint64
	if mode == nearest {
		_, below := bits.Sub64(remainder, divisor-remainder, 0)
		up = 1 - below
	}
	low, carry := bits.Add64(low, up, 0)
	return uint128{q.high + carry, low}
}

// decimal returns the number with v as the magnitude of its coefficient, in at most one allocation.
func (v uint128) decimal(sign, scale int) Decimal {
	if v.high == 0 && v.low <= math.MaxInt64 {
		return New(int64(sign)*int64(v.low), scale)
	}
	var words [128 / bits.UintSize]big.Word
	return fromWords(v.appendWords(words[:0]), sign, scale)
}

func (v uint128) appendWords(dst []big.Word) []big.Word {
	for _, half := range [...]uint64{v.low, v.high} {
		for shift := 0; shift < 64; shift += bits.UintSize {
			dst = append(dst, big.Word(half>>shift))
		}
	}
	return dst
}
