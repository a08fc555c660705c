// Package storage keeps databases: their catalogs, rows, indexes and locks. It knows no SQL text.
//
// A database is an immutable value, its root. A transaction writes to a private overlay, a
// statement reads a Snapshot of a root and an overlay, and a commit merges the overlay into the
// newest root and publishes the result. So readers never wait, and a copy of a database is a pointer.
//
// A row has two ids. Its ordinal dates from its first insert and survives UPDATE: it is the lock key
// and the tie-break of a search. Each version has a RowID, ascending in commit order, which indexes
// and deletes use. Compaction keeps both.
//
// Invariants:
//   - Nothing reachable from a root or a snapshot is written to. A tail segment grows only into
//     memory that no earlier version can see.
//   - A transaction holds the lock of each committed row that it deleted and a claim on each unique key
//     that it added, so merging its overlay cannot conflict.
//   - Locks are released only after the new root is published.
//   - No mutex is taken while another is held, except Database.committing under Store.mu, and
//     indexCache.building under claimList.mu.
package storage

import (
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// firstObjectOID leaves room for the fixed OIDs of extensions' types.
const firstObjectOID = types.FirstUserOID + 64

// Store is the databases of one server.
type Store struct {
	oids, ordinals atomic.Int64 // how many have been handed out

	mu        sync.Mutex // guards databases and their connection counts
	databases map[string]*Database
}

// Database is one database of a Store.
type Database struct {
	store       *Store
	connections int
	locks       lock.Table
	claims      claimLists
	sequences   sequences

	committing sync.Mutex // held while the next root is derived from the newest
	root       atomic.Pointer[root]
}

// root is the committed state of a database. Tables are keyed by their Storage, and one without an
// entry has never had a row.
type root struct {
	catalog *catalog.Catalog
	tables  map[types.OID]*contents
}

// NewStore returns a store without databases.
func NewStore() *Store { return &Store{databases: map[string]*Database{}} }

// CreateDatabase adds a copy of the database named template or, if that is "", an empty one.
func (s *Store) CreateDatabase(name, template string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := &root{catalog.New(), map[types.OID]*contents{}}
	if template != "" {
		source := s.databases[template]
		if source == nil {
			return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, template)
		}
		state = source.fork()
	}
	if s.databases[name] != nil {
		return pgerr.New(pgerr.DuplicateDatabase, `database "%s" already exists`, name)
	}
	db := &Database{store: s}
	db.root.Store(state)
	s.databases[name] = db
	return nil
}

func (db *Database) fork() *root {
	db.committing.Lock()
	defer db.committing.Unlock()
	newest := db.root.Load()
	forked := &root{newest.catalog, make(map[types.OID]*contents, len(newest.tables))}
	for oid, table := range newest.tables {
		forked.tables[oid] = table.fork()
	}
	return forked
}

// DropDatabase removes a database that nobody is connected to.
func (s *Store) DropDatabase(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	db, err := s.database(name)
	if err != nil {
		return err
	}
	if db.connections > 0 {
		inUse := pgerr.New(pgerr.ObjectInUse, `database "%s" is being accessed by other users`, name)
		if db.connections == 1 {
			return inUse.WithDetail("There is 1 other session using the database.")
		}
		return inUse.WithDetail("There are %d other sessions using the database.", db.connections)
	}
	delete(s.databases, name)
	return nil
}

// Connect returns a database, which cannot be dropped until Disconnect.
func (s *Store) Connect(name string) (*Database, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	db, err := s.database(name)
	if err == nil {
		db.connections++
	}
	return db, err
}

// Disconnect undoes Connect.
func (db *Database) Disconnect() {
	db.store.mu.Lock()
	defer db.store.mu.Unlock()
	db.connections--
}

func (s *Store) database(name string) (*Database, error) {
	if db := s.databases[name]; db != nil {
		return db, nil
	}
	return nil, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}
