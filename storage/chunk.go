package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/hugepage"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/sketch"
)

// chunk is one column of one segment.
type chunk interface {
	// read makes out, which is used for nothing else, show rows lo to hi-1.
	read(out *types.Column, lo, hi int)
	// gather appends the given rows to out.
	gather(out *types.Column, rows types.Selection)
	// extended returns the chunk followed by rows of src. It may use the receiver's spare memory.
	// capacity is how many rows to make room for, should it need more.
	extended(src *types.Column, rows types.Selection, capacity int) chunk
	// detached returns the chunk without spare memory that it shares.
	detached() chunk
	// sealed returns the chunk in its final form.
	sealed() chunk
	// column returns all of its rows.
	column() *types.Column
	// heapBytes estimates the memory that a file would free.
	heapBytes() int
	// savedTo writes a sealed chunk to a file, and returns the chunk that reads it from there.
	savedTo(file *segmentFile, w *disk.Writer) chunk
}

func newChunk(t *types.Type) chunk {
	if t.Underlying().Is(types.Vector) {
		return &Vectors{}
	}
	return plainChunk{t.NewColumn(0)}
}

type plainChunk struct{ values *types.Column }

func (c plainChunk) read(out *types.Column, lo, hi int) { out.View(c.values, lo, hi) }

func (c plainChunk) gather(out *types.Column, rows types.Selection) { out.AppendRows(c.values, rows) }

func (c plainChunk) extended(src *types.Column, rows types.Selection, _ int) chunk {
	values := c.values.Continue()
	values.AppendRows(src, rows)
	values.Own(c.values.Len())
	return plainChunk{values}
}

func (c plainChunk) detached() chunk { return plainChunk{c.values.Slice(0, c.values.Len())} }

func (c plainChunk) sealed() chunk { return plainChunk{c.values.Clone(0, c.values.Len())} }

func (c plainChunk) column() *types.Column { return c.values }

func (c plainChunk) heapBytes() (total int) {
	for lo, hi := range types.Batches(c.values.Len()) {
		total += c.values.Slice(lo, hi).Bytes(types.FirstRows(hi - lo))
	}
	return total
}

// Vectors is a vector column of one segment, as one array of components.
type Vectors struct {
	data  []float32
	guard *disk.Guard // set if data is in a file
	Nulls []bool      // one for each row
	// Dim is the length of every row, a NULL being zeros. It is 0 if all are NULL or lengths differ.
	Dim  int
	ends []int // of each row in data, if lengths differ
	// Sketch is nil unless the segment is sealed and has a Dim.
	Sketch *sketch.Sketch
	// nullBitmap is set once the segment is sealed.
	nullBitmap []uint64
}

// At returns one row.
func (v *Vectors) At(row int) []float32 {
	lo, hi := row*v.Dim, (row+1)*v.Dim
	if v.ends != nil {
		lo, hi = v.ends[row], v.ends[row+1]
	}
	if v.guard != nil {
		v.guard.Check(4*lo, 4*hi)
	}
	return v.data[lo:hi:hi]
}

// Components returns the number of components in all rows.
func (v *Vectors) Components() int { return len(v.data) }

func (v *Vectors) heapBytes() int { return 4 * len(v.data) }

func (v *Vectors) column() *types.Column {
	all := types.Vector.NewColumn(len(v.Nulls))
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
	for row := lo; row < hi; row++ {
		v.appendTo(out, row)
	}
}

func (v *Vectors) gather(out *types.Column, rows types.Selection) {
	for _, row := range rows {
		v.appendTo(out, int(row))
	}
}

func (v *Vectors) appendTo(out *types.Column, row int) {
	if v.Nulls[row] {
		out.AppendNull()
	} else {
		types.Append(out, v.At(row))
	}
}

func (v *Vectors) extended(src *types.Column, rows types.Selection, capacity int) chunk {
	next, values := *v, types.Values[[]float32](src)
	for _, i := range rows {
		if src.IsNull(int(i)) {
			next.add(nil, capacity)
		} else {
			next.add(values[i], capacity)
		}
	}
	return &next
}

// add appends a row, which is NULL if vector is nil.
func (v *Vectors) add(vector []float32, capacity int) {
	switch rows := len(v.Nulls); {
	case vector == nil || v.ends != nil || len(vector) == v.Dim:
	case v.Dim == 0:
		v.Dim, v.data = len(vector), make([]float32, rows*len(vector))
	default:
		for row := range rows + 1 {
			v.ends = append(v.ends, row*v.Dim)
		}
		v.Dim = 0
	}
	if cap(v.data)-len(v.data) < v.Dim {
		v.data = append(hugepage.Make[float32](capacity * v.Dim)[:0], v.data...)
	}
	v.Nulls = append(v.Nulls, vector == nil)
	if vector == nil {
		vector = make([]float32, v.Dim)
	}
	v.data = append(v.data, vector...)
	if v.ends != nil {
		v.ends = append(v.ends, len(v.data))
	}
}

func (v *Vectors) detached() chunk {
	return &Vectors{data: slices.Clip(v.data), Nulls: slices.Clip(v.Nulls), Dim: v.Dim, ends: slices.Clip(v.ends)}
}

func (v *Vectors) sealed() chunk {
	final := *v
	final.nullBitmap = v.NullBitmap()
	if spare := cap(v.data) - len(v.data); spare > len(v.data)/32 {
		final.data = slices.Clone(v.data)
	}
	if v.Dim > 0 {
		final.Sketch = sketch.Build(final.data, v.Dim)
	}
	return &final
}
