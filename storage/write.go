package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// DuplicateKey is the error for a row that would repeat the value of a unique key.
type DuplicateKey struct {
	Key catalog.Key
	Row int // in the caller's columns
}

func (d *DuplicateKey) Error() string { return "duplicate value of " + d.Key.Name }

// The subjects of row and key locks.
type (
	rowLock struct{ ordinal int64 }
	keyLock struct {
		table types.OID
		key   int
		value string
	}
)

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
	locks := make([]lockKey, 0, len(values))
	for _, value := range values {
		if value != "" {
			locks = append(locks, keyOf(keyLock{table.OID, key, value}))
		}
	}
	return tx.db.locks.own(ctx, &tx.locker, locks...)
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
		if err := tx.db.locks.outwait(ctx, &tx.locker, keyOf(rowLock{base.parts.ordinal(at)})); err != nil {
			return false, err
		}
		if tx.db.root.Load().table(o.table).parts.has(holder) {
			return false, nil
		}
	}
}

// Locked is rows that a transaction may change.
type Locked struct {
	Rows types.Selection // those of the selection given to Lock
	// Moved holds the newest versions of rows that others have updated since the statement's
	// snapshot. They are locked too; the statement must check its condition on them afresh.
	Moved []RowID

	ids      []RowID
	ordinals []int64
}

// Lock locks the selected rows, given by id and ordinal. It leaves out repeats, and rows that have
// been deleted or updated, by the transaction itself or by another.
func (tx *Tx) Lock(ctx context.Context, table *catalog.Table, ids []RowID, ordinals []int64, rows types.Selection) (Locked, error) {
	locks := make([]lockKey, len(rows))
	for k, i := range rows {
		locks[k] = keyOf(rowLock{ordinals[i]})
	}
	if err := tx.db.locks.own(ctx, &tx.locker, locks...); err != nil {
		return Locked{}, err
	}
	var locked Locked
	o, base := tx.overlay(table), tx.db.root.Load().table(table)
	seen := make(map[RowID]bool, len(rows))
	for _, i := range rows {
		switch id := ids[i]; {
		case seen[id]:
		case o.has(base, id):
			seen[id] = true
			locked.Rows, locked.ids, locked.ordinals = append(locked.Rows, i), append(locked.ids, id), append(locked.ordinals, ordinals[i])
		case id >= firstPrivateID || base.parts.has(id): // the transaction's own doing
		default:
			newest, updated := base.newest.Get(ordinals[i])
			if tx.Isolation != ReadCommitted {
				return Locked{}, concurrentChange(updated)
			}
			if updated {
				locked.Moved = append(locked.Moved, newest)
			}
		}
	}
	return locked, nil
}

func concurrentChange(updated bool) error {
	if updated {
		return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent update")
	}
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent delete")
}

// First returns the first n of the rows.
func (l Locked) First(n int) Locked {
	return Locked{Rows: l.Rows[:n], ids: l.ids[:n], ordinals: l.ordinals[:n]}
}
