package floatmath

import (
	"math"
	"math/bits"
)

// Wide is a number of about 100 bits, for decimal results of up to about 25 digits.
type Wide struct{ p pair }

const (
	// MaxWideScale keeps every Wide within the range of Exp.
	MaxWideScale = 40
	// WideError bounds the relative error of NewWide and an operation together, and the absolute error of Log.
	WideError = 0x1p-94
)

var wideLn2 = pair{math.Ln2, 2.319046813846299558e-17}

// NewWide returns sign × (high × 2^64 + low) / 10^scale.
func NewWide(sign int, high, low uint64, scale int) Wide {
	coefficient := wordAt(low, float64(sign))
	if high != 0 {
		coefficient = coefficient.add(wordAt(high, float64(sign)*0x1p64))
	}
	return Wide{coefficient.div(powerOfTen(scale))}
}

// wordAt returns word × unit, a power of two, exactly.
func wordAt(word uint64, unit float64) pair {
	return exactSum(float64(float64(word>>32)*unit*0x1p32), float64(float64(uint32(word))*unit))
}

// powerOfTen is exact up to MaxWideScale.
func powerOfTen(n int) pair { return exactProduct(math.Pow10(n/2), math.Pow10(n-n/2)) }

// Float64 returns about w.
func (w Wide) Float64() float64 { return w.p.hi }

// Nearest returns the float64 nearest to what w stands for, unless its error leaves a doubt.
func (w Wide) Nearest() (float64, bool) {
	return w.p.hi, w.p.hi+float64(w.p.lo*(1+0x1p-30)) == w.p.hi
}

// Mul returns w × v.
func (w Wide) Mul(v Wide) Wide { return Wide{w.p.mul(v.p)} }

// Div returns w / v.
func (w Wide) Div(v Wide) Wide { return Wide{w.p.div(v.p)} }

// Sqrt returns the root of a positive w.
func (w Wide) Sqrt() Wide { return Wide{w.p.sqrt()} }

// Pow returns w to a whole power, which multiplies its error. The result must be well within range.
func (w Wide) Pow(n int) Wide {
	power, square := single(1), w.p
	for rest := max(n, -n); rest > 0; rest >>= 1 {
		if rest&1 != 0 {
			power = power.mul(square)
		}
		square = square.mul(square)
	}
	if n < 0 {
		power = single(1).div(power)
	}
	return Wide{power}
}

// Exp returns e^w for |w| < 100.
func (w Wide) Exp() Wide {
	twos := math.Round(w.p.hi / math.Ln2)
	rest, sum := w.p.add(wideLn2.mul(single(-twos))), pair{}
	for n := len(inverseFactorials) - 1; n >= 0; n-- {
		sum = sum.mul(rest).add(inverseFactorials[n])
	}
	return Wide{sum.mul(single(math.Ldexp(1, int(twos))))}
}

// Log returns the logarithm of a positive w. It corrects an estimate y by ln(1+t), where 1+t = w/e^y.
func (w Wide) Log() Wide {
	y := math.Log(w.p.hi)
	t := w.p.mul(Wide{single(-y)}.Exp().p).add(single(-1))
	return Wide{single(y).add(t).add(single(-t.hi * t.hi / 2))}
}

// Round returns the magnitude of the integer nearest to w × 10^scale. It fails if w, being off by up to
// uncertainty, could have given another.
func (w Wide) Round(scale int, uncertainty float64) (high, low uint64, ok bool) {
	scaled := w.p.abs().mul(powerOfTen(min(scale, MaxWideScale)))
	whole := math.Round(scaled.hi)
	rest := scaled.hi - whole + scaled.lo
	carry := math.Round(rest)
	margin := 0.001 + float64(uncertainty*math.Pow10(scale)) + float64(WideError*whole)
	if scale > MaxWideScale || math.Abs(rest-carry) > 0.5-margin {
		return 0, 0, false
	}
	high = uint64(whole / 0x1p64)
	low, over := bits.Add64(uint64(whole-float64(float64(high)*0x1p64)), uint64(int64(carry)), 0)
	return high + over + uint64(int64(carry)>>63), low, true
}
