package storage

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/wal"
)

// Commit publishes the transaction's changes, once they are durable. It ends the transaction even
// if it fails.
func (tx *Tx) Commit() error {
	defer tx.Rollback()
	if tx.overlays != nil || len(tx.changes) > 0 || len(tx.registration.changes) > 0 {
		if err := tx.commitChanges(); err != nil {
			return err
		}
	}
	if tx.movedSequence {
		return tx.db.store.sync(wal.Position(tx.db.sequencesLogged.Load()))
	}
	return nil
}

func (tx *Tx) commitChanges() error {
	if err := tx.finishSegments(); err != nil {
		return err
	}
	before, after, err := tx.advance()
	if err != nil {
		return err
	}
	tx.db.sequences.forget(tx.changes, before.catalog, after.catalog)
	for storage, o := range tx.overlays.all() {
		if c := after.stored(storage); c.unreviewed == 0 && tx.db.needsCompaction(o.table, c.parts) {
			tx.db.compactLater(o.table.OID)
		}
	}
	return nil
}

func (tx *Tx) advance() (before, after *root, err error) {
	if len(tx.registration.changes) > 0 {
		return tx.advanceWithRegistry()
	}
	return tx.db.advance(func(latest *root) (*root, error) { return tx.successor(latest, tx.db.store.latestRegistry.Load()) })
}

// finishSegments does the costly part of a commit, before others have to wait.
func (tx *Tx) finishSegments() error {
	for _, o := range tx.overlays.all() {
		if !o.isCurrent(tx.Catalog()) {
			continue
		}
		o.added = o.added.withTailSealed(fullTail)
		if err := tx.spill(o, 0); err != nil {
			return err
		}
	}
	return tx.syncFiles()
}

// isCurrent reports whether the table still exists, and has not been emptied or rewritten.
func (o *overlay) isCurrent(c *catalog.Catalog) bool {
	table, ok := c.ByOID(o.table.OID).(*catalog.Table)
	return ok && table.Storage == o.table.Storage
}

// successor returns the root that has the transaction's changes, and logs them.
func (tx *Tx) successor(latest *root, registry *acl.Registry) (*root, error) {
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
	var err error
	next.logged, err = tx.db.store.log(e)
	return next, err
}

// with returns the root after a commit whose changes have led to the catalog c.
func (r *root) with(c *catalog.Catalog, changes []catalog.Change, overlays *oidMap[overlay]) *root {
	next := r.successor()
	next.catalog = c
	for _, change := range changes {
		if old, ok := r.catalog.ByOID(change.Object.Identity().OID).(*catalog.Table); ok {
			if table, ok := c.ByOID(old.OID).(*catalog.Table); !ok || table.Storage != old.Storage {
				next.tables = next.tables.with(old.Storage, nil)
			}
		}
	}
	for storage, o := range overlays.all() {
		if o.isCurrent(c) {
			merged := r.table(o.table).merged(o)
			merged.commits = r.stored(storage).commits + 1
			next.tables = next.tables.with(storage, merged)
		}
	}
	return next
}

// successor returns a copy to make the next root of.
func (r *root) successor() *root {
	return &root{r.catalog, r.tables, r.serial + 1, r.logged}
}

// advance makes what derive returns the latest root, and publishes it once the log has caught up.
// Others may build on it while it waits, which is what lets commits share a sync.
func (db *Database) advance(derive func(latest *root) (*root, error)) (before, after *root, err error) {
	if before, after, err = db.extend(derive); err == nil {
		err = db.store.sync(after.logged)
	}
	if err == nil {
		db.publish(after)
	}
	return before, after, err
}

func (db *Database) extend(derive func(latest *root) (*root, error)) (before, after *root, err error) {
	db.store.logging.RLock()
	defer db.store.logging.RUnlock()
	db.committing.Lock()
	defer db.committing.Unlock()
	before = db.latest
	if after, err = derive(before); err == nil {
		db.latest = after
	}
	return before, after, err
}

// publish shows readers a durable root, unless they see a later one already.
func (db *Database) publish(r *root) {
	for {
		if shown := db.root.Load(); shown.serial >= r.serial || db.root.CompareAndSwap(shown, r) {
			return
		}
	}
}
