package storage

import (
	"context"
	"errors"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Locked is the result of Lock.
type Locked struct {
	Rows types.Selection // those of the selection given to Lock that are still the newest versions
	// Moved holds the newest versions of rows that others have updated since the statement's
	// snapshot. They are locked too; the statement must check its condition on them afresh.
	Moved []RowID

	ids      []RowID
	ordinals []int64
}

// Lock locks the selected rows, given by id and ordinal: in mode lock.Replace for Update, and
// lock.Remove for Delete. It leaves out repeats, and rows that have been deleted or updated, by the
// transaction itself or by another.
func (tx *Tx) Lock(ctx context.Context, table *catalog.Table, ids []RowID, ordinals []int64, rows types.Selection, mode lock.Mode) (Locked, error) {
	rows, err := tx.lockRows(ctx, table, ordinals, rows, mode, lock.Wait)
	if err != nil {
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

func (tx *Tx) lockRows(ctx context.Context, table *catalog.Table, ordinals []int64, rows types.Selection, mode lock.Mode, policy lock.Policy) (types.Selection, error) {
	rows, err := tx.locks.LockRows(ctx, ordinals, rows, mode, policy)
	if errors.Is(err, lock.ErrBusy) {
		return nil, pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, table.Name.Name)
	}
	return rows, err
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
