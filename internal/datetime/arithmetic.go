package datetime

import "math"

// FloorDiv divides by a positive b, rounding down.
func FloorDiv[T ~int | ~int64](a, b T) T {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// FloorMod is the remainder of FloorDiv.
func FloorMod[T ~int | ~int64](a, b T) T {
	r := a % b
	if r < 0 {
		r += b
	}
	return r
}

// Overflow does integer arithmetic, and becomes true once any result has not fitted.
type Overflow bool

func (o *Overflow) unless(fits bool) {
	if !fits {
		*o = true
	}
}

// Add returns a + b.
func (o *Overflow) Add(a, b int64) int64 {
	o.unless((a+b > a) == (b > 0))
	return a + b
}

// Sub returns a - b.
func (o *Overflow) Sub(a, b int64) int64 {
	o.unless((a-b < a) == (b > 0))
	return a - b
}

// Scale returns a times a positive factor.
func (o *Overflow) Scale(a, factor int64) int64 {
	o.unless(a*factor/factor == a)
	return a * factor
}

// Narrow returns a in 32 bits.
func (o *Overflow) Narrow(a int64) int32 {
	o.unless(int64(int32(a)) == a)
	return int32(a)
}

// Truncate returns the whole part of f.
func (o *Overflow) Truncate(f float64) int64 {
	o.unless(f >= math.MinInt64 && f < -math.MinInt64)
	return int64(f)
}
