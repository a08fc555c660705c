package decimal

import (
	"cmp"
	"math"

	"github.com/pgflat/pgflat/internal/floatmath"
)

// The functions here compute results of the usual sizes without math/big. They give what the
// series give, and fail wherever their precision leaves a doubt.

// maxWideDigits is how many places from the point a result may start.
const maxWideDigits = 24

func (d Decimal) toWide() (w floatmath.Wide, ok bool) {
	v, ok := d.magnitude128(0)
	if !ok || !d.IsFinite() || d.Scale() > floatmath.MaxWideScale {
		return w, false
	}
	return floatmath.NewWide(d.Sign(), v.high, v.low, d.Scale()), true
}

// roundWide takes the absolute error of w, as a multiple of WideError.
func roundWide(w floatmath.Wide, scale int, errors float64) (Decimal, bool) {
	high, low, ok := w.Round(scale, errors*floatmath.WideError)
	return uint128{high, low}.decimal(cmp.Compare(w.Float64(), 0), scale), ok
}

func (d Decimal) quickFloat64() (float64, bool) {
	w, ok := d.toWide()
	f, sure := w.Nearest()
	return f, ok && sure
}

// quickFloat32 rounds twice, which is wrong only if the first time lands midway between two results.
func (d Decimal) quickFloat32() (float32, bool) {
	const dropped = 1<<(52-23) - 1
	f, ok := d.quickFloat64()
	return float32(f), ok && math.Abs(f) >= 0x1p-126 && math.Float64bits(f)&dropped != dropped/2+1
}

// quickSqrt needs a positive d.
func (d Decimal) quickSqrt(scale int) (Decimal, bool) {
	x, ok := d.toWide()
	if !ok {
		return d, false
	}
	return roundWide(x.Sqrt(), scale, 0)
}

// quickWholePow needs a positive d, and the power of ten of the result.
func (d Decimal) quickWholePow(n int, digits float64, scale int) (Decimal, bool) {
	x, ok := d.toWide()
	if !ok || math.Abs(digits) > maxWideDigits {
		return d, false
	}
	power := x.Pow(n)
	return roundWide(power, scale, math.Abs(float64(n))*power.Float64())
}

// quickLn needs a positive d.
func (d Decimal) quickLn(scale int) (Decimal, bool) {
	x, ok := d.toWide()
	if !ok {
		return d, false
	}
	return roundWide(x.Log(), scale, 1)
}

// quickLog needs a positive d and base. A base near 1 would magnify the error.
func (d Decimal) quickLog(base Decimal, scale int) (Decimal, bool) {
	x, fits := d.toWide()
	b, baseFits := base.toWide()
	if !fits || !baseFits || math.Abs(b.Float64()-1) < 0.1 {
		return d, false
	}
	log := x.Log().Div(b.Log())
	return roundWide(log, scale, 11*(1+math.Abs(log.Float64())))
}

func (d Decimal) quickExp() (Decimal, bool) {
	x, ok := d.toWide()
	if !ok {
		return d, false
	}
	return wideExp(x, d.scale, 0)
}

// quickPow needs a positive d.
func (d Decimal) quickPow(e Decimal) (Decimal, bool) {
	base, baseFits := d.toWide()
	exponent, exponentFits := e.toWide()
	if !baseFits || !exponentFits {
		return d, false
	}
	return wideExp(base.Log().Mul(exponent), max(d.scale, e.scale), math.Abs(exponent.Float64()))
}

// wideExp fails near a power of ten other than 1, where the scale depends on how x is estimated. It takes
// the error of x as roundWide does.
func wideExp(x floatmath.Wide, operandScale int32, errors float64) (Decimal, bool) {
	digits := x.Float64() * math.Log10E
	whole := math.Round(digits)
	if math.Abs(digits) > maxWideDigits || whole != 0 && math.Abs(digits-whole) < 1e-4 {
		return Decimal{}, false
	}
	power := x.Exp()
	return roundWide(power, inexactScale(int(digits), operandScale), (1+errors)*power.Float64())
}
