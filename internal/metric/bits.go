package metric

import "github.com/pgflat/pgflat/internal/simd"

// The metrics of bit strings.
var (
	Hamming = &Metric{Function: "hamming_distance", Operator: "<~>", ScoreBits: hamming, Measure: Overlap}
	Jaccard = &Metric{Function: "jaccard_distance", Operator: "<%>", ScoreBits: jaccard, Measure: Overlap}

	OfBits = []*Metric{Hamming, Jaccard}
)

func hamming(k *simd.Kernels, a, b string) float64 {
	both, either := k.Overlap(a, b)
	return float64(either - both)
}

func jaccard(k *simd.Kernels, a, b string) float64 {
	both, either := k.Overlap(a, b)
	if both == 0 {
		return 1
	}
	return 1 - float64(both)/float64(either)
}
