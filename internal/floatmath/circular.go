package floatmath

import "math"

// π/2 in three parts, and the largest angle that they reduce accurately.
const (
	halfPi1, halfPi2, halfPi3 = math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33

	maxAngle = 1e15
)

// alternatingSeries sums (-square)^n / (2n+first)!. Only the leading terms need a pair.
func alternatingSeries(square pair, first int) pair {
	n := 20 + first
	var tail float64
	for ; n >= 8; n -= 2 {
		tail = math.FMA(tail, -square.hi, inverseFactorials[n].hi)
	}
	sum := single(tail)
	for ; n >= 0; n -= 2 {
		sum = inverseFactorials[n].add(sum.mul(square).neg())
	}
	return sum
}

// reduce returns x as rest + quarterTurns × π/2.
func reduce(x float64) (rest pair, quarterTurns int) {
	if math.Abs(x) >= maxAngle {
		return reduceHuge(x)
	}
	k := math.RoundToEven(x * (2 / math.Pi))
	return single(x).add(exactProduct(-k, halfPi1)).add(exactProduct(-k, halfPi2)).add(exactProduct(-k, halfPi3)), int(k)
}

// sine returns sin(x + quarterTurns × π/2).
func sine(x float64, quarterTurns int) (result pair) {
	r, quadrant := reduce(x)
	quadrant += quarterTurns
	if quadrant&1 == 0 {
		result = r.mul(alternatingSeries(r.mul(r), 1))
	} else {
		result = alternatingSeries(r.mul(r), 0)
	}
	if quadrant&2 != 0 {
		return result.neg()
	}
	return result
}

func reducible(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return sine(x, 0).hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return sine(x, 1).hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return sine(x, 0).div(sine(x, 1)).hi
}

// angle corrects an estimate by the small angle that remains after turning (x, y) back by it.
func angle(y, x pair) float64 {
	estimate := math.Copysign(math.Atan2(y.hi, x.hi), y.hi)
	if !reducible(estimate) || math.Abs(estimate) < 0x1p-1000 { // whose correction would underflow
		return estimate
	}
	sin, cos := sine(estimate, 0), sine(estimate, 1)
	remaining := y.mul(cos).add(x.mul(sin).neg()).hi / math.Hypot(x.hi, y.hi)
	if math.IsNaN(remaining) {
		return estimate
	}
	return estimate + remaining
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
