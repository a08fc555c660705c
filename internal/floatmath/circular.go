package floatmath

import "math"

// π/2 in three parts, and the largest angle that they reduce accurately.
const (
	halfPi1, halfPi2, halfPi3 = math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33

	maxAngle = 1e15
)

var halfPi = pair{halfPi1, halfPi2}

// alternatingSeries sums (-square)^n / (2n+first)!.
func alternatingSeries(square pair, first int) pair {
	var sum pair
	for n := 24 + first; n >= 0; n -= 2 {
		sum = inverseFactorials[n].add(sum.mul(square).neg())
	}
	return sum
}

// turnBack returns x - quarterTurns × π/2, which must be the multiple of a step or of π/2 that is about nearest to x.
func turnBack(x pair, quarterTurns float64) pair {
	second := exactProduct(-quarterTurns, halfPi2)
	rest := exactSum(math.FMA(-quarterTurns, halfPi1, x.hi), second.hi) // the first difference is exact
	return exactSum(rest.hi, rest.lo+x.lo+math.FMA(-quarterTurns, halfPi3, second.lo))
}

// reduce returns x as rest + quarterTurns × π/2.
func reduce(x float64) (rest pair, quarterTurns int) {
	if math.Abs(x) >= maxAngle {
		return reduceHuge(x)
	}
	k := math.RoundToEven(x * (2 / math.Pi))
	return turnBack(single(x), k), int(k)
}

// quarter is the number of steps in a quarter turn.
const quarter = 512

// sines holds the sine of each step of a whole turn.
var sines = func() (table [4 * quarter]pair) {
	for i := range quarter/2 + 1 {
		x := halfPi.mul(single(float64(i) / quarter))
		table[i], table[quarter-i] = x.mul(alternatingSeries(x.mul(x), 1)), alternatingSeries(x.mul(x), 0)
	}
	for i := range quarter {
		table[2*quarter-i] = table[i]
	}
	for i := range 2 * quarter {
		table[2*quarter+i] = table[i].neg()
	}
	return table
}()

// split returns x as some steps and a small rest.
func split(x float64) (steps int, rest pair) {
	rest, quarterTurns := single(x), 0
	if math.Abs(x) > 1e9 { // whose steps are too many to count exactly
		rest, quarterTurns = reduce(x)
	}
	k := math.RoundToEven(rest.hi * (2 * quarter / math.Pi))
	return int(k) + quarterTurns*quarter, turnBack(rest, k/quarter)
}

// sine returns the sine of a split angle. The cosine is the sine a quarter further on.
func sine(steps int, rest pair) pair {
	sin, cos := sines[steps&(len(sines)-1)], sines[(steps+quarter)&(len(sines)-1)]
	square := float64(rest.hi * rest.hi)
	sinRest := math.FMA(rest.hi*square, math.FMA(square, math.FMA(square, -1.0/5040, 1.0/120), -1.0/6), rest.lo) // sin(rest) - rest.hi
	cosRest := square * math.FMA(square, math.FMA(square, -1.0/720, 1.0/24), -0.5)                               // cos(rest) - 1
	rise := exactProduct(cos.hi, rest.hi)
	sum := normalized(sin.hi, rise.hi)
	small := sum.lo + math.FMA(cos.lo, rest.hi, sin.lo+rise.lo)
	return normalized(sum.hi, math.FMA(sin.hi, cosRest, math.FMA(cos.hi, sinRest, small)))
}

func reducible(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return sine(split(x)).hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	steps, rest := split(x)
	return sine(steps+quarter, rest).hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	steps, rest := split(x)
	return sine(steps, rest).div(sine(steps+quarter, rest)).hi
}

// slopes is into how many parts arctangents divides the slopes from 0 to 1.
const slopes = 256

// arctangents corrects each estimate by the small angle that remains after turning back by it.
var arctangents = func() (table [slopes + 1]pair) {
	for i := range table {
		slope := float64(i) / slopes
		x := single(math.Atan(slope))
		sin, cos := x.mul(alternatingSeries(x.mul(x), 1)), alternatingSeries(x.mul(x), 0)
		table[i] = normalized(x.hi, cos.mul(single(slope)).add(sin.neg()).hi*cos.hi)
	}
	return table
}()

// flatAngle returns the angle of a point with 0 < y ≤ x. Turned back by the nearest angle of the
// table, its slope is so small that a series is short.
func flatAngle(y, x pair) pair {
	i := int(y.hi/x.hi*slopes + 0.5)
	slope := single(float64(i) / slopes)
	rest := y.add(x.mul(slope).neg()).div(x.add(y.mul(slope)))
	square := float64(rest.hi * rest.hi)
	rest.lo = math.FMA(rest.hi*square, math.FMA(square, math.FMA(square, -1.0/7, 1.0/5), -1.0/3), rest.lo)
	return arctangents[i].add(rest)
}

func angle(y, x pair) float64 {
	short, long := y.abs(), x.abs()
	steep := short.hi > long.hi
	if steep {
		short, long = long, short
	}
	if !(0x1p-400 < short.hi && long.hi < 0x1p400) { // pairs would underflow or overflow
		if !(short.hi/long.hi > 0x1p-200) { // as good as on an axis
			return math.Copysign(math.Atan2(y.hi, x.hi), y.hi)
		}
		fraction, power := math.Frexp(long.hi)
		short, long = single(math.Ldexp(short.hi, -power)), single(fraction)
	}
	a := flatAngle(short, long)
	if steep {
		a = halfPi.add(a.neg())
	}
	if x.hi < 0 {
		a = pair{2 * halfPi1, 2 * halfPi2}.add(a.neg())
	}
	return math.Copysign(a.hi, y.hi)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 { return angle(single(y), single(x)) }

// Atan returns the inverse tangent of x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Asin returns the inverse sine of x.
func Asin(x float64) float64 { return angle(single(x), otherSide(x)) }

// Acos returns the inverse cosine of x.
func Acos(x float64) float64 { return angle(otherSide(x), single(x)) }

// otherSide returns √(1-x²).
func otherSide(x float64) pair {
	if math.Abs(x) == 1 {
		return pair{}
	}
	return exactSum(1, x).mul(exactSum(1, -x)).sqrt()
}
