package transaction

import (
	"errors"
	"slices"

	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Lock takes the locks that a binding needs, unless the transaction has them.
func (t *Transaction) Lock(b *statement.Binding) error {
	if b.LockedAt == t.epoch {
		return nil
	}
	err := t.LockAll(b.Intents, lock.Wait)
	if err == nil {
		b.LockedAt = t.epoch
	}
	return err
}

// LockAll locks relations until the transaction ends.
func (t *Transaction) LockAll(intents []bind.Intent, policy lock.Policy) error {
	for _, intent := range intents {
		err := t.Locks.Lock(t.env.Ctx, lock.Subject{Kind: lock.Object, ID: uint64(intent.OID)}, intent.Mode, policy)
		if errors.Is(err, lock.ErrBusy) {
			if object := t.Catalog().ByOID(intent.OID); object != nil {
				return pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, object.Identity().Name.Name)
			}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// ChangedSince reports whether any of the objects differs from what an earlier catalog has.
func (t *Transaction) ChangedSince(earlier *catalog.Catalog, intents []bind.Intent) bool {
	newest := t.Catalog()
	return newest != earlier && slices.ContainsFunc(intents, func(i bind.Intent) bool {
		object := earlier.ByOID(i.OID)
		return newest.ByOID(i.OID) != object ||
			slices.ContainsFunc(catalog.ColumnsOf(object), func(c catalog.Column) bool { return domainChanged(c.Type, earlier, newest) })
	})
}

// domainChanged reports whether values of a type may have other constraints, which alters no table.
func domainChanged(t *types.Type, earlier, newest *catalog.Catalog) bool {
	return t.Base != nil && (newest.ByOID(t.OID) != earlier.ByOID(t.OID) || domainChanged(t.Base, earlier, newest))
}
