package floatmath

import "math"

var (
	pi           = halfPi.add(halfPi)
	logRootTwoPi = pair{0.9189385332046728, -3.8782941580672414e-17}
	// stirling holds B(2k) / (2k (2k-1)) for k from 2 on.
	stirling = [...]float64{-1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156, -3617.0 / 122400}
)

func (p pair) log() pair { return log(p.hi).add(single(p.lo / p.hi)) }

// logGamma sums Stirling's series for a positive x, after Γ(x) = Γ(x+1) / x has made that large enough.
func logGamma(x pair) pair {
	product := single(1)
	for ; x.hi < 16; x = x.add(single(1)) {
		product = product.mul(x)
	}
	inverse, tail := single(1).div(x), 0.0
	square := float64(inverse.hi * inverse.hi)
	for i := len(stirling) - 1; i >= 0; i-- {
		tail = float64((tail + stirling[i]) * square)
	}
	series := single(1).div(single(12)).add(single(tail)).mul(inverse)
	return x.add(single(-0.5)).mul(x.log()).add(x.neg()).add(logRootTwoPi).add(series).add(product.log().neg())
}

// logAbsGamma takes a negative x by Γ(x) Γ(1-x) = π / sin(πx).
func logAbsGamma(x float64) pair {
	if x > 0 {
		return logGamma(single(x))
	}
	angle := pi.mul(single(math.Abs(x - math.Round(x))))
	steps, rest := split(angle.hi)
	sin := sine(steps, rest.add(single(angle.lo)))
	return pi.div(sin).log().add(logGamma(exactSum(1, -x)).neg())
}

// isOrdinary leaves out the poles, and what is so small or large that package math is exact enough.
func isOrdinary(x float64) bool {
	return 1e-20 < math.Abs(x) && math.Abs(x) < 1e20 && (x > 0 || x != math.Floor(x))
}

// Gamma returns Γ(x).
func Gamma(x float64) float64 {
	if !isOrdinary(x) {
		return math.Gamma(x)
	}
	magnitude := roundedExp(logAbsGamma(x))
	if x < 0 && math.Mod(math.Floor(x), 2) != 0 {
		return -magnitude
	}
	return magnitude
}

// LogGamma returns ln |Γ(x)|.
func LogGamma(x float64) float64 {
	const nearRoot = 1e-3 // where the terms of the series cancel
	if !isOrdinary(x) || math.Abs(x-1) < nearRoot || x > 2-nearRoot {
		result, _ := math.Lgamma(x) // which from 2 on rounds as C libraries do, and elsewhere may be two digits out
		return result
	}
	return logAbsGamma(x).hi
}
