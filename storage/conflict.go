package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// NoRow is the id of no row.
const NoRow RowID = -1

// Holders returns, for each of the selected rows of a batch that is to be inserted, the newest row
// that has one of its keys in the given unique indexes, or NoRow. It waits for whoever is adding or
// removing such a row. Beyond READ COMMITTED, it fails on a row that the snapshot lacks.
func (tx *Tx) Holders(ctx context.Context, table *catalog.Table, defs []*catalog.Index, rows types.Batch) ([]RowID, error) {
	if err := tx.buildIndexes(ctx, table); err != nil {
		return nil, err
	}
	holders := slices.Repeat([]RowID{NoRow}, len(rows.Rows))
	for _, def := range slices.Backward(defs) {
		err := tx.settled(ctx, table, def, rows, func(ob obstacle) error {
			holders[ob.turn] = ob.holder
			if tx.Isolation != ReadCommitted && ob.holder < firstPrivateID && !tx.first.stored(table.Storage).parts.has(ob.holder) {
				return concurrentChange(true)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// settled visits the rows that have the keys of a batch, once no other transaction can change that.
func (tx *Tx) settled(ctx context.Context, table *catalog.Table, def *catalog.Index, rows types.Batch, visit func(obstacle) error) error {
	b, err := tx.prepareKeys(ctx, table, def, rows)
	o := tx.overlay(table)
	var found []obstacle
	for stand := false; !stand && err == nil; {
		var base *contents
		err = tx.underClaims(table, func(_ *claimList, newest *contents) error {
			base, found, stand = newest, nil, true
			return tx.obstacles(ctx, o, base, &b, func(ob obstacle) { found = append(found, ob) })
		})
		for i := 0; i < len(found) && stand && err == nil; i++ {
			stand, err = tx.stands(ctx, table, base, found[i])
		}
	}
	for i := 0; i < len(found) && err == nil; i++ {
		err = visit(found[i])
	}
	return err
}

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

// BuildIndex builds the entries of a B-tree index of a table that others cannot write to, and fails
// with a DuplicateKey if they break it.
func (tx *Tx) BuildIndex(ctx context.Context, table *catalog.Table, def *catalog.Index) error {
	o := tx.overlay(table)
	own, err := tx.privateEntries(ctx, o, def)
	if err != nil {
		return err
	}
	if _, known := o.indexes.find(def); !known {
		o.indexes = append(slices.Clip(o.indexes), own)
	}
	t := tx.Newest().table(table)
	runs, err := t.Entries(ctx, def)
	if err != nil || !def.Unique {
		return err
	}
	for _, run := range runs.Compacted(nil) {
		var holders []Place // of the key of entry i, so far
		for i := range run.Len() {
			if !run.Repeats(i) {
				if holders = holders[:0]; !run.Repeats(i + 1) {
					continue
				}
			}
			had := len(holders)
			if holders = t.Locate(holders, run.ID(i)); had != 1 || len(holders) != 2 {
				continue
			}
			keys, err := tx.keysAt(table, def, t.Parts(), holders[1:])
			if err != nil {
				return err
			}
			if !hasDistinctNull(def, keys, 0) {
				return &DuplicateKey{Table: table, Index: def, Keys: keys.Columns}
			}
		}
	}
	return nil
}
