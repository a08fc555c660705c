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
	return tx.add(ctx, table, types.Batch{Columns: columns, Rows: rows}, Locked{ordinals: tx.newOrdinals(len(rows))}, nil, func(*catalog.Index) bool { return false })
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
	// Bulky has the positions of columns with long values. Update takes those from the old rows, and needs
	// them among the new only for an index that has entries or is not untouched.
	Bulky   []int
	Indexes []*catalog.Index // those that use no column that may change
}

// Update replaces the rows that Lock returned with the rows of columns at the same positions.
func (tx *Tx) Update(ctx context.Context, table *catalog.Table, old Locked, columns []*types.Column, untouched Untouched) error {
	sameKeys, err := tx.lockChangedKeys(ctx, table, old, columns, untouched.Indexes)
	if err != nil {
		return err
	}
	inherits := func(def *catalog.Index) bool {
		return !def.Deferrable && (slices.Contains(untouched.Indexes, def) || sameKeys && def.Unique && def.IsPlain())
	}
	rows, loans := types.Batch{Columns: columns, Rows: old.Rows}, [][]loan(nil)
	if len(untouched.Bulky) > 0 {
		rows.Columns, loans = tx.keep(table, old, columns, untouched.Bulky)
	}
	if err := tx.add(ctx, table, rows, old, loans, inherits); err != nil {
		return err
	}
	tx.Delete(table, old)
	return nil
}

// keep returns the loans for the given positions, and columns that have the old values where there can be none.
func (tx *Tx) keep(table *catalog.Table, old Locked, columns []*types.Column, positions []int) ([]*types.Column, [][]loan) {
	loans := tx.lend(table, old, positions)
	for _, position := range positions {
		if loans[position] != nil {
			continue
		}
		values, spread := tx.Read(table, old, position), table.Columns[position].Type.NewColumn(0)
		spread.Reset(old.Rows.Extent())
		for k, row := range old.Rows {
			spread.Set(int(row), values, k)
		}
		columns = slices.Clone(columns)
		columns[position] = spread
	}
	return columns, loans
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
func (tx *Tx) Delete(table *catalog.Table, old Locked) {
	tx.deletions++
	tx.overlay(table).remove(old.ids)
}

// add appends rows, the k-th of which has the k-th ordinal of old, and replaces its k-th id if it has any.
// inherits selects indexes in which each row has the key of the locked row that it replaces, so that
// it has been admitted and nobody else can have it. loans are as in newRows.
func (tx *Tx) add(ctx context.Context, table *catalog.Table, rows types.Batch, old Locked, loans [][]loan, inherits func(*catalog.Index) bool) error {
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
			if inherits(def) {
				continue
			}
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
		return cmp.Or[error](tx.add(ctx, table, rows, old, loans, inherits), duplicate)
	}
	o = tx.overlay(table) // an index's expression may have taken a snapshot
	o.append(table, rows, old.ordinals, loans, uint32(tx.ID()))
	return tx.spill(o, concurrentSaves)
}
