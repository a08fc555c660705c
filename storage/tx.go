package storage

import (
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
	"github.com/pgflat/pgflat/storage/lock"
)

// Isolation is a transaction's isolation level.
type Isolation uint8

// The isolation levels.
const (
	// ReadCommitted gives each statement the newest root.
	ReadCommitted Isolation = iota
	// RepeatableRead keeps the first root, and refuses to change a row that has changed since.
	RepeatableRead
	// Serializable also refuses to commit writes if a table that it read has changed since.
	Serializable
)

// Tx is a transaction, for use by one goroutine. After an error from a method that writes, roll it
// back, wholly or to a savepoint.
type Tx struct {
	// Isolation may be set until the first Snapshot.
	Isolation Isolation
	// Asynchronous lets Commit return once the log has its entry, which a power cut soon after may lose.
	Asynchronous bool
	// Running is the snapshot of the innermost running plan, for the functions that it calls.
	Running *Snapshot
	// Derive must be set before an index that is not plain is read or written.
	Derive Deriver

	db    *Database
	locks *lock.Holder
	first *root       // of the first snapshot
	read  []types.OID // the Storage of each table that a serializable transaction has read
	id    int64       // 0 until it is asked for

	overlays  *oidMap[overlay]
	epoch     int // advances whenever the overlays are frozen
	deletions int // counts the calls of Delete

	claimed                 []types.OID  // the Storage of each table in which it has claimed keys
	guard                   lock.Subject // of the claims since the last savepoint, once there is one
	defersKeys, buildsIndex bool

	thinnings map[*index.Run]*thinning
	histories []*history
	newest    []RowID // a buffer for Lock

	files          fileUse
	movedSequence  bool
	awaitsSequence bool // it has moved one that is neither unlogged nor temporary

	registration registration

	changes []catalog.Change
	// catalog caches changes applied to catalogBase.
	catalog, catalogBase *catalog.Catalog
}

// Begin starts a transaction that belongs to no session.
func (db *Database) Begin() *Tx { return db.BeginAs(db.locks.NewHolder(0)) }

// BeginAs starts a transaction whose locks are those of a session.
func (db *Database) BeginAs(locks *lock.Holder) *Tx {
	tx := &Tx{db: db, locks: locks}
	tx.enterFiles()
	return tx
}

// Snapshot returns what a statement that starts now may see. Call it after Use.
func (tx *Tx) Snapshot() *Snapshot {
	if tx.first == nil || tx.Isolation == ReadCommitted {
		tx.first = tx.db.root.Load()
	}
	return tx.snapshotOf(tx.first)
}

// Newest returns the latest committed rows and the transaction's own, whatever its isolation.
func (tx *Tx) Newest() *Snapshot {
	return tx.snapshotOf(tx.db.root.Load())
}

func (tx *Tx) snapshotOf(r *root) *Snapshot {
	return &Snapshot{tx: tx, root: r, catalog: tx.Catalog(), overlays: tx.freeze()}
}

func (tx *Tx) freeze() *oidMap[overlay] {
	tx.epoch++
	return tx.overlays
}

// overlay returns the transaction's changes to a table, ready to be written to.
func (tx *Tx) overlay(table *catalog.Table) *overlay {
	o := tx.overlays.get(table.Storage)
	if o == nil {
		o = &overlay{table: table, nextID: firstPrivateID, serials: tx.db.root.Load().stored(table.Storage).serials}
		if o.serials == nil { // the storage is new, and nobody else can see it
			o.serials = new(atomic.Int64)
		}
	} else if o.epoch == tx.epoch {
		return o
	} else {
		// The copy appends to the same lists: only versions that a rollback has discarded could see what it overwrites.
		o = new(*o)
	}
	o.epoch, tx.overlays = tx.epoch, tx.overlays.with(table.Storage, o)
	return o
}

// Catalog returns the newest committed catalog with the transaction's own changes. Unlike rows, it
// is not part of a snapshot.
func (tx *Tx) Catalog() *catalog.Catalog { return tx.catalogOver(tx.db.root.Load().catalog) }

// HasMade reports whether an object of its catalog is the transaction's own work.
func (tx *Tx) HasMade(oid types.OID) bool { return tx.db.root.Load().catalog.ByOID(oid) == nil }

func (tx *Tx) catalogOver(base *catalog.Catalog) *catalog.Catalog {
	if len(tx.changes) == 0 {
		return base
	}
	if tx.catalogBase != base {
		tx.catalog, tx.catalogBase = base.With(tx.changes...), base
	}
	return tx.catalog
}

// Change alters the catalog. The caller has claimed a new object's name, or an old object itself.
func (tx *Tx) Change(changes ...catalog.Change) {
	tx.changes = append(tx.changes, changes...)
	if tx.catalogBase != nil {
		tx.catalog = tx.catalog.With(changes...)
	}
	for _, change := range changes {
		if table, ok := change.Object.(*catalog.Table); ok && !change.Drop {
			tx.overlay(table).redefine(table)
		}
	}
}

// NewOID returns an OID that no object has had.
func (tx *Tx) NewOID() types.OID { return tx.db.store.newOID() }

// Savepoint is a state of a transaction to return to.
type Savepoint struct {
	overlays   *oidMap[overlay]
	changes    int
	registered registrationMark
	locks      lock.Mark
}

// Savepoint returns the transaction's present state.
func (tx *Tx) Savepoint() Savepoint {
	tx.guard = noGuard
	return Savepoint{tx.freeze(), len(tx.changes), tx.registration.mark(), tx.locks.Mark()}
}

// RollbackTo undoes everything since sp, which stays valid. Later snapshots and savepoints do not.
func (tx *Tx) RollbackTo(sp Savepoint) {
	tx.overlays, tx.guard, tx.thinnings = sp.overlays, noGuard, nil
	tx.freeze()
	if sp.changes < len(tx.changes) {
		undone := tx.changes[sp.changes:]
		tx.changes, tx.catalogBase = tx.changes[:sp.changes], nil
		tx.db.sequences.forgetUndone(undone, tx)
	}
	tx.registration.rollbackTo(sp.registered)
	tx.restoreClaims()
	tx.locks.ReleaseTo(sp.locks)
}

// Rollback ends the transaction without a trace.
func (tx *Tx) Rollback() {
	tx.RollbackTo(Savepoint{})
	tx.leaveFiles()
}
