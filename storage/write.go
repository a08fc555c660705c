package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Insert adds the selected rows of columns, of which there is one for each of the table's. If it
// fails with a DuplicateKey, it has added the rows before that one, and the transaction may go on.
func (tx *Tx) Insert(ctx context.Context, table *catalog.Table, columns []*types.Column, rows types.Selection) error {
	last := tx.db.store.ordinals.Add(int64(len(rows)))
	ordinals := make([]int64, len(rows))
	for k := range ordinals {
		ordinals[k] = last - int64(len(rows)-k)
	}
	return tx.add(ctx, table, types.Batch{Columns: columns, Rows: rows}, ordinals, nil, false)
}

// Update replaces the rows that Lock returned with the rows of columns at the same positions.
func (tx *Tx) Update(ctx context.Context, table *catalog.Table, old Locked, columns []*types.Column) error {
	sameKeys, err := tx.lockChangedKeys(ctx, table, old, columns)
	if err != nil {
		return err
	}
	if err := tx.add(ctx, table, types.Batch{Columns: columns, Rows: old.Rows}, old.ordinals, old.ids, sameKeys); err != nil {
		return err
	}
	tx.Delete(table, old)
	return nil
}

// HeapBytes estimates the memory that rows will take once they are in a table: all of theirs, or
// only that of keys and locks if they go to files.
func (tx *Tx) HeapBytes(table *catalog.Table, rows types.Batch) int {
	const bytesPerEntry = 24
	bytes := len(rows.Rows) * (1 + len(table.Indexes)) * bytesPerEntry
	if tx.files.era == nil || !lasts(table) {
		for _, column := range rows.Columns {
			if column != nil {
				bytes += column.Bytes(rows.Rows)
			}
		}
	}
	return bytes
}

// Delete removes the rows that Lock returned.
func (tx *Tx) Delete(table *catalog.Table, old Locked) { tx.overlay(table).remove(old.ids) }

// add appends rows, the k-th of which replaces replaced[k] if there is one. sameKeys says that all
// have the referable columns of those that they replace.
func (tx *Tx) add(ctx context.Context, table *catalog.Table, rows types.Batch, ordinals []int64, replaced []RowID, sameKeys bool) error {
	if len(rows.Rows) == 0 {
		return nil
	}
	if err := tx.buildIndexes(ctx, table); err != nil {
		return err
	}
	batches, unique := make([]keyBatch, 0, len(table.Indexes)), false
	for _, def := range table.Indexes {
		if !def.HasEntries() {
			if err := tx.admit(table, def, rows); err != nil {
				return err
			}
			continue
		}
		b, err := tx.prepareKeys(ctx, table, def, rows)
		if err != nil {
			return err
		}
		b.inherited = sameKeys && def.IsPlain() && !def.Deferrable
		batches, unique = append(batches, b), unique || def.Unique
	}
	o := tx.overlay(table)
	if !unique {
		o.indexes = o.indexesWith(batches)
	} else if duplicate, err := tx.claimKeys(ctx, table, batches, replaced); err != nil {
		return err
	} else if duplicate != nil {
		rows.Rows = rows.Rows[:slices.Index(rows.Rows, int32(duplicate.Row))]
		return cmp.Or[error](tx.add(ctx, table, rows, ordinals, replaced, sameKeys), duplicate)
	}
	o.append(table, rows, ordinals, uint32(tx.ID()))
	return tx.spill(o, concurrentSaves)
}
