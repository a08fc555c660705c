package storage

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/graph"
)

const (
	// pageBytes is about how much is read to fetch one row of a chunk of more than onePageBytes.
	pageBytes    = 4 << 10
	onePageBytes = 256 << 10
	// pickedRows is how many rows can be decoded together in the time that it takes to pick one from a page.
	pickedRows = 16
	// idleSweeps is how long a chunk stays on the heap without being read.
	idleSweeps = 20
)

// filedPages says where a file holds a column other than Vectors: in pages of equally many rows.
type filedPages struct {
	Rows, PageRows int
	Ends           []int // of each page in Data
	Data           disk.Blocks
}

func (c plainChunk) savedTo(file *segmentFile, w *disk.Writer) chunk {
	rows, bytes := c.values.Len(), c.heapBytes()
	filed, data := filedPages{Rows: rows, PageRows: rows}, make([]byte, 0, bytes)
	if bytes > onePageBytes {
		filed.PageRows = max(1, rows*pageBytes/bytes)
	}
	for lo := 0; lo < rows; lo += filed.PageRows {
		data = c.values.Slice(lo, min(lo+filed.PageRows, rows)).AppendStored(data)
		filed.Ends = append(filed.Ends, len(data))
	}
	start := w.Size()
	filed.Data = w.AddBlocks(data)
	return newFiledChunk(file, w, start, c.values.Type, filed)
}

// pages reads filedPages. Its values are copies, because strings find their way into too many places
// to be tied to the life of a file. Scattered rows, such as a search's winners, are picked from their
// pages and leave nothing on the heap; a chunk that is scanned or much used is kept there until it falls idle.
type pages struct {
	filedPages
	of    *types.Type
	file  *segmentFile
	data  []byte
	guard *disk.Guard

	loading sync.Mutex
	whole   atomic.Pointer[types.Column]
	idle    atomic.Int32 // sweeps since it was read
	spent   atomic.Int64 // on single rows since the last sweep, counted in rows of the whole
}

func openPages(file *segmentFile, of *types.Type, body []byte) *pages {
	filed, err := graph.Parse[filedPages](plainCodec, body)
	file.mapping.Reject(err)
	p := &pages{filedPages: filed, of: of, file: file}
	p.data, p.guard = file.mapping.Guarded(filed.Data)
	file.remember(p)
	return p
}

func (p *pages) start(page int) int {
	if page == 0 {
		return 0
	}
	return p.Ends[page-1]
}

func (p *pages) rowBytes(row int) int {
	i := row / p.PageRows
	return (p.Ends[i] - p.start(i)) / min(p.PageRows, p.Rows-i*p.PageRows)
}

func (p *pages) stored(page int) []byte {
	lo := p.start(page)
	p.guard.Check(lo, p.Ends[page])
	return p.data[lo:p.Ends[page]]
}

func (p *pages) page(i int) *types.Column {
	values, err := p.of.ParseStored(p.stored(i))
	p.file.mapping.Reject(err)
	return values
}

func (p *pages) all() *types.Column {
	if p.idle.Load() != 0 {
		p.idle.Store(0)
	}
	if whole := p.whole.Load(); whole != nil {
		return whole
	}
	p.loading.Lock()
	defer p.loading.Unlock()
	whole := p.whole.Load()
	if whole == nil {
		whole = p.page(0)
		whole.Grow(p.Rows)
		for i := 1; i < len(p.Ends); i++ {
			page := p.page(i)
			whole.AppendRange(page, 0, page.Len())
		}
		whole = cmp.Or(whole.Frozen(), whole)
		p.whole.Store(whole)
	}
	return whole
}

func (p *pages) read(out *types.Column, lo, hi int) { out.View(p.all(), lo, hi) }

func (p *pages) gather(out *types.Column, rows types.Selection) {
	cost := p.PageRows
	if p.of.PicksStored() {
		cost = min(cost, pickedRows)
	}
	// Once single rows have cost as much as all of them would, all are worth keeping.
	if p.whole.Load() != nil || p.spent.Add(int64(cost*len(rows))) >= int64(p.Rows) {
		out.AppendRows(p.all(), rows)
		return
	}
	for row := range rows.All() {
		p.file.mapping.Reject(p.of.AppendStoredRow(out, p.stored(row/p.PageRows), row%p.PageRows))
	}
}

// prefetch takes the values of a page to be equally long, and to follow a line or two that say where they are.
func (p *pages) prefetch(row int, through *simd.Prefetcher) {
	if whole := p.whole.Load(); whole != nil {
		whole.Prefetch(row, through)
		return
	}
	const lineBytes = 64
	data, page := uintptr(unsafe.Pointer(&p.data[0])), row/p.PageRows
	following := min((page+1)*p.PageRows, p.Rows) - row
	through.Add(data + uintptr(p.start(page)))
	through.Add(data + uintptr(p.start(page)+lineBytes))
	through.Add(data + uintptr(p.Ends[page]-following*p.rowBytes(row)))
}

// keepAtHand spares a chunk that has just been filed the decoding of its pages, if it is read before the next sweep.
func keepAtHand(filed, original chunk) {
	if values, plain := original.(plainChunk); plain {
		p := filed.(*filedChunk).open().(*pages)
		p.idle.Store(idleSweeps)
		p.whole.Store(values.values)
	}
}

func (p *pages) sweep() {
	if p.spent.Store(0); p.idle.Add(1) > idleSweeps {
		p.whole.Store(nil)
	}
}
