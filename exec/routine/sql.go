package routine

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
)

// parseSQL reads a body in LANGUAGE sql: statements, of which the last gives the result.
func (p *Program) parseSQL(params *scope) error {
	statements, err := parse.Shared(p.function.Body)
	if err != nil {
		return within(err, fmt.Sprintf(`SQL function "%s"`, p.function.Name.Name))
	}
	for i, statement := range statements {
		p.fragments = append(p.fragments, &query{node: statement.Node, scope: params, number: i})
		p.places = append(p.places, place{line: i + 1})
		p.acts = p.acts || statement.Node.GetSelectStmt() == nil
	}
	p.conflict, p.body = bind.UseColumn, (*frame).runSQL
	return nil
}

func (f *frame) runSQL() (err error) {
	if value, err := f.soleExpression(); err != nil {
		return err
	} else if value != nil {
		return f.keep(value)
	}
	var result Result
	isVoid := f.out.Type.Is(types.Void)
	for i, q := range f.fragments {
		limit := int64(allRows)
		if i == len(f.fragments)-1 && !f.returnsSet() {
			limit = 1
		}
		f.at = &f.places[i]
		if result, err = q.run(f, limit); err != nil {
			return err
		}
	}
	if !isVoid {
		packs, err := CheckResult(f.out.Type, result.Shape)
		if err != nil {
			return err
		}
		if result.Rows > 0 {
			return f.emitRows(result, packs)
		}
	}
	if !f.returnsSet() {
		f.out.AppendNull()
	}
	return nil
}

// soleExpression evaluates a body that is one formula of the result's type. For any other it returns nil.
func (f *frame) soleExpression() (*types.Column, error) {
	if len(f.fragments) != 1 || isRow(f.out.Type) {
		return nil, nil
	}
	f.at = &f.places[0]
	t, err := f.fragments[0].tape(f)
	if err != nil || t.Tape == nil || t.Result.Type != f.out.Type {
		return nil, err
	}
	return t.run(f)
}

// CheckResult checks that a SQL function's last statement, whose rows have the given shape, suits
// its result type. It reports whether the columns are the result's fields.
func CheckResult(result, shape *types.Type) (packs bool, err error) {
	mismatch := func(format string, args ...any) error {
		return pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", result).WithDetail(format, args...)
	}
	if shape == nil {
		return false, mismatch("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.")
	}
	have, want := shape.Fields, resultFields(result)
	switch {
	case len(have) == 1 && isRow(result) && have[0].Type.Is(result):
		return false, nil
	case !isRow(result) && len(have) != 1:
		return false, mismatch("Final statement must return exactly one column.")
	case want != nil && len(have) > len(want):
		return false, mismatch("Final statement returns too many columns.")
	case len(have) < len(want):
		return false, mismatch("Final statement returns too few columns.")
	}
	for i, field := range want {
		switch {
		case bind.Assignable(have[i].Type, field.Type):
		case isRow(result):
			return false, mismatch("Final statement returns %s instead of %s at column %d.", have[i].Type, field.Type, i+1)
		default:
			return false, mismatch("Actual return type is %s.", have[i].Type)
		}
	}
	return isRow(result), nil
}

// MayBeFormula reports whether a SQL function is one SELECT without FROM.
func (p *Program) MayBeFormula() bool {
	return len(p.fragments) == 1 && p.fragments[0].node.GetSelectStmt() != nil && p.fragments[0].node.GetSelectStmt().FromClause == nil
}

// Statements returns the statements of a SQL function, and the variables by which to bind them for
// arguments of the given types. The Index of each Param counts the arguments.
func (p *Program) Statements(args []*types.Type) ([]*pg.Node, bind.Variables) {
	nodes := make([]*pg.Node, len(p.fragments))
	for i, q := range p.fragments {
		nodes[i] = q.node
	}
	return nodes, arguments{p, args}
}

// arguments is the parameters of a SQL function outside any call.
type arguments struct {
	*Program
	types []*types.Type
}

func (arguments) Conflict() bind.Conflict { return bind.UseColumn }

func (arguments) Table(string) *expr.Expr { return nil }

func (a arguments) Named(path []string) (*expr.Expr, int) {
	names := a.fragments[0].scope
	slot, parts := names.find(path)
	for i, numbered := range names.numbered {
		if parts > 0 && numbered == slot && (parts == len(path) || isRow(a.types[i])) {
			return a.Numbered(i + 1), parts
		}
	}
	return nil, 0
}

func (a arguments) Numbered(n int) *expr.Expr {
	if _, ok := a.fragments[0].scope.numberedSlot(n); !ok {
		return nil
	}
	e := expr.New(expr.Param, a.types[n-1])
	e.Index = n - 1
	return e
}
