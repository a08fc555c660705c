package storage

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/lock"
)

// Database is one database of a Store.
type Database struct {
	DatabaseInfo
	store       *Store
	connections int
	dropped     atomic.Bool
	locks       lock.Table
	claims      claimLists
	sequences   sequences
	// sequencesLogged is the position of the latest entry about a sequence.
	sequencesLogged atomic.Uint64
	compactor       compactor

	committing sync.Mutex // guards latest
	// latest is what the next commit builds on. It is ahead of root while commits wait for the disk.
	latest *root
	root   atomic.Pointer[root]
}

// DatabaseInfo is what a store knows of a database besides its contents.
type DatabaseInfo struct {
	OID  types.OID
	Name string
}

func (s *Store) addDatabase(info DatabaseInfo, state *root, sequences sequenceStates) {
	db := &Database{DatabaseInfo: info, store: s, latest: state}
	db.root.Store(state)
	db.sequences.restore(sequences)
	if s.durable != nil {
		db.sequences.log = db.logSequence
	}
	s.databases[info.Name] = db
}

// Databases describes every database, oldest first.
func (s *Store) Databases() (all []DatabaseInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, db := range s.sorted() {
		all = append(all, db.DatabaseInfo)
	}
	return all
}

// DatabaseOID returns the OID of the database with a name, or 0.
func (s *Store) DatabaseOID(name string) types.OID {
	s.mu.Lock()
	defer s.mu.Unlock()
	if db := s.databases[name]; db != nil {
		return db.OID
	}
	return 0
}

func (s *Store) sorted() []*Database {
	return slices.SortedFunc(maps.Values(s.databases), func(a, b *Database) int { return cmp.Compare(a.OID, b.OID) })
}

// CreateDatabase adds a copy of the database named template or, if that is "", an empty one.
// It gives record its OID.
func (s *Store) CreateDatabase(name, template string, record acl.Database) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latestRegistry.Load().Role(record.Owner) == nil {
		return acl.ErrConcurrent
	}
	record.OID = s.newOID()
	e := entry{Database: record.OID, Create: &creation{Name: name, Template: template}, Registered: []acl.Change{{Record: &record}}}
	if template != "" {
		source := s.databases[template]
		if source == nil {
			return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, template)
		}
		source.committing.Lock() // so that the log says which commits the copy has
		defer source.committing.Unlock()
		e.Sequences = source.sequences.states(true)
	}
	if err := s.checkFree(name); err != nil {
		return err
	}
	if err := s.administer(&e, nil); err != nil {
		return err
	}
	s.databases[name].inheritLoans()
	return nil
}

func (s *Store) checkFree(name string) error {
	if s.databases[name] != nil {
		return pgerr.New(pgerr.DuplicateDatabase, `database "%s" already exists`, name)
	}
	return nil
}

// DropDatabase removes a database that nobody is connected to.
func (s *Store) DropDatabase(name string) error {
	return s.alter(name, &entry{Drop: true}, (*Database).checkUnused)
}

// RenameDatabase renames a database that nobody is connected to.
func (s *Store) RenameDatabase(name, to string) error {
	e := &entry{}
	return s.alter(name, e, func(db *Database) error {
		e.Describe = &DatabaseInfo{db.OID, to}
		return cmp.Or(s.checkFree(to), db.checkUnused())
	})
}

// alter carries out an entry about an existing database, unless prepare fails.
func (s *Store) alter(name string, e *entry, prepare func(*Database) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	db, err := s.database(name)
	if err != nil {
		return err
	}
	if err := prepare(db); err != nil {
		return err
	}
	e.Database = db.OID
	return s.administer(e, db)
}

// administer logs and applies an entry about a database as a whole. The caller holds mu, which
// keeps checkpoints away.
func (s *Store) administer(e *entry, db *Database) error {
	position, err := s.log(e)
	if err == nil {
		err = s.sync(position)
	}
	if err == nil {
		err = s.apply(e, db)
	}
	return err
}

func (db *Database) checkUnused() error {
	inUse := pgerr.New(pgerr.ObjectInUse, `database "%s" is being accessed by other users`, db.Name)
	switch db.connections {
	case 0:
		return nil
	case 1:
		return inUse.WithDetail("There is 1 other session using the database.")
	}
	return inUse.WithDetail("There are %d other sessions using the database.", db.connections)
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
