package simd

import "math"

// MaxCode is the largest magnitude of an 8-bit code.
const MaxCode = 127

// fractionBits is the precision at which Quantize measures what a code loses.
// Sums of integers, unlike sums of floats, do not depend on their order; with
// five bits they fit an int32 up to 32,767 dimensions.
const fractionBits = 5

// Subtract sets dst to a − factor·b and returns the largest magnitude in it.
// The results must be finite.
func (k *Kernels) Subtract(dst, a, b []float32, factor float32) float32 {
	a, b = a[:len(dst)], b[:len(dst)]
	n := len(dst) &^ (lanes - 1)
	return max(k.subtract(dst[:n], a, b, factor), subtractGo(dst[n:], a[n:], b[n:], factor))
}

func subtractGo(dst, a, b []float32, factor float32) float32 {
	const sign = 1 << 31
	var largest uint32 // magnitudes are ordered as their bits are
	for i := range dst {
		dst[i] = a[i] - float32(factor*b[i])
		largest = max(largest, math.Float32bits(dst[i])&^sign)
	}
	return math.Float32frombits(largest)
}

// Quantize rounds factor·values, which must lie within ±MaxCode, to codes. It
// returns upper bounds on the Euclidean distance from factor·values to what the
// top four bits of the codes stand for, and to the codes themselves.
func (k *Kernels) Quantize(codes []int8, values []float32, factor float32) (coarseLoss, fineLoss float64) {
	const unit = 1 << fractionBits
	codes = codes[:len(values)]
	n := len(values) &^ (lanes - 1)
	coarse, fine := k.quantize(codes, values[:n], factor*unit)
	coarseRest, fineRest := quantizeGo(codes[n:], values[n:], factor*unit)
	// Each fixed-point value is off by half a unit, and by the product's rounding.
	unseen := float64(0.501 * math.Sqrt(float64(len(values))))
	return (math.Sqrt(float64(coarse+coarseRest)) + unseen) / unit, (math.Sqrt(float64(fine+fineRest)) + unseen) / unit
}

func quantizeGo(codes []int8, values []float32, factor float32) (coarse, fine int32) {
	for i, v := range values {
		fixed := int32(math.RoundToEven(float64(float32(v*factor)))) + 1<<(fractionBits-1)
		codes[i] = int8(fixed >> fractionBits)
		coarse += squaredLoss(fixed, fractionBits+4)
		fine += squaredLoss(fixed, fractionBits)
	}
	return coarse, fine
}

// squaredLoss measures from fixed to the middle of the cell that is left when
// its low bits are dropped.
func squaredLoss(fixed int32, bits uint) int32 {
	d := fixed&(1<<bits-1) - 1<<(bits-1)
	return d * d
}
