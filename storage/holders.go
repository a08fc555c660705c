package storage

import (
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
