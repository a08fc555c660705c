package call

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// inlined returns the body of a SQL function that is one formula of built-ins, so that it can stand
// for a call. For any other it returns nil, and a call reports any fault.
func (c *Caller) inlined(oid types.OID, args []*types.Type, result *types.Type) *expr.Expr {
	f, err := c.function(oid)
	if err != nil || !query.IsPlainSQL(f) {
		return nil
	}
	if program, err := c.program(f); err != nil || !program.MayBeFormula() {
		return nil
	}
	queries, err := c.bindBody(f, args)
	if err != nil || len(queries) != 1 || queries[0] == nil {
		return nil
	}
	body := c.formulaOf(queries[0])
	if body == nil || !body.Expr.Type.Is(result) || result.Is(types.Record) || body.CallsUserCode {
		return nil
	}
	return queries[0].Outputs[0].Expr
}

// expand returns e with the bodies of such functions in place of their calls, as far as the user may call them.
func (c *Caller) expand(e *expr.Expr) *expr.Expr {
	if e = e.MapArgs(c.expand); e.Kind != expr.Call || e.Func.OID == 0 || e.Spread {
		return e
	}
	body := c.inlined(e.Func.OID, eval.Types(e.Args), e.Type)
	if _, err := c.executable(e.Func.OID); body == nil || err != nil {
		return e
	}
	params := lists.Map(e.Args, func(arg *expr.Expr) *expr.Expr { return expr.NewVar("", arg.Type, arg.Typmod) })
	body = body.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind != expr.Param {
			return nil
		}
		return params[e.Index]
	})
	if e.Func.Strict {
		var arms []*expr.Expr
		for _, param := range params {
			arms = append(arms, expr.NewIsNull(param), expr.NewConst(e.Type.Null()))
		}
		body = expr.New(expr.Case, e.Type, append(arms, body)...)
	}
	for i, param := range slices.Backward(params) {
		body = expr.New(expr.Let, e.Type, e.Args[i], body)
		body.ID = param.ID
	}
	return body
}

// formulaOf is eval.FormulaOf, but leaves to the planner a function that not everybody may call.
func (c *Caller) formulaOf(q *expr.Query) *eval.Formula {
	isRestricted := func(e *expr.Expr) bool { return access.IsRestricted(c.tx.Catalog(), e.Func) }
	if len(q.Outputs) == 1 && q.Outputs[0].Expr.Contains(isRestricted) {
		return nil
	}
	return eval.FormulaOf(c.env, q)
}

// bindBody binds the statements of a SQL function. One that is no query is nil.
func (c *Caller) bindBody(f *catalog.Function, args []*types.Type) ([]*expr.Query, error) {
	program, err := c.program(f)
	if err != nil {
		return nil, err
	}
	nodes, variables := program.Statements(args)
	defer c.scope.Seeing(variables)()
	queries := make([]*expr.Query, len(nodes))
	for i, node := range nodes {
		if statement.QueryIn(node) != node {
			continue
		}
		if queries[i], err = statement.BindQuery(bind.New(c.scope.BindEnv(), nil), node); err != nil {
			return nil, err
		}
	}
	return queries, nil
}

// BindBody implements edit.Bodies.
func (c *Caller) BindBody(f *catalog.Function) ([]*expr.Query, error) {
	return c.bindBody(f, f.Inputs())
}

// CheckBody implements edit.Bodies. It heeds check_function_bodies.
func (c *Caller) CheckBody(f *catalog.Function) error {
	if check, _ := c.config.Get("check_function_bodies"); check.Value == "off" {
		return c.config.With(f.Settings, func() error { return nil })
	}
	if _, err := c.program(f); err != nil {
		return err
	}
	return c.within(f, func() error {
		if f.Language != catalog.SQL || coerce.AnyPolymorphic(f.Routine.Args) {
			return nil
		}
		queries, err := c.bindBody(f, f.Inputs())
		if err == nil && !f.Routine.Result.Is(types.Void) {
			var shape *types.Type
			if len(queries) > 0 && queries[len(queries)-1] != nil {
				shape = shapeOf(queries[len(queries)-1])
			}
			_, err = routine.CheckResult(f.Routine.Result, shape)
		}
		if err == nil {
			return nil
		}
		e := pgerr.From(err)
		e.Position, e.Where = 0, `SQL function "`+f.Name.Name+`"`
		return e
	})
}
