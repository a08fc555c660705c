// Package define runs exec/ddl within a session. It adds what depends on the session and not on the
// catalog: its transaction's modes, its open queries, and the life of its temporary objects.
//
// Invariants:
//   - No statement changes a table under a query, a cursor or a pending event of its own session.
//   - A session that has never had a temporary schema does nothing for it at a commit or at its end.
package define

import (
	"context"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Definer runs the statements of one session that change the catalog.
type Definer struct {
	hasTemporary bool // whether the temporary schema may exist

	backend *backend.Backend
	tx      *transaction.Transaction
	scope   *scope.Scope
	runner  *query.Runner
	portals *portal.Set
	bodies  edit.Bodies
	env     *functions.Env
}

// New returns a session's definer.
func New(b *backend.Backend, tx *transaction.Transaction, s *scope.Scope, runner *query.Runner, portals *portal.Set, bodies edit.Bodies, env *functions.Env) *Definer {
	return &Definer{backend: b, tx: tx, scope: s, runner: runner, portals: portals, bodies: bodies, env: env}
}

// Run runs a statement that changes the catalog.
func (d *Definer) Run(p *portal.Portal) (tag string, err error) {
	node := p.Statement.Node
	name, ok := ddl.Handles(node)
	if !ok {
		return "", pgerr.Unsupported(statement.Name(node))
	}
	if err := d.tx.RefuseIfReadOnly(name); err != nil {
		return "", err
	}
	if alone := indexes.Concurrent(node); alone != "" {
		if err := d.tx.RefuseInBlock(alone); err != nil {
			return "", err
		}
	}
	d.tx.Snapshot() // settles the isolation level
	env := d.ddlEnv(p.Params)
	if statement.QueryIn(node) != nil {
		env.Source = p.Statement.Query
	}
	if tag, err = ddl.Run(env, node); err != nil {
		return "", err
	}
	d.hasTemporary = d.hasTemporary || d.tx.Catalog().HasSchema(d.scope.TemporarySchema)
	return tag, d.refuseIfInUse(node, name, env.Bind.Catalog)
}

func (d *Definer) ddlEnv(params []*types.Column) edit.Env {
	run := func(q *expr.Query, each func(*types.Batch) error) error {
		p, runtime, err := d.runner.Plan(&statement.Binding{Catalog: d.tx.Catalog(), User: d.scope.User(), Query: q, Demands: q.Demands}, params)
		if err != nil {
			return err
		}
		return cursor.Run(p, runtime, each)
	}
	return edit.Env{
		Server: d.backend.Roster.Store, Tx: d.tx.Store, Bind: d.scope.BindEnv(), Functions: d.env, Bodies: d.bodies, Keys: d.runner.Keys(), Query: run,
		OuterRole: d.tx.Settings().Identity.Current().OID, Restricted: d.scope.Restricted(), ActFor: d.scope.ActFor,
	}
}

// SettleTemporary applies ON COMMIT to the session's temporary tables.
func (d *Definer) SettleTemporary() error {
	if !d.hasTemporary {
		return nil
	}
	return ddl.BeforeCommit(d.ddlEnv(nil))
}

// DiscardTemporary drops the session's temporary objects.
func (d *Definer) DiscardTemporary() error { return ddl.DropTemporary(d.ddlEnv(nil)) }

// Close drops the temporary objects of a session that is ending, outside any transaction.
func (d *Definer) Close() {
	if !d.hasTemporary {
		return
	}
	d.env.Ctx = context.WithoutCancel(d.backend.Interrupter.Connection)
	d.tx.Begin()
	if d.DiscardTemporary() != nil || d.tx.Commit() != nil {
		d.tx.Rollback() // nobody is left to tell, and a restart drops them
	}
}
