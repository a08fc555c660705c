package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// checkReads fails if a table that a serializable transaction has read is different in a later root.
//
// So a transaction that writes has read just what it would have at its commit, and one that does not
// has read the result of some first commits: the order of commits is a serial order for all of them.
func (tx *Tx) checkReads(later *root, read []types.OID) error {
	if slices.ContainsFunc(read, func(oid types.OID) bool { return later.stored(oid).commits != tx.first.stored(oid).commits }) {
		return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
			WithHint("The transaction might succeed if retried.")
	}
	return nil
}

// CheckRead fails as Commit would on account of one table. That comes before a DuplicateKey, which no
// serial order might show to a transaction that has looked for the key.
func (tx *Tx) CheckRead(table *catalog.Table) error {
	if !slices.Contains(tx.read, table.Storage) {
		return nil
	}
	return tx.checkReads(tx.db.root.Load(), []types.OID{table.Storage})
}
