// Package metric defines the score of a pair of vectors, once, for the SQL
// functions and for the search.
//
// Sums are taken in float64 and then rounded to float32, so that a score
// overflows and underflows where pgvector's does.
//
// Invariant: each score has one definition, so a search and a call of the function agree to the bit.
package metric

import (
	"math"
	"strings"

	"github.com/pgflat/pgflat/internal/simd"
)

// A Measure is the geometric quantity that a metric is a monotonic function of.
type Measure int

// The measures.
const (
	Angle     Measure = iota // the cosine of the angle
	Product                  // the inner product
	Euclidean                // the L2 distance
	Taxicab                  // the L1 distance
	Overlap                  // the share of bits in common
)

// A Metric scores two vectors of one length.
type Metric struct {
	Function string // its name in SQL
	Operator string // its operator, if it has one
	Score    func(k *simd.Kernels, a, b []float32) float64

	Measure   Measure
	Falling   bool                        // the score falls as the measure rises
	ToMeasure func(score float64) float64 // undoes the monotonic function

	// ScoreBits replaces Score in a metric of bit strings.
	ScoreBits func(simd.Overlap) float64
}

// The metrics.
var (
	Cosine               = &Metric{"cosine", "", cosineSimilarity, Angle, false, identity, nil}
	CosineDistance       = &Metric{"cosine_distance", "<=>", cosineDistance, Angle, true, complement, nil}
	InnerProduct         = &Metric{"inner_product", "", innerProduct, Product, false, identity, nil}
	NegativeInnerProduct = &Metric{"vector_negative_inner_product", "<#>", negativeInnerProduct, Product, true, negative, nil}
	L2                   = &Metric{"l2_distance", "<->", l2, Euclidean, false, identity, nil}
	SquaredL2            = &Metric{"vector_l2_squared_distance", "", squaredL2, Euclidean, false, math.Sqrt, nil}
	L1                   = &Metric{"l1_distance", "<+>", l1, Taxicab, false, identity, nil}

	All = []*Metric{Cosine, CosineDistance, InnerProduct, NegativeInnerProduct, L2, SquaredL2, L1}
)

// FunctionOn returns the metric's name in SQL for the named vector type.
func (m *Metric) FunctionOn(typeName string) string {
	return strings.Replace(m.Function, "vector", typeName, 1)
}

// ByFunction returns the metric that the built-in function of that name computes on the named
// type, or nil.
func ByFunction(name, typeName string) *Metric { return byFunction[[2]string{name, typeName}] }

var byFunction = func() map[[2]string]*Metric {
	index := map[[2]string]*Metric{}
	for typeName, metrics := range map[string][]*Metric{"vector": All, "halfvec": All, "sparsevec": All, "bit": OfBits} {
		for _, m := range metrics {
			index[[2]string{m.FunctionOn(typeName), typeName}] = m
		}
	}
	return index
}()

func complement(score float64) float64 { return 1 - score }

func negative(score float64) float64 { return -score }

func identity(score float64) float64 { return score }

func round(sum float64) float64 { return float64(float32(sum)) }

func cosine(ab, aa, bb float64) float64 { return max(-1, min(1, ab/math.Sqrt(aa*bb))) }

func cosineDistance(k *simd.Kernels, a, b []float32) float64 {
	ab, aa, bb := k.Cosine(a, b)
	return 1 - cosine(round(ab), round(aa), round(bb))
}

// cosineSimilarity agrees with cosineDistance wherever float32 can hold the
// norms. Beyond that it has no pgvector to follow, and stays accurate.
func cosineSimilarity(k *simd.Kernels, a, b []float32) float64 {
	const smallestNormal = 0x1p-126
	ab, aa, bb := k.Cosine(a, b)
	switch {
	case aa == 0 || bb == 0:
		return 0
	case min(aa, bb) < smallestNormal || max(aa, bb) > math.MaxFloat32:
		return cosine(ab, aa, bb)
	}
	return cosine(round(ab), round(aa), round(bb))
}

func innerProduct(k *simd.Kernels, a, b []float32) float64 { return round(k.Dot(a, b)) }

func negativeInnerProduct(k *simd.Kernels, a, b []float32) float64 { return -innerProduct(k, a, b) }

func squaredL2(k *simd.Kernels, a, b []float32) float64 { return round(k.SquaredL2(a, b)) }

func l2(k *simd.Kernels, a, b []float32) float64 { return math.Sqrt(squaredL2(k, a, b)) }

func l1(k *simd.Kernels, a, b []float32) float64 { return round(k.L1(a, b)) }
