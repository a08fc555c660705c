package decimal

import (
	"math"
	"math/big"
)

// precisionFor returns the bits to compute with for so many correct digits. The spare bits cover
// what a logarithm near zero or the largest whole exponent loses.
func precisionFor(digits int) uint { return uint(max(digits, 0))*10/3 + 64 }

func newFloat(precision uint) *big.Float { return new(big.Float).SetPrec(precision) }

func (d Decimal) float(precision uint) *big.Float {
	return newFloat(precision).Quo(new(big.Float).SetInt(d.Coefficient()), new(big.Float).SetInt(pow10(d.Scale())))
}

// roundFloat returns f at the given scale.
func roundFloat(f *big.Float, scale int) Decimal {
	tenths, _ := newFloat(f.Prec()).Mul(f, new(big.Float).SetInt(pow10(scale+1))).Int(nil)
	return FromBig(tenths, scale+1).rescale(scale, nearest)
}

// exp halves x until the Taylor series is short, sums that in fixed point, and squares it back.
func exp(x *big.Float) *big.Float {
	halvings := max(0, x.MantExp(nil)+int(math.Sqrt(float64(x.Prec()))))
	precision := x.Prec() + uint(halvings)
	small, _ := new(big.Float).SetMantExp(x, int(x.Prec())).Int(nil)
	term := new(big.Int).Lsh(big.NewInt(1), precision)
	sum := new(big.Int).Set(term)
	var product, divisor, remainder big.Int
	for n := int64(1); term.Sign() != 0; n++ {
		term.QuoRem(product.Rsh(product.Mul(term, small), precision), divisor.SetInt64(n), &remainder)
		sum.Add(sum, term)
	}
	exponent := -int(precision)
	for range halvings {
		excess := product.Mul(sum, sum).BitLen() - int(precision)
		sum.Rsh(&product, uint(excess))
		exponent = 2*exponent + excess
	}
	result := newFloat(x.Prec()).SetInt(sum)
	return result.SetMantExp(result, exponent)
}

// ln returns the logarithm of a positive d. It corrects an estimate y by ln(d/e^y), which is
// 2 atanh((d-e^y)/(d+e^y)). Near 1 the estimate is 0, so that the difference is exact.
func (d Decimal) ln(precision uint) *big.Float {
	estimate, x := newFloat(precision), d.float(precision)
	var difference, power *big.Float
	if y := d.roughLog10(4) * math.Ln10; math.Abs(y) > 1e-6 {
		power = exp(estimate.SetFloat64(y))
		difference = new(big.Float).Sub(x, power)
	} else {
		difference, power = d.plus(one.Neg()).float(precision), big.NewFloat(1)
	}
	correction := atanh(difference.Quo(difference, x.Add(x, power)))
	return estimate.Add(estimate, correction.SetMantExp(correction, 1))
}

// atanh sums the series for a tiny x.
func atanh(x *big.Float) *big.Float {
	sum, power, square := new(big.Float).Set(x), new(big.Float).Set(x), new(big.Float).Mul(x, x)
	var term, divisor big.Float
	for n := int64(3); power.Sign() != 0 && x.MantExp(nil)-power.MantExp(nil) < int(x.Prec()); n += 2 {
		sum.Add(sum, term.Quo(power.Mul(power, square), divisor.SetInt64(n)))
	}
	return sum
}

// pow returns x to the power n, and spoils x.
func pow(x *big.Float, n int) *big.Float {
	result := newFloat(x.Prec()).SetInt64(1)
	if n < 0 {
		x.Quo(result, x)
		n = -n
	}
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			result.Mul(result, x)
		}
		x.Mul(x, x)
	}
	return result
}
