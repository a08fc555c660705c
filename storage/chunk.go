package storage

import (
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
)

// chunkReader is the part of a chunk that statements use.
type chunkReader interface {
	// read makes out, which is used for nothing else, show rows lo to hi-1.
	read(out *types.Column, lo, hi int)
	// gather appends the given rows to out.
	gather(out *types.Column, rows types.Selection)
	// rowBytes estimates the size of a value without reading it.
	rowBytes(row int) int
	// prefetch asks for the memory that gathering a row will read first.
	prefetch(row int, through *simd.Prefetcher)
}

// heapChunk is a chunk that is not in a file.
type heapChunk interface {
	// column returns all of its rows, which in a tail may be followed by room for more.
	column() *types.Column
}

// chunk is one column of one segment.
type chunk interface {
	chunkReader
	// extended returns the chunk, which has length rows, followed by rows of src. It may use the
	// receiver's spare memory. capacity is how many rows to make room for, should it need more.
	extended(length int, src *types.Column, rows types.Selection, capacity int) chunk
	// detached returns the chunk without spare memory that it shares.
	detached(length int) chunk
	// sealed returns the chunk in its final form.
	sealed(length int) chunk
	// heapBytes estimates the memory that a file would free.
	heapBytes() int
	// savedTo writes a sealed chunk to a file, and returns the chunk that reads it from there.
	savedTo(file *segmentFile, w *disk.Writer) chunk
}

func newChunk(t *types.Type, capacity int) chunk {
	if width := widthOf(t); width > 0 {
		return &Vectors{width: width}
	}
	values := t.NewColumn(capacity)
	values.Pad(capacity)
	return plainChunk{values}
}

// chunkOf returns an unsealed chunk of some rows of a column.
func chunkOf(t *types.Type, src *types.Column, rows types.Selection) chunk {
	return newChunk(t, len(rows)).extended(0, src, rows, len(rows))
}

// copyOf returns a sealed chunk on the heap with the first rows of c.
func copyOf(c chunk, t *types.Type, rows int) chunk {
	values := t.NewColumn(rows)
	c.gather(values, everyRow[:rows])
	return chunkOf(t, values, everyRow[:rows]).sealed(rows)
}

// sampledBytes estimates the size of the first rows of a chunk, without reading any.
func sampledBytes(c chunk, rows int) (total int) {
	const mostSamples = 31
	samples := min(rows, mostSamples)
	for i := range samples {
		total += c.rowBytes(i * rows / samples)
	}
	return total * rows / samples
}

// valueBytes estimates what a chunk adds to the size of its segment, without opening a file.
func valueBytes(c chunk, rows int) int {
	if filed, ok := c.(*filedChunk); ok && filed.Type != nil {
		return int(filed.size())
	}
	if _, plain := c.(plainChunk); plain {
		return sampledBytes(c, rows)
	}
	return 0
}

// thaw precedes the commit of a chunk of so many rows that is not sealed, and may never be.
func thaw(c chunk, length int) {
	switch c := c.(type) {
	case plainChunk:
		c.values.Thaw(0, length)
	case *borrower:
		thaw(c.own, c.owned)
	}
}

// plainChunk is as long as its room while it is in a tail, so all versions of that share one column.
type plainChunk struct{ values *types.Column }

func (c plainChunk) read(out *types.Column, lo, hi int) { out.View(c.values, lo, hi) }

func (c plainChunk) gather(out *types.Column, rows types.Selection) { out.AppendRows(c.values, rows) }

func (c plainChunk) rowBytes(row int) int { return c.values.RowBytes(row) }

func (c plainChunk) prefetch(row int, through *simd.Prefetcher) { c.values.Prefetch(row, through) }

func (c plainChunk) extended(length int, src *types.Column, rows types.Selection, capacity int) chunk {
	values := c.values
	if values.Len() < length+len(rows) {
		values = values.Type.NewColumn(capacity)
		values.AppendRange(c.values, 0, length)
		values.Pad(capacity)
	}
	return plainChunk{values.Place(length, src, rows)}
}

func (c plainChunk) detached(length int) chunk { return plainChunk{c.values.Slice(0, length)} }

func (c plainChunk) sealed(length int) chunk {
	if frozen := c.values.Slice(0, length).Frozen(); frozen != nil {
		return plainChunk{frozen}
	}
	if !c.values.Type.Varies() && c.values.Len()-length <= length/16 {
		return c.detached(length)
	}
	values := c.values.Clone(0, length)
	values.Thaw(0, length)
	return plainChunk{values}
}

func (c plainChunk) column() *types.Column { return c.values }

func (c plainChunk) heapBytes() int { return c.values.SpanBytes(0, c.values.Len()) }
