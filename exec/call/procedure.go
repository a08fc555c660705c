package call

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Call runs CALL.
func (c *Caller) Call(b *statement.Binding, params []*types.Column) (portal.Result, error) {
	outputs, err := c.callProcedure(b.Query, params)
	if err != nil || outputs.Shape == nil {
		return portal.Result{Tag: "CALL"}, err
	}
	return portal.Result{Tag: "CALL", Rows: cursor.Over(c.env, outputs.Columns...)}, nil
}

// callProcedure runs what bind.Binder.Call has bound. It needs no plan, so it may outlive a transaction.
func (c *Caller) callProcedure(q *expr.Query, params []*types.Column) (result routine.Result, err error) {
	call := q.Outputs[0].Expr
	args, err := (&eval.Scope{Env: c.env, Params: params}).CompileList(call.Args, nil).Values()
	if err != nil {
		return result, err
	}
	f, err := c.function(call.Func.OID)
	out := call.Type.NewColumn(1)
	if err == nil {
		err = c.site(f.OID, eval.Types(call.Args)).invoke(args, 0, out)
	}
	if result.Processed = -1; err != nil || call.Type.Fields == nil {
		return result, err
	}
	row := types.Values[types.Row](out)[0]
	for i, param := range f.Params {
		if !param.Mode.IsOutput() {
			continue
		}
		target := -1
		if arg := call.Args[i]; arg.Kind == expr.Param {
			target = arg.Index
		} else if len(arg.Args) == 1 && arg.Args[0].Kind == expr.Param {
			target = arg.Args[0].Index
		}
		result.Targets, result.Columns = append(result.Targets, target), append(result.Columns, row.Columns[len(result.Columns)].Slice(row.Index, row.Index+1))
	}
	result.Shape, result.Rows = call.Type, 1
	return result, nil
}

// Columns describes the row of a procedure's OUT parameters, or returns nil.
func Columns(q *expr.Query) (columns []statement.Column) {
	for _, field := range q.Outputs[0].Expr.Type.Fields {
		columns = append(columns, statement.Column{Field: field})
	}
	return columns
}

// Do runs DO.
func (c *Caller) Do(stmt *pg.DoStmt) error {
	f := &catalog.Function{
		Ident:   catalog.Ident{Name: catalog.Name{Name: "inline_code_block"}},
		Routine: &expr.Routine{Result: types.Void.Type, Volatility: expr.Volatile}, Language: catalog.PLpgSQL,
	}
	options, err := option.List(stmt.Args)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(options, func(o option.Option) bool { return o.Name == "as" }) {
		return pgerr.New(pgerr.SyntaxError, "no inline code specified")
	}
	for _, o := range options {
		switch text, _ := o.Text(); {
		case o.Name == "as":
			f.Body = text
		case text == string(catalog.SQL):
			return pgerr.New(pgerr.FeatureNotSupported, `language "sql" does not support inline code execution`)
		case text != string(catalog.PLpgSQL):
			return catalog.Language(text).Check(c.scope.User())
		}
	}
	program, err := c.program(f)
	if err != nil {
		return err
	}
	return c.within(f, func() error { return program.Call(c, nil, 0, types.Void.NewColumn(1)) })
}
