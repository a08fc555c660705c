package storage

import (
	"context"
	"hash/maphash"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Locks returns the database's lock table.
func (db *Database) Locks() *lock.Table { return &db.locks }

// LockObject locks a catalog object until the transaction ends. Others may have changed or dropped
// it while it waited, so check the catalog afterwards.
func (tx *Tx) LockObject(ctx context.Context, oid types.OID, mode lock.Mode) error {
	if err := catalog.CheckNotSystem(oid); err != nil && mode != lock.AccessShare {
		return err
	}
	return tx.locks.Lock(ctx, lock.Subject{Kind: lock.Object, ID: uint64(oid)}, mode, lock.Wait)
}

// Use is LockObject that only keeps others from changing or dropping the objects.
func (tx *Tx) Use(ctx context.Context, oids []types.OID) error {
	for _, oid := range oids {
		if err := tx.LockObject(ctx, oid, lock.AccessShare); err != nil {
			return err
		}
	}
	return nil
}

// Claim is LockObject that also keeps others from using the object.
func (tx *Tx) Claim(ctx context.Context, oid types.OID) error {
	return tx.LockObject(ctx, oid, lock.AccessExclusive)
}

// ClaimName keeps others from giving an object that name until the transaction ends.
func (tx *Tx) ClaimName(ctx context.Context, name catalog.Name) error {
	return tx.own(ctx, tokenOf(name))
}

var tokenSeed = maphash.MakeSeed()

// tokenOf makes any value the subject of a lock.
func tokenOf[T comparable](value T) lock.Subject {
	return lock.Subject{Kind: lock.Token, ID: maphash.Comparable(tokenSeed, value)}
}

func (tx *Tx) own(ctx context.Context, token lock.Subject) error {
	return tx.locks.Lock(ctx, token, lock.Exclusive, lock.Wait)
}

// outwait returns once nobody else owns a token.
func (tx *Tx) outwait(ctx context.Context, token lock.Subject) error {
	return tx.locks.Outwait(ctx, token, lock.Share)
}

// outwaitRow returns once nobody else is updating or deleting a row.
func (tx *Tx) outwaitRow(ctx context.Context, ordinal int64) error {
	_, err := tx.locks.LockRows(ctx, []int64{ordinal}, types.FirstRows(1), lock.Inspect, lock.Wait)
	return err
}

// reservedIDs is the last of the transaction ids that have a meaning of their own in PostgreSQL.
const reservedIDs = 2

// ID returns a number for the transaction, above that of each one which has asked before.
func (tx *Tx) ID() int64 {
	if tx.id == 0 {
		tx.id = reservedIDs + tx.db.store.transactions.Add(1)
	}
	return tx.id
}
