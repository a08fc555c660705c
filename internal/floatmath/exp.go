package floatmath

import "math"

const steps = 256 // between two powers of two

var (
	stepSize = pair{math.Ln2 / steps, 2.3190468138462996e-17 / steps}

	// stepPowers holds 2^(i/steps).
	stepPowers = func() (table [steps]pair) {
		for i := range table {
			x := stepSize.mul(single(float64(i)))
			for n := len(inverseFactorials) - 1; n >= 0; n-- {
				table[i] = table[i].mul(x).add(inverseFactorials[n])
			}
		}
		return table
	}()
)

// exp returns e^x as mantissa × 2^exponent.
func exp(x pair) (mantissa pair, exponent int) {
	k := math.RoundToEven(x.hi * (steps / math.Ln2))
	r := x.add(stepSize.mul(single(-k)))
	var tail float64
	for n := 6; n >= 2; n-- {
		tail = math.FMA(tail, r.hi, inverseFactorials[n].hi)
	}
	step := stepPowers[int(k)&(steps-1)]
	return step.add(step.mul(normalized(r.hi, math.FMA(tail*r.hi, r.hi, r.lo)))), int(k) >> 8
}

func roundedExp(x pair) float64 {
	const limit = 800 // beyond it the result is zero or infinite
	if !(math.Abs(x.hi) < limit) {
		return math.Exp(x.hi)
	}
	mantissa, exponent := exp(x)
	return math.Ldexp(mantissa.hi, exponent)
}

// Exp returns e^x.
func Exp(x float64) float64 { return roundedExp(single(x)) }

// A logStep is about the inverse of a multiple of 1/steps, and minus the logarithm of just that.
type logStep struct {
	inverse float64
	log     pair
}

// logSteps covers √½ to √2.
var logSteps = func() (table [steps * 3 / 2]logStep) {
	for i := steps * 2 / 3; i < len(table); i++ {
		inverse := steps / float64(i)
		table[i] = logStep{inverse, Wide{single(inverse)}.Log().p.neg()}
	}
	return table
}()

// log takes a finite, positive x apart into a power of two, a step and 1+r, for whose small r a series is short.
func log(x float64) pair {
	fraction, power := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, power = 2*fraction, power-1
	}
	step := &logSteps[int(fraction*steps+0.5)]
	scaled := exactProduct(fraction, step.inverse)
	r := normalized(scaled.hi-1, scaled.lo)
	second := exactProduct(r.hi, -r.hi/2)
	square := -2 * second.hi
	series := math.FMA(square, math.FMA(square, math.FMA(r.hi, -1.0/8, 1.0/7), math.FMA(r.hi, -1.0/6, 1.0/5)), math.FMA(r.hi, -1.0/4, 1.0/3))
	head := normalized(r.hi, second.hi)
	head.lo = math.FMA(square*r.hi, series, head.lo+second.lo+math.FMA(-r.hi, r.lo, r.lo))
	return wideLn2.mul(single(float64(power))).add(step.log).add(head)
}

func isPositiveFinite(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log10 returns the logarithm of x to base 10.
func Log10(x float64) float64 {
	const log2Hi, log2Lo = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	fraction, power := math.Frexp(x)
	if power > 0 {
		fraction, power = 2*fraction, power-1
	}
	n := float64(power)
	return float64(n*log2Lo) + float64(math.Log10E*Log(fraction)) + float64(n*log2Hi)
}

// Pow returns x^y.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case !isPositiveFinite(math.Abs(x)) || !(math.Abs(y) < 1e300) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	power := roundedExp(log(math.Abs(x)).mul(single(y)))
	if x < 0 && math.Mod(y, 2) != 0 {
		return -power
	}
	return power
}

// Above hugeExponent, e^-x no longer counts beside e^x.
const hugeExponent = 22

// halfExp returns e^x / 2, without overflowing early.
func halfExp(x float64) float64 {
	if power := Exp(x); !math.IsInf(power, 0) {
		return power / 2
	}
	root := Exp(x / 2)
	return root / 2 * root
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	switch a, t := math.Abs(x), math.Expm1(math.Abs(x)); {
	case a < 1:
		return math.Copysign((2*t-t*t/(t+1))/2, x)
	case a < hugeExponent:
		return math.Copysign((t+t/(t+1))/2, x)
	default:
		return math.Copysign(halfExp(a), x)
	}
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	switch a := math.Abs(x); {
	case a < math.Ln2/2:
		t := math.Expm1(a)
		return 1 + t*t/(2*(1+t))
	case a < hugeExponent:
		t := Exp(a)
		return t/2 + 0.5/t
	default:
		return halfExp(a)
	}
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	a := math.Abs(x)
	if a >= 1 {
		return math.Copysign(1-2/(math.Expm1(2*a)+2), x)
	}
	t := math.Expm1(-2 * a)
	return math.Copysign(t/(t+2), x)
}

// Above hugeSquare, 1 no longer counts beside x².
const hugeSquare = 1 << 28

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x float64) float64 {
	switch a := math.Abs(x); {
	case a > hugeSquare:
		return math.Copysign(Log(a)+math.Ln2, x)
	case a > 2:
		return math.Copysign(Log(2*a+1/(math.Sqrt(float64(a*a)+1)+a)), x)
	}
	return math.Asinh(x)
}

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh(x float64) float64 {
	switch {
	case x > hugeSquare:
		return Log(x) + math.Ln2
	case x > 2:
		return Log(2*x - 1/(x+math.Sqrt(float64(x*x)-1)))
	}
	return math.Acosh(x)
}
