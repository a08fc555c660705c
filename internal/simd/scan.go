package simd

import (
	"math"
	"unsafe"
)

// A Query is a vector of 8-bit codes, arranged for multiplying with Planes.
type Query struct {
	low, high []int8 // followed by zeros up to a whole line
	sum       int32
}

// Set replaces the query by CodeLength codes.
func (q *Query) Set(codes []int8) {
	width := len(codes) / 2
	if len(q.low) != width {
		q.low, q.high = make([]int8, width, roundUp(width, line)), make([]int8, width, roundUp(width, line))
	}
	copy(q.low, codes)
	copy(q.high, codes[width:])
	var sum int32
	for _, code := range codes {
		sum += int32(code)
	}
	q.sum = sum
}

// The sixteen codes with coarse nibble n have their middle at 16n − 120.5, so
// dot products are kept doubled, as integers. Knowing the fine nibble f moves
// the code from that middle by f − 7.5.
const (
	coarseBias = -241
	fineBias   = -15
)

// A Test is a weighted sum of what is known about a row. A row passes unless
// the sum is below zero, so a NaN anywhere lets it pass.
type Test struct {
	Dot      float32 // weighs Scale times the doubled dot product of the codes
	Scale    float32
	Loss     float32
	Along    float32
	Across   float32
	Norm     float32 // weighs √(Along² + Across²)
	Gap      float32 // weighs (Origin − Along)² + Across²
	Origin   float32
	Constant float32
}

// weights is a Test as the assembly sees it.
type weights = [9]float32

func (t *Test) weights() *weights { return (*weights)(unsafe.Pointer(t)) }

// passes applies the test to one row. Its conversions forbid fused
// multiply-adds, which would round differently from the assembly.
func (t *Test) passes(dot int32, s Stats) bool {
	across, gap := float32(s.Across*s.Across), t.Origin-s.Along
	norm := float32(math.Sqrt(float64(float32(s.Along*s.Along) + across)))
	sum := t.Constant +
		float32(t.Dot*(float32(dot)*s.Scale)) +
		float32(t.Scale*s.Scale) +
		float32(t.Loss*s.Loss) +
		float32(t.Along*s.Along) +
		float32(t.Across*s.Across) +
		float32(t.Norm*norm) +
		float32(t.Gap*(float32(gap*gap)+across))
	return !(sum < 0)
}

// scanBlocksGo sets each row's doubled dot product, and its bit in passed.
func scanBlocksGo(blocks []byte, low, high []int8, bias int32, test *weights, dots []int32, passed []uint16) {
	p := Planes{width: len(low), Coarse: blocks}
	for row := range dots {
		var dot int32
		words := p.lane(row)
		for j := 0; j < p.width; j += wordBytes {
			dot += nibbleDot(words[j*blockRows:][:wordBytes], low[j:], high[j:])
		}
		dots[row], passed[row/blockRows] = 32*dot+bias, math.MaxUint16
	}
	retestGo(blocks, p.width, test, dots, passed)
}

// rowDotsGo adds the fine plane's share to the doubled dot products of some rows.
func rowDotsGo(plane []byte, low, high []int8, bias int32, rows, dots []int32) {
	for _, row := range rows {
		dots[row] += 2*nibbleDot(plane[int(row)*len(low):][:len(low)], low, high) + bias
	}
}

// retestGo clears the bits of the rows that fail the test.
func retestGo(blocks []byte, width int, w *weights, dots []int32, passed []uint16) {
	p, test := Planes{width: width, Coarse: blocks}, (*Test)(unsafe.Pointer(w))
	for row, dot := range dots {
		mask, bit := &passed[row/blockRows], uint16(1)<<(row%blockRows)
		if *mask&bit != 0 && !test.passes(dot, p.stats(row)) {
			*mask &^= bit
		}
	}
}

func nibbleDot(codes []byte, low, high []int8) (dot int32) {
	low, high = low[:len(codes)], high[:len(codes)]
	for j, pair := range codes {
		dot += int32(pair&15)*int32(low[j]) + int32(pair>>4)*int32(high[j])
	}
	return dot
}
