package exec

import (
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// lock takes the locks that a binding needs, unless the transaction has them.
func (s *Session) lock(b *binding) error {
	if b.lockedAt == s.lockEpoch {
		return nil
	}
	err := s.lockAll(b.intents, lock.Wait)
	if err == nil {
		b.lockedAt = s.lockEpoch
	}
	return err
}

func (s *Session) lockAll(intents []bind.Intent, policy lock.Policy) error {
	for _, intent := range intents {
		err := s.locks.Lock(s.env.Ctx, lock.Subject{Kind: lock.Object, ID: uint64(intent.OID)}, intent.Mode, policy)
		if errors.Is(err, lock.ErrBusy) {
			if object := s.tx.Catalog().ByOID(intent.OID); object != nil {
				return pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, object.Identity().Name.Name)
			}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// changedSince reports whether any of the objects differs from what an earlier catalog has.
func (s *Session) changedSince(earlier *catalog.Catalog, intents []bind.Intent) bool {
	newest := s.tx.Catalog()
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

// lockTables runs LOCK TABLE. It takes no snapshot, so that one taken after it sees what it waited for.
func (s *Session) lockTables(stmt *pg.LockStmt) error {
	if !s.inBlock() {
		return needsBlock("LOCK TABLE")
	}
	policy := lock.Wait
	if stmt.Nowait {
		policy = lock.NoWait
	}
	for names := stmt.Relations; len(names) > 0; {
		env := s.bindEnv()
		binder := bind.New(env, nil)
		if err := binder.LockTable(names[0].GetRangeVar(), lock.Mode(stmt.Mode)); err != nil {
			return err
		}
		if err := s.lockAll(binder.Intents(), policy); err != nil {
			return err
		}
		if !s.changedSince(env.Catalog, binder.Intents()) {
			names = names[1:]
		}
	}
	return nil
}

func (v sessionView) Locks() *lock.Holder  { return v.s.locks }
func (v sessionView) TransactionID() int64 { return v.s.tx.ID() }

func (v sessionView) Blocking(pid int32) []int32 { return v.s.db.Locks().Blocking(pid) }
