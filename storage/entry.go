package storage

import (
	"sync"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/wal"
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
	IDs     RowID // how many it has used
	Serials int64 // how many the table has used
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
			e.Writes = append(e.Writes, tableWrite{o.table.OID, o.deleted, o.added, o.nextID - firstPrivateID, o.serials.Load()})
		}
	}
	return e
}

func lasts(object catalog.Object) bool { return object != nil && !object.Identity().IsTemporary() }

// apply carries out an entry other than a live commit. db is nil if the entry creates it, or is about none.
func (s *Store) apply(e *entry, db *Database) {
	if len(e.Registered) > 0 {
		s.setRegistry(s.latestRegistry.Load().With(e.Registered...))
	}
	switch {
	case e.Create != nil:
		state := &root{catalog: catalog.New()}
		if e.Create.Template != "" {
			state = s.databases[e.Create.Template].latest.lasting()
		}
		s.addDatabase(DatabaseInfo{OID: e.Database, Name: e.Create.Name}, state, e.Sequences)
	case db == nil:
	case e.Describe != nil:
		delete(s.databases, db.Name)
		db.Name, s.databases[e.Describe.Name] = e.Describe.Name, db
	case e.Drop:
		delete(s.databases, db.Name)
		db.dropped.Store(true)
		s.setRegistry(s.latestRegistry.Load().WithoutDatabase(db.OID))
	case e.Sequences != nil:
		db.sequences.restore(e.Sequences)
	default:
		db.redo(e)
	}
}

// redo repeats a commit.
func (db *Database) redo(e *entry) {
	before, after := db.latest.catalog, db.latest.catalog
	if len(e.Changes) > 0 {
		// All old versions go first, because objects may have swapped their names.
		var drops []catalog.Change
		for _, change := range e.Changes {
			drops = append(drops, catalog.Change{Object: change.Object, Drop: true})
		}
		after = before.With(append(drops, e.Changes...)...)
	}
	var overlays *oidMap[overlay]
	for _, w := range e.Writes {
		table := after.ByOID(w.Table).(*catalog.Table)
		overlays = overlays.with(table.Storage, &overlay{
			table: table, added: w.Added, nextID: firstPrivateID + w.IDs, serials: counterAt(w.Serials), deleted: w.Deleted,
		})
	}
	db.latest = db.latest.with(after, e.Changes, overlays)
	db.root.Store(db.latest)
	db.sequences.forget(e.Changes, before, after)
}

var entryBuffers = sync.Pool{New: func() any { return new(make([]byte, wal.FrameSize)) }}

// log appends an entry without waiting for the disk. The caller holds mu or shares logging.
func (s *Store) log(e *entry) (wal.Position, error) {
	if s.durable == nil {
		return 0, nil
	}
	e.Counters = s.counters()
	buffer := entryBuffers.Get().(*[]byte)
	record, err := graph.Append(s.durable.codec, (*buffer)[:wal.FrameSize], e)
	if err != nil {
		return 0, err
	}
	*buffer = record
	defer entryBuffers.Put(buffer)
	s.durable.owe(int64(len(record)))
	return s.durable.log.Append(record)
}

// sync returns once the log is durable up to a position.
func (s *Store) sync(through wal.Position) error {
	if s.durable == nil {
		return nil
	}
	return s.durable.log.Sync(through)
}

func (db *Database) logSequence(storage types.OID, state catalog.SequenceState) error {
	db.store.logging.RLock()
	defer db.store.logging.RUnlock()
	position, err := db.store.log(&entry{Database: db.OID, Sequences: sequenceStates{storage: state}})
	if err == nil {
		db.sequencesLogged.Store(uint64(position))
	}
	return err
}
