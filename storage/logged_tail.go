package storage

import (
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// loggedTail is all that most commits add to a table. Unlike a storedSegment it leaves the types of its columns
// to the table's definition, as describing them would take longer than the rest of a small commit.
type loggedTail struct {
	First             RowID // counted from firstPrivateID
	Ordinals, Origins []int64
	Deleted           []uint64
	Dead              int
	Columns           []byte // one after another
}

// logTail returns nil if there is no tail, or its columns are other than plain values of the table's types.
func logTail(tail *Part, table *catalog.Table) *loggedTail {
	if tail == nil || tail.borrows {
		return nil
	}
	const framingBytes = 4
	data := make([]byte, 0, tail.bytes+framingBytes*len(tail.chunks))
	for i, c := range tail.chunks {
		values := c.(heapChunk).column()
		if _, plain := c.(plainChunk); plain && values.Type != table.Columns[i].Type {
			return nil
		}
		data = appendFirstRows(data, values, tail.Len())
	}
	return &loggedTail{tail.first - firstPrivateID, tail.Ordinals, tail.origins.runs, tail.Deleted(), tail.dead(), data}
}

func (t *loggedTail) load(table *catalog.Table) (Part, error) {
	columns, err := types.ParseStoredColumns(t.Columns, lists.Map(table.Columns, func(c catalog.Column) *types.Type { return c.Type })...)
	if err != nil {
		return Part{}, err
	}
	rows := len(t.Ordinals)
	s := &Segment{
		first: firstPrivateID + t.First, Ordinals: t.Ordinals, origins: restoredOrigins(t.Origins, rows),
		chunks: lists.Map(columns, func(c *types.Column) chunk { return chunkOf(c.Type, c, everyRow[:rows]) }),
		filled: counterAt(int64(rows)),
	}
	return Part{s, deletionsOf(t.Deleted, t.Dead)}, nil
}
