package call

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

// nested is a statement in the body of a function.
type nested struct {
	caller *Caller
	node   *pg.Node

	*statement.Binding
	shape    *types.Type
	shared   map[int]bool  // nil until asked for
	volatile *bool         // likewise
	formula  *eval.Formula // set if the statement is no more than one
}

// Run implements routine.Statement.
func (n *nested) Run(variables bind.Variables, params []*types.Column, limit int64) (routine.Result, error) {
	if err := n.caller.refuseIfOutdated(params); err != nil {
		return routine.Result{}, err
	}
	if n.isUtility() {
		n.caller.statements++
		return n.lasting(n.runUtility(constants{variables, params}))
	}
	if err := n.analyze(variables); err != nil {
		return routine.Result{}, err
	}
	if n.node.GetCallStmt() != nil {
		if n.caller.tx.Frame.ReadOnly {
			return routine.Result{}, notVolatile("CALL")
		}
		return n.caller.callProcedure(n.Query, params)
	}
	if n.formula != nil {
		shape, value := n.shape, n.shape.Fields[0].Type.NewColumn(1)
		err := n.formula.Apply(params, types.FirstRows(1), func(result *types.Column) { value.AppendRow(result, 0) })
		return n.lasting(routine.Result{Shape: shape, Columns: []*types.Column{value}, Rows: 1, Processed: 1}, err)
	}
	return n.lasting(n.runQuery(params, limit))
}

// Formula implements routine.Statement.
func (n *nested) Formula(variables bind.Variables, params []*types.Column) (*eval.Formula, error) {
	if err := n.caller.refuseIfOutdated(params); err != nil || n.isUtility() || n.node.GetCallStmt() != nil {
		return nil, err
	}
	if err := n.analyze(variables); err != nil {
		return nil, err
	}
	return n.formula, nil
}

// Shares implements routine.Statement.
func (n *nested) Shares(param int) bool {
	if n.Binding == nil || n.node.GetCallStmt() != nil {
		return true
	}
	if n.shared == nil {
		n.shared = sharedParams(n.Query)
	}
	return n.shared[param]
}

// sharedParams returns the parameters that a query does more with than inspect them.
func sharedParams(q *expr.Query) map[int]bool {
	shared := map[int]bool{}
	var visit func(place any) bool
	visit = func(place any) bool {
		e, ok := place.(*expr.Expr)
		if ok && e.Kind == expr.Param {
			shared[e.Index] = true
		}
		if !ok || eval.Inspected(e) < 0 {
			return true
		}
		for i, arg := range e.Args {
			if i != eval.Inspected(e) || arg.Kind != expr.Param {
				tree.Walk(arg, visit)
			}
		}
		return false
	}
	tree.Walk(q, visit)
	return shared
}

// IsFresh implements routine.Statement.
func (n *nested) IsFresh() bool {
	return n.Binding == nil || !n.ReadsClock && n.Dialect == n.caller.tx.Settings().Dialect
}

func (n *nested) isUtility() bool {
	return statement.QueryIn(n.node) != n.node && n.node.GetResTarget() == nil
}

// lasting makes a result independent of the transaction if a variable may keep it past a COMMIT.
func (n *nested) lasting(result routine.Result, err error) (routine.Result, error) {
	for i := 0; n.caller.tx.Frame.InCommand && i < len(result.Columns); i++ {
		result.Columns[i].Own(0)
	}
	return result, err
}

func (n *nested) runQuery(params []*types.Column, limit int64) (routine.Result, error) {
	defer n.caller.tx.Frame.Atomically()()
	n.caller.statements++
	if err := n.refuseIfWrites(); err != nil {
		return routine.Result{}, err
	}
	r, err := n.caller.runner.Run(n.Binding, params)
	defer r.Close() //nolint:staticcheck // a statement that fails may have stored rows
	if err != nil {
		return routine.Result{}, err
	}
	return collect(r, n.shape, limit)
}

func (n *nested) refuseIfWrites() error {
	if n.caller.tx.Frame.ReadOnly && statement.Writes(n.Query) {
		return notVolatile(statement.Verb(n.Query))
	}
	return nil
}

func notVolatile(verb string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", verb)
}

func (n *nested) analyze(variables bind.Variables) error {
	c := n.caller
	holds := func() bool {
		return n.Binding != nil && n.Catalog == c.tx.Catalog() && n.User == c.scope.User() && slices.Equal(n.SearchPath, c.tx.Settings().SearchPath)
	}
	if holds() {
		if err := c.tx.Lock(n.Binding); err != nil || holds() {
			return err
		}
	}
	defer c.scope.Seeing(variables)()
	b, err := c.runner.Bind(nil, func(binder *bind.Binder) (*expr.Query, error) {
		if item := n.node.GetResTarget(); item != nil {
			return binder.Assignment(item)
		}
		return statement.BindQuery(binder, n.node)
	})
	if err != nil {
		return err
	}
	n.Binding, n.shared, n.volatile, n.shape, n.formula = b, nil, nil, shapeOf(b.Query), c.formulaOf(b.Query)
	if n.formula != nil && n.formula.CallsUserCode {
		n.formula = eval.NewFormula(c.env, c.expand(b.Query.Outputs[0].Expr))
	}
	return nil
}

// shapeOf returns the type of a query's rows, or nil if it returns none.
func shapeOf(q *expr.Query) *types.Type {
	if statement.ColumnsOf(q) == nil {
		return nil
	}
	fields := make([]types.Field, len(q.Outputs))
	for i, output := range q.Outputs {
		fields[i] = types.Field{Name: output.Name, Type: output.Expr.Type, Typmod: output.Expr.Typmod}
	}
	return types.RecordOf(fields)
}

// collect reads up to limit rows of a result.
func collect(r portal.Result, shape *types.Type, limit int64) (routine.Result, error) {
	collected := routine.Result{Shape: shape, Processed: -1}
	if r.Rows == nil {
		if count, err := strconv.ParseInt(r.Tag[strings.LastIndexByte(r.Tag, ' ')+1:], 10, 64); err == nil {
			collected.Processed = count
		}
		return collected, nil
	}
	rows := cursor.Rows{Env: r.Rows.Env()}
	defer rows.Release()
	rows.Columns = make([]*types.Column, len(shape.Fields))
	for i, field := range shape.Fields {
		rows.Columns[i] = field.Type.NewColumn(1)
	}
	_, err := r.Rows.Forward(limit, rows.Add)
	collected.Columns, collected.Rows, collected.Processed = rows.Columns, rows.Count, int64(rows.Count)
	return collected, err
}

// runUtility runs a statement that is planned anew each time. Only one that wraps a query sees
// the variables.
func (n *nested) runUtility(variables bind.Variables) (routine.Result, error) {
	c := n.caller
	switch n.node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return routine.Result{}, pgerr.Unsupported("transaction control through SQL in a function")
	case *pg.Node_CopyStmt:
		return routine.Result{}, pgerr.Unsupported("COPY in a function")
	case *pg.Node_CreateTableAsStmt, *pg.Node_ExplainStmt, *pg.Node_DeclareCursorStmt, *pg.Node_UpdateStmt:
		defer c.scope.Seeing(variables)()
	}
	switch n.node.Node.(type) {
	case *pg.Node_VariableShowStmt, *pg.Node_ExplainStmt, *pg.Node_DeclareCursorStmt, *pg.Node_FetchStmt, *pg.Node_ClosePortalStmt:
	default:
		if c.tx.Frame.ReadOnly {
			return routine.Result{}, notVolatile(statement.Name(n.node))
		}
	}
	if n.node.GetDoStmt() == nil {
		defer c.tx.Frame.Atomically()()
	}
	r, columns, err := c.Commands.Nested(n.node)
	defer r.Close() //nolint:staticcheck // a statement that fails may have stored rows
	if err != nil {
		return routine.Result{}, err
	}
	if r.Rows == nil {
		return collect(r, nil, 0)
	}
	return collect(r, types.RecordOf(statement.Fields(columns)), cursor.All)
}
