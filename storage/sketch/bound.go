package sketch

import (
	"math"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
)

// slack covers every rounding between the vectors and the test, relative to the
// magnitudes involved: splitting both vectors (12 units of float32 roundoff),
// their statistics and the weights (6), the test's own sum (15), and the score (3).
const slack = 64 * 0x1p-24

// halfDrift covers rounding a row to halves, relative to its norm: 2⁻¹¹ for the normal components,
// and as much again for the subnormal ones.
const halfDrift = 0x1p-10

// A bound turns a cutoff into a test that only rows strictly beyond it fail.
//
// With q = αc + p and x = βc + y split along the axis c, and codes p̂ and ŷ,
//
//	q·x = αβ + p·y,  ‖q − x‖² = (α − β)² + ‖p‖² + ‖y‖² − 2p·y,  and
//	|p·y − p̂·ŷ| ≤ ‖p̂‖‖y − ŷ‖ + ‖p − p̂‖‖y‖.
type bound struct {
	metric *metric.Metric
	sign   float64 // 1 when the search wants the measure high, -1 when low
	drift  float64 // how far a row that is scored may be from the one that was sketched, relative to its norm

	dim    int
	norm   float64 // ‖q‖
	along  float64 // α
	across float64 // ‖p‖
	scale  float64 // one step of p̂
	loss   float64 // ‖p − p̂‖
}

func (b *bound) test(cutoff float64) simd.Test {
	measure := b.metric.ToMeasure(cutoff)
	switch b.metric.Measure {
	case metric.Euclidean:
		return b.distanceTest(measure)
	case metric.Taxicab:
		return b.taxicabTest(measure)
	}
	t := b.reach(b.sign)
	t.Along = float32(b.sign * b.along)
	if b.metric.Measure == metric.Angle {
		t.Norm = float32(b.norm * (2*slack + b.drift - b.sign*measure))
	} else {
		t.Norm = float32(b.norm * (slack + b.drift))
		t.Constant = widen(-b.sign * measure)
	}
	return t
}

// distanceTest allows for the rounding of the split in the distance, not in its
// square: far from the origin, a share of ‖q‖² would swamp the gaps between rows.
func (b *bound) distanceTest(distance float64) simd.Test {
	radius := max(0, distance-b.sign*(slack+b.drift)*(distance+b.norm))
	t := b.reach(-2 * b.sign)
	t.Origin = float32(b.along)
	t.Gap = widen(b.sign)
	t.Constant = widen(b.sign*b.across*b.across) + widen(-b.sign*radius*radius)
	return t
}

// taxicabTest rests on |‖q − x‖₁ − ‖q − βc − ŷ‖₁| ≤ ‖y − ŷ‖₁ ≤ √dim·‖y − ŷ‖. The same factor
// bounds the L1 norms of q and x, to which the roundings of the terms are relative.
func (b *bound) taxicabTest(distance float64) simd.Test {
	const sumSlack = 0x1p-9 // for adding up to 16,000 terms in float32
	root := math.Sqrt(float64(b.dim))
	return simd.Test{
		Dot:      float32(b.sign),
		Loss:     float32(root * (1 + sumSlack)),
		Norm:     float32(root * (slack + b.drift)),
		Constant: float32(root*slack*b.norm + sumSlack*math.Abs(distance) - b.sign*distance),
	}
}

// reach returns the terms that bound weight·(p·y) from above.
func (b *bound) reach(weight float64) simd.Test {
	magnitude, codeNorm := math.Abs(weight), b.across+b.loss
	return simd.Test{
		Dot:    float32(weight * b.scale / 2),
		Loss:   widen(magnitude * codeNorm),
		Across: widen(magnitude * (b.loss + slack*codeNorm)),
	}
}

func widen(x float64) float32 { return float32(x + slack*math.Abs(x)) }
