package storage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// entries is the entries of one index for some rows. They are derived data: whoever first needs them
// builds those that no file has from the rows, and each write then keeps them complete.
type entries struct {
	storage types.OID // of the index
	runs    index.Runs
	stale   int // an upper bound on how many are of deleted rows
}

type indexSet []entries

func (s indexSet) find(def *catalog.Index) (entries, bool) {
	if i := s.position(def); i >= 0 {
		return s[i], true
	}
	return entries{storage: def.Storage}, false
}

func (s indexSet) position(def *catalog.Index) int {
	for i := range s {
		if s[i].storage == def.Storage {
			return i
		}
	}
	return -1
}

// indexCache is the entries that have been built for the committed rows of a table. Contents with
// the same live rows may share one.
type indexCache struct {
	building  sync.Mutex // held while built is extended
	built     atomic.Pointer[indexSet]
	inherited indexSet // what built is at first, after a commit
	// filed has the borrowed runs of built, and keeps their files.
	filed []filedIndex
}

func newIndexCache(built indexSet, filed []filedIndex) *indexCache {
	cache := &indexCache{inherited: built, filed: filed}
	cache.built.Store(&cache.inherited)
	return cache
}

func (c *contents) builtIndexes() indexSet {
	if c.parts.len() == 0 {
		return nil
	}
	return *c.indexes.built.Load()
}

// committedEntries returns the entries for the rows of c.
func (tx *Tx) committedEntries(ctx context.Context, c *contents, table *catalog.Table, def *catalog.Index) (index.Runs, error) {
	if c.parts.len() == 0 {
		return nil, nil
	}
	known := c.builtIndexes()
	if i := known.position(def); i >= 0 {
		return known[i].runs, nil
	}
	if tx.buildsIndex {
		return nil, pgerr.New(pgerr.ObjectInUse, `cannot access index "%s" while an index is being built`, def.Name.Name)
	}
	for !c.indexes.building.TryLock() {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(time.Millisecond):
		}
	}
	tx.buildsIndex = true
	defer func() {
		c.indexes.building.Unlock()
		tx.buildsIndex = false
	}()
	e, ok := c.builtIndexes().find(def)
	if ok {
		return e.runs, nil
	}
	e, err := tx.firstEntries(ctx, c, table, def)
	if err != nil {
		return nil, err
	}
	built := append(slices.Clip(c.builtIndexes()), e)
	c.indexes.built.Store(&built)
	return e.runs, nil
}

// buildIndexes precedes a write, so that its commit keeps the entries up. Otherwise steady commits
// could make every reader build them again.
func (tx *Tx) buildIndexes(ctx context.Context, table *catalog.Table) error {
	for _, def := range table.Indexes {
		if _, ok := tx.db.root.Load().stored(table.Storage).builtIndexes().find(def); ok || !def.HasEntries() {
			continue
		}
		if _, err := tx.committedEntries(ctx, tx.db.root.Load().table(table), table, def); err != nil {
			return err
		}
	}
	return nil
}

// privateEntries returns the entries for the rows that an overlay has added.
func (tx *Tx) privateEntries(ctx context.Context, o *overlay, def *catalog.Index) (_ entries, err error) {
	e, ok := o.indexes.find(def)
	if !ok && len(o.added) > 0 {
		e.runs, err = tx.build(ctx, o.added, o.table, def)
	}
	return e, err
}

// mergedIndexes returns the entries for the rows of c with the changes of o, whose ids
// have moved by shift. It leaves out an index that either has not built.
func (c *contents) mergedIndexes(o *overlay, dead index.Dead, shift RowID) *indexCache {
	cache, deaths := newIndexCache(make(indexSet, 0, len(o.table.Indexes)), c.filedIndexes()), o.deaths()
	for _, def := range o.table.Indexes {
		e, hasOld := c.builtIndexes().find(def)
		added, hasNew := o.indexes.find(def)
		if def.HasEntries() && (hasOld || c.parts.len() == 0) && (hasNew || len(o.added) == 0) {
			e.stale += deaths
			cache.inherited = append(cache.inherited, e.with(added.runs, shift, dead))
		}
	}
	return cache
}
