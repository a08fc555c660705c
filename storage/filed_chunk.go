package storage

import (
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/sketch"
)

// filedChunk is a sealed chunk in a file, which is opened when it is first read.
type filedChunk struct {
	File  *segmentFile
	Start int64 // of its extents, of which Body is the last
	Body  disk.Extent
	Type  *types.Type // of the column, if Body is a filedPages; nil if it is a filedVectors

	opening sync.Mutex                  `stored:"-"`
	opened  atomic.Pointer[chunkReader] `stored:"-"`
}

// size returns how much of its file the chunk takes.
func (c *filedChunk) size() int64 { return c.Body.Offset + c.Body.Size - c.Start }

// filedVectors says where a file holds the parts of a Vectors.
type filedVectors struct {
	Rows, Dim    int
	Width        int
	Nulls        []uint64
	Ends         []int
	Data         disk.Blocks
	Sketch       *sketch.Summary
	Coarse, Fine disk.Extent
}

var plainCodec = graph.New()

func newFiledChunk[Body filedPages | filedVectors](file *segmentFile, w *disk.Writer, start int64, t *types.Type, body Body) *filedChunk {
	data, _ := graph.Append(plainCodec, nil, &body) // numbers cannot fail
	return &filedChunk{File: file, Start: start, Body: w.Add(data), Type: t}
}

func (v *Vectors) savedTo(file *segmentFile, w *disk.Writer) chunk {
	start := w.Size()
	filed := filedVectors{Rows: len(v.Nulls), Dim: v.Dim, Width: v.width, Nulls: v.NullBitmap(), Ends: v.ends, Data: w.AddBlocks(v.data)}
	if v.Sketch != nil {
		summary, coarse, fine := v.Sketch.Split()
		filed.Sketch, filed.Coarse, filed.Fine = &summary, w.Add(coarse), w.Add(fine)
	}
	return newFiledChunk(file, w, start, nil, filed)
}

// openVectors leaves the components and the sketch in the mapping.
func openVectors(m *disk.Mapping, body []byte) *Vectors {
	filed, err := graph.Parse[filedVectors](plainCodec, body)
	m.Reject(err)
	data, guard := m.Guarded(filed.Data)
	v := &Vectors{
		width: filed.Width, data: data, guard: guard, Dim: filed.Dim, ends: filed.Ends,
		Nulls: make([]bool, filed.Rows), nullBitmap: filed.Nulls,
	}
	for row := range v.Nulls {
		v.Nulls[row] = filed.Nulls[row/64]>>(row%64)&1 != 0
	}
	if filed.Sketch != nil {
		v.Sketch = sketch.Join(*filed.Sketch, m.Bytes(filed.Coarse), m.Bytes(filed.Fine))
	}
	return v
}

func (c *filedChunk) open() chunkReader {
	if opened := c.opened.Load(); opened != nil {
		return *opened
	}
	c.opening.Lock()
	defer c.opening.Unlock()
	if opened := c.opened.Load(); opened != nil {
		return *opened
	}
	var opened chunkReader
	if m := c.File.mapping; c.Type == nil {
		opened = openVectors(m, m.Bytes(c.Body))
	} else {
		opened = openPages(c.File, c.Type, m.Bytes(c.Body))
	}
	c.opened.Store(&opened)
	return opened
}

func (c *filedChunk) read(out *types.Column, lo, hi int) { c.open().read(out, lo, hi) }

func (c *filedChunk) gather(out *types.Column, rows types.Selection) { c.open().gather(out, rows) }

func (c *filedChunk) rowBytes(row int) int { return c.open().rowBytes(row) }

func (c *filedChunk) prefetch(row int, through *simd.Prefetcher) { c.open().prefetch(row, through) }

func (c *filedChunk) extended(int, *types.Column, types.Selection, int) chunk {
	panic("storage: a sealed chunk cannot grow")
}

func (c *filedChunk) detached(int) chunk { return c }

func (c *filedChunk) sealed(int) chunk { return c }

func (c *filedChunk) heapBytes() int { return 0 }

func (c *filedChunk) savedTo(*segmentFile, *disk.Writer) chunk { return c }
