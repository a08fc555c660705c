package exec

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/lock"
)

// runDDL runs a statement that changes the catalog.
func (s *Session) runDDL(p *portal) (tag string, err error) {
	node := p.stmt.node
	name, ok := ddl.Handles(node)
	if !ok {
		return "", pgerr.Unsupported(statementName(node))
	}
	if err := s.refuseIfReadOnly(name); err != nil {
		return "", err
	}
	if alone := ddl.Concurrent(node); alone != "" {
		if err := s.refuseInBlock(alone); err != nil {
			return "", err
		}
	}
	s.snapshot() // settles the isolation level
	env := s.ddlEnv(p.params)
	if ddl.QueryIn(node) != nil {
		env.Source = p.stmt.query
	}
	if tag, err = ddl.Run(env, node); err != nil {
		return "", err
	}
	s.hasTemporary = s.hasTemporary || s.tx.Catalog().HasSchema(s.temporarySchema)
	return tag, s.refuseIfInUse(node, name, env.Bind.Catalog)
}

func (s *Session) ddlEnv(params []*types.Column) ddl.Env {
	query := func(q *expr.Query, each func(*types.Batch) error) error {
		p, runtime, err := s.plan(&binding{catalog: s.tx.Catalog(), user: s.user(), query: q, demands: q.Demands}, params)
		if err != nil {
			return err
		}
		return cursor.Run(p, runtime, each)
	}
	return ddl.Env{
		Store: s.engine.store, Tx: s.tx.Tx, Bind: s.bindEnv(), Functions: &s.env, Bodies: host{s}, Keys: s.newAftermath(nil), Query: query,
		OuterRole: s.settings.Current().Identity.Current().OID, Restricted: s.identity.restricted, ActFor: s.actFor,
	}
}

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
