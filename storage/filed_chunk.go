package storage

import (
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/sketch"
)

// filedChunk is a sealed chunk in a file, which is opened when it is first read. Vectors and their
// sketch stay in the mapping. Other values are copied to the heap, since strings find their way into
// too many places to be tied to a file's life; the copy is dropped when it has not been read for a while.
type filedChunk struct {
	File *segmentFile
	Body disk.Extent
	Type *types.Type // of the column in Body; nil if Body is a filedVectors

	opening sync.Mutex            `stored:"-"`
	opened  atomic.Pointer[chunk] `stored:"-"`
	idle    atomic.Int32          `stored:"-"` // sweeps since it was read
}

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

func (c plainChunk) savedTo(file *segmentFile, w *disk.Writer) chunk {
	return &filedChunk{File: file, Body: w.Add(c.values.AppendStored(nil)), Type: c.values.Type}
}

func (v *Vectors) savedTo(file *segmentFile, w *disk.Writer) chunk {
	filed := filedVectors{Rows: len(v.Nulls), Dim: v.Dim, Width: v.width, Nulls: v.NullBitmap(), Ends: v.ends, Data: w.AddBlocks(v.data)}
	if v.Sketch != nil {
		summary, coarse, fine := v.Sketch.Split()
		filed.Sketch, filed.Coarse, filed.Fine = &summary, w.Add(coarse), w.Add(fine)
	}
	body, _ := graph.Append(plainCodec, nil, &filed) // numbers cannot fail
	return &filedChunk{File: file, Body: w.Add(body)}
}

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

func (c *filedChunk) open() chunk {
	if c.idle.Load() != 0 {
		c.idle.Store(0)
	}
	if opened := c.opened.Load(); opened != nil {
		return *opened
	}
	c.opening.Lock()
	defer c.opening.Unlock()
	if opened := c.opened.Load(); opened != nil {
		return *opened
	}
	var opened chunk
	if m := c.File.mapping; c.Type == nil {
		opened = openVectors(m, m.Bytes(c.Body))
	} else {
		values, err := c.Type.ParseStored(m.Bytes(c.Body))
		m.Reject(err)
		opened = plainChunk{values}
		c.File.remember(c)
	}
	c.opened.Store(&opened)
	return opened
}

// expire drops the copy on the heap if it has been idle for too many sweeps, and reports whether it did.
func (c *filedChunk) expire() bool {
	const idleSweeps = 20
	if c.idle.Add(1) <= idleSweeps {
		return false
	}
	c.opened.Store(nil)
	return true
}

func (c *filedChunk) read(out *types.Column, lo, hi int) { c.open().read(out, lo, hi) }

func (c *filedChunk) gather(out *types.Column, rows types.Selection) { c.open().gather(out, rows) }

func (c *filedChunk) column() *types.Column { return c.open().column() }

func (c *filedChunk) extended(*types.Column, types.Selection, int) chunk {
	panic("storage: a sealed chunk cannot grow")
}

func (c *filedChunk) detached() chunk { return c }

func (c *filedChunk) sealed() chunk { return c }

func (c *filedChunk) heapBytes() int { return 0 }

func (c *filedChunk) savedTo(*segmentFile, *disk.Writer) chunk { return c }
