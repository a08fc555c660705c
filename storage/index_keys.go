package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Deriver computes the keys of an index that has expressions or a predicate, for those rows of a
// batch that the predicate admits. It reads only the table's IndexedColumns.
type Deriver func(table *catalog.Table, def *catalog.Index, rows types.Batch) (types.Batch, error)

// keysOf returns the values that an index has for rows of its table.
func (tx *Tx) keysOf(table *catalog.Table, def *catalog.Index, rows types.Batch) (types.Batch, error) {
	if !def.IsPlain() {
		return tx.Derive(table, def, rows)
	}
	keys := make([]*types.Column, len(def.Keys))
	for i, key := range def.Keys {
		keys[i] = rows.Columns[table.Position(key.Column)]
	}
	return types.Batch{Columns: keys, Rows: rows.Rows}, nil
}

// keysAt is keysOf for stored rows, a batch at most.
func (tx *Tx) keysAt(table *catalog.Table, def *catalog.Index, parts Parts, places []Place) (types.Batch, error) {
	return tx.keysOf(table, def, types.Batch{Columns: parts.indexedColumns(table, def, places), Rows: types.FirstRows(len(places))})
}

// indexedColumns returns the columns of some rows, leaving nil those that an index does not read.
func (ps Parts) indexedColumns(table *catalog.Table, def *catalog.Index, places []Place) []*types.Column {
	columns := make([]*types.Column, len(table.Columns))
	for _, position := range table.IndexedColumns(def) {
		columns[position] = table.Columns[position].Type.NewColumn(len(places))
		ps.Gather(position, columns[position], places)
	}
	return columns
}

func hasDistinctNull(def *catalog.Index, keys types.Batch, row int) bool {
	return !def.NullsNotDistinct && slices.ContainsFunc(keys.Columns, func(c *types.Column) bool { return c.IsNull(row) })
}
