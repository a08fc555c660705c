package decimal

import (
	"math"
	"math/big"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Each function here takes its result's scale from a rough estimate of the result, as PostgreSQL
// does, and then computes with enough spare bits to round correctly at that scale.

const (
	maxExpArgument = 6000
	maxExactBits   = 1 << 20 // of a whole power that is computed in full before it is rounded
	fewFactors     = 4       // are multiplied one by one, mostly without leaving 64 bits
)

// The errors that numeric shares with the floating-point types.
var (
	ErrNegativeRoot = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
	ErrZeroPower    = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	ErrComplexPower = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "a negative number raised to a non-integer power yields a complex result")
	ErrNegativeLog  = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	ErrZeroLog      = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
)

var one = FromInt64(1)

// Sqrt returns the square root of d.
func (d Decimal) Sqrt() (Decimal, error) {
	switch {
	case d.Sign() < 0:
		return Decimal{}, ErrNegativeRoot
	case !d.IsFinite():
		return d, nil
	}
	weight, _ := d.leadingGroup()
	return d.sqrt(inexactScale(weight*groupDigits/2+1, d.scale)), nil
}

func (d Decimal) sqrt(scale int) Decimal {
	if d.IsZero() {
		return New(0, scale)
	}
	if root, ok := d.quickSqrt(scale); ok {
		return root
	}
	return d.bigSqrt(scale)
}

func (d Decimal) bigSqrt(scale int) Decimal {
	square := d.rescale(2*(scale+1), towardZero).Coefficient()
	return FromBig(new(big.Int).Sqrt(square), scale+1).rescale(scale, nearest)
}

// Exp returns e to the power d.
func (d Decimal) Exp() (Decimal, error) {
	if power, ok := d.quickExp(); ok {
		return power, nil
	}
	return d.seriesExp()
}

func (d Decimal) seriesExp() (Decimal, error) {
	switch x := d.Float64(); {
	case d.form == negativeInfinity:
		return Decimal{}, nil
	case !d.IsFinite():
		return d, nil
	case x >= maxExpArgument:
		return Decimal{}, overflow()
	case x <= -maxExpArgument:
		return New(0, maxInexactScale), nil
	default:
		exponent := int(x * math.Log10E)
		scale := inexactScale(exponent, d.scale)
		return roundFloat(exp(d.float(precisionFor(exponent+scale))), scale), nil
	}
}

// Ln returns the natural logarithm of d.
func (d Decimal) Ln() (Decimal, error) {
	if err := checkLogArguments(d, one); err != nil || !d.IsFinite() {
		return d, err
	}
	exponent := d.lnExponent()
	scale := inexactScale(exponent, d.scale)
	if ln, ok := d.quickLn(scale); ok {
		return ln, nil
	}
	return roundFloat(d.ln(precisionFor(exponent+scale)), scale), nil
}

// Log returns the logarithm of d to the given base.
func (d Decimal) Log(base Decimal) (Decimal, error) {
	switch err := checkLogArguments(base, d); {
	case d.IsNaN() || base.IsNaN() || err == nil && d.IsInf() && base.IsInf():
		return NaN(), nil
	case err != nil || base.IsInf():
		return Decimal{}, err
	case d.IsInf():
		return d, nil
	case base.Cmp(one) == 0:
		return Decimal{}, divisionByZero()
	}
	exponent := d.lnExponent() - base.lnExponent()
	scale := inexactScale(exponent, max(d.scale, base.scale))
	if quick, ok := d.quickLog(base, scale); ok {
		return quick, nil
	}
	precision := precisionFor(exponent + scale)
	return roundFloat(new(big.Float).Quo(d.ln(precision), base.ln(precision)), scale), nil
}

func checkLogArguments(arguments ...Decimal) error {
	for _, d := range arguments {
		switch d.Sign() {
		case -1:
			return ErrNegativeLog
		case 0:
			return ErrZeroLog
		}
	}
	return nil
}

// lnExponent estimates the power of ten of ln(d).
func (d Decimal) lnExponent() int {
	excess := d.plus(one.Neg())
	switch {
	case excess.IsZero():
		return 0
	case excess.Abs().Cmp(New(1, 1)) <= 0:
		return excess.IntegerDigits() - 1
	}
	return int(math.Log10(math.Abs(d.roughLog10(2) * math.Ln10)))
}

// roughLog10 returns the logarithm of the leading groups of |d|, which is not zero. It is exact for
// a power of ten.
func (d Decimal) roughLog10(groups int) float64 {
	weight, _ := d.leadingGroup()
	exponent := d.IntegerDigits() - 1
	kept := (groups-1)*groupDigits + exponent - weight*groupDigits
	d.scale += int32(exponent)
	return float64(exponent) + math.Log(math.Abs(d.rescale(kept, towardZero).Float64()))/math.Ln10
}

// Pow returns d to the power e.
func (d Decimal) Pow(e Decimal) (Decimal, error) {
	whole := e.Trunc(0).Cmp(e) == 0
	switch {
	case (d.IsNaN() || e.IsNaN()) && !e.IsZero() && d.Cmp(one) != 0:
		return NaN(), nil
	case d.IsZero() && e.Sign() < 0:
		return Decimal{}, ErrZeroPower
	case d.Sign() < 0 && !whole:
		return Decimal{}, ErrComplexPower
	}
	power, err := d.Abs().positivePow(e, whole)
	if d.Sign() < 0 {
		if parity, _ := e.Mod(FromInt64(2)); parity.Abs().Cmp(one) == 0 {
			return power.Neg(), err
		}
	}
	return power, err
}

func (d Decimal) positivePow(e Decimal, whole bool) (Decimal, error) {
	if !d.IsFinite() || !e.IsFinite() {
		return [...]Decimal{{}, one, Inf(1)}[1+d.Cmp(one)*e.Sign()], nil
	}
	operandScale := max(d.scale, e.scale)
	if n, ok := e.Int64(); ok && whole && n == int64(int32(n)) {
		return d.wholePow(int(n), operandScale)
	}
	if d.IsZero() {
		return New(0, minSignificant), nil
	}
	if power, ok := d.quickPow(e); ok {
		return power, nil
	}
	return d.seriesPow(e, operandScale)
}

func (d Decimal) seriesPow(e Decimal, operandScale int32) (Decimal, error) {
	const roughDigits = 8
	roughScale := max(roughDigits-d.lnExponent(), 0)
	x := roundFloat(d.ln(precisionFor(0)), roughScale).times(e).rescale(roughScale, nearest).Float64()
	exponent := int(max(-maxExpArgument, min(x, maxExpArgument)) * math.Log10E)
	scale := inexactScale(exponent, operandScale)
	precision := precisionFor(exponent + scale)
	argument := new(big.Float).Mul(d.ln(precision), e.float(precision))
	switch x, _ := argument.Float64(); {
	case x >= maxExpArgument:
		return Decimal{}, overflow()
	case x <= -maxExpArgument:
		return New(0, maxInexactScale), nil
	}
	return roundFloat(exp(argument), scale), nil
}

func (d Decimal) wholePow(n int, operandScale int32) (Decimal, error) {
	var exponent float64
	if !d.IsZero() {
		exponent = float64(n) * d.roughLog10(4)
	}
	switch {
	case exponent > maxIntegerDigits:
		return Decimal{}, overflow()
	case exponent+1 < -maxInexactScale:
		return New(0, maxInexactScale), nil
	}
	scale := inexactScale(int(exponent), operandScale)
	if max(n, -n) > fewFactors && !d.IsZero() || !d.isSmall() {
		if power, ok := d.quickWholePow(n, exponent, scale); ok {
			return power, nil
		}
	}
	return d.multipliedPow(n, exponent, scale)
}

func (d Decimal) multipliedPow(n int, exponent float64, scale int) (Decimal, error) {
	exact, count := one, max(n, -n)
	switch {
	case count <= fewFactors && d.isSmall():
		for range count {
			exact = exact.times(d)
		}
	case count <= maxExactBits/max(1, d.Coefficient().BitLen(), d.Scale()):
		exact = FromBig(new(big.Int).Exp(d.Coefficient(), big.NewInt(int64(count)), nil), d.Scale()*count)
	default:
		return roundFloat(pow(d.float(precisionFor(int(exponent)+scale)), n), scale).checked()
	}
	if n < 0 {
		return one.quotient(exact, scale, nearest).checked()
	}
	return exact.rescale(scale, nearest).checked()
}

// Factorial returns n!.
func Factorial(n int64) (Decimal, error) {
	const largest = 32177
	switch {
	case n < 0:
		return Decimal{}, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return Decimal{}, overflow()
	}
	product, k := int64(1), int64(2)
	for ; k <= min(n, 20); k++ { // as far as 63 bits go
		product *= k
	}
	if k > n {
		return FromInt64(product), nil
	}
	return FromInt64(product).times(FromBig(newWide().MulRange(k, n), 0)), nil
}
