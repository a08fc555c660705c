package storage

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

const (
	// segmentRows is the most rows in a segment: enough to amortise aiming a query at its sketch.
	segmentRows = 1 << 14
	// segmentComponents bounds the vectors of a segment, and so what one compaction copies.
	segmentComponents = 1 << 24
	// tailRows is how many committed rows wait without a sketch before they are sealed.
	tailRows = 1 << 10
	// segmentBytes and tailBytes do the same for wide rows. Until it is sealed, a segment is on the heap
	// and in every checkpoint, deleted rows and all.
	segmentBytes = 64 << 20
	tailBytes    = 8 << 20
)

// size is an amount of rows, and of the bytes of their values other than Vectors.
type size struct{ rows, bytes int }

var fullTail = size{tailRows, tailBytes}

func (s size) reaches(limit size) bool { return s.rows >= limit.rows || s.bytes >= limit.bytes }

// RowID identifies a version of a row within its table.
type RowID = int64

// The positions at which a segment yields what identifies its rows.
const (
	RowIDColumn   = -1 // a bigint
	OrdinalColumn = -2 // a bigint
	TIDColumn     = -3 // ctid
	WriterColumn  = -4 // xmin
)

// Segment is an immutable run of rows in ascending order of RowID, stored by column.
type Segment struct {
	Ordinals []int64
	chunks   []chunk
	first    RowID
	offsets  []int64 // of each RowID from first; nil if there are no gaps
	origins  origins
	bytes    int       // of its size
	borrows  bool      // a chunk is a borrower
	lent     time.Time // when the first became one

	// filled is how many rows have been written to the memory that the versions of a tail share.
	// Only the version of that length may append in place. It is nil once the segment is sealed.
	filled   *atomic.Int64
	inverted *inversions

	filed     *filedIDs // set if Ordinals, offsets and origins are in a file
	sealedAt  time.Time // zero if that was not by this process
	heapBytes int       // of what is not in a file, once it is sealed
	waste     float32   // the share of its files that holds columns which have been dropped or replaced
}

func newSegment(table *catalog.Table, first RowID, capacity int) *Segment {
	s := &Segment{first: first, chunks: make([]chunk, len(table.Columns)), filled: new(atomic.Int64), inverted: new(inversions)}
	for i := range s.chunks {
		s.chunks[i] = newChunk(table.Columns[i].Type, capacity)
	}
	return s
}

// fullSegment returns what fills a segment of the table.
func fullSegment(table *catalog.Table) size {
	components := 1
	for i := range table.Columns {
		if column := &table.Columns[i]; column.Typmod > 0 {
			components += int(column.Typmod) * widthOf(column.Type) / floatWidth
		}
	}
	return size{max(tailRows, min(segmentRows, segmentComponents/components&^(tailRows-1))), segmentBytes}
}

// Len returns the number of rows, deleted or not.
func (s *Segment) Len() int { return len(s.Ordinals) }

func (s *Segment) size() size { return size{s.Len(), s.bytes} }

// Vectors returns the vector, halfvec or bit column at a position of the table.
func (s *Segment) Vectors(position int) *Vectors { return vectorsOf(s.chunks[position]) }

// Read makes out show rows lo to hi-1 of a column. out must be used for that column alone.
func (s *Segment) Read(position int, out *types.Column, lo, hi int) {
	switch position {
	case OrdinalColumn:
		types.Rewrap(out, s.Ordinals[lo:hi:hi], nil)
	case RowIDColumn, TIDColumn, WriterColumn:
		out.Reset(0)
		for row := lo; row < hi; row++ {
			s.identify(position, out, row)
		}
	default:
		s.chunks[position].read(out, lo, hi)
	}
}

// Gather appends the given rows of a column to out.
func (s *Segment) Gather(position int, out *types.Column, rows types.Selection) {
	if position >= 0 {
		s.chunks[position].gather(out, rows)
		return
	}
	for _, row := range rows {
		s.identify(position, out, int(row))
	}
}

// identify appends to out what a row has at one of the negative positions.
func (s *Segment) identify(position int, out *types.Column, row int) {
	switch position {
	case RowIDColumn:
		types.Append(out, s.id(row))
	case OrdinalColumn:
		types.Append(out, s.Ordinals[row])
	case TIDColumn:
		types.Append(out, s.origins.of(row).tid())
	case WriterColumn:
		types.Append(out, s.origins.of(row).writer)
	}
}

func (s *Segment) id(row int) RowID {
	if s.offsets == nil {
		return s.first + RowID(row)
	}
	return s.first + s.offsets[row]
}

// find returns the row that has the id, which is not below first.
func (s *Segment) find(id RowID) (row int, ok bool) {
	if s.offsets == nil {
		return int(id - s.first), id-s.first < RowID(s.Len())
	}
	// Gaps are mostly spread evenly, so a guess spares most of the cache misses of a bisection.
	const nearby = 64
	offset, rows := id-s.first, len(s.offsets)
	last := s.offsets[rows-1]
	guess := int(min(offset, last) * int64(rows) / (last + 1))
	lo, hi := max(0, guess-nearby), min(rows, guess+nearby)
	if offset < s.offsets[lo] {
		lo, hi = 0, lo
	} else if offset > s.offsets[hi-1] {
		lo, hi = hi, rows
	}
	row, ok = slices.BinarySearch(s.offsets[lo:hi], offset)
	return lo + row, ok
}

func (s *Segment) isTail() bool { return s.filled != nil }

// isOvertaken reports whether another version of a tail has used the room after its rows.
func (s *Segment) isOvertaken() bool { return s.filled.Load() != int64(s.Len()) }

// extended returns a tail followed by the new rows lo to hi-1, making room for capacity rows if need be.
func (s *Segment) extended(added *newRows, lo, hi, capacity int) *Segment {
	rows := added.Rows[lo:hi]
	next := *s
	length := int64(s.Len() + len(rows))
	if !s.filled.CompareAndSwap(int64(s.Len()), length) {
		next = *s.mapChunks(func(c chunk) chunk { return c.detached(s.Len()) })
		next.Ordinals, next.origins.runs = slices.Clip(s.Ordinals), slices.Clip(s.origins.runs)
		next.filled, next.inverted = counterAt(length), new(inversions)
	}
	if cap(next.Ordinals) < int(length) {
		next.Ordinals = slices.Grow(next.Ordinals, capacity-s.Len())
	}
	next.Ordinals = append(next.Ordinals, added.ordinals[lo:hi]...)
	for k := range rows {
		next.origins.add(s.Len()+k, added.originOf(lo+k))
	}
	for i, c := range next.chunks {
		var longer chunk
		if column := added.Columns[i]; added.loans == nil || added.loans[i] == nil {
			longer = c.extended(s.Len(), column, rows, capacity)
		} else {
			longer = borrowing(c, column.Type, s.Len(), added.loans[i][lo:hi])
			if !next.borrows {
				next.borrows, next.lent = true, time.Now()
			}
		}
		if longer != c {
			if &next.chunks[0] == &s.chunks[0] {
				next.chunks = slices.Clone(s.chunks)
			}
			next.chunks[i] = longer
		}
		switch longer := longer.(type) {
		case plainChunk:
			next.bytes += added.Columns[i].Bytes(rows)
		case *borrower:
			for row := s.Len(); row < int(length) && widthOf(longer.of) == 0; row++ {
				next.bytes += longer.rowBytes(row)
			}
		}
	}
	return &next
}

func (s *Segment) sealed() *Segment {
	final := s.mapChunks(func(c chunk) chunk { return c.sealed(s.Len()) })
	final.Ordinals, final.origins.runs = slices.Clone(s.Ordinals), slices.Clone(s.origins.runs)
	final.filled, final.sealedAt = nil, time.Now()
	final.measure()
	return final
}

func (s *Segment) mapChunks(f func(chunk) chunk) *Segment {
	next := *s
	next.chunks = make([]chunk, len(s.chunks))
	for i, c := range s.chunks {
		next.chunks[i] = f(c)
	}
	return &next
}
