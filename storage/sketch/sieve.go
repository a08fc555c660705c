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

	sketch *Sketch // the one that the bound and the probe's query were made for
	probe  simd.Probe
}

// Helps reports whether sketches bound the scores of this search.
func Helps(k *simd.Kernels, m *metric.Metric, query []float32) bool {
	return (m.Measure != metric.Taxicab || k.SiftsPoints()) && inRange(norm(k, query))
}

// NewSieve returns a sieve for a search that Helps accepts. When descending,
// higher scores are better. When rounded, rows are scored as halves, and sketches must be Roundable.
func NewSieve(k *simd.Kernels, m *metric.Metric, query []float32, descending, rounded bool) *Sieve {
	s := &Sieve{encoder: newEncoder(k, len(query)), vector: query}
	s.bound = bound{metric: m, sign: 1, dim: len(query), norm: norm(k, query)}
	if descending == m.Falling {
		s.sign = -1
	}
	if rounded {
		s.drift = halfDrift
	}
	if m.Measure == metric.Taxicab {
		s.probe.Point = new(simd.Point)
	}
	return s
}

func (s *Sieve) aimAt(sketch *Sketch) {
	stats, losses := s.encode(s.vector, sketch.axis)
	s.sketch = sketch
	s.probe.Query.Set(s.codes)
	s.along, s.bound.across, s.scale = float64(stats.Along), float64(stats.Across), 1/float64(stats.Factor)
	s.loss = float64(losses[simd.FinePlanes-1]) * s.scale
	if s.probe.Point != nil {
		s.probe.Point.Set(s.vector, sketch.axis)
	}
}

// Probe returns the test that only those rows of a sketch fail which are provably worse than
// cutoff. It is valid until the next call.
func (s *Sieve) Probe(sketch *Sketch, wanted []uint64, cutoff float64) *simd.Probe {
	if s.sketch != sketch {
		s.aimAt(sketch)
	}
	s.probe.Test, s.probe.Wanted = s.test(cutoff), wanted
	return &s.probe
}

// Planes returns the codes that probes are tested against.
func (s *Sketch) Planes() *simd.Planes { return &s.planes }
