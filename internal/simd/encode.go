package simd

import "math"

// MaxCode is the largest magnitude of an 8-bit code.
const MaxCode = 127

// fractionBits is the precision at which Quantize measures what a code loses.
// Sums of integers, unlike sums of floats, do not depend on their order; with
// five bits they fit an int32 up to 32,767 dimensions.
const fractionBits = 5

// Subtract sets dst to a − factor·b and returns the largest magnitude in it.
// No result may be NaN.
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

// Quantize rounds factor·values, which must lie within ±MaxCode, to codes. It returns upper bounds on
// the Euclidean distance from factor·values to what the codes stand for: by their top four bits, by
// five, and so on.
func (k *Kernels) Quantize(codes []int8, values []float32, factor float32) (losses [1 + FinePlanes]float64) {
	const unit = 1 << fractionBits
	codes = codes[:len(values)]
	n := len(values) &^ (lanes - 1)
	squares, rest := k.quantize(codes, values[:n], factor*unit), quantizeGo(codes[n:], values[n:], factor*unit)
	// Each fixed-point value is off by half a unit, and by the product's rounding.
	unseen := float64(0.501 * math.Sqrt(float64(len(values))))
	for i := range losses {
		losses[i] = (math.Sqrt(float64(squares[i]+rest[i])) + unseen) / unit
	}
	return losses
}

// quantizeGo sums, at each precision, the squared distances to the middles of the cells that are left
// when the lower bits are dropped.
func quantizeGo(codes []int8, values []float32, factor float32) (squares [1 + FinePlanes]int32) {
	for i, v := range values {
		fixed := int32(math.RoundToEven(float64(float32(v*factor)))) + 1<<(fractionBits-1)
		codes[i] = int8(fixed >> fractionBits)
		for known := range squares {
			cell := int32(1) << (fractionBits + FinePlanes - known)
			d := fixed&(cell-1) - cell/2
			squares[known] += d * d
		}
	}
	return squares
}
