package routine

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

const allRows = math.MaxInt64

// query is a SQL statement or expression within a body.
type query struct {
	node    *pg.Node
	context string // for an error in it; empty in a SQL function
	scope   *scope
	number  int // among the program's fragments
	// updates is the variable that the expression's value is to replace, if any.
	updates *int

	statement Statement
	uses      []use
	tables    tableNames // of the frame for which it has been bound
}

// use is a variable, and the type for which a statement has been bound.
type use struct {
	slot int
	t    *types.Type
}

// prepare returns the statement, fit for the types of f's variables, which f.resolver then gives to it.
func (q *query) prepare(f *frame) Statement {
	if q.statement == nil || q.tables != f.tables ||
		slices.ContainsFunc(q.uses, func(u use) bool { return !sameShape(u.t, f.values[u.slot].Type) }) {
		q.statement, q.uses, q.tables = f.host.Prepare(q.node), nil, f.tables
	}
	f.resolver = resolver{f, q}
	return q.statement
}

func (q *query) run(f *frame, limit int64) (Result, error) {
	prepared := q.prepare(f)
	for _, u := range q.uses {
		if u.slot < len(f.sole) && f.sole[u.slot].Held() && prepared.Shares(u.slot) {
			f.sole[u.slot].Release()
		}
	}
	result, err := prepared.Run(&f.resolver, f.values, limit)
	f.unsettle()
	return result, q.blame(err)
}

// each gives use the result for a loop in parts, of which only a sole one may be empty. Rows may be
// computed between the calls.
func (q *query) each(f *frame, l *loop, use func(Result) error) error {
	if l.mayCommit || q.node.GetSelectStmt() == nil {
		result, err := q.run(f, allRows)
		switch {
		case err != nil:
			return err
		case result.Shape == nil:
			return pgerr.New(pgerr.InvalidCursorDefinition, "cannot open %s query as cursor", statement.Name(q.node))
		}
		return use(result)
	}
	var stop error
	err := q.prepare(f).Each(&f.resolver, q.copies(f), l.Loop, func(part Result) error {
		stop = use(part)
		return stop
	})
	if stop != nil {
		return stop
	}
	return q.blame(err)
}

// copies returns the function by which a statement that has been bound gets the present values of
// its variables for itself.
func (q *query) copies(f *frame) func() []*types.Column {
	return func() []*types.Column {
		params := make([]*types.Column, len(f.values))
		for _, u := range q.uses {
			if params[u.slot] = f.values[u.slot].Clone(0, 1); u.slot < len(f.sole) {
				f.sole[u.slot].Release()
			}
		}
		return params
	}
}

func (q *query) blame(err error) error {
	if err == nil || q.context == "" {
		return err
	}
	return within(err, q.context)
}

// value evaluates an expression.
func (q *query) value(f *frame) (_ *types.Column, err error) {
	t := &f.tapes[q.number]
	if !t.suits(f) {
		if t, err = q.tape(f); err != nil {
			return nil, q.blame(err)
		}
	}
	if t.Tape == nil {
		return q.selectValue(f)
	}
	if err = t.Run(); t.Acts {
		f.afterCall(t.Result, err)
	}
	if err != nil {
		return nil, q.blame(err)
	}
	return t.Result, nil
}

// selectValue is value for an expression that needs a plan.
func (q *query) selectValue(f *frame) (*types.Column, error) {
	switch result, err := q.run(f, 2); {
	case err != nil:
		return nil, err
	case len(result.Columns) != 1:
		return nil, pgerr.New(pgerr.SyntaxError, "query returned %d columns", len(result.Columns))
	case result.Rows > 1:
		return nil, pgerr.New(pgerr.CardinalityViolation, "query returned more than one row")
	case result.Rows == 0:
		return result.Columns[0].Type.Null(), nil
	default:
		return result.Columns[0], nil
	}
}

// evaluate returns an expression's value as type t, and whether it is not NULL.
func evaluate[T any](f *frame, q *query, t types.Of[T]) (v T, valid bool, err error) {
	value, err := q.value(f)
	if err == nil && value.Type != t.Type {
		value, err = f.convert(value, types.Field{Type: t.Type, Typmod: types.NoTypmod})
	}
	if err != nil || value.IsNull(0) {
		return v, false, err
	}
	return types.Values[T](value)[0], true, nil
}

// holds reports whether a condition is true. An absent one is.
func (q *query) holds(f *frame) (bool, error) {
	if q == nil {
		return true, nil
	}
	value, err := q.value(f)
	if err == nil && value.Type != types.Bool.Type {
		value, err = f.convert(value, types.Field{Type: types.Bool.Type, Typmod: types.NoTypmod})
	}
	return err == nil && !value.IsNull(0) && types.Values[bool](value)[0], err
}

// text returns the output form of an expression's value, and whether it is not NULL.
func (q *query) text(f *frame) (text string, valid bool, err error) {
	value, err := q.value(f)
	if err != nil || value.IsNull(0) {
		return "", false, err
	}
	return string(value.FormatText(f.host.Env().Context, nil, 0)), true, nil
}

// resolver gives the binder a frame's variables.
type resolver struct {
	f *frame
	q *query
}

func (r resolver) Conflict() bind.Conflict { return r.f.conflict }

func (r resolver) Named(path []string) (value *expr.Expr, parts int) {
	slot, parts := r.q.scope.find(path)
	// A variable that is declared further down has no value yet. One without fields leaves a.b to a table.
	if parts == 0 || r.f.values[slot] == nil || parts < len(path) && !isRow(r.f.values[slot].Type) {
		return nil, 0
	}
	return r.param(slot), parts
}

func (r resolver) Numbered(n int) *expr.Expr {
	if slot, ok := r.q.scope.numberedSlot(n); ok {
		return r.param(slot)
	}
	return nil
}

func (r resolver) Table(name string) *expr.Expr {
	if i := slices.Index([]string{r.f.tables.new, r.f.tables.old}, name); i >= 0 {
		return r.param(len(r.f.variables) + i)
	}
	return nil
}

func (r resolver) param(slot int) *expr.Expr {
	e := expr.New(expr.Param, r.f.values[slot].Type)
	if e.Index = slot; slot < len(r.f.variables) {
		e.Typmod, e.Name = r.f.types[slot].Typmod, r.f.variables[slot].name
		r.f.sole[slot].Release() // what the statement does with it is not yet known
	}
	if u := (use{slot, e.Type}); !slices.Contains(r.q.uses, u) {
		r.q.uses = append(r.q.uses, u)
	}
	return e
}
