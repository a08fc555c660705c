package exec

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// callProcedure runs what bind.Binder.Call has bound. It needs no plan, so it may outlive a transaction.
func (s *Session) callProcedure(q *expr.Query, params []*types.Column) (result routine.Result, err error) {
	call := q.Outputs[0].Expr
	args, err := (&eval.Scope{Env: &s.env, Params: params}).CompileList(call.Args, nil).Values()
	if err != nil {
		return result, err
	}
	f, err := s.function(call.Func.OID)
	out := call.Type.NewColumn(1)
	if err == nil {
		err = s.invoke(f.OID, args, 0, out)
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

func (s *Session) runCall(b *binding, params []*types.Column) (result, error) {
	outputs, err := s.callProcedure(b.query, params)
	if err != nil || outputs.Shape == nil {
		return result{tag: "CALL"}, err
	}
	return result{tag: "CALL", rows: cursor.Over(&s.env, outputs.Columns...)}, nil
}

// callColumns describes the row of a procedure's OUT parameters, or returns nil.
func callColumns(q *expr.Query) (columns []Column) {
	for _, field := range q.Outputs[0].Expr.Type.Fields {
		columns = append(columns, Column{Field: field})
	}
	return columns
}

func (s *Session) runDo(stmt *pg.DoStmt) error {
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
			return catalog.Language(text).Check(s.user())
		}
	}
	return s.within(f, func(program *routine.Program) error { return program.Call(host{s}, nil, 0, types.Void.NewColumn(1)) })
}
