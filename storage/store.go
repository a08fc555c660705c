// Package storage keeps databases: their catalogs, rows, indexes and locks. It knows no SQL text.
//
// A database is an immutable value, its root. A transaction writes to a private overlay, a
// statement reads a Snapshot of a root and an overlay, and a commit merges the overlay into the
// newest root and publishes the result. So readers never wait, and a copy of a database is a pointer.
//
// A row has two ids. Its ordinal dates from its first insert and survives UPDATE: it is the lock key
// and the tie-break of a search. Each version has a RowID, ascending in commit order, which indexes
// and deletes use. Compaction keeps both, so it needs no entry in the log. Clients see neither: a
// version's ctid and xmin are its origin, which a commit leaves alone too.
//
// The entries of an index are derived from the rows when first needed, kept up by each commit, and
// moved to files in the background. Writers of a table see the unique keys that the others have yet to
// commit, and wait for those.
//
// An update borrows the long values that it leaves alone from the old version of the row; loan.go says how.
//
// A write goes from Snapshot.Lock, or Tx.Holders for an upsert, through Tx.add, which claims its keys and
// extends the overlay, to Tx.Commit. That derives the next root, logs an entry, waits for the sync and publishes.
//
// On disk a store is a checkpoint of its roots, a log of what has happened since, and a mapped file
// for each large segment or run of entries, to which both refer. docs/storage-format.md has the bytes.
//
// Invariants:
//   - Nothing reachable from a root or a snapshot is written to. A tail segment grows only into
//     memory that no earlier version can see.
//   - A transaction holds the lock of each committed row that it deleted and a claim on each unique key
//     that it added, so merging its overlay cannot conflict.
//   - A root is published only once the entries of its synchronous commits are durable, and locks are
//     released after that. The log is in commit order, so a crash loses only the last asynchronous ones.
//   - A file is durable before anything refers to it, is removed only after a checkpoint that does not,
//     and stays mapped until every transaction that could have seen it has ended.
//   - Rows are read under disk.Reading, because damage to a file shows only when it is read.
//   - Mutexes are taken in the order Store.mu, Store.logging, Database.committing; and
//     claimList.mu, indexCache.building.
package storage

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/lock"
)

// firstObjectOID leaves room for the fixed OIDs of extensions' types.
const firstObjectOID = types.FirstUserOID + 64

// Store is the databases of one server.
type Store struct {
	oids, ordinals, transactions atomic.Int64 // how many have been handed out
	logger                       *slog.Logger // for failures in the background
	durable                      *durability  // nil for a store in memory

	loanTerm time.Duration // the constant, but in tests

	mu        sync.Mutex // guards databases, and their names and connection counts
	databases map[string]*Database

	// logging is shared while an entry is logged and applied, so that a checkpoint, which excludes
	// that, sees exactly the entries before it.
	logging sync.RWMutex

	// latestRegistry is what the next commit builds on, and is ahead of registry while a commit waits for
	// the disk. It is written under mu and, if a role goes, under logging.
	latestRegistry atomic.Pointer[acl.Registry]
	turns          lock.Table // for Tx.AwaitTurn
	registry       atomic.Pointer[acl.Registry]

	background sync.WaitGroup
	closing    atomic.Bool
}

// NewStore returns a store in memory, without databases.
func NewStore() *Store {
	s := &Store{logger: slog.Default(), loanTerm: loanTerm, databases: map[string]*Database{}}
	s.setRegistry(acl.NewRegistry())
	return s
}

func (s *Store) newOID() types.OID { return firstObjectOID + types.OID(s.oids.Add(1)) }

// Close ends the store's use of its folder with a checkpoint. Every transaction must have ended.
func (s *Store) Close() error {
	s.closing.Store(true)
	if s.durable == nil {
		s.background.Wait()
		return nil
	}
	s.durable.stopKeeping()
	s.background.Wait()
	defer s.durable.close()
	s.attempt("filing indexes", s.fileIndexes)
	return s.checkpoint(true)
}
