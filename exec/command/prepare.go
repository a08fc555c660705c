package command

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

// Prepare settles the types of st, and keeps it under a name.
func (d *Dispatcher) Prepare(name string, st *statement.Statement) error {
	prepared, err := d.Runner.Prepare(st)
	if err != nil {
		return err
	}
	if err := d.keepOneMore(name); err != nil {
		return err
	}
	prepared.Created = d.Env.StatementStart
	return d.Statements.Add(name, prepared, d.Backend.Roster.Defaults.Server.MaxPrepared)
}

// Keep adds a portal to the session's.
func (d *Dispatcher) Keep(p *portal.Portal) error {
	if err := d.keepOneMore(p.Name); err != nil {
		return err
	}
	p.Created = d.Env.StatementStart
	return d.Portals.Add(p, d.Backend.Roster.Defaults.Server.MaxPortals)
}

// keepOneMore fails if the server is crowded, and the session has many prepared statements and portals.
func (d *Dispatcher) keepOneMore(name string) error {
	const few = 64
	if name == "" || d.Statements.Len()+d.Portals.Len() < few {
		return nil
	}
	return d.Env.Keep()
}

// Declare implements call.Commands.
func (d *Dispatcher) Declare(stmt *pg.DeclareCursorStmt, query *statement.Binding, params []*types.Column) error {
	p, err := portal.Declare(stmt, &statement.Statement{Text: d.Backend.Text, Node: stmt.Query, Binding: query})
	if err != nil {
		return err
	}
	if !p.Holds() && !d.Tx.InBlock() {
		return transaction.NeedsBlock("DECLARE CURSOR")
	}
	result, err := d.Runner.Run(query, params)
	if err != nil {
		return err
	}
	if err := p.Open(stmt, result); err != nil {
		return err
	}
	return d.Keep(p)
}

func (d *Dispatcher) runPrepare(stmt *pg.PrepareStmt) error {
	if statement.QueryIn(stmt.Query) == nil {
		return pgerr.Unsupported("PREPARE of this statement")
	}
	binder := bind.New(d.Scope.BindEnv(), nil)
	declared := make([]types.OID, len(stmt.Argtypes))
	for i, name := range stmt.Argtypes {
		t, _, err := binder.Type(name.GetTypeName())
		if err != nil {
			return err
		}
		declared[i] = t.OID
	}
	return d.Prepare(stmt.Name, &statement.Statement{Text: d.Backend.Text, Node: stmt.Query, Declared: declared, FromSQL: true})
}

func (d *Dispatcher) executePrepared(stmt *pg.ExecuteStmt) (portal.Result, error) {
	st, params, err := d.applyArguments(stmt)
	if err != nil {
		return portal.Result{}, err
	}
	return d.Runner.Run(st.Binding, params)
}

// applyArguments returns the analyzed query that EXECUTE names, and the values of its parameters.
func (d *Dispatcher) applyArguments(stmt *pg.ExecuteStmt) (*statement.Statement, []*types.Column, error) {
	st, err := d.Statements.Find(stmt.Name)
	switch {
	case err != nil:
		return nil, nil, err
	case st.Node == nil || statement.QueryIn(st.Node) != st.Node:
		return nil, nil, pgerr.Unsupported("EXECUTE of a utility statement")
	case len(st.Declared) > 0 && len(stmt.Params) != len(st.Declared):
		return nil, nil, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(st.Declared), len(stmt.Params))
	}
	if err := d.Runner.Analyze(st); err != nil {
		return nil, nil, err
	}
	binder := bind.New(d.Scope.BindEnv(), nil).WithoutParams()
	params := make([]*types.Column, len(st.Params))
	for i, t := range st.Params {
		argument, err := binder.Argument(stmt.Params[i], t, i)
		if err != nil {
			return nil, nil, err
		}
		if params[i], err = eval.Constant(d.Env, argument); err != nil {
			return nil, nil, err
		}
	}
	return st, params, nil
}

func (d *Dispatcher) deallocate(stmt *pg.DeallocateStmt) (tag string, err error) {
	if stmt.Isall {
		d.Statements.CloseNamed()
		return "DEALLOCATE ALL", nil
	}
	_, err = d.Statements.Find(stmt.Name)
	d.Statements.Close(stmt.Name)
	return "DEALLOCATE", err
}
