package simd

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/pgflat/pgflat/internal/hugepage"
)

const (
	// FinePlanes is the number of a code's bits that are not in the coarse plane.
	FinePlanes = 4

	// blockRows is the number of rows that the coarse plane interleaves.
	blockRows = 16

	line      = 64 // bytes in a cache line and in the widest register
	wordBytes = line / blockRows
	statLines = 3

	// groupBytes is what a line of codes takes in a fine plane.
	groupBytes = line / 8
)

// Planes holds the 8-bit codes of many rows, so that a reader can stop at the precision that it needs.
// A code plus 128 is a byte, whose top four bits go to the coarse plane, and each further bit to a fine one.
//
// The coarse plane is read from end to end, a block at a time. A row takes width bytes, and its byte j
// holds dimension j in the low nibble and width+j in the high one. A line of a block holds four bytes
// of each of its 16 rows, so that each 32-bit lane of a register sums one row; the last three lines hold
// the rows' Stats: the top halves of Factor and Loss, then Along, then Across.
//
// A fine plane is read for scattered rows, so it keeps each in one piece. Of 64 dimensions, number 8b+j
// is bit b of byte j: a register that repeats those eight bytes has each bit beside its query code.
type Planes struct {
	width, fineWidth int
	Coarse           []byte
	Fine             []byte     // one plane after another, from the highest bit down
	FineLosses       FineLosses // the largest of any row
}

// FineLosses tell how far a row is from what its codes stand for, in steps, after each fine plane.
type FineLosses [FinePlanes]float32

// Stats are the numbers that go with the codes of a row.
type Stats struct {
	Factor float32 // steps of a code in one unit; it must be Short
	Loss   float32 // the distance from the row to what its coarse codes stand for, in steps
	Along  float32 // the row's one coordinate that is not coded
	Across float32 // the norm of the coordinates that are
}

// dropped is the bits of a float32 that a short number lacks.
const dropped = 1<<16 - 1

// Short rounds toward zero, to a number that takes 16 bits.
func Short(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ dropped) }

// CodeLength is dim rounded up to whole lines. The codes beyond dim are zero.
func CodeLength(dim int) int { return roundUp(dim, line) }

func coarseWidth(dim int) int { return roundUp(dim, 4*wordBytes) / 2 }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// NewPlanes returns zeroed planes for the given number of rows.
func NewPlanes(rows, dim int) Planes {
	p := Planes{width: coarseWidth(dim), fineWidth: CodeLength(dim) / 8}
	p.Coarse = hugepage.Make[byte](roundUp(rows, blockRows) / blockRows * p.blockBytes())
	p.Fine = hugepage.Make[byte](FinePlanes * rows * p.fineWidth)
	return p
}

func (p *Planes) blockBytes() int { return p.width*blockRows + statLines*line }

// lane returns the coarse plane from the first word of a row on.
func (p *Planes) lane(row int) []byte {
	return p.Coarse[row/blockRows*p.blockBytes()+row%blockRows*wordBytes:]
}

// fine returns a fine plane from a row on.
func (p *Planes) fine(plane, row int) []byte {
	size := len(p.Fine) / FinePlanes
	return p.Fine[plane*size+row*p.fineWidth : (plane+1)*size]
}

// Set stores a row. It has CodeLength codes.
func (p *Planes) Set(row int, codes []int8, stats Stats, losses FineLosses) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&codes[0])), len(codes))
	p.setCoarse(row, bytes, stats)
	p.setFine(row, bytes)
	for plane, loss := range losses {
		p.FineLosses[plane] = max(p.FineLosses[plane], loss)
	}
}

const lowNibbles = 0x0f0f0f0f0f0f0f0f

func (p *Planes) setCoarse(row int, codes []byte, stats Stats) {
	const signs = 0x8888888888888888
	le, coarse := binary.LittleEndian, p.lane(row)
	for j := 0; j < p.width; j += 2 * wordBytes {
		words := (le.Uint64(codes[j:])>>4&lowNibbles | le.Uint64(codes[p.width+j:])&^lowNibbles) ^ signs
		le.PutUint32(coarse[j*blockRows:], uint32(words))
		le.PutUint32(coarse[j*blockRows+line:], uint32(words>>32))
	}
	shorts := math.Float32bits(stats.Factor) | (math.Float32bits(stats.Loss)+dropped)>>16 // a loss is rounded up
	for i, stat := range [statLines]uint32{shorts, math.Float32bits(stats.Along), math.Float32bits(stats.Across)} {
		le.PutUint32(coarse[p.width*blockRows+i*line:], stat)
	}
}

// setFine transposes the low nibbles of eight codes at a time, as two matrices of 4 × 4 bits.
func (p *Planes) setFine(row int, codes []byte) {
	const evenBits, evenPairs = 0x5555555555555555, 0x3333333333333333
	le := binary.LittleEndian
	eights, fours, twos, ones := p.fine(0, row), p.fine(1, row), p.fine(2, row), p.fine(3, row)
	for at := 0; at < p.fineWidth; at += groupBytes {
		group := (*[line]byte)(codes[8*at:])
		nibbles := func(i int) uint64 { return le.Uint64(group[i:])&lowNibbles | le.Uint64(group[line/2+i:])&lowNibbles<<4 }
		a, b := exchange(nibbles(0), nibbles(8), evenBits, 1)
		c, d := exchange(nibbles(16), nibbles(24), evenBits, 1)
		a, c = exchange(a, c, evenPairs, 2)
		b, d = exchange(b, d, evenPairs, 2)
		le.PutUint64(ones[at:], a)
		le.PutUint64(twos[at:], b)
		le.PutUint64(fours[at:], c)
		le.PutUint64(eights[at:], d)
	}
}

// exchange swaps the bits of b under a mask with those of a that lie shift places higher.
func exchange(a, b, mask uint64, shift uint) (uint64, uint64) {
	differing := (a>>shift ^ b) & mask
	return a ^ differing<<shift, b ^ differing
}

// stats returns what Set stored for a row.
func (p *Planes) stats(row int) Stats {
	at := (*[(statLines-1)*line + wordBytes]byte)(p.lane(row)[p.width*blockRows:])
	stat := func(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(at[i*line:])) }
	return Stats{Short(stat(0)), math.Float32frombits(math.Float32bits(stat(0)) << 16), stat(1), stat(2)}
}
