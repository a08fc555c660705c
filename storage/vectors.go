package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/hugepage"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/sketch"
)

// The widths of a component, in bits.
const (
	bitWidth   = 1
	halfWidth  = 16
	floatWidth = 32
)

// flatTypes has the types that are stored as Vectors, by their width.
var flatTypes = [...]*types.Type{bitWidth: types.Bit.Type, halfWidth: types.Halfvec.Type, floatWidth: types.Vector.Type}

// widthOf returns the width of a type's components, or 0 if it is not stored as Vectors.
func widthOf(t *types.Type) int {
	switch t.Underlying() {
	case flatTypes[bitWidth]:
		return bitWidth
	case flatTypes[halfWidth]:
		return halfWidth
	case flatTypes[floatWidth]:
		return floatWidth
	}
	return 0
}

// longestStride keeps a huge bit string from sizing the room for other rows, NULL or yet to come.
const longestStride = 1 << 16

// Vectors is a vector, halfvec or bit column of one segment, as one array. Each row starts a byte.
type Vectors struct {
	width int
	data  []byte
	guard *disk.Guard // set if data is in a file
	Nulls []bool      // one for each row
	// Dim is the length of every row, a NULL being zeros. It is 0 if all are NULL or lengths may differ.
	Dim  int
	ends []int // 0, then the bit of data at which each row ends, if lengths may differ
	// Sketch is nil unless the segment is sealed and has a Dim, of numbers.
	Sketch *sketch.Sketch
	// nullBitmap is set once the segment is sealed.
	nullBitmap []uint64
	// lent takes the place of data in the view of a borrower, which has no Dim and is never of bit.
	lent []lentVector
}

type lentVector struct {
	*Vectors
	row int
}

func vectorsOf(c chunk) *Vectors {
	switch c := c.(type) {
	case *filedChunk:
		return c.open().(*Vectors)
	case *borrower:
		return c.vectors()
	}
	return c.(*Vectors)
}

// holder returns the Vectors that has a row in its data, and the row there.
func (v *Vectors) holder(row int) (*Vectors, int) {
	if v.lent != nil {
		return v.lent[row].Vectors, v.lent[row].row
	}
	return v, row
}

func (v *Vectors) rowBytes(row int) int {
	v, row = v.holder(row)
	return v.start(row+1) - v.start(row)
}

func wholeBytes(bits int) int { return (bits + 7) >> 3 }

// start returns where a row, or the one after the last, starts in data.
func (v *Vectors) start(row int) int {
	if v.ends != nil {
		return wholeBytes(v.ends[row])
	}
	return row * wholeBytes(v.Dim*v.width)
}

// span returns the bytes of rows lo to hi-1.
func (v *Vectors) span(lo, hi int) []byte {
	from, to := v.start(lo), v.start(hi)
	if v.guard != nil {
		v.guard.Check(from, to)
	}
	return v.data[from:to:to]
}

// Floats returns a row of vector or, in buffer if that has room, of halfvec.
func (v *Vectors) Floats(row int, buffer []float32) []float32 {
	if v, row = v.holder(row); v.width == halfWidth {
		return simd.Best.Widen(buffer, raw.Numbers[types.Half](v.span(row, row+1)))
	}
	return raw.Numbers[float32](v.span(row, row+1))
}

// Bits returns rows lo to hi-1 of bit, one after another, and the length of the first. The string is
// a view that must not be kept.
func (v *Vectors) Bits(lo, hi int) (packed string, length int) {
	data := v.span(lo, hi)
	return raw.String(data), v.bitLength(lo)
}

// Prefetch starts to load the beginning of a row; the processor runs ahead by itself in the rest.
func (v *Vectors) Prefetch(row int) {
	const beginning = 2048
	v, row = v.holder(row)
	from := v.start(row)
	simd.Best.Prefetch(v.data[from:min(from+beginning, v.start(row+1))])
}

func (v *Vectors) bitLength(row int) int {
	if v.ends != nil {
		return v.ends[row+1] - 8*v.start(row)
	}
	return v.Dim
}

// Size returns the components in all rows, and the bytes that they take.
func (v *Vectors) Size() (components, bytes int) {
	bytes = len(v.data)
	for row := range v.lent {
		bytes += v.rowBytes(row)
	}
	return 8 * bytes / v.width, bytes
}

func (v *Vectors) heapBytes() int { return len(v.data) }

func (v *Vectors) column() *types.Column {
	all := flatTypes[v.width].NewColumn(len(v.Nulls))
	v.read(all, 0, len(v.Nulls))
	return all
}

// NullBitmap returns Nulls in the form of Part.Deleted.
func (v *Vectors) NullBitmap() []uint64 {
	if v.nullBitmap != nil {
		return v.nullBitmap
	}
	bitmap := make([]uint64, (len(v.Nulls)+63)/64)
	for row, null := range v.Nulls {
		if null {
			bitmap[row/64] |= 1 << (row % 64)
		}
	}
	return bitmap
}

func (v *Vectors) read(out *types.Column, lo, hi int) {
	out.Reset(0)
	v.appendTo(out, lo, hi)
}

func (v *Vectors) gather(out *types.Column, rows types.Selection) {
	for _, row := range rows {
		v.appendTo(out, int(row), int(row)+1)
	}
}

func (*Vectors) prefetch(int, *simd.Prefetcher) {} // it gathers views

// appendTo appends views of vectors, but a copy of bits: no string may depend on a file's mapping.
func (v *Vectors) appendTo(out *types.Column, lo, hi int) {
	var copied string
	if v.width == bitWidth {
		copied = string(v.span(lo, hi))
	}
	for row, base := lo, v.start(lo); row < hi; row++ {
		switch {
		case v.Nulls[row]:
			out.AppendNull()
		case v.width == floatWidth:
			types.Append(out, raw.Numbers[float32](v.span(row, row+1)))
		case v.width == halfWidth:
			types.Append(out, raw.Numbers[types.Half](v.span(row, row+1)))
		default:
			types.Append(out, types.Bits{Packed: copied[v.start(row)-base : v.start(row+1)-base], Len: v.bitLength(row)})
		}
	}
}

func (v *Vectors) extended(_ int, src *types.Column, rows types.Selection, capacity int) chunk {
	next := *v
	for _, i := range rows {
		switch {
		case src.IsNull(int(i)):
			next.add(make([]byte, wholeBytes(next.Dim*v.width)), next.Dim, true, capacity)
		case v.width == floatWidth:
			floats := types.Values[[]float32](src)[i]
			next.add(raw.Bytes(floats), len(floats), false, capacity)
		case v.width == halfWidth:
			halves := types.Values[[]types.Half](src)[i]
			next.add(raw.Bytes(halves), len(halves), false, capacity)
		default:
			bits := types.Values[types.Bits](src)[i]
			next.add([]byte(bits.Packed), bits.Len, false, capacity)
		}
	}
	return &next
}

func (v *Vectors) add(row []byte, dim int, null bool, capacity int) {
	switch rows := len(v.Nulls); {
	case null || v.ends != nil || dim == v.Dim && dim > 0:
	case v.Dim == 0 && dim > 0 && len(row) <= longestStride:
		v.Dim, v.data = dim, make([]byte, rows*len(row))
	default:
		ends := []int{0}
		for earlier := range rows {
			ends = append(ends, 8*v.start(earlier)+v.Dim*v.width)
		}
		v.Dim, v.ends = 0, ends
	}
	if v.ends != nil {
		v.ends = append(v.ends, 8*len(v.data)+dim*v.width)
	} else if cap(v.data)-len(v.data) < len(row) {
		v.data = append(hugepage.Make[byte](capacity * len(row))[:0], v.data...)
	}
	v.Nulls, v.data = append(v.Nulls, null), append(v.data, row...)
}

func (v *Vectors) detached(int) chunk {
	return &Vectors{width: v.width, data: slices.Clip(v.data), Nulls: slices.Clip(v.Nulls), Dim: v.Dim, ends: slices.Clip(v.ends)}
}

func (v *Vectors) sealed(int) chunk {
	final := *v
	final.nullBitmap = v.NullBitmap()
	if spare := cap(v.data) - len(v.data); spare > len(v.data)/32 {
		final.data = slices.Clone(v.data)
	}
	if v.Dim > 0 && v.width != bitWidth {
		final.Sketch = sketch.Build(len(v.Nulls), v.Dim, v.Floats)
	}
	return &final
}
