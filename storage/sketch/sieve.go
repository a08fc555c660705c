package sketch

import (
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
)

// A Sieve finds the rows that may score as well as a cutoff. It serves one
// query on one goroutine.
type Sieve struct {
	encoder
	bound
	vector []float32

	sketch *Sketch // the one that the bound and the query of the sifter were made for
	sifter simd.Sifter
}

// Helps reports whether sketches bound the scores of this search.
func Helps(m *metric.Metric, query []float32) bool {
	return m.Measure != metric.Taxicab && inRange(norm(simd.Best, query))
}

// NewSieve returns a sieve for a search that Helps accepts. When descending,
// higher scores are better.
func NewSieve(k *simd.Kernels, m *metric.Metric, query []float32, descending bool) *Sieve {
	s := &Sieve{encoder: newEncoder(k, len(query)), vector: query}
	s.bound = bound{metric: m, sign: 1, norm: norm(k, query)}
	if descending == m.Falling {
		s.sign = -1
	}
	return s
}

func (s *Sieve) aimAt(sketch *Sketch) {
	stats, loss := s.encode(s.vector, sketch.axis)
	s.sketch = sketch
	s.sifter.Query.Set(s.codes)
	s.along, s.bound.across, s.scale = float64(stats.Along), float64(stats.Across), float64(stats.Scale)
	s.loss = float64(loss) * s.scale
}

// Sift is simd.Sifter.Sift for the rows that cannot be proved worse than cutoff.
func (s *Sieve) Sift(sketch *Sketch, first int, wanted []uint64, cutoff float64) (rows []int32, refined int) {
	if s.sketch != sketch {
		s.aimAt(sketch)
	}
	test := s.test(cutoff)
	s.sifter.Coarse = test
	test.Scale, test.Loss = test.Loss*sketch.fineLoss, 0
	s.sifter.Fine = test
	return s.sifter.Sift(s.kernels, &sketch.planes, first, wanted)
}
