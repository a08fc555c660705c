package metric

import "github.com/pgflat/pgflat/internal/simd"

// The metrics of bit strings.
var (
	Hamming = &Metric{Function: "hamming_distance", Operator: "<~>", ScoreBits: hamming, Measure: Overlap}
	Jaccard = &Metric{Function: "jaccard_distance", Operator: "<%>", ScoreBits: jaccard, Measure: Overlap}

	OfBits = []*Metric{Hamming, Jaccard}
)

func hamming(o simd.Overlap) float64 { return float64(o.Either - o.Both) }

func jaccard(o simd.Overlap) float64 {
	if o.Both == 0 {
		return 1
	}
	return 1 - float64(o.Both)/float64(o.Either)
}
