package storage

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Bytes estimates the size of a table's values from some rows of each part.
func (s *Snapshot) Bytes(oid types.OID) (total int) {
	const samples = 16
	t := s.table(s.catalog.ByOID(oid).(*catalog.Table))
	for _, part := range t.Parts() {
		rows := make(types.Selection, min(samples, part.Len()))
		for i := range rows {
			rows[i] = int32(i * part.Len() / len(rows))
		}
		for position, column := range t.def.Columns {
			values := column.Type.NewColumn(len(rows))
			part.Gather(position, values, rows)
			total += values.Bytes(types.FirstRows(len(rows))) * part.Len() / max(1, len(rows))
		}
	}
	return total
}

// Catalog returns the catalog that the snapshot's tables are in.
func (s *Snapshot) Catalog() *catalog.Catalog { return s.catalog }

// Bytes estimates the size of a database's tables, and reports whether there is such a database.
func (s *Store) Bytes(database types.OID) (total int64, exists bool) {
	s.mu.Lock()
	all := s.sorted()
	s.mu.Unlock()
	for _, db := range all {
		if db.OID != database {
			continue
		}
		tx := db.Begin()
		snapshot := tx.Snapshot()
		for _, object := range snapshot.catalog.Objects() {
			if table, ok := object.(*catalog.Table); ok {
				total += int64(snapshot.Bytes(table.OID))
			}
		}
		tx.Rollback()
		return total, true
	}
	return 0, false
}
