package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// layout is the Number of the column at each position of a segment.
type layout []int16

func layoutOf(table *catalog.Table) layout {
	numbers := make(layout, len(table.Columns))
	for i, column := range table.Columns {
		numbers[i] = column.Number
	}
	return numbers
}

func (l layout) suits(table *catalog.Table) bool {
	if len(l) != len(table.Columns) {
		return false
	}
	for i, number := range l { // which, unlike slices.EqualFunc, copies no column
		if number != table.Columns[i].Number {
			return false
		}
	}
	return true
}

// StoresAlike reports whether a column can go from one type to another with the same Go values, and keep its chunks.
func StoresAlike(a, b *types.Type) bool { return widthOf(a) == widthOf(b) }

// relabels reports whether a column has another type than it had. A chunk is read as whatever type its column
// has by then, but is stored as its own, which may refuse the new values. So tails must be sealed.
func relabels(old, table *catalog.Table) bool {
	for i := range old.Columns {
		if now := table.Position(old.Columns[i].Number); now >= 0 && !table.Columns[now].Type.Is(old.Columns[i].Type) {
			return true
		}
	}
	return false
}

// conformed returns parts of another layout with the columns of table. It copies no stored column,
// and segments of one length share the chunk of an added one.
func (ps Parts) conformed(from layout, table *catalog.Table) Parts {
	type shape struct{ position, rows int }
	added, bytes := map[shape]chunk{}, map[shape]int{}
	next := slices.Clone(ps.withTailSealed(size{}))
	for i, p := range next {
		segment := *p.Segment
		segment.chunks = make([]chunk, len(table.Columns))
		for position, column := range table.Columns {
			if was := slices.Index(from, column.Number); was >= 0 {
				segment.chunks[position] = p.chunks[was]
				continue
			}
			key := shape{position, p.Len()}
			if added[key] == nil {
				added[key] = missingChunk(column, p.Len())
				bytes[key] = added[key].heapBytes()
			}
			segment.chunks[position] = added[key]
			segment.heapBytes += bytes[key]
		}
		for was, number := range from {
			if table.Position(number) < 0 {
				segment.bytes = max(p.Len(), segment.bytes-valueBytes(p.chunks[was], p.Len()))
			}
		}
		segment.measureWaste()
		next[i].Segment = &segment
	}
	return next
}

func missingChunk(column catalog.Column, rows int) chunk {
	value := column.Missing
	if value == nil {
		value = column.Type.Null()
	}
	return chunkOf(column.Type, value, make(types.Selection, rows)).sealed(rows)
}
