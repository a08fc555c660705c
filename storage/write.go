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
	return tx.add(ctx, table, types.Batch{Columns: columns, Rows: rows}, Locked{ordinals: tx.newOrdinals(len(rows))}, func(*catalog.Index) bool { return false })
}

func (tx *Tx) newOrdinals(n int) []int64 {
	last, ordinals := tx.db.store.ordinals.Add(int64(n)), make([]int64, n)
	for k := range ordinals {
		ordinals[k] = last - int64(n-k)
	}
	return ordinals
}

// Untouched is what an update is known to leave as it is.
type Untouched struct {
	Columns []int            // by position
	Indexes []*catalog.Index // the unique ones that use no other column
}

// Update replaces the rows that Lock returned with the rows of columns at the same positions.
func (tx *Tx) Update(ctx context.Context, table *catalog.Table, old Locked, columns []*types.Column, untouched Untouched) error {
	sameKeys, err := tx.lockChangedKeys(ctx, table, old, columns, untouched.Indexes)
	if err != nil {
		return err
	}
	inherits := func(def *catalog.Index) bool {
		return !def.Deferrable && (slices.Contains(untouched.Indexes, def) || sameKeys && def.IsPlain())
	}
	for len(old.ids) > 0 {
		n := tx.lineUp(table, old, columns, untouched.Columns)
		if err := tx.add(ctx, table, types.Batch{Columns: columns, Rows: old.Rows[:n]}, old.First(n), inherits); err != nil {
			return err
		}
		tx.Delete(table, old.First(n))
		old = old.after(n)
	}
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

// add appends rows, the k-th of which has the k-th ordinal of old, and replaces its k-th id if it has any.
// inherits selects the unique indexes in which each row has the key of the locked row that it replaces,
// so that nobody else can have it.
func (tx *Tx) add(ctx context.Context, table *catalog.Table, rows types.Batch, old Locked, inherits func(*catalog.Index) bool) error {
	if len(rows.Rows) == 0 {
		return nil
	}
	if err := tx.buildIndexes(ctx, table); err != nil {
		return err
	}
	o, added := tx.overlay(table), make(indexSet, 0, len(table.Indexes))
	var contested []keyBatch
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
		if added = append(added, o.entriesWith(&b)); def.Unique && !inherits(def) {
			contested = append(contested, b)
		}
	}
	if len(contested) == 0 {
		tx.overlay(table).indexes = added
	} else if duplicate, err := tx.claimKeys(ctx, table, added, contested, old.ids); err != nil {
		return err
	} else if duplicate != nil {
		rows.Rows = rows.Rows[:slices.Index(rows.Rows, int32(duplicate.Row))]
		return cmp.Or[error](tx.add(ctx, table, rows, old, inherits), duplicate)
	}
	o = tx.overlay(table) // an index's expression may have taken a snapshot
	o.append(table, rows, old.ordinals, uint32(tx.ID()))
	return tx.spill(o, concurrentSaves)
}
