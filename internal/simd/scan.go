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
	Loss     float32
	Along    float32
	Across   float32
	Norm     float32 // weighs √(Along² + Across²)
	Gap      float32 // weighs (Origin − Along)² + Across²
	Origin   float32
	Constant float32
}

// Passes applies the test to one row. Its conversions forbid fused
// multiply-adds, which would round differently from the assembly.
func (t *Test) Passes(dot int32, s Stats) bool {
	across, gap := float32(s.Across*s.Across), t.Origin-s.Along
	norm := float32(math.Sqrt(float64(float32(s.Along*s.Along) + across)))
	sum := t.Constant +
		float32(t.Dot*(float32(dot)*s.Scale)) +
		float32(t.Loss*s.Loss) +
		float32(t.Along*s.Along) +
		float32(t.Across*s.Across) +
		float32(t.Norm*norm) +
		float32(t.Gap*(float32(gap*gap)+across))
	return !(sum < 0)
}

// ScanCoarse tests len(passed) blocks of the coarse plane, from the given one on.
// Each row gets a bit in passed and its doubled dot product in dots.
func (k *Kernels) ScanCoarse(p *Planes, block int, q *Query, test *Test, dots []int32, passed []uint16) {
	blocks := p.Coarse[block*p.blockBytes():][:len(passed)*p.blockBytes()]
	k.scanBlocks(blocks, q.low[:p.Width], q.high[:p.Width], coarseBias*q.sum,
		(*[8]float32)(unsafe.Pointer(test)), dots[:len(passed)*BlockRows], passed)
}

// Refine sets gains[i] to what the fine plane adds to the doubled dot product of
// rows[i]. The rows are in ascending order.
func (k *Kernels) Refine(p *Planes, rows []int32, q *Query, gains []int32) {
	if len(rows) == 0 {
		return
	}
	gains = gains[:len(rows)]
	plane := p.Fine[:int(rows[len(rows)-1]+1)*p.Width+line]
	k.rowDots(plane, q.low[:p.Width], q.high[:p.Width], rows, gains)
	for i, dot := range gains {
		gains[i] = 2*dot + fineBias*q.sum
	}
}

func scanBlocksGo(blocks []byte, low, high []int8, bias int32, weights *[8]float32, dots []int32, passed []uint16) {
	p, test := Planes{Width: len(low), Coarse: blocks}, (*Test)(unsafe.Pointer(weights))
	clear(passed)
	for row := range dots {
		var dot int32
		words := p.lane(row)
		for j := 0; j < p.Width; j += wordBytes {
			dot += nibbleDot(words[j*BlockRows:][:wordBytes], low[j:], high[j:])
		}
		dots[row] = 32*dot + bias
		if test.Passes(dots[row], p.Stats(row)) {
			passed[row/BlockRows] |= 1 << (row % BlockRows)
		}
	}
}

func rowDotsGo(plane []byte, low, high []int8, rows, dots []int32) {
	for i, row := range rows {
		dots[i] = nibbleDot(plane[int(row)*len(low):][:len(low)], low, high)
	}
}

func nibbleDot(codes []byte, low, high []int8) (dot int32) {
	low, high = low[:len(codes)], high[:len(codes)]
	for j, pair := range codes {
		dot += int32(pair&15)*int32(low[j]) + int32(pair>>4)*int32(high[j])
	}
	return dot
}
