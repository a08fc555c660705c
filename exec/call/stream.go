package call

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

// Each implements routine.Statement.
func (n *nested) Each(variables bind.Variables, params func() []*types.Column, loop routine.Loop, use func(routine.Result) error) error {
	if n.isUtility() {
		return pgerr.New(pgerr.InvalidCursorDefinition, "query does not return tuples")
	}
	values, err := n.ownParams(variables, params)
	if err == nil {
		err = n.refuseIfWrites()
	}
	if err != nil {
		return err
	}
	r, err := n.caller.runner.Run(n.Binding, values)
	defer r.Close() //nolint:staticcheck // a statement that fails may have stored rows
	if err != nil {
		return err
	}
	if loop.MayExit && r.Rows.Plan != nil {
		r.Rows.Runtime.FirstFetch = 1
	}
	if r.Rows.Plan != nil && r.Rows.Plan.Locking != 0 { // before use can change the rows
		if err := r.Rows.Store(); err != nil {
			return err
		}
	}
	if n.isVolatile() {
		return n.eachFew(r, loop, use)
	}
	shape := n.shape
	count, err := r.Rows.Forward(cursor.All, func(batch *types.Batch) error {
		part := routine.Result{Shape: shape, Columns: make([]*types.Column, len(batch.Columns)), Rows: len(batch.Rows)}
		for i, field := range shape.Fields {
			part.Columns[i] = field.Type.NewColumn(part.Rows)
			part.Columns[i].AppendRows(batch.Columns[i], batch.Rows)
		}
		part, _ = n.lasting(part, nil)
		return use(part)
	})
	if count > 0 || err != nil {
		return err
	}
	return use(routine.Result{Shape: shape})
}

// eachFew computes rows just as far ahead of the loop as PostgreSQL does, which a volatile function can tell.
func (n *nested) eachFew(r portal.Result, loop routine.Loop, use func(routine.Result) error) error {
	shape, size, later := n.shape, int64(10), int64(50)
	if loop.OverCursor || n.caller.tx.Frame.InCommand {
		size, later = 1, 1
	}
	if r.Rows.Plan != nil {
		r.Rows.Runtime.Stepwise = true
	}
	for isFirst := true; ; isFirst, size = false, later {
		part, err := n.lasting(collect(r, shape, size))
		if err == nil && (part.Rows > 0 || isFirst) {
			err = use(part)
		}
		if err != nil || int64(part.Rows) < size {
			return err
		}
	}
}

func (n *nested) isVolatile() bool {
	if n.volatile == nil {
		n.volatile = new(bool)
		tree.Each(n.Query, func(e *expr.Expr) bool {
			*n.volatile = *n.volatile || e.Func != nil && e.Func.Volatility == expr.Volatile
			return !*n.volatile
		})
	}
	return *n.volatile
}

// ownParams binds a query that outlasts the call that starts it, and returns its parameters.
func (n *nested) ownParams(variables bind.Variables, params func() []*types.Column) ([]*types.Column, error) {
	if err := n.analyze(variables); err != nil {
		return nil, err
	}
	n.caller.statements++
	values := params()
	return values, n.caller.refuseIfOutdated(values)
}

// Declare implements routine.Statement.
func (n *nested) Declare(variables bind.Variables, params func() []*types.Column, stmt *pg.DeclareCursorStmt) error {
	values, err := n.ownParams(variables, params)
	if err != nil {
		return err
	}
	return n.caller.Commands.Declare(stmt, n.Binding, values)
}
