// Package sketch keeps low-precision codes beside a vector column, from which a
// guaranteed bound on each row's score follows. docs/search.md has the proof.
//
// Invariants:
//   - A Sieve drops a row only if its score is strictly worse than the cutoff.
//   - A sketch is a pure function of its vectors, the same on every CPU.
//   - A sketch is immutable, and its arrays hold no pointers.
package sketch

import (
	"math"

	"github.com/pgflat/pgflat/internal/simd"
)

const (
	// axisSample is the number of rows that the axis is taken from. Any axis is
	// correct; one near the mean leaves the least to be coded.
	axisSample = 512

	// Between these norms, neither a score nor a bound leaves float32's range.
	minNorm, maxNorm = 0x1p-40, 0x1p40
)

// A Sketch describes the vectors of one sealed segment. Each is split into its
// coordinate along the axis, kept whole, and the rest, kept as 8-bit codes.
type Sketch struct {
	axis   []float32 // of length one, or zero
	planes simd.Planes

	roundable bool // rounding to halves moves no row by more than halfDrift of its norm
}

// Build sketches vectors, which may be handed over in the buffer that comes with each request.
func Build(rows, dim int, vector func(row int, buffer []float32) []float32) *Sketch {
	buffer := make([]float32, dim)
	at := func(row int) []float32 { return vector(row, buffer) }
	s := &Sketch{axis: meanDirection(rows, dim, at), planes: simd.NewPlanes(rows, dim), roundable: true}
	e := newEncoder(simd.Best, dim)
	for row := range rows {
		stats, losses := e.encode(at(row), s.axis)
		s.planes.Set(row, e.codes, stats, losses)
		s.roundable = s.roundable && isRoundable(stats, dim)
	}
	return s
}

// Roundable reports whether the sketch also bounds the scores of its rows rounded to halves.
func (s *Sketch) Roundable() bool { return s.roundable }

// isRoundable holds for a row whose components cannot overflow a half, and are not all so small that
// the fixed step of subnormal halves outweighs the relative one; and for a row that passes every test.
func isRoundable(stats simd.Stats, dim int) bool {
	const smallestNormal, largest = 0x1p-14, 65504
	length := math.Hypot(float64(stats.Along), float64(stats.Across))
	return math.IsNaN(float64(stats.Factor)) || smallestNormal*math.Sqrt(float64(dim)) <= length && length <= largest
}

// Bytes is the memory that the sketch takes.
func (s *Sketch) Bytes() int {
	if s == nil {
		return 0
	}
	return s.CoarseBytes() + len(s.planes.Fine) + 4*len(s.axis)
}

// CoarseBytes is the part of the sketch that every search reads.
func (s *Sketch) CoarseBytes() int { return len(s.planes.Coarse) }

func meanDirection(rows, dim int, at func(row int) []float32) []float32 {
	sum, axis := make([]float32, dim), make([]float32, dim)
	for row := 0; row < rows; row += max(1, rows/axisSample) {
		v := at(row)
		if length := norm(simd.Best, v); inRange(length) {
			simd.Best.Subtract(sum, sum, v, float32(-1/length))
		}
	}
	if length := norm(simd.Best, sum); inRange(length) {
		for i, x := range sum {
			axis[i] = float32(float64(x) / length)
		}
	}
	return axis
}

func norm(k *simd.Kernels, v []float32) float64 { return math.Sqrt(k.Dot(v, v)) }

func inRange(norm float64) bool { return minNorm <= norm && norm <= maxNorm }

// An encoder turns a vector, row or query, into codes.
type encoder struct {
	kernels *simd.Kernels
	across  []float32
	codes   []int8
}

func newEncoder(k *simd.Kernels, dim int) encoder {
	return encoder{k, make([]float32, dim), make([]int8, simd.CodeLength(dim))}
}

// encode fills e.codes. A vector whose norm is out of range gets a NaN factor, which passes every test.
func (e *encoder) encode(v, axis []float32) (stats simd.Stats, fine simd.FineLosses) {
	dot, squaredNorm, _ := e.kernels.Cosine(v, axis)
	length := math.Sqrt(squaredNorm)
	if !inRange(length) {
		clear(e.codes)
		return simd.Stats{Factor: float32(math.NaN())}, fine
	}
	along := float32(dot)
	largest := e.kernels.Subtract(e.across, v, axis, along)
	// The floor keeps the factor finite for a vector that lies on the axis.
	factor := simd.Short(simd.MaxCode / max(largest, float32(length*0x1p-24)))
	losses := e.kernels.Quantize(e.codes, e.across, factor)
	for plane := range fine {
		fine[plane] = float32(losses[1+plane] + float64(slack*losses[0])) // an estimate keeps the rounding of the coarser ones
	}
	return simd.Stats{
		Factor: factor,
		Loss:   float32(losses[0]),
		Along:  along,
		Across: float32(norm(e.kernels, e.across)),
	}, fine
}
