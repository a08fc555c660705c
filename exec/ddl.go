package exec

import (
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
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
