package storage

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
)

// chunkReader is the part of a chunk that statements use.
type chunkReader interface {
	// read makes out, which is used for nothing else, show rows lo to hi-1.
	read(out *types.Column, lo, hi int)
	// gather appends the given rows to out.
	gather(out *types.Column, rows types.Selection)
}

// heapChunk is a chunk that is not in a file.
type heapChunk interface {
	// column returns all of its rows.
	column() *types.Column
}

// chunk is one column of one segment.
type chunk interface {
	chunkReader
	// extended returns the chunk followed by rows of src. It may use the receiver's spare memory.
	// capacity is how many rows to make room for, should it need more.
	extended(src *types.Column, rows types.Selection, capacity int) chunk
	// detached returns the chunk without spare memory that it shares.
	detached() chunk
	// sealed returns the chunk in its final form.
	sealed() chunk
	// heapBytes estimates the memory that a file would free.
	heapBytes() int
	// savedTo writes a sealed chunk to a file, and returns the chunk that reads it from there.
	savedTo(file *segmentFile, w *disk.Writer) chunk
}

func newChunk(t *types.Type) chunk {
	if width := widthOf(t); width > 0 {
		return &Vectors{width: width}
	}
	return plainChunk{t.NewColumn(0)}
}

type plainChunk struct{ values *types.Column }

func (c plainChunk) read(out *types.Column, lo, hi int) { out.View(c.values, lo, hi) }

func (c plainChunk) gather(out *types.Column, rows types.Selection) { out.AppendRows(c.values, rows) }

func (c plainChunk) extended(src *types.Column, rows types.Selection, capacity int) chunk {
	values := c.values.Continue()
	if values.Spare() < len(rows) {
		values.Grow(capacity)
	}
	values.AppendRows(src, rows)
	values.Own(c.values.Len())
	return plainChunk{values}
}

func (c plainChunk) detached() chunk { return plainChunk{c.values.Slice(0, c.values.Len())} }

func (c plainChunk) sealed() chunk {
	if c.values.Spare() <= c.values.Len()/16 {
		return c.detached()
	}
	return plainChunk{c.values.Clone(0, c.values.Len())}
}

func (c plainChunk) column() *types.Column { return c.values }

func (c plainChunk) heapBytes() (total int) {
	for lo, hi := range types.Batches(c.values.Len()) {
		total += c.values.Slice(lo, hi).Bytes(types.FirstRows(hi - lo))
	}
	return total
}
