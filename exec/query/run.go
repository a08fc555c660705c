package query

import (
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/types"
)

// Run starts a query and, if it writes, completes it.
func (r *Runner) Run(b *statement.Binding, params []*types.Column) (portal.Result, error) {
	name := statement.Verb(b.Query)
	if statement.Writes(b.Query) {
		if err := r.tx.RefuseIfReadOnly(name); err != nil && !b.WritesOnlyTemporary() {
			return portal.Result{}, err
		}
	}
	p, runtime, err := r.Plan(b, params)
	if err != nil {
		return portal.Result{}, err
	}
	if name == "INSERT" {
		name = "INSERT 0" // once the OID of the new row
	}
	if statement.Writes(b.Query) && b.Columns == nil {
		execution, err := cursor.Complete(p, runtime)
		if err != nil {
			return portal.Result{}, err
		}
		return portal.Result{Tag: portal.WithCount(name, execution.RowsWritten())}, nil
	}
	started := portal.Result{Tag: name, Counted: true, Rows: &cursor.Cursor{Plan: p, Runtime: runtime}}
	if statement.Writes(b.Query) {
		err = started.Rows.Store()
	} else if p.Locking != 0 {
		err = r.tx.RefuseIfReadOnly("SELECT " + p.Locking.String())
	}
	return started, err
}

// RunOn completes a write of a stream of rows. Its cursor has a row for each row written.
func (r *Runner) RunOn(b *statement.Binding, rows *types.Batch) (*cursor.Cursor, error) {
	p, runtime, err := r.Plan(b, nil)
	if err != nil {
		return nil, err
	}
	runtime.Stream = func() (next *types.Batch, _ error) {
		next, rows = rows, nil
		return next, nil
	}
	returned := &cursor.Cursor{Plan: p, Runtime: runtime}
	if err := returned.Store(); err != nil {
		returned.Close()
		return nil, err
	}
	return returned, nil
}
