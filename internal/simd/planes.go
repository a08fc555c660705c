package simd

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/pgflat/pgflat/internal/hugepage"
)

const (
	// blockRows is the number of rows that the coarse plane interleaves.
	blockRows = 16

	line      = 64 // bytes in a cache line and in the widest register
	wordBytes = line / blockRows
	statLines = 4
)

// Planes holds the 8-bit codes of many rows, split into two planes of 4 bits.
//
// A code plus 128 is a byte, whose top half goes to the coarse plane and whose
// bottom half to the fine one. In either plane a row takes width bytes, and its
// byte j holds dimension j in the low nibble and width+j in the high one.
//
// The coarse plane is read from end to end, a block at a time. A line of a block
// holds four bytes of each of its 16 rows, so that each 32-bit lane of a register
// sums one row; the last four lines hold the fields of the rows' Stats. The fine
// plane is read for scattered rows, so it keeps each row in one piece.
type Planes struct {
	width        int
	Coarse, Fine []byte
}

// Stats are the numbers that go with the codes of a row.
type Stats struct {
	Scale  float32 // the value of one step of a code
	Loss   float32 // the distance from the row to what its codes stand for
	Along  float32 // the row's one coordinate that is not coded
	Across float32 // the norm of the coordinates that are
}

// CodeLength is dim rounded up to the number of codes that a row has room for.
func CodeLength(dim int) int { return roundUp(dim, 4*wordBytes) }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// NewPlanes returns zeroed planes for the given number of rows.
func NewPlanes(rows, dim int) Planes {
	p := Planes{width: CodeLength(dim) / 2}
	p.Coarse = hugepage.Make[byte](roundUp(rows, blockRows) / blockRows * p.blockBytes())
	p.Fine = hugepage.Make[byte](rows*p.width + line) // kernels read whole lines
	return p
}

func (p *Planes) blockBytes() int { return p.width*blockRows + statLines*line }

// lane returns the coarse plane from the first word of a row on.
func (p *Planes) lane(row int) []byte {
	return p.Coarse[row/blockRows*p.blockBytes()+row%blockRows*wordBytes:]
}

// Set stores a row. It has CodeLength codes.
func (p *Planes) Set(row int, codes []int8, stats Stats) {
	const (
		signs = 0x8080808080808080
		lows  = 0x0f0f0f0f0f0f0f0f
	)
	le := binary.LittleEndian
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&codes[0])), len(codes))
	low, high := bytes[:p.width], bytes[p.width:]
	coarse, fine := p.lane(row), p.Fine[row*p.width:]
	for j := 0; j < p.width; j += 2 * wordBytes {
		a, b := le.Uint64(low[j:])^signs, le.Uint64(high[j:])^signs
		le.PutUint64(fine[j:], a&lows|b&lows<<4)
		words := a>>4&lows | b&^lows
		le.PutUint32(coarse[j*blockRows:], uint32(words))
		le.PutUint32(coarse[j*blockRows+line:], uint32(words>>32))
	}
	for i, stat := range [statLines]float32{stats.Scale, stats.Loss, stats.Along, stats.Across} {
		le.PutUint32(coarse[p.width*blockRows+i*line:], math.Float32bits(stat))
	}
}

// stats returns what Set stored for a row.
func (p *Planes) stats(row int) Stats {
	at := (*[(statLines-1)*line + wordBytes]byte)(p.lane(row)[p.width*blockRows:])
	stat := func(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(at[i*line:])) }
	return Stats{stat(0), stat(1), stat(2), stat(3)}
}
