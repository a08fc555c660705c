package exec

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// inlined returns the body of a SQL function that is one formula of built-ins, so that it can run a
// batch at a time. For any other it returns nil, and a call reports any fault.
func (s *Session) inlined(site *functions.Site, oid types.OID) *eval.Formula {
	f, err := s.function(oid)
	if err != nil || !isPlainSQL(f) {
		return nil
	}
	queries, err := s.bindBody(f, site.Args)
	if err != nil || len(queries) != 1 || queries[0] == nil {
		return nil
	}
	body := s.formulaOf(queries[0])
	if body == nil || !body.Expr.Type.Is(site.Result) || site.Result.Is(types.Record) || body.CallsUserCode {
		return nil
	}
	return body
}

// bindBody binds the statements of a SQL function. One that is no query is nil.
func (s *Session) bindBody(f *catalog.Function, args []*types.Type) ([]*expr.Query, error) {
	program, err := s.program(f)
	if err != nil {
		return nil, err
	}
	nodes, variables := program.Statements(args)
	defer s.calls.seeing(variables)()
	queries := make([]*expr.Query, len(nodes))
	for i, node := range nodes {
		if queryIn(node) != node {
			continue
		}
		if queries[i], err = bindQuery(bind.New(s.bindEnv(), nil), node); err != nil {
			return nil, err
		}
	}
	return queries, nil
}

// BindBody implements ddl.Bodies.
func (h host) BindBody(f *catalog.Function) ([]*expr.Query, error) {
	return h.s.bindBody(f, f.Inputs())
}

// SettingValue implements ddl.Bodies.
func (h host) SettingValue(clause *pg.VariableSetStmt) (string, error) {
	if clause.Kind == pg.VariableSetKind_VAR_SET_CURRENT {
		current, err := h.s.settings.Show(clause.Name)
		return current.Value, err
	}
	return joinArguments(clause.Name, clause.Args)
}

// CheckBody implements ddl.Bodies. It heeds check_function_bodies.
func (h host) CheckBody(f *catalog.Function) error {
	s := h.s
	if check, _ := s.settings.Show("check_function_bodies"); check.Value == "off" {
		return s.withSettings(f.Settings, func() error { return nil })
	}
	return s.within(f, func(*routine.Program) error {
		if f.Language != catalog.SQL || coerce.AnyPolymorphic(f.Routine.Args) {
			return nil
		}
		queries, err := s.bindBody(f, f.Inputs())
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

// formulaOf is eval.FormulaOf, but leaves to the planner a function that not everybody may call.
func (s *Session) formulaOf(q *expr.Query) *eval.Formula {
	isRestricted := func(e *expr.Expr) bool { return access.IsRestricted(s.tx.Catalog(), e.Func) }
	if len(q.Outputs) == 1 && q.Outputs[0].Expr.Contains(isRestricted) {
		return nil
	}
	return eval.FormulaOf(&s.env, q)
}
