package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
	"github.com/pgflat/pgflat/storage/lock"
)

// DuplicateKey is the error for a row that would repeat the value of a unique index.
type DuplicateKey struct {
	Table *catalog.Table
	Index *catalog.Index
	Keys  []*types.Column // hold the value, at Row
	Row   int             // in the caller's columns, if it gave any
}

func (d *DuplicateKey) Error() string { return "duplicate value in " + d.Index.Name.Name }

// keyBatch is the entries of one index for a batch of rows, the k-th of which has the id first+k.
type keyBatch struct {
	def   *catalog.Index
	keys  types.Batch
	rows  types.Selection
	first RowID
	run   *index.Run
	older entries // of the rows that the transaction added before
}

// prepareKeys returns the entries for rows that are to be added next.
func (tx *Tx) prepareKeys(ctx context.Context, table *catalog.Table, def *catalog.Index, rows types.Batch) (b keyBatch, err error) {
	o := tx.overlay(table)
	b = keyBatch{def: def, rows: rows.Rows, first: o.nextID}
	if b.older, err = tx.privateEntries(ctx, o, def); err != nil {
		return b, err
	}
	if b.keys, err = tx.keysOf(table, def, rows); err != nil {
		return b, err
	}
	k := 0
	b.run = index.NewRun(def.Keys, b.keys, func(row int32) int64 {
		for rows.Rows[k] != row {
			k++
		}
		return b.first + RowID(k)
	})
	return b, nil
}

// turn returns the place in the batch of an entry's row.
func (b *keyBatch) turn(i int) int { return int(b.run.ID(i) - b.first) }

// isFree reports whether an entry's key conflicts with no other.
func (b *keyBatch) isFree(i int) bool { return hasDistinctNull(b.def, b.keys, int(b.rows[b.turn(i)])) }

// obstacle is what keeps a row of a batch from having its key.
type obstacle struct {
	turn int
	// guard is set if another transaction has claimed the key. Otherwise holder is the row that has it.
	guard  lock.Subject
	holder RowID
}

// obstacles calls visit for all that keeps the rows of b from their keys, but for each other. The
// caller holds the mutex of the table's claims, and has read base under it.
func (tx *Tx) obstacles(ctx context.Context, o *overlay, base *contents, b *keyBatch, visit func(obstacle)) error {
	committed, err := tx.committedEntries(ctx, base, o.table, b.def)
	if err != nil {
		return err
	}
	for _, c := range tx.db.claims.of(o.table.Storage).claims {
		if theirs, ok := c.indexes.find(b.def); ok && c.tx != tx {
			b.run.Matches(theirs.runs, b.isFree, func(i int, _ RowID) { visit(obstacle{turn: b.turn(i), guard: c.guard}) })
		}
	}
	for _, runs := range [...]index.Runs{b.older.runs, committed} {
		b.run.Matches(runs, b.isFree, func(i int, id RowID) {
			if (id >= firstPrivateID || base.parts.has(id)) && o.has(base, id) {
				visit(obstacle{turn: b.turn(i), holder: id})
			}
		})
	}
	return nil
}

// stands waits until an obstacle is settled, and reports whether it is a row that is there to stay.
// base is where it was found.
func (tx *Tx) stands(ctx context.Context, table *catalog.Table, base *contents, ob obstacle) (bool, error) {
	switch {
	case ob.guard != noGuard:
		return false, tx.outwait(ctx, ob.guard)
	case ob.holder >= firstPrivateID:
		return true, nil
	}
	at, _ := base.parts.locate(ob.holder)
	if err := tx.outwaitRow(ctx, base.parts.segment(at.Part).Ordinals[at.Row]); err != nil {
		return false, err
	}
	return tx.db.root.Load().stored(table.Storage).parts.has(ob.holder), nil
}

// claimKeys makes extended the overlay's entries, unless a row of batches repeats a key. As in PostgreSQL,
// a key must be free when its row's turn comes, by when replaced[:turn+1] have given up theirs.
func (tx *Tx) claimKeys(ctx context.Context, table *catalog.Table, extended indexSet, batches []keyBatch, replaced []RowID) (*DuplicateKey, error) {
	if tx.guard == noGuard {
		guard := tokenOf(guardLock{tx, tx.epoch})
		if err := tx.own(ctx, guard); err != nil {
			return nil, err
		}
		tx.guard = guard
	}
	o := tx.overlay(table)
	if !slices.Contains(tx.claimed, table.Storage) {
		tx.claimed = append(tx.claimed, table.Storage)
	}
	for {
		var found *contents
		var first firstObstacle
		err := tx.underClaims(o.table, func(list *claimList, base *contents) (err error) {
			found = base
			if first, err = tx.firstObstacle(ctx, o, base, batches, replaced); err == nil && first.batch == nil {
				o.indexes, o.guard, o.suspects = extended, tx.guard, append(o.suspects, first.suspects...)
				list.set(tx, table.Storage, o)
				tx.defersKeys = tx.defersKeys || len(o.suspects) > 0
			}
			return err
		})
		if err != nil || first.batch == nil {
			return nil, err
		}
		stands, err := tx.stands(ctx, o.table, found, first.obstacle)
		if b := first.batch; stands || err != nil {
			return &DuplicateKey{table, b.def, b.keys.Columns, int(b.rows[first.turn])}, err
		}
	}
}

// firstObstacle is the obstacle to the earliest row that has one.
type firstObstacle struct {
	obstacle
	batch    *keyBatch // nil if there is none
	suspects []suspect // the obstacles in deferrable indexes, which do not count
}

func (tx *Tx) firstObstacle(ctx context.Context, o *overlay, base *contents, batches []keyBatch, replaced []RowID) (first firstObstacle, _ error) {
	for i := range batches {
		b := &batches[i]
		visit := func(ob obstacle) {
			switch left := replaced[:min(ob.turn+1, len(replaced))]; {
			case ob.guard == noGuard && len(left) > 0 && (left[len(left)-1] == ob.holder || slices.Contains(left, ob.holder)):
			case b.def.Deferrable:
				first.suspects = append(first.suspects, suspect{b.def.OID, b.first + RowID(ob.turn)})
			case first.batch == nil || ob.turn < first.turn:
				first.obstacle, first.batch = ob, b
			}
		}
		if err := tx.obstacles(ctx, o, base, b, visit); err != nil {
			return first, err
		}
		for e := range b.run.Len() {
			if b.run.Repeats(e) && !b.isFree(e) {
				visit(obstacle{turn: b.turn(e), holder: b.run.ID(e - 1)})
			}
		}
	}
	return first, nil
}

// entriesWith returns the overlay's entries of an index and those of a batch. The last entry for each key
// stays even if its row is deleted, as a return to a savepoint may bring the row back.
func (o *overlay) entriesWith(b *keyBatch) entries {
	var dead index.Dead
	if o.deaths() > len(o.deleted) {
		dead = func(id RowID) bool { return id < o.nextID && o.added.lacks(id) }
	}
	return entries{storage: b.def.Storage, runs: b.older.runs.With(dead, 0, b.run)}
}
