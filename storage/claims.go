package storage

import (
	"slices"
	"sync"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// claim shows the other writers of a table the keys that a transaction has yet to commit. Whoever
// wants one of them waits for guard, so a load takes one lock rather than one for each key.
type claim struct {
	tx      *Tx
	table   types.OID // its Storage
	guard   lock.Subject
	indexes indexSet
}

// guardLock is the subject of a guard. A new one follows each savepoint, so that a return to it
// wakes those who wait for the keys that it undoes.
type guardLock struct {
	tx    *Tx
	epoch int
}

var noGuard lock.Subject

// claimList is the claims on some tables.
type claimList struct {
	mu     sync.Mutex // guards claims, and is held from checking a key to claiming it
	claims []claim
}

// claimLists spreads tables over lists, so that their writers rarely share a mutex.
type claimLists [16]claimList

func (ls *claimLists) of(table types.OID) *claimList { return &ls[int(table)%len(ls)] }

// set replaces the transaction's claim on a table with the entries of o, which may be nil.
func (l *claimList) set(tx *Tx, table types.OID, o *overlay) {
	l.claims = slices.DeleteFunc(l.claims, func(c claim) bool { return c.tx == tx && c.table == table })
	if o != nil && o.guard != noGuard {
		l.claims = append(l.claims, claim{tx, table, o.guard, o.indexes})
	}
}

// restoreClaims follows a change of tx.overlays to earlier ones. It precedes the release of guards.
func (tx *Tx) restoreClaims() {
	for _, table := range tx.claimed {
		list := tx.db.claims.of(table)
		list.mu.Lock()
		list.set(tx, table, tx.overlays.get(table))
		list.mu.Unlock()
	}
}

// underClaims runs f on the newest rows of a table while nobody can claim a key of it.
func (tx *Tx) underClaims(table *catalog.Table, f func(list *claimList, base *contents) error) error {
	list := tx.db.claims.of(table.Storage)
	list.mu.Lock()
	defer list.mu.Unlock()
	return f(list, tx.db.root.Load().table(table))
}
