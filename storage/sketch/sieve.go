package sketch

import (
	"math/bits"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
)

const (
	// WordRows is the number of rows that one word of a bitmap describes.
	WordRows = 64

	// MaxWords is the longest bitmap that Sift takes. Runs this long leave enough
	// rows for the fine plane to fetch them ahead of their use.
	MaxWords = 64

	maxRows       = MaxWords * WordRows
	blocksPerWord = WordRows / simd.BlockRows
)

// A Sieve finds the rows that may score as well as a cutoff. It serves one
// query on one goroutine.
type Sieve struct {
	encoder
	bound
	vector []float32

	sketch  *Sketch // the one that query and bound were made for
	query   simd.Query
	current simd.Test

	passed            [MaxWords * blocksPerWord]uint16
	dots, rows, gains [maxRows]int32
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
	s.query.Set(s.codes)
	s.along, s.bound.across, s.scale = float64(stats.Along), float64(stats.Across), float64(stats.Scale)
	s.loss = float64(loss) * s.scale
}

// Sift considers the rows set in wanted, whose first bit stands for row first, a
// multiple of WordRows. It returns those that it cannot prove worse than cutoff,
// in order and valid until the next call, and how many the coarse plane let by.
func (s *Sieve) Sift(sketch *Sketch, first int, wanted []uint64, cutoff float64) (rows []int32, refined int) {
	if s.sketch != sketch {
		s.aimAt(sketch)
	}
	s.current = s.test(cutoff)
	rows = s.siftCoarse(first, wanted)
	return s.siftFine(first, rows), len(rows)
}

func (s *Sieve) siftCoarse(first int, wanted []uint64) []int32 {
	planes, block := &s.sketch.planes, first/simd.BlockRows
	passed := s.passed[:min(len(wanted)*blocksPerWord, planes.Blocks()-block)]
	s.kernels.ScanCoarse(planes, block, &s.query, &s.current, s.dots[:], passed)
	rows := s.rows[:0]
	for i, mask := range passed {
		mask &= uint16(wanted[i/blocksPerWord] >> (i % blocksPerWord * simd.BlockRows))
		for ; mask != 0; mask &= mask - 1 {
			rows = append(rows, int32(first+i*simd.BlockRows+bits.TrailingZeros16(mask)))
		}
	}
	return rows
}

func (s *Sieve) siftFine(first int, rows []int32) []int32 {
	planes, kept := &s.sketch.planes, rows[:0]
	s.kernels.Refine(planes, rows, &s.query, s.gains[:])
	for i, row := range rows {
		stats := planes.Stats(int(row))
		stats.Loss = stats.Scale * s.sketch.fineLoss
		if s.current.Passes(s.dots[int(row)-first]+s.gains[i], stats) {
			kept = append(kept, row)
		}
	}
	return kept
}
