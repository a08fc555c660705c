package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// minListedArms is how many arms an OR needs for a hash table to beat testing each.
const minListedArms = 8

// listed returns the conjuncts of a long OR whose arms each equate the same column with a constant or
// parameter. They start with column = ANY (those values), which spares most rows the test of every arm.
// Any other condition is returned alone.
func (p *planner) listed(or *expr.Expr) []*expr.Expr {
	if or.Kind != expr.Or || len(or.Args) < minListedArms || len(or.Args[0].Args) > maxArmLength || p.isVolatile(or) {
		return []*expr.Expr{or}
	}
	var lists []*expr.Expr
	for _, model := range or.Args[0].Conjuncts() {
		if list := p.listOf(model, or.Args); list != nil {
			lists = append(lists, list)
		}
	}
	if len(lists) == 1 && !slices.ContainsFunc(or.Args, func(arm *expr.Expr) bool { return arm.Kind == expr.And }) {
		return lists
	}
	return append(lists, or)
}

// listOf returns column = ANY (values) if model is column = value and every arm has its like, or nil.
func (p *planner) listOf(model *expr.Expr, arms []*expr.Expr) *expr.Expr {
	isLike := func(c *expr.Expr) bool {
		return isEquality(c) && c.Func == model.Func && c.Args[0].Equal(model.Args[0]) &&
			c.Args[1].Type.Is(model.Args[1].Type) && isPlain(c.Args[1]) && varSet{}.covers(c.Args[1])
	}
	if !isEquality(model) || !isPlain(model.Args[0]) || model.Args[1].Type.Array == nil {
		return nil
	}
	values := make([]*expr.Expr, len(arms))
	for i, arm := range arms {
		conjuncts := arm.Conjuncts()
		at := slices.IndexFunc(conjuncts, isLike)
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
