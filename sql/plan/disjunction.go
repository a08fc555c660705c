package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// minListedArms is how many arms an OR needs for a hash table to beat testing each.
const minListedArms = 8

func (p *planner) isLongOr(e *expr.Expr) bool {
	return e.Kind == expr.Or && len(e.Args) >= minListedArms && len(e.Args[0].Args) <= maxArmLength && !p.isVolatile(e)
}

// equatesLike reports whether c equates the same column as model does with a constant or parameter of the same type.
func equatesLike(c, model *expr.Expr) bool {
	return isEquality(c) && isEquality(model) && c.Func == model.Func && isPlain(c.Args[0]) && c.Args[0].Equal(model.Args[0]) &&
		c.Args[1].Type.Is(model.Args[1].Type) && isPlain(c.Args[1]) && varSet{}.covers(c.Args[1])
}

// keeping is filter that gives long ORs a quicker form. A join comes after the other conditions, so
// it cannot stand for an OR that keeps rows from a subquery or a function that may act.
func (p *planner) keeping(n Node, conditions []*expr.Expr) Node {
	var tests []*expr.Expr
	var tuples []Node
	for i, c := range conditions {
		var rows Node
		if p.isLongOr(c) && isRepeatable(expr.Conjoin(conditions[i+1:]...)) {
			rows = p.tupled(c, n)
		}
		if rows != nil {
			tuples = append(tuples, rows)
		} else {
			tests = append(tests, p.listed(c)...)
		}
	}
	n = p.filter(n, tests)
	for _, rows := range tuples {
		n = p.sized(&Apply{Kind: expr.SemiJoin, Left: n, Right: rows})
	}
	return n
}

// tupled returns rows of which one matches wherever a long OR holds, if that is (a, b) IN (pairs) or the
// like; and otherwise nil. A join with them finds each by an index or a hash.
func (p *planner) tupled(or *expr.Expr, n Node) Node {
	if or.Args[0].Kind != expr.And || !columnsOf(n).usedBy(or) || !columnsOf(n).covers(or) {
		return nil
	}
	models, values := or.Args[0].Conjuncts(), &Values{}
	for _, arm := range or.Args {
		conjuncts := arm.Conjuncts()
		if !slices.EqualFunc(conjuncts, models, equatesLike) {
			return nil
		}
		values.Tuples = append(values.Tuples, lists.Map(conjuncts, func(c *expr.Expr) *expr.Expr { return c.Args[1] }))
	}
	tests := lists.Map(models, func(model *expr.Expr) *expr.Expr {
		value := expr.NewVar("", model.Args[1].Type, types.NoTypmod)
		values.Columns = append(values.Columns, value)
		return expr.NewCall(model.Func, model.Type, model.Args[0], value)
	})
	return p.filter(p.sized(values), tests)
}

// listed returns the conjuncts of a long OR whose arms each equate the same column with a constant or
// parameter. They start with column = ANY (those values), which spares most rows the test of every arm.
// Any other condition is returned alone.
func (p *planner) listed(or *expr.Expr) []*expr.Expr {
	if !p.isLongOr(or) {
		return []*expr.Expr{or}
	}
	var tests []*expr.Expr
	for _, model := range or.Args[0].Conjuncts() {
		if list := p.listOf(model, or.Args); list != nil {
			tests = append(tests, list)
		}
	}
	if len(tests) == 1 && !slices.ContainsFunc(or.Args, func(arm *expr.Expr) bool { return arm.Kind == expr.And }) {
		return tests
	}
	return append(tests, or)
}

// listOf returns column = ANY (values) if model is column = value and every arm has its like, or nil.
func (p *planner) listOf(model *expr.Expr, arms []*expr.Expr) *expr.Expr {
	if !equatesLike(model, model) || model.Args[1].Type.Array == nil {
		return nil
	}
	values := make([]*expr.Expr, len(arms))
	for i, arm := range arms {
		conjuncts := arm.Conjuncts()
		at := slices.IndexFunc(conjuncts, func(c *expr.Expr) bool { return equatesLike(c, model) })
		if at < 0 {
			return nil
		}
		values[i] = conjuncts[at].Args[1]
	}
	list := expr.New(expr.AnyOf, model.Type, model.Args[0], p.fold(expr.New(expr.ArrayOf, values[0].Type.Array, values...)))
	list.Func = model.Func
	return list
}

// restrictions returns what an OR on several inputs of a join says of one alone, if anything: an OR of
// those conjuncts of each arm that only compare its columns.
func restrictions(or *expr.Expr, input Node) []*expr.Expr {
	columns := columnsOf(input)
	arms := make([]*expr.Expr, len(or.Args))
	for i, arm := range or.Args {
		own, _ := partition(arm.Conjuncts(), func(c *expr.Expr) bool { return columns.usedBy(c) && columns.covers(c) && onlyCompares(c) })
		if arms[i] = expr.Conjoin(own...); arms[i] == nil {
			return nil
		}
	}
	return []*expr.Expr{expr.New(expr.Or, or.Type, arms...)}
}
