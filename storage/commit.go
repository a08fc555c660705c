package storage

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/storage/wal"
)

// Commit publishes the transaction's changes, once they are durable unless it is Asynchronous. It ends the
// transaction even if it fails.
func (tx *Tx) Commit() error {
	defer tx.Rollback()
	if tx.overlays != nil || len(tx.changes) > 0 || len(tx.registration.changes) > 0 {
		if err := tx.commitChanges(); err != nil {
			return err
		}
	}
	switch {
	case tx.awaitsSequence && !tx.Asynchronous:
		return tx.db.store.sync(wal.Position(tx.db.sequencesLogged.Load()))
	case tx.movedSequence:
		tx.db.store.syncSoon()
	}
	return nil
}

func (tx *Tx) commitChanges() error {
	if err := tx.finishSegments(); err != nil {
		return err
	}
	before, after, err := tx.publish()
	if err != nil {
		return err
	}
	tx.db.sequences.forget(tx.changes, before.catalog, after.catalog)
	for storage, o := range tx.overlays.all() {
		if c := after.stored(storage); o.added.borrow() || c.unreviewed == 0 && tx.db.needsCompaction(o.table, c) {
			tx.db.compactLater(o.table.OID)
		}
	}
	return nil
}

// publish returns the roots before and after the commit, once readers see the latter.
func (tx *Tx) publish() (before, after *root, err error) {
	if len(tx.registration.changes) > 0 {
		return tx.publishWithRegistry()
	}
	return tx.db.advance(func(latest *root) (*root, error) { return tx.logged(latest, tx.db.store.latestRegistry.Load()) })
}

// finishSegments does the costly part of a commit, before others have to wait.
func (tx *Tx) finishSegments() error {
	for _, o := range tx.overlays.all() {
		if !o.isCurrent(tx.Catalog()) {
			continue
		}
		o.added = o.added.withTailSealed(fullTail)
		if tail := o.added.tail(); tail != nil {
			for _, c := range tail.chunks {
				thaw(c, tail.Len())
			}
		}
		if err := tx.spill(o, 0); err != nil {
			return err
		}
	}
	return tx.syncFiles()
}

// logged returns the root that has the transaction's changes, and logs them.
func (tx *Tx) logged(latest *root, registry *acl.Registry) (*root, error) {
	// A commit whose sync has failed stays in latest without its locks, so the overlay may conflict with that.
	if d := tx.db.store.durable; d != nil && latest != tx.db.root.Load() && d.log.Failure() != nil {
		return nil, d.log.Failure()
	}
	if err := tx.checkReads(latest, tx.read); err != nil {
		return nil, err
	}
	c := tx.catalogOver(latest.catalog)
	if err := tx.checkRoles(c, registry); err != nil {
		return nil, err
	}
	next := latest.with(c, tx.changes, tx.overlays)
	if tx.db.store.durable == nil {
		return next, nil
	}
	e := tx.entry(latest.catalog, next.catalog)
	if len(e.Changes) == 0 && len(e.Writes) == 0 && len(e.Registered) == 0 {
		return next, nil
	}
	position, err := tx.db.store.log(e)
	if err != nil {
		return nil, err
	}
	if len(e.Registered) == 0 && (tx.Asynchronous || e.isUnlogged(c)) {
		tx.db.store.syncSoon()
	} else {
		next.awaited = position
	}
	return next, nil
}
