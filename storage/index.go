package storage

import (
	"github.com/tidwall/btree"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// index maps the values of a unique key, in their sortable encoding, to rows. A row with a NULL in
// its key has no entry. Copy writes to its source, so only one goroutine at a time may copy an index.
type index = btree.Map[string, RowID]

// copyIndexes returns copy-on-write copies of indexes, padded to n with empty ones.
func copyIndexes(indexes []*index, n int) []*index {
	copies := make([]*index, n)
	for i := range copies {
		if copies[i] = new(index); i < len(indexes) {
			copies[i] = indexes[i].Copy()
		}
	}
	return copies
}

func lookup(indexes []*index, key int, encoded string) (RowID, bool) {
	if key >= len(indexes) {
		return 0, false
	}
	return indexes[key].Get(encoded)
}

// encodeKeys returns the index key of each selected row of the key's columns, or "" if it has a NULL.
func encodeKeys(columns []*types.Column, rows types.Selection) []string {
	buffer := make([]byte, 0, 9*len(columns)*len(rows))
	ends := make([]int, len(rows))
	for k, i := range rows {
		start := len(buffer)
		for _, column := range columns {
			if column.IsNull(int(i)) {
				buffer = buffer[:start]
				break
			}
			buffer = column.AppendKey(buffer, int(i))
		}
		ends[k] = len(buffer)
	}
	all, keys, start := string(buffer), make([]string, len(rows)), 0
	for k, end := range ends {
		keys[k], start = all[start:end], end
	}
	return keys
}

func keyColumns(key catalog.Key, columns []*types.Column) []*types.Column {
	picked := make([]*types.Column, len(key.Columns))
	for i, position := range key.Columns {
		picked[i] = columns[position]
	}
	return picked
}

// keysAt returns the index keys of stored rows.
func (ps Parts) keysAt(table *catalog.Table, key catalog.Key, places []Place) []string {
	columns := make([]*types.Column, len(key.Columns))
	for i, position := range key.Columns {
		columns[i] = table.Columns[position].Type.NewColumn(len(places))
		ps.Gather(position, columns[i], places)
	}
	return encodeKeys(columns, types.FirstRows(len(places)))
}

// Gather appends the values of one column at the given places to out.
func (ps Parts) Gather(position int, out *types.Column, places []Place) {
	row := make(types.Selection, 1)
	for _, at := range places {
		row[0] = int32(at.Row)
		ps[at.Part].Gather(position, out, row)
	}
}
