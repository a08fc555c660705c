package decimal

import (
	"math/big"
	"math/bits"
)

// longWords bounds the operands of a longDivision: about 450 digits.
const longWords = 1536 / bits.UintSize

// longDivision is the schoolbook method (Knuth's algorithm D) in memory of its own. On operands of a few words,
// math/big takes longer to set up than to divide. Words are those of big.Int: the least significant comes first.
type longDivision struct {
	u, v  [longWords + 2]big.Word // the dividend, which turns into the remainder and then the quotient, and the divisor
	m, n  int                     // their lengths; u[m] is zero at first
	shift uint                    // of both, which sets the top bit of v
}

// start sets up |d| × 10^dPlaces over |e| × 10^ePlaces, as coefficients, and reports whether those are short enough.
func (l *longDivision) start(d Decimal, dPlaces int, e Decimal, ePlaces int) bool {
	if l.m, l.n = d.putWords(l.u[:longWords], dPlaces), e.putWords(l.v[:longWords], ePlaces); l.m < 0 || l.n < 0 {
		return false
	}
	l.m = max(l.m, l.n)
	l.shift = uint(bits.LeadingZeros(uint(l.v[l.n-1])))
	shiftLeft(l.v[:l.n], l.shift)
	shiftLeft(l.u[:l.m+1], l.shift)
	return true
}

// putWords writes the coefficient of |d| × 10^places over zeros, and returns its length, or -1 if it may not fit.
func (d Decimal) putWords(dst []big.Word, places int) int {
	var inline [128 / bits.UintSize]big.Word
	var words []big.Word
	if d.wide != nil {
		words = d.wide.Bits()
	} else {
		words = trimWords(uint128{low: magnitude(d.small)}.appendWords(inline[:0]))
	}
	if places >= len(widePowers) || len(words)+len(widePowers[places].Bits()) > len(dst) {
		return -1
	}
	power := widePowers[places].Bits()
	for i, factor := range power {
		var carry uint
		for k, word := range words {
			high, low := bits.Mul(uint(word), uint(factor))
			low, over := bits.Add(low, carry, 0)
			low, more := bits.Add(low, uint(dst[i+k]), 0)
			dst[i+k], carry = big.Word(low), high+over+more
		}
		dst[i+len(words)] = big.Word(carry)
	}
	return len(trimWords(dst[:len(words)+len(power)]))
}

func trimWords(words []big.Word) []big.Word {
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return words
}

func shiftLeft(words []big.Word, by uint) {
	var carry big.Word
	for i, word := range words {
		words[i], carry = word<<by|carry, word>>(bits.UintSize-by)
	}
}

// divide leaves the shifted remainder in the first n words of u, and the quotient in the others.
func (l *longDivision) divide() {
	v := l.v[:l.n]
	for j := l.m - l.n; j >= 0; j-- {
		part, guess := l.u[j:j+l.n+1], ^uint(0) // is at most two too large
		if part[l.n] < v[l.n-1] {
			guess, _ = bits.Div(uint(part[l.n]), uint(part[l.n-1]), uint(v[l.n-1]))
		}
		var carry uint
		for k, word := range v {
			high, low := bits.Mul(uint(word), guess)
			low, over := bits.Add(low, carry, 0)
			rest, borrow := bits.Sub(uint(part[k]), low, 0)
			part[k], carry = big.Word(rest), high+over+borrow
		}
		for top := uint(part[l.n]) - carry; top != 0; guess-- {
			top += addWords(part, v)
		}
		part[l.n] = big.Word(guess)
	}
}

// addWords adds v to as many words of sum, and returns the carry.
func addWords(sum, v []big.Word) (carry uint) {
	for k, word := range v {
		var total uint
		total, carry = bits.Add(uint(sum[k]), uint(word), carry)
		sum[k] = big.Word(total)
	}
	return carry
}

func (l *longDivision) quotient(mode rounding) []big.Word {
	l.divide()
	q := l.u[l.n : l.m+2]
	if mode == nearest && l.isPastHalf() {
		for i := 0; i == 0 || q[i-1] == 0; i++ {
			q[i]++
		}
	}
	return q
}

// isPastHalf reports whether twice the remainder, which it overwrites, reaches the divisor.
func (l *longDivision) isPastHalf() bool {
	if addWords(l.u[:l.n], l.u[:l.n]) != 0 {
		return true
	}
	k := l.n - 1
	for k > 0 && l.u[k] == l.v[k] {
		k--
	}
	return l.u[k] >= l.v[k]
}

func (l *longDivision) remainder() []big.Word {
	l.divide()
	l.u[l.n] = 0
	for k := range l.n {
		l.u[k] = l.u[k]>>l.shift | l.u[k+1]<<(bits.UintSize-l.shift)
	}
	return l.u[:l.n]
}

// fromWords returns the number whose coefficient has that magnitude, which it copies.
func fromWords(words []big.Word, sign, scale int) Decimal {
	words = trimWords(words)
	if len(words) == 1 && int(words[0]) >= 0 && scale >= 0 {
		return New(int64(sign)*int64(words[0]), scale)
	}
	wide := newWide()
	if wide.SetBits(append(wide.Bits(), words...)); sign < 0 {
		wide.Neg(wide)
	}
	return FromBig(wide, scale)
}
