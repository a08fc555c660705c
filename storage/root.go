package storage

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/wal"
)

// root is the committed state of a database. Tables are keyed by their Storage, and one without an
// entry has never had a row.
type root struct {
	catalog *catalog.Catalog
	tables  *oidMap[contents]
	serial  int64 // counts the roots before it
	// awaited is how much of the log must be durable before readers see it: up to its last synchronous commit.
	awaited wal.Position
}

var noContents = &contents{}

// stored returns the rows that are kept under a table's Storage.
func (r *root) stored(storage types.OID) *contents {
	if c := r.tables.get(storage); c != nil {
		return c
	}
	return noContents
}

// table returns the rows of a table, with the columns that it has now.
func (r *root) table(table *catalog.Table) *contents {
	c := r.stored(table.Storage)
	if c.parts.len() == 0 || c.layout.suits(table) {
		return c
	}
	conformed := *c
	conformed.layout, conformed.parts = layoutOf(table), listOf(c.parts.all().conformed(c.layout, table))
	return &conformed
}

// with returns the root after a commit whose changes have led to the catalog c.
func (r *root) with(c *catalog.Catalog, changes []catalog.Change, overlays *oidMap[overlay]) *root {
	next := r.successor()
	next.catalog = c
	for _, change := range changes {
		if old, ok := r.catalog.ByOID(change.Object.Identity().OID).(*catalog.Table); ok {
			if table, ok := c.ByOID(old.OID).(*catalog.Table); !ok || table.Storage != old.Storage {
				next.tables = next.tables.with(old.Storage, nil)
			} else if relabels(old, table) {
				next.sealTail(table)
			}
		}
	}
	for storage, o := range overlays.all() {
		if o.isCurrent(c) {
			merged := next.table(o.table).merged(o)
			merged.commits = r.stored(storage).commits + 1
			next.tables = next.tables.with(storage, merged)
		}
	}
	return next
}

// sealTail changes a root that nobody else has yet.
func (r *root) sealTail(table *catalog.Table) {
	if c := *r.stored(table.Storage); c.parts.len() > 0 {
		c.parts = listOf(c.parts.all().withTailSealed(size{}))
		r.tables = r.tables.with(table.Storage, &c)
	}
}

// successor returns a copy to make the next root of.
func (r *root) successor() *root {
	return &root{r.catalog, r.tables, r.serial + 1, r.awaited}
}

// lasting returns the root without what belongs to sessions.
func (r *root) lasting() *root {
	kept := r.catalog.WithoutTemporary()
	if kept == r.catalog {
		return r
	}
	next := &root{catalog: kept, awaited: r.awaited}
	for _, object := range kept.Objects() {
		if table, ok := object.(*catalog.Table); ok {
			next.tables = next.tables.with(table.Storage, r.tables.get(table.Storage))
		}
	}
	return next
}

// advance makes what derive returns the latest root, and publishes it once the log has caught up.
// Others may build on it while it waits, which is what lets commits share a sync.
func (db *Database) advance(derive func(latest *root) (*root, error)) (before, after *root, err error) {
	if before, after, err = db.extend(derive); err == nil {
		err = db.store.sync(after.awaited)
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

// publish shows readers a root that awaits nothing more, unless they see a later one already.
func (db *Database) publish(r *root) {
	for {
		if shown := db.root.Load(); shown.serial >= r.serial || db.root.CompareAndSwap(shown, r) {
			return
		}
	}
}
