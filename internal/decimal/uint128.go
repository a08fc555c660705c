package decimal

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// uint128 is the size of most quotients and of the squares of most roots, which have 16 decimals.
// Computing them here saves the allocations of math/big.
type uint128 struct{ high, low uint64 }

// magnitude128 returns the coefficient of |d| × 10^places, if that is quick to tell.
func (d Decimal) magnitude128(places int) (v uint128, ok bool) {
	if d.wide != nil {
		if places != 0 || d.wide.BitLen() > 127 {
			return v, false
		}
		var bytes [16]byte
		d.wide.FillBytes(bytes[:])
		return uint128{binary.BigEndian.Uint64(bytes[:]), binary.BigEndian.Uint64(bytes[8:])}, true
	}
	last := min(places, len(smallPowers)-1)
	first, ok := shiftSmall(d.small, places-last)
	if !ok || places < 0 {
		return v, false
	}
	v.high, v.low = bits.Mul64(magnitude(first), uint64(smallPowers[last]))
	return v, true
}

func (v uint128) divide(divisor uint64, mode rounding) uint128 {
	low, remainder := bits.Div64(v.high%divisor, v.low, divisor)
	var carry uint64
	if mode == nearest && remainder >= divisor-remainder {
		low, carry = bits.Add64(low, 1, 0)
	}
	return uint128{v.high/divisor + carry, low}
}

// sqrt returns the whole part of the root of a v that is not zero, by Newton's method. Its first
// step lands at or above the answer.
func (v uint128) sqrt() uint64 {
	step := func(root uint64) uint64 { return (root + v.divide(root, towardZero).low) / 2 }
	root := step(uint64(math.Sqrt(float64(v.high)*(1<<64) + float64(v.low))))
	for next := step(root); next < root; next = step(root) {
		root = next
	}
	return root
}

// decimal returns the number with v as the magnitude of its coefficient, in at most one allocation.
func (v uint128) decimal(sign, scale int) Decimal {
	if v.high == 0 && v.low <= math.MaxInt64 {
		return New(int64(sign)*int64(v.low), scale)
	}
	var wide struct {
		big.Int
		words [128 / bits.UintSize]big.Word
	}
	var bytes [16]byte
	binary.BigEndian.PutUint64(bytes[:], v.high)
	binary.BigEndian.PutUint64(bytes[8:], v.low)
	if wide.SetBits(wide.words[:0]).SetBytes(bytes[:]); sign < 0 {
		wide.Neg(&wide.Int)
	}
	return FromBig(&wide.Int, scale)
}
