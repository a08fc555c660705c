package floatmath

import (
	"math"
	"sync"
)

// π/2 in three parts, and the largest angle that they reduce accurately.
const (
	halfPi1, halfPi2, halfPi3 = math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33

	maxAngle = 1e15
)

// alternatingSeries sums (-square)^n / (2n+first)!.
func alternatingSeries(square pair, first int) pair {
	var sum pair
	for n := 24 + first; n >= 0; n -= 2 {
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

// anglesPerRadian is how closely the angles of the table lie.
const anglesPerRadian = 256

type sineAndCosine struct{ sin, cos pair }

// tabled covers a little more than an eighth of a turn, as reduce may round to the further quarter.
var tabled = sync.OnceValue(func() *[anglesPerRadian + 1]sineAndCosine {
	var table [anglesPerRadian + 1]sineAndCosine
	for i := range table {
		x := single(float64(i) / anglesPerRadian)
		table[i] = sineAndCosine{x.mul(alternatingSeries(x.mul(x), 1)), alternatingSeries(x.mul(x), 0)}
	}
	return &table
})

// A splitAngle is an angle of the table, a small step, and some quarter turns.
type splitAngle struct {
	sineAndCosine
	step             pair
	sinRest, cosRest float64 // sin(step) - step and cos(step) - 1
	quadrant         int
}

func split(x float64) splitAngle {
	r, quadrant := reduce(x)
	nearest := math.RoundToEven(r.hi * anglesPerRadian)
	a := splitAngle{sineAndCosine: tabled()[int(math.Abs(nearest))], step: exactSum(r.hi-nearest/anglesPerRadian, r.lo), quadrant: quadrant}
	sign := math.Copysign(1, nearest)
	a.sin = pair{sign * a.sin.hi, sign * a.sin.lo}
	square := float64(a.step.hi * a.step.hi)
	a.sinRest = a.step.hi * square * math.FMA(square, math.FMA(square, -1.0/5040, 1.0/120), -1.0/6)
	a.cosRest = square * math.FMA(square, math.FMA(square, -1.0/720, 1.0/24), -0.5)
	return a
}

// sine returns the sine of the angle plus some more quarter turns. Each of those is a derivative.
func (a *splitAngle) sine(quarterTurns int) pair {
	derivatives := [4]pair{a.sin, a.cos, a.sin.neg(), a.cos.neg()}
	value, slope := derivatives[(a.quadrant+quarterTurns)&3], derivatives[(a.quadrant+quarterTurns+1)&3]
	sum := value.add(slope.mul(a.step))
	return normalized(sum.hi, sum.lo+math.FMA(value.hi, a.cosRest, float64(slope.hi*a.sinRest)))
}

func reducible(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	a := split(x)
	return a.sine(0).hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	a := split(x)
	return a.sine(1).hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	a := split(x)
	return a.sine(0).div(a.sine(1)).hi
}

// angle corrects an estimate by the small angle that remains after turning (x, y) back by it.
func angle(y, x pair) float64 {
	estimate := math.Copysign(math.Atan2(y.hi, x.hi), y.hi)
	if !reducible(estimate) || math.Abs(estimate) < 0x1p-1000 { // whose correction would underflow
		return estimate
	}
	a := split(estimate)
	sin, cos := a.sine(0), a.sine(1)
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
