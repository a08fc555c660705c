package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// A Query is a vector of 8-bit codes, to multiply with Planes.
type Query struct {
	codes []int8
	sum   int32
}

// Set replaces the query by CodeLength codes, which it keeps.
func (q *Query) Set(codes []int8) {
	var sum int32
	for _, code := range codes {
		sum += int32(code)
	}
	*q = Query{codes, sum}
}

// halves returns the codes that go with the low nibbles of a row, and those for the high ones.
func (q *Query) halves(width int) (low, high []int8) {
	return q.codes[:width], q.codes[width : 2*width]
}

// The sixteen codes with coarse nibble n have their middle at 16n − 120.5, so
// dot products are kept doubled, as integers.
const coarseBias = -241

// A Test is a weighted sum of what is known about a row. A row passes unless
// the sum is below zero, so a NaN anywhere lets it pass.
type Test struct {
	// These two are in steps of the row's codes. Dot weighs the doubled dot product of the codes.
	Dot, Loss float32

	// The row's Factor brings these into steps.
	Along    float32
	Across   float32
	Norm     float32 // weighs √(Along² + Across²)
	Gap      float32 // weighs (Origin − Along)² + Across²
	Origin   float32
	Constant float32
}

// weights is a Test as the assembly sees it.
type weights = [8]float32

func (t *Test) weights() *weights { return (*weights)(unsafe.Pointer(t)) }

// estimate is the sum without the loss. Its conversions forbid fused multiply-adds, which would round
// differently from the assembly.
func (t *Test) estimate(dot int32, s Stats) float32 {
	across, gap := float32(s.Across*s.Across), t.Origin-s.Along
	norm := float32(math.Sqrt(float64(float32(s.Along*s.Along) + across)))
	sum := t.Constant +
		float32(t.Along*s.Along) +
		float32(t.Across*s.Across) +
		float32(t.Norm*norm) +
		float32(t.Gap*(float32(gap*gap)+across))
	return float32(sum*s.Factor) + float32(t.Dot*float32(dot))
}

// passes finishes a test. The loss has been weighed.
func passes(estimate, loss float32) bool { return !(estimate+float32(loss) < 0) }

// scanBlocksGo sets each row's estimate, and its bit in passed.
func scanBlocksGo(blocks []byte, low, high []int8, bias int32, w *weights, estimates []float32, passed []uint16) {
	p, test := Planes{width: len(low), Coarse: blocks}, (*Test)(unsafe.Pointer(w))
	clear(passed)
	for row := range len(passed) * blockRows {
		var dot int32
		words, stats := p.lane(row), p.stats(row)
		for j := 0; j < p.width; j += wordBytes {
			dot += nibbleDot(words[j*blockRows:][:wordBytes], low[j:], high[j:])
		}
		if estimates[row] = test.estimate(32*dot+bias, stats); passes(estimates[row], test.Loss*stats.Loss) {
			passed[row/blockRows] |= 1 << (row % blockRows)
		}
	}
}

// bitSumsGo adds up, for each of some rows of a fine plane, the codes whose bits are set.
func bitSumsGo(plane []byte, codes []int8, rows, sums []int32) {
	width := len(codes) / 8
	for i := range sums {
		var sum int32
		for at := 0; at < width; at += groupBytes {
			group := (*[line]int8)(codes[8*at:])
			for word := binary.LittleEndian.Uint64(plane[int(rows[i])*width+at:]); word != 0; word &= word - 1 {
				bit := uint(bits.TrailingZeros64(word))
				sum += int32(group[(bit%8*8+bit/8)%line])
			}
		}
		sums[i] = sum
	}
}

func nibbleDot(codes []byte, low, high []int8) (dot int32) {
	low, high = low[:len(codes)], high[:len(codes)]
	for j, pair := range codes {
		dot += int32(pair&15)*int32(low[j]) + int32(pair>>4)*int32(high[j])
	}
	return dot
}
