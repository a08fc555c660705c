package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/hugepage"
	"github.com/pgflat/pgflat/internal/types"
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
	return plainChunk{values}
}

func (c plainChunk) detached() chunk { return plainChunk{c.values.Slice(0, c.values.Len())} }

func (c plainChunk) sealed() chunk { return plainChunk{c.values.Clone(0, c.values.Len())} }

// Vectors is a vector column of one segment, as one array of components.
type Vectors struct {
	Data  []float32
	Nulls []bool // one for each row
	// Dim is the length of every row, a NULL being zeros. It is 0 if all are NULL or lengths differ.
	Dim  int
	ends []int // of each row in Data, if lengths differ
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
	return v.Data[lo:hi:hi]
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
		v.Dim, v.Data = len(vector), make([]float32, rows*len(vector))
	default:
		for row := range rows + 1 {
			v.ends = append(v.ends, row*v.Dim)
		}
		v.Dim = 0
	}
	if cap(v.Data)-len(v.Data) < v.Dim {
		v.Data = append(hugepage.Make[float32](capacity * v.Dim)[:0], v.Data...)
	}
	v.Nulls = append(v.Nulls, vector == nil)
	if vector == nil {
		vector = make([]float32, v.Dim)
	}
	v.Data = append(v.Data, vector...)
	if v.ends != nil {
		v.ends = append(v.ends, len(v.Data))
	}
}

func (v *Vectors) detached() chunk {
	return &Vectors{Data: slices.Clip(v.Data), Nulls: slices.Clip(v.Nulls), Dim: v.Dim, ends: slices.Clip(v.ends)}
}

func (v *Vectors) sealed() chunk {
	final := *v
	final.nullBitmap = v.NullBitmap()
	if spare := cap(v.Data) - len(v.Data); spare > len(v.Data)/32 {
		final.Data = slices.Clone(v.Data)
	}
	if v.Dim > 0 {
		final.Sketch = sketch.Build(final.Data, v.Dim)
	}
	return &final
}
