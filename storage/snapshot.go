package storage

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Snapshot is the rows that one statement sees. Only its transaction's goroutine may call it; the
// parts that it returns are safe to share.
type Snapshot struct {
	tx       *Tx
	root     *root
	catalog  *catalog.Catalog
	overlays map[types.OID]*overlay
}

// Table is the rows of one table in a snapshot.
type Table struct {
	Parts              Parts
	committed, private []*index
}

// Table returns the rows of a table.
func (s *Snapshot) Table(oid types.OID) *Table {
	table := s.catalog.ByOID(oid).(*catalog.Table)
	if s.tx.Isolation == Serializable && !slices.Contains(s.tx.read, table.Storage) {
		s.tx.read = append(s.tx.read, table.Storage)
	}
	return s.table(table)
}

func (s *Snapshot) table(table *catalog.Table) *Table {
	base := s.root.table(table)
	if o := s.overlays[table.Storage]; o != nil {
		return &Table{o.rows(base), base.indexes, o.indexes}
	}
	return &Table{Parts: base.parts, committed: base.indexes}
}

// Rows returns the number of rows in a table.
func (s *Snapshot) Rows(oid types.OID) int {
	return s.table(s.catalog.ByOID(oid).(*catalog.Table)).Parts.Live()
}

// Lookup appends the places of the rows whose key, by its position among the table's, equals one of
// the selected rows of columns.
func (t *Table) Lookup(places []Place, key int, columns []*types.Column, rows types.Selection) []Place {
	for _, encoded := range encodeKeys(columns, rows) {
		for _, indexes := range [...][]*index{t.private, t.committed} {
			if id, ok := lookup(indexes, key, encoded); ok {
				places = t.Locate(places, id)
			}
		}
	}
	return places
}

// Locate appends the place of a row, if it is visible.
func (t *Table) Locate(places []Place, id RowID) []Place {
	if at, ok := t.Parts.locate(id); ok {
		return append(places, at)
	}
	return places
}

// InScanOrder sorts places and drops repeats.
func InScanOrder(places []Place) []Place {
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(a.Part-b.Part, a.Row-b.Row) })
	return slices.Compact(places)
}
