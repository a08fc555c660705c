// Package command sends each kind of statement to the part of the session that runs it. It runs those
// itself that only join other parts: PREPARE, DECLARE, EXPLAIN, LOCK, DISCARD and their like.
//
// Invariants:
//   - A statement that is or wraps a query is analyzed before it starts, so it has a binding that holds.
//   - A statement that no part knows is refused by name, with 0A000.
package command

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/admin"
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/call"
	"github.com/pgflat/pgflat/exec/config"
	"github.com/pgflat/pgflat/exec/copying"
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/define"
	"github.com/pgflat/pgflat/exec/explain"
	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/sequence"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
)

// Dispatcher is the parts of a session that run statements.
type Dispatcher struct {
	Env        *functions.Env
	Backend    *backend.Backend
	Statements *statement.Set
	Portals    *portal.Set
	Tx         *transaction.Transaction
	Scope      *scope.Scope
	Config     *config.Config
	Sequences  *sequence.Access
	Runner     *query.Runner
	Caller     *call.Caller
	Copier     *copying.Copier
	Definer    *define.Definer
	Admin      *admin.Admin
}

// Describe returns the columns of a statement that has been analyzed, or nil if it returns no rows.
func (d *Dispatcher) Describe(st *statement.Statement) ([]statement.Column, error) {
	switch n := st.Node.GetNode().(type) {
	case *pg.Node_VariableShowStmt:
		columns, _, err := d.Config.Show(n.VariableShowStmt)
		return columns, err
	case *pg.Node_FetchStmt:
		if p := d.Portals.Get(n.FetchStmt.Portalname); p != nil && !n.FetchStmt.Ismove {
			return p.Statement.Columns, nil
		}
		return nil, nil
	case *pg.Node_ExecuteStmt:
		if prepared := d.Statements.Get(n.ExecuteStmt.Name); prepared != nil {
			return prepared.Columns, nil
		}
		return nil, nil
	case *pg.Node_ExplainStmt:
		options, err := explain.ParseOptions(n.ExplainStmt.Options)
		return []statement.Column{{Field: options.Field()}}, err
	case *pg.Node_CallStmt:
		return call.Columns(st.Query), nil
	}
	if statement.QueryIn(st.Node) != st.Node { // the rows of a query within it are not the client's
		return nil, nil
	}
	return st.Columns, nil
}

// Start starts a portal's statement. It completes one that returns no rows.
func (d *Dispatcher) Start(p *portal.Portal) (portal.Result, error) {
	st := p.Statement
	if inner := statement.QueryIn(st.Node); inner != nil {
		if err := d.Runner.Analyze(st); err != nil {
			return portal.Result{}, err
		}
		if st.Node.GetCallStmt() != nil {
			return d.Caller.Call(st.Binding, p.Params)
		}
		if inner == st.Node {
			return d.Runner.Run(st.Binding, p.Params)
		}
	}
	switch n := st.Node.Node.(type) {
	case *pg.Node_VariableShowStmt:
		_, values, err := d.Config.Show(n.VariableShowStmt)
		return portal.Result{Tag: "SHOW", Rows: cursor.Over(d.Env, values...)}, err
	case *pg.Node_FetchStmt:
		return d.Portals.Fetch(n.FetchStmt, d, d.Env)
	case *pg.Node_ExecuteStmt:
		return d.executePrepared(n.ExecuteStmt)
	case *pg.Node_ExplainStmt:
		return d.explain(n.ExplainStmt, p)
	}
	tag, err := d.runCommand(p)
	return portal.Result{Tag: tag}, err
}

// runCommand runs a statement that returns no rows.
func (d *Dispatcher) runCommand(p *portal.Portal) (tag string, err error) {
	if err := d.Scope.RefuseIfRestricted(p.Statement.Node); err != nil {
		return "", err
	}
	switch n := p.Statement.Node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return d.controlBlock(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return d.Config.Run(n.VariableSetStmt)
	case *pg.Node_DiscardStmt:
		return d.discard(n.DiscardStmt)
	case *pg.Node_PrepareStmt:
		return "PREPARE", d.runPrepare(n.PrepareStmt)
	case *pg.Node_DeallocateStmt:
		return d.deallocate(n.DeallocateStmt)
	case *pg.Node_DeclareCursorStmt:
		return "DECLARE CURSOR", d.Declare(n.DeclareCursorStmt, p.Statement.Binding, p.Params)
	case *pg.Node_ClosePortalStmt:
		return d.Portals.CloseCursor(n.ClosePortalStmt)
	case *pg.Node_LockStmt:
		return "LOCK TABLE", d.lockTables(n.LockStmt)
	case *pg.Node_DoStmt:
		return "DO", d.Caller.Do(n.DoStmt)
	case *pg.Node_ConstraintsSetStmt:
		return "SET CONSTRAINTS", d.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_CopyStmt:
		return d.Copier.Run(n.CopyStmt)
	case *pg.Node_CreatedbStmt:
		return "CREATE DATABASE", d.Admin.CreateDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return "DROP DATABASE", d.Admin.DropDatabase(n.DropdbStmt)
	case *pg.Node_VacuumStmt:
		return d.Admin.Vacuum(n.VacuumStmt)
	case *pg.Node_CheckPointStmt:
		return "CHECKPOINT", d.Admin.Checkpoint()
	case *pg.Node_ListenStmt, *pg.Node_UnlistenStmt, *pg.Node_NotifyStmt:
		return d.runNotify(p.Statement.Node)
	}
	if rename := p.Statement.Node.GetRenameStmt(); rename.GetRenameType() == pg.ObjectType_OBJECT_DATABASE {
		return "ALTER DATABASE", d.Admin.RenameDatabase(rename.Subname, rename.Newname)
	}
	return d.Definer.Run(p)
}

// Nested implements call.Commands.
func (d *Dispatcher) Nested(node *pg.Node) (result portal.Result, columns []statement.Column, err error) {
	st := &statement.Statement{Text: d.Backend.Text, Node: node}
	if result, err = d.Start(&portal.Portal{Statement: st}); err == nil && result.Rows != nil {
		columns, err = d.Describe(st)
	}
	return result, columns, err
}

func (d *Dispatcher) controlBlock(stmt *pg.TransactionStmt) (tag string, err error) {
	if tag, err = d.Tx.Control(stmt); err != nil {
		return "", err
	}
	return tag, d.Config.SetModes("", stmt.Options, false) // only BEGIN has any
}

// runNotify runs LISTEN, UNLISTEN and NOTIFY.
func (d *Dispatcher) runNotify(node *pg.Node) (tag string, err error) {
	var r notify.Request
	switch n := node.Node.(type) {
	case *pg.Node_ListenStmt:
		r.Verb, r.Channel = notify.Listen, n.ListenStmt.Conditionname
	case *pg.Node_UnlistenStmt:
		r.Verb, r.Channel = notify.Unlisten, n.UnlistenStmt.Conditionname
	case *pg.Node_NotifyStmt:
		r.Verb, r.Channel, r.Payload = notify.Notify, n.NotifyStmt.Conditionname, n.NotifyStmt.Payload
	}
	return string(r.Verb), d.Tx.Request(r)
}
