package exec

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

// nested is a statement in the body of a function.
type nested struct {
	s    *Session
	node *pg.Node

	*binding
	shape   *types.Type
	formula *eval.Formula // set if the statement is no more than one
}

// Run implements routine.Statement.
func (n *nested) Run(variables bind.Variables, params []*types.Column, limit int64) (routine.Result, error) {
	if err := n.s.refuseIfOutdated(params); err != nil {
		return routine.Result{}, err
	}
	if n.isUtility() {
		return n.lasting(n.runUtility(constants{variables, params}))
	}
	if err := n.analyze(variables); err != nil {
		return routine.Result{}, err
	}
	if n.node.GetCallStmt() != nil {
		if n.s.calls.readOnly {
			return routine.Result{}, notVolatile("CALL")
		}
		return n.s.callProcedure(n.query, params)
	}
	if n.formula != nil {
		value, err := n.compute(params, nil, nil)
		return routine.Result{Shape: n.shape, Columns: []*types.Column{value}, Rows: 1, Processed: 1}, err
	}
	return n.lasting(n.runQuery(params, limit))
}

// Evaluate implements routine.Statement.
func (n *nested) Evaluate(variables bind.Variables, params []*types.Column, spare *types.Column, sole *eval.Sole) (*types.Column, error) {
	if err := n.s.refuseIfOutdated(params); err != nil || n.binding == nil && n.isUtility() {
		return nil, err
	}
	if err := n.analyze(variables); err != nil || n.formula == nil {
		return nil, err
	}
	return n.compute(params, spare, sole)
}

// Shares implements routine.Statement.
func (n *nested) Shares(param int) bool { return n.formula == nil || n.formula.Shares(param) }

// IsFresh implements routine.Statement.
func (n *nested) IsFresh() bool {
	return n.binding == nil || !n.readsClock && n.dialect == n.s.settings.Current().Dialect
}

func (n *nested) isUtility() bool { return queryIn(n.node) != n.node && n.node.GetResTarget() == nil }

// compute returns the value of the formula: in out, if that is of its type.
func (n *nested) compute(params []*types.Column, out *types.Column, sole *eval.Sole) (*types.Column, error) {
	defer n.s.calls.atomically()()
	if t := n.shape.Fields[0].Type; out == nil || out.Type != t {
		out = t.Null()
	}
	err := n.formula.Update(params, sole, func(value *types.Column) { out.Set(0, value, 0) })
	if err == nil && n.s.calls.inCommand && n.formula.CallsUserCode {
		out.Own(0) // any other value comes from variables, which own theirs
	}
	return out, err
}

// lasting makes a result independent of the transaction if a variable may keep it past a COMMIT.
func (n *nested) lasting(result routine.Result, err error) (routine.Result, error) {
	for i := 0; n.s.calls.inCommand && i < len(result.Columns); i++ {
		result.Columns[i].Own(0)
	}
	return result, err
}

func (n *nested) runQuery(params []*types.Column, limit int64) (routine.Result, error) {
	defer n.s.calls.atomically()()
	if writes(n.query) && n.s.calls.readOnly {
		return routine.Result{}, notVolatile(verb(n.query))
	}
	r, err := n.s.runQuery(n.binding, params)
	defer r.close()
	if err != nil {
		return routine.Result{}, err
	}
	return collect(r, n.shape, limit)
}

func notVolatile(statement string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", statement)
}

func (n *nested) analyze(variables bind.Variables) error {
	s := n.s
	holds := func() bool {
		return n.binding != nil && n.catalog == s.tx.Catalog() && n.user == s.user() && slices.Equal(n.searchPath, s.settings.Current().SearchPath)
	}
	if holds() {
		if err := s.lock(n.binding); err != nil || holds() {
			return err
		}
	}
	defer s.calls.seeing(variables)()
	b, err := s.bind(nil, func(binder *bind.Binder) (*expr.Query, error) {
		if item := n.node.GetResTarget(); item != nil {
			return binder.Assignment(item)
		}
		return bindQuery(binder, n.node)
	})
	if err != nil {
		return err
	}
	n.binding, n.shape, n.formula = b, shapeOf(b.query), s.formulaOf(b.query)
	return nil
}

// shapeOf returns the type of a query's rows, or nil if it returns none.
func shapeOf(q *expr.Query) *types.Type {
	if resultColumns(q) == nil {
		return nil
	}
	fields := make([]types.Field, len(q.Outputs))
	for i, output := range q.Outputs {
		fields[i] = types.Field{Name: output.Name, Type: output.Expr.Type, Typmod: output.Expr.Typmod}
	}
	return types.RecordOf(fields)
}

// collect reads up to limit rows of a result.
func collect(r result, shape *types.Type, limit int64) (routine.Result, error) {
	collected := routine.Result{Shape: shape, Processed: -1}
	if r.rows == nil {
		if count, err := strconv.ParseInt(r.tag[strings.LastIndexByte(r.tag, ' ')+1:], 10, 64); err == nil {
			collected.Processed = count
		}
		return collected, nil
	}
	rows := cursor.Rows{Env: r.rows.Env()}
	defer rows.Release()
	for _, field := range shape.Fields {
		rows.Columns = append(rows.Columns, field.Type.NewColumn(1))
	}
	_, err := r.rows.Forward(limit, rows.Add)
	collected.Columns, collected.Rows, collected.Processed = rows.Columns, rows.Count, int64(rows.Count)
	return collected, err
}

// runUtility runs a statement that is planned anew each time. Only one that wraps a query sees
// the variables.
func (n *nested) runUtility(variables bind.Variables) (routine.Result, error) {
	s := n.s
	switch n.node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return routine.Result{}, pgerr.Unsupported("transaction control through SQL in a function")
	case *pg.Node_CopyStmt:
		return routine.Result{}, pgerr.Unsupported("COPY in a function")
	case *pg.Node_CreateTableAsStmt, *pg.Node_ExplainStmt, *pg.Node_DeclareCursorStmt:
		defer s.calls.seeing(variables)()
	}
	switch n.node.Node.(type) {
	case *pg.Node_VariableShowStmt, *pg.Node_ExplainStmt, *pg.Node_DeclareCursorStmt, *pg.Node_FetchStmt, *pg.Node_ClosePortalStmt:
	default:
		if s.calls.readOnly {
			return routine.Result{}, notVolatile(statementName(n.node))
		}
	}
	if n.node.GetDoStmt() == nil {
		defer s.calls.atomically()()
	}
	p := &portal{stmt: &statement{text: s.text, node: n.node}}
	defer p.close()
	if err := s.start(p); err != nil {
		return routine.Result{}, err
	}
	if p.rows == nil {
		return collect(p.result, nil, 0)
	}
	columns, err := s.describe(p.stmt)
	if err != nil {
		return routine.Result{}, err
	}
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = column.Field
	}
	return collect(p.result, types.RecordOf(fields), cursor.All)
}

// constants is variables as their present values.
type constants struct {
	bind.Variables
	values []*types.Column
}

func (c constants) Named(path []string) (*expr.Expr, int) {
	param, parts := c.Variables.Named(path)
	return c.valueOf(param), parts
}

func (c constants) Numbered(n int) *expr.Expr { return c.valueOf(c.Variables.Numbered(n)) }

func (c constants) Table(name string) *expr.Expr { return c.valueOf(c.Variables.Table(name)) }

func (c constants) valueOf(param *expr.Expr) *expr.Expr {
	if param == nil {
		return nil
	}
	return expr.NewConst(c.values[param.Index].Clone(0, 1))
}
