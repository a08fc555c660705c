package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Versions identifies rows as a snapshot or a later one has them, each at its position in a batch.
type Versions struct {
	IDs      []RowID
	Ordinals []int64
	// Newest receives the id of each row's newest version, which differs if somebody else has updated
	// the row since. The statement must then check its condition on that one.
	Newest []RowID
}

// Hold locks the selected rows, and returns those that it has not skipped and that have not been
// deleted, or changed by the transaction itself.
func (s *Snapshot) Hold(ctx context.Context, table *catalog.Table, v Versions, rows types.Selection, mode lock.Mode, policy lock.Policy) (types.Selection, error) {
	tx := s.tx
	rows, err := tx.locks.LockRows(ctx, v.Ordinals, rows, mode, policy)
	if errors.Is(err, lock.ErrBusy) {
		err = pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, table.Name.Name)
	}
	if err != nil {
		return nil, err
	}
	o, base := tx.overlays.get(table.Storage), tx.db.root.Load().table(table)
	held := make(types.Selection, 0, len(rows))
	for _, i := range rows {
		id := v.IDs[i]
		if v.Newest[i] = id; id < firstPrivateID && !base.parts.has(id) {
			newest, updated := s.history(table).newest(base, v.Ordinals[i])
			switch {
			case updated && mode == lock.ForKeyShare && tx.keepsKeys(table, id, base, newest):
			case tx.Isolation != ReadCommitted:
				return nil, concurrentChange(updated || mode < lock.Replace)
			case !updated:
				continue
			default:
				v.Newest[i] = newest
			}
			id = newest
		}
		if o == nil || o.has(base, id) {
			held = append(held, i)
		}
	}
	return held, nil
}

func concurrentChange(updated bool) error {
	if updated {
		return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent update")
	}
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent delete")
}

// referable returns the positions of the columns that a foreign key could refer to, by other indexes
// than those excepted.
func referable(table *catalog.Table, except []*catalog.Index) (positions []int) {
	for _, index := range table.Indexes {
		if index.Unique && !slices.Contains(except, index) {
			for _, number := range index.Columns() {
				positions = append(positions, table.Position(number))
			}
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// keepsKeys reports whether a row of the latest snapshot has the keys of its newest version.
func (tx *Tx) keepsKeys(table *catalog.Table, id RowID, base *contents, newest RowID) bool {
	seen := &tx.first.table(table).parts
	before, ok := seen.locate(id)
	after, _ := base.parts.locate(newest)
	return ok && !slices.ContainsFunc(referable(table, nil), func(position int) bool {
		values := table.Columns[position].Type.NewColumn(2)
		seen.segment(before.Part).Gather(position, values, oneRow(before.Row))
		base.parts.segment(after.Part).Gather(position, values, oneRow(after.Row))
		return values.Compare(0, values, 1) != 0
	})
}

// Lock is Hold for a change: in mode lock.Replace before Update, and lock.Remove before Delete. It
// leaves out repeats too.
func (s *Snapshot) Lock(ctx context.Context, table *catalog.Table, ids []RowID, ordinals []int64, rows types.Selection, mode lock.Mode) (Locked, error) {
	tx := s.tx
	if err := tx.buildIndexes(ctx, table); err != nil {
		return Locked{}, err
	}
	tx.newest = slices.Grow(tx.newest[:0], rows.Extent())
	newest := tx.newest[:rows.Extent()]
	rows, err := s.Hold(ctx, table, Versions{ids, ordinals, newest}, rows, mode, lock.Wait)
	if err != nil {
		return Locked{}, err
	}
	unseen := firstPrivateID // the committed rows from here on are not in the transaction's snapshot
	if tx.Isolation != ReadCommitted {
		unseen = tx.first.stored(table.Storage).nextID
	}
	room := make([]int64, 2*len(rows))
	locked := Locked{Rows: rows[:0], ids: room[:0:len(rows)], ordinals: room[len(rows):][:0], deletions: tx.deletions}
	repeats := repeatFinder(ids, rows)
	for _, i := range rows {
		switch id := ids[i]; {
		case repeats(id):
		case id >= unseen && id < firstPrivateID:
			return Locked{}, concurrentChange(true)
		case newest[i] != id:
			locked.Moved = append(locked.Moved, newest[i])
		default:
			locked.Rows, locked.ids, locked.ordinals = append(locked.Rows, i), append(locked.ids, id), append(locked.ordinals, ordinals[i])
		}
	}
	return locked, nil
}

// repeatFinder returns a function that is given each selected id in turn, and reports whether it has
// had it before. In the order of a scan, that needs no memory.
func repeatFinder(ids []RowID, rows types.Selection) func(RowID) bool {
	if slices.IsSortedFunc(rows, func(i, j int32) int { return cmp.Compare(ids[i], ids[j]) }) {
		last := RowID(-1)
		return func(id RowID) (repeat bool) {
			repeat, last = id == last, id
			return repeat
		}
	}
	seen := make(map[RowID]bool, len(rows))
	return func(id RowID) (repeat bool) {
		repeat, seen[id] = seen[id], true
		return repeat
	}
}

// lockChangedKeys makes an update that changes a key exclude those who hold the row FOR KEY SHARE.
// It reports whether no key changes.
func (tx *Tx) lockChangedKeys(ctx context.Context, table *catalog.Table, old Locked, columns []*types.Column, untouched []*catalog.Index) (same bool, _ error) {
	same = true
	for _, position := range referable(table, untouched) {
		var changed types.Selection
		before := tx.Read(table, old, position)
		for k, i := range old.Rows {
			if before.Compare(k, columns[position], int(i)) != 0 {
				changed = append(changed, int32(k))
			}
		}
		if len(changed) == 0 {
			continue
		}
		same = false
		if _, err := tx.locks.LockRows(ctx, old.ordinals, changed, lock.Remove, lock.Wait); err != nil {
			return false, err
		}
	}
	return same, nil
}
