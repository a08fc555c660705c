package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// The other writers of a database wait for what a commit does to an index. So it merges and purges only
// short runs, and leaves the long ones to compaction.

// longRun is how many entries take about a millisecond to purge.
const longRun = 1 << 14

// with returns e with newer runs, whose ids move by shift.
func (e entries) with(newer index.Runs, shift RowID, dead index.Dead) entries {
	if e.stale == 0 {
		e.runs = e.runs.WithBelow(longRun, nil, shift, newer...)
		return e
	}
	before := e.runs.Len() + newer.Len()
	e.runs = e.runs.WithBelow(longRun, dead, shift, newer...).Skipping(dead)
	if e.stale -= before - e.runs.Len(); e.runs.Len() < longRun && e.needsPurge() {
		e.runs, e.stale = e.runs.Compacted(dead), 0
	}
	return e
}

// needsPurge reports whether the entries of deleted rows are a large part of the whole, or have cost
// readers more than dropping them does.
func (e entries) needsPurge() bool {
	const slack = 64
	size := e.runs.Len()
	return e.stale > size/4+slack || e.stale > 0 && e.runs.Misses() > 2*size
}

func (e entries) needsUpkeep() bool { return e.needsPurge() || e.runs.Unmerged() < len(e.runs) }

// keepUpIndex merges or purges one index of a table, and reports whether any needed that.
func (db *Database) keepUpIndex(oid types.OID) (bool, error) {
	db.compactor.rewriting.Lock()
	defer db.compactor.rewriting.Unlock()
	tx := db.Begin() // which holds the files of the runs
	defer tx.Rollback()
	r := db.root.Load()
	table, ok := r.catalog.ByOID(oid).(*catalog.Table)
	if !ok || db.dropped.Load() {
		return false, nil
	}
	c := r.stored(table.Storage)
	at := slices.IndexFunc(c.builtIndexes(), entries.needsUpkeep)
	if at < 0 {
		return false, nil
	}
	old := c.builtIndexes()[at]
	from, forgotten := 0, old.stale
	var tidy index.Runs
	if old.needsPurge() {
		tidy = old.runs.Compacted(c.parts.lacks)
	} else {
		from = old.runs.Unmerged()
		tidy = old.runs[from:].Merged(c.parts.lacks)
		forgotten = old.runs[from:].Len() - tidy.Len()
	}
	return true, db.reviseIndexes(table, func(now *contents) *indexCache {
		built := slices.Clone(now.builtIndexes())
		for i := range built {
			if e := &built[i]; e.storage == old.storage && e.runs.StartsWith(old.runs[:from]) {
				e.runs = slices.Concat(e.runs[:from], tidy).WithBelow(longRun, nil, 0, e.runs[from:].Since(old.runs[from:], c.nextID)...)
				e.stale = max(0, e.stale-forgotten)
			}
		}
		return newIndexCache(built, now.filedIndexes())
	})
}
