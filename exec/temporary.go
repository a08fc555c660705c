package exec

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/lock"
)

// writesOnlyTemporary reports whether a read-only transaction may run a statement that writes.
func (b *binding) writesOnlyTemporary() bool {
	return !slices.ContainsFunc(b.intents, func(intent bind.Intent) bool {
		return intent.Mode >= lock.RowShare && !b.catalog.ByOID(intent.OID).Identity().IsTemporary()
	})
}

// settleTemporary applies ON COMMIT to the session's temporary tables.
func (s *Session) settleTemporary() error {
	if !s.hasTemporary {
		return nil
	}
	return ddl.BeforeCommit(s.ddlEnv(nil))
}

// dropTemporary drops the temporary objects of a session that is ending, outside any transaction.
func (s *Session) dropTemporary() {
	if !s.hasTemporary {
		return
	}
	s.env.Ctx = context.WithoutCancel(s.interrupter.connection)
	s.begin()
	if ddl.DropTemporary(s.ddlEnv(nil)) != nil || s.commit() != nil {
		s.rollback() // nobody is left to tell, and a restart drops them
	}
}
