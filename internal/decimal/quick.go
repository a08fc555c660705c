package decimal

import (
	"math"

	"github.com/pgflat/pgflat/internal/floatmath"
)

// The functions here compute results of the usual sizes without allocating. They give what the
// series give, and fail wherever their precision leaves a doubt.

func (d Decimal) toWide() (w floatmath.Wide, ok bool) {
	if !d.isSmall() || d.Scale() > floatmath.MaxWideScale {
		return w, false
	}
	return floatmath.NewWide(d.small, d.Scale()), true
}

func roundWide(w floatmath.Wide, scale int) (Decimal, bool) {
	coefficient, ok := w.Round(scale)
	return New(coefficient, scale), ok
}

// quickLn needs a positive d.
func (d Decimal) quickLn(scale int) (Decimal, bool) {
	x, ok := d.toWide()
	if !ok {
		return d, false
	}
	return roundWide(x.Log(), scale)
}

// quickLog needs a positive d and base. A base near 1 would magnify the error.
func (d Decimal) quickLog(base Decimal, scale int) (Decimal, bool) {
	x, fits := d.toWide()
	b, baseFits := base.toWide()
	if !fits || !baseFits || math.Abs(b.Float64()-1) < 0.1 {
		return d, false
	}
	return roundWide(x.Log().Div(b.Log()), scale)
}

func (d Decimal) quickExp() (Decimal, bool) {
	x, ok := d.toWide()
	if !ok {
		return d, false
	}
	return wideExp(x, d.scale)
}

// quickPow needs a positive d.
func (d Decimal) quickPow(e Decimal) (Decimal, bool) {
	const largest = 1e5 // by which the logarithm's error may be multiplied
	base, baseFits := d.toWide()
	exponent, exponentFits := e.toWide()
	if !baseFits || !exponentFits || math.Abs(exponent.Float64()) > largest {
		return d, false
	}
	return wideExp(base.Log().Mul(exponent), max(d.scale, e.scale))
}

// wideExp fails near a power of ten other than 1, where the scale depends on how x is estimated.
func wideExp(x floatmath.Wide, operandScale int32) (Decimal, bool) {
	digits := x.Float64() * math.Log10E
	whole := math.Round(digits)
	if math.Abs(digits) > 18 || whole != 0 && math.Abs(digits-whole) < 1e-4 {
		return Decimal{}, false
	}
	return roundWide(x.Exp(), inexactScale(int(digits), operandScale))
}
