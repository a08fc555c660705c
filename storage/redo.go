package storage

import (
	"github.com/pgflat/pgflat/storage/catalog"
)

// apply carries out an entry other than a live commit. db is nil if the entry creates it, or is about none.
func (s *Store) apply(e *entry, db *Database) error {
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
		return db.redo(e)
	}
	return nil
}

// redo repeats a commit.
func (db *Database) redo(e *entry) error {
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
		if w.Tail != nil {
			tail, err := w.Tail.load(table)
			if err != nil {
				return err
			}
			w.Added = append(w.Added, tail)
		}
		overlays = overlays.with(table.Storage, &overlay{
			table: table, added: w.Added, nextID: firstPrivateID + w.IDs, serials: counterAt(w.Serials), deleted: w.Deleted,
		})
	}
	db.latest = db.latest.with(after, e.Changes, overlays)
	db.root.Store(db.latest)
	db.sequences.forget(e.Changes, before, after)
	return nil
}
