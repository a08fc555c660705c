package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// DuplicateKey is the error for a row that would repeat the value of a unique key.
type DuplicateKey struct {
	Key catalog.Key
	Row int // in the caller's columns
}

func (d *DuplicateKey) Error() string { return "duplicate value of " + d.Key.Name }

type keyLock struct {
	table types.OID
	key   int
	value string
}

// Insert adds the selected rows of columns, of which there is one for each of the table's.
func (tx *Tx) Insert(ctx context.Context, table *catalog.Table, columns []*types.Column, rows types.Selection) error {
	last := tx.db.store.ordinals.Add(int64(len(rows)))
	ordinals := make([]int64, len(rows))
	for k := range ordinals {
		ordinals[k] = last - int64(len(rows)-k)
	}
	return tx.add(ctx, table, columns, rows, ordinals, nil)
}

// Update replaces the rows that Lock returned with the rows of columns at the same positions.
func (tx *Tx) Update(ctx context.Context, table *catalog.Table, old Locked, columns []*types.Column) error {
	o := tx.overlay(table)
	for k := range old.ids {
		o.replacements = append(o.replacements, o.nextID+RowID(k))
	}
	if err := tx.add(ctx, table, columns, old.Rows, old.ordinals, old.ids); err != nil {
		return err
	}
	o.remove(old.ids)
	return nil
}

// Delete removes the rows that Lock returned.
func (tx *Tx) Delete(table *catalog.Table, old Locked) { tx.overlay(table).remove(old.ids) }

// add appends rows, the k-th of which replaces replaced[k] if there is one.
func (tx *Tx) add(ctx context.Context, table *catalog.Table, columns []*types.Column, rows types.Selection, ordinals []int64, replaced []RowID) error {
	o := tx.overlay(table)
	keys := make([][]string, len(table.Keys))
	for i, key := range table.Keys {
		keys[i] = encodeKeys(keyColumns(key, columns), rows)
		if err := tx.lockKeys(ctx, table, i, keys[i]); err != nil {
			return err
		}
	}
	first := o.nextID
	o.added = o.added.extended(table, columns, rows, ordinals, first, rowsPerSegment(table))
	o.nextID += RowID(len(rows))
	// As in PostgreSQL, a row's key must be free when its turn comes, not only by the end.
	for k, row := range rows {
		for i, key := range table.Keys {
			if keys[i][k] == "" {
				continue
			}
			taken, err := tx.takeKey(ctx, o, i, keys[i][k], first+RowID(k), replaced[:min(k+1, len(replaced))])
			if err != nil {
				return err
			}
			if !taken {
				return &DuplicateKey{key, int(row)}
			}
		}
	}
	return nil
}

func (tx *Tx) lockKeys(ctx context.Context, table *catalog.Table, key int, values []string) error {
	for _, value := range values {
		if value == "" {
			continue
		}
		if err := tx.own(ctx, tokenOf(keyLock{table.OID, key, value})); err != nil {
			return err
		}
	}
	return nil
}

// takeKey indexes row id under a locked value, and reports false if a row has it that is not leaving.
func (tx *Tx) takeKey(ctx context.Context, o *overlay, key int, value string, id RowID, leaving []RowID) (bool, error) {
	stays := func(base *contents, holder RowID) bool {
		// The likeliest holder is the row's own previous version, which comes last.
		if n := len(leaving); n > 0 && leaving[n-1] == holder {
			return false
		}
		return o.has(base, holder) && !slices.Contains(leaving, holder)
	}
	if holder, ok := o.indexes[key].Load(value, id); ok && stays(nil, holder) {
		return false, nil
	}
	for {
		base := tx.db.root.Load().table(o.table)
		holder, ok := lookup(base.indexes, key, value)
		if !ok || !stays(base, holder) {
			return true, nil
		}
		// Somebody may be deleting the holder.
		at, _ := base.parts.locate(holder)
		if err := tx.outwaitRow(ctx, base.parts.ordinal(at)); err != nil {
			return false, err
		}
		if tx.db.root.Load().table(o.table).parts.has(holder) {
			return false, nil
		}
	}
}
