package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Snapshot is the rows that one statement sees. Only its transaction's goroutine may call it; the
// parts that it returns are safe to share.
type Snapshot struct {
	// Guarded says that locks keep true what is read, so a serializable commit need not check it.
	Guarded bool

	tx       *Tx
	root     *root
	catalog  *catalog.Catalog
	overlays *oidMap[overlay]
}

// Table returns the rows of a table.
func (s *Snapshot) Table(oid types.OID) *Table {
	t := new(Table)
	s.Show(oid, t)
	return t
}

// Show makes t, which nobody reads any longer, what Table returns.
func (s *Snapshot) Show(oid types.OID, t *Table) {
	table := s.catalog.ByOID(oid).(*catalog.Table)
	if s.tx.Isolation == Serializable && !s.Guarded && !slices.Contains(s.tx.read, table.Storage) {
		s.tx.read = append(s.tx.read, table.Storage)
	}
	found, runs := t.found[:0], t.runs[:0]
	*t = s.view(table)
	t.found, t.runs = found, runs
}

func (s *Snapshot) table(table *catalog.Table) *Table { return new(s.view(table)) }

func (s *Snapshot) view(table *catalog.Table) Table {
	return Table{tx: s.tx, def: table, base: s.rootOf(table).table(table), own: s.overlays.get(table.Storage)}
}

// rootOf returns the root that has a table's rows. As in PostgreSQL, a snapshot from before the
// refresh of a materialized view sees the new ones.
func (s *Snapshot) rootOf(table *catalog.Table) *root {
	if table.Query != nil && s.root.tables.get(table.Storage) == nil {
		return s.tx.db.root.Load()
	}
	return s.root
}

// CheckReadable fails for a table whose rows somebody else has converted since the snapshot, which
// would find it empty. The caller has locked the object.
func (s *Snapshot) CheckReadable(oid types.OID) error {
	newest := s.tx.db.root.Load().catalog
	if newest == s.root.catalog {
		return nil
	}
	was, existed := s.root.catalog.ByOID(oid).(*catalog.Table)
	if is, ok := newest.ByOID(oid).(*catalog.Table); existed && ok && is.Converted && is.Storage != was.Storage {
		return concurrentChange(true)
	}
	return nil
}

// Wrote reports whether the transaction has added a row since the snapshot was taken.
func (s *Snapshot) Wrote(table *catalog.Table, id RowID) bool {
	if o := s.overlays.get(table.Storage); o != nil {
		return id >= o.nextID
	}
	return id >= firstPrivateID
}

// Peek is the Table of Newest, for a caller that is done with it before the next write. That write
// then need not copy the overlay.
func (tx *Tx) Peek(oid types.OID) *Table {
	return (&Snapshot{tx: tx, root: tx.db.root.Load(), catalog: tx.Catalog(), overlays: tx.overlays}).Table(oid)
}

// Catalog returns the catalog that the snapshot's tables are in.
func (s *Snapshot) Catalog() *catalog.Catalog { return s.catalog }
