package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// suspect is an added row that may repeat a key of a deferrable index.
type suspect struct {
	index types.OID
	row   RowID
}

// CheckDeferredKeys fails with a DuplicateKey if one of the deferrable indexes that are due has one.
func (tx *Tx) CheckDeferredKeys(ctx context.Context, due func(*catalog.Index) bool) error {
	if !tx.defersKeys {
		return nil
	}
	for storage, o := range tx.overlays.all() {
		table, ok := tx.Catalog().ByOID(o.table.OID).(*catalog.Table)
		isDue := func(def *catalog.Index) bool { return def.Deferrable && due(def) }
		if !ok || table.Storage != storage || len(o.suspects) == 0 || !slices.ContainsFunc(table.Indexes, isDue) {
			continue
		}
		o = tx.overlay(o.table)
		var later []suspect
		for _, s := range o.suspects {
			def, ok := tx.Catalog().ByOID(s.index).(*catalog.Index)
			if ok && !due(def) {
				later = append(later, s)
			} else if at, live := o.added.locate(s.row); ok && live {
				if err := tx.checkSuspect(ctx, o, def, at); err != nil {
					return err
				}
			}
		}
		o.suspects = later
	}
	return nil
}

func (tx *Tx) checkSuspect(ctx context.Context, o *overlay, def *catalog.Index, at Place) error {
	row := types.Batch{Columns: o.added.indexedColumns(o.table, def, []Place{at}), Rows: types.FirstRows(1)}
	return tx.settled(ctx, o.table, def, row, func(ob obstacle) error {
		if ob.holder == o.added[at.Part].id(at.Row) {
			return nil
		}
		keys, err := tx.keysOf(o.table, def, row)
		return cmp.Or[error](err, &DuplicateKey{Table: o.table, Index: def, Keys: keys.Columns})
	})
}
