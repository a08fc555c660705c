package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

type sequenceStates = map[types.OID]catalog.SequenceState

// entry is a record of the log. It is about one database, or about the registry alone.
type entry struct {
	Counters counters
	Database types.OID

	Create   *creation
	Describe *DatabaseInfo
	Drop     bool

	Registered []acl.Change
	Changes    []catalog.Change
	Writes     []tableWrite
	Sequences  sequenceStates
}

// counters is how many OIDs, ordinals and transaction ids had been handed out. Each entry carries them, so none that
// is on disk is handed out again.
type counters struct{ OIDs, Ordinals, Transactions int64 }

func (s *Store) counters() counters {
	return counters{s.oids.Load(), s.ordinals.Load(), s.transactions.Load()}
}

func (s *Store) raiseCounters(to counters) {
	s.oids.Store(max(s.oids.Load(), to.OIDs))
	s.ordinals.Store(max(s.ordinals.Load(), to.Ordinals))
	s.transactions.Store(max(s.transactions.Load(), to.Transactions))
}

type creation struct{ Name, Template string }

// tableWrite is what recovery needs of an overlay.
type tableWrite struct {
	Table   types.OID
	Deleted []RowID
	Added   Parts
	Tail    *loggedTail // if set, the last of the added parts
	IDs     RowID       // how many it has used
	Serials int64       // how many the table has used
}

// entry returns what the log must hold of a commit that turns one catalog into another.
func (tx *Tx) entry(before, after *catalog.Catalog) *entry {
	e := &entry{Database: tx.db.OID, Registered: tx.registration.changes}
	// Only the outcome for each object counts. It may have been moved into or out of a session's schema.
	seen := make(map[types.OID]bool, len(tx.changes))
	for _, change := range tx.changes {
		oid := change.Object.Identity().OID
		if seen[oid] {
			continue
		}
		seen[oid] = true
		if now := after.ByOID(oid); lasts(now) {
			e.Changes = append(e.Changes, catalog.Change{Object: now})
		} else if old := before.ByOID(oid); lasts(old) {
			e.Changes = append(e.Changes, catalog.Change{Object: old, Drop: true})
		}
	}
	for _, o := range tx.overlays.all() {
		changesRows := len(o.deleted) > 0 || o.nextID > firstPrivateID
		if (changesRows || seen[o.table.OID]) && o.isCurrent(after) && lasts(o.table) {
			w := tableWrite{Table: o.table.OID, Deleted: o.deleted, Added: o.added, IDs: o.nextID - firstPrivateID, Serials: o.serials.Load()}
			if w.Tail = logTail(o.added.tail(), after.ByOID(w.Table).(*catalog.Table)); w.Tail != nil {
				w.Added = w.Added[:len(w.Added)-1]
			}
			e.Writes = append(e.Writes, w)
		}
	}
	return e
}

// isUnlogged reports whether a commit changes nothing but the rows of unlogged tables.
func (e *entry) isUnlogged(c *catalog.Catalog) bool {
	return len(e.Changes) == 0 && !slices.ContainsFunc(e.Writes, func(w tableWrite) bool { return !c.ByOID(w.Table).(*catalog.Table).Unlogged })
}

func lasts(object catalog.Object) bool { return object != nil && !object.Identity().IsTemporary() }
