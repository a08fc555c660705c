package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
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
	table := s.catalog.ByOID(oid).(*catalog.Table)
	if s.tx.Isolation == Serializable && !s.Guarded && !slices.Contains(s.tx.read, table.Storage) {
		s.tx.read = append(s.tx.read, table.Storage)
	}
	return s.table(table)
}

func (s *Snapshot) table(table *catalog.Table) *Table {
	return &Table{tx: s.tx, def: table, base: s.rootOf(table).table(table), own: s.overlays.get(table.Storage)}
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

// Rows returns about how many rows a table has.
func (s *Snapshot) Rows(oid types.OID) int {
	table := s.catalog.ByOID(oid).(*catalog.Table)
	rows := s.rootOf(table).stored(table.Storage).live
	if o := s.overlays.get(table.Storage); o != nil {
		rows += o.added.Live() - len(o.deleted)
	}
	return max(0, rows)
}

// RowsPerValue estimates how many rows share a value of the first key of a B-tree index.
func (s *Snapshot) RowsPerValue(ctx context.Context, def *catalog.Index) (float64, error) {
	const samples = 32
	t := s.table(s.catalog.ByOID(def.Table).(*catalog.Table))
	runs, err := t.Entries(ctx, def)
	if err != nil || len(t.Parts()) == 0 {
		return 1, err
	}
	places := make([]Place, samples)
	for i := range places {
		part := i * len(t.Parts()) / samples
		places[i] = Place{part, i * t.Parts()[part].Len() / samples}
	}
	keys, err := t.tx.keysAt(t.def, def, t.Parts(), places)
	if err != nil || len(keys.Rows) == 0 {
		return 1, err
	}
	// A value is sampled in proportion to its rows, which the harmonic mean undoes.
	var spans index.Spans
	var values float64
	for _, row := range keys.Rows {
		key := index.AppendKey(nil, &def.Keys[0], keys.Columns[0], int(row))
		spans.Reset()
		if spans.Add(runs, index.Bound{Key: key}, index.Bound{Key: key, After: true}); keys.Columns[0].IsNull(int(row)) {
			values++
		} else {
			values += 1 / float64(max(1, spans.Len()))
		}
	}
	return float64(len(keys.Rows)) / values, nil
}

// RowsComparing estimates for how many rows the first key of a B-tree index has one of outcomes when
// it is compared with a value.
func (s *Snapshot) RowsComparing(ctx context.Context, def *catalog.Index, value *types.Column, outcomes expr.Comparison) (int, error) {
	runs, err := s.table(s.catalog.ByOID(def.Table).(*catalog.Table)).Entries(ctx, def)
	key := index.AppendKey(nil, &def.Keys[0], value, 0)
	cuts := [...]index.Bound{{Key: key[:1]}, {Key: key}, {Key: key, After: true}, {Key: key[:1], After: true}}
	between := []expr.Comparison{expr.Less, expr.Equal, expr.Greater}
	if def.Keys[0].Descending {
		slices.Reverse(between)
	}
	var spans index.Spans
	for i, outcome := range between {
		if outcomes&outcome != 0 {
			spans.Add(runs, cuts[i], cuts[i+1])
		}
	}
	return spans.Len(), err
}
