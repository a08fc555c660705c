package floatmath

import "math"

// Wide is a number of about 100 bits, for decimal results of up to 18 digits.
type Wide struct{ p pair }

// MaxWideScale is the highest power of ten that a float64 holds exactly.
const MaxWideScale = 22

var wideLn2 = pair{math.Ln2, 2.319046813846299558e-17}

// NewWide returns coefficient / 10^scale.
func NewWide(coefficient int64, scale int) Wide {
	low := coefficient & math.MaxUint32
	return Wide{exactSum(float64(coefficient-low), float64(low)).div(single(math.Pow10(scale)))}
}

// Float64 returns the nearest float64.
func (w Wide) Float64() float64 { return w.p.hi }

// Mul returns w × v.
func (w Wide) Mul(v Wide) Wide { return Wide{w.p.mul(v.p)} }

// Div returns w / v.
func (w Wide) Div(v Wide) Wide { return Wide{w.p.div(v.p)} }

// Exp returns e^w for |w| < 100, with a relative error below 2^-96.
func (w Wide) Exp() Wide {
	twos := math.Round(w.p.hi / math.Ln2)
	rest, sum := w.p.add(wideLn2.mul(single(-twos))), pair{}
	for n := len(inverseFactorials) - 1; n >= 0; n-- {
		sum = sum.mul(rest).add(inverseFactorials[n])
	}
	return Wide{sum.mul(single(math.Ldexp(1, int(twos))))}
}

// Log returns the logarithm of a positive w, with an absolute error below 2^-96 if that is within
// the range of Exp. It corrects an estimate y by ln(1+t), where 1+t = w/e^y.
func (w Wide) Log() Wide {
	y := math.Log(w.p.hi)
	t := w.p.mul(Wide{single(-y)}.Exp().p).add(single(-1))
	return Wide{single(y).add(t).add(single(-t.hi * t.hi / 2))}
}

// Round returns the integer nearest to w × 10^scale. It fails if that is too large, or if an error
// of a thousandth could change it.
func (w Wide) Round(scale int) (coefficient int64, ok bool) {
	scaled := w.p.mul(single(math.Pow10(scale)))
	whole := math.Round(scaled.hi)
	rest := scaled.hi - whole + scaled.lo
	carry := math.Round(rest)
	return int64(whole) + int64(carry), scale <= MaxWideScale && math.Abs(whole) < 1<<62 && math.Abs(rest-carry) < 0.499
}
