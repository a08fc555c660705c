package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// filter returns n restricted by conditions, the costly subplans last.
func (p *planner) filter(n Node, conditions []*expr.Expr) Node {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c *expr.Expr) bool { return isBool(c, true) })
	if len(conditions) == 0 {
		return n
	}
	costly, cheap := partition(conditions, hasSubplan)
	return p.sized(&Filter{Input: n, Condition: expr.Conjoin(append(cheap, costly...)...)})
}

func isEquality(e *expr.Expr) bool {
	return e.Kind == expr.Call && e.Func.Comparison == expr.Equal && e.Args[0].Type.Ordered()
}

// splitEqualities returns the operands of those conditions that equate something for which isLeft
// holds with something for which isRight does, and the other conditions.
func splitEqualities(conditions []*expr.Expr, isLeft, isRight func(*expr.Expr) bool) (left, right, others []*expr.Expr) {
	for _, c := range conditions {
		switch {
		case isEquality(c) && isLeft(c.Args[0]) && isRight(c.Args[1]):
			left, right = append(left, c.Args[0]), append(right, c.Args[1])
		case isEquality(c) && isLeft(c.Args[1]) && isRight(c.Args[0]):
			left, right = append(left, c.Args[1]), append(right, c.Args[0])
		default:
			others = append(others, c)
		}
	}
	return left, right, others
}

// factored returns the conjuncts of a condition, together with those that all arms of an OR share,
// which may be a join's only equality.
func (p *planner) factored(condition *expr.Expr) []*expr.Expr {
	const maxArmLength = 32 // comparing arms is quadratic
	var all []*expr.Expr
	for _, c := range condition.Conjuncts() {
		if c.Kind == expr.Or && len(c.Args[0].Args) <= maxArmLength && !p.isVolatile(c) {
			for _, shared := range c.Args[0].Conjuncts() {
				lacks := func(arm *expr.Expr) bool { return !slices.ContainsFunc(arm.Conjuncts(), shared.Equal) }
				if isEquality(shared) && isPlain(shared.Args[0]) && isPlain(shared.Args[1]) && !slices.ContainsFunc(c.Args[1:], lacks) {
					all = append(all, shared)
				}
			}
		}
		all = append(all, c)
	}
	return all
}

// isPlain reports whether e is a value or an implicit conversion of one, and so cannot fail.
func isPlain(e *expr.Expr) bool {
	return len(e.Args) == 0 && e.Func == nil || uncast(e) != e && isPlain(e.Args[0])
}

// rejectsNulls reports whether a condition cannot be true when all of columns are NULL.
func rejectsNulls(c *expr.Expr, columns varSet) bool {
	rejects := func(arg *expr.Expr) bool { return rejectsNulls(arg, columns) }
	switch {
	case c.Kind == expr.And:
		return slices.ContainsFunc(c.Args, rejects)
	case c.Kind == expr.Or:
		_, others := partition(c.Args, rejects)
		return len(others) == 0
	case c.Kind == expr.Not && c.Args[0].Kind == expr.IsNull:
		return propagatesNull(c.Args[0].Args[0], columns)
	case c.Kind == expr.AnyOf && c.Func.Strict:
		return propagatesNull(c.Args[0], columns)
	}
	return propagatesNull(c, columns)
}

func propagatesNull(e *expr.Expr, columns varSet) bool {
	if e.Kind == expr.Call && e.Func.Strict || e.Kind == expr.Relabel || e.Kind == expr.ViaText || e.Kind == expr.Not {
		return slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return propagatesNull(arg, columns) })
	}
	return columns.has(e)
}

// implied returns b = k for each a = b among links and a = k among facts, where k is the same for
// every row of scope.
func implied(links, facts []*expr.Expr, scope varSet) []*expr.Expr {
	isFixed := func(e *expr.Expr) bool { return isPlain(e) && !scope.usedBy(e) }
	isColumn := func(e *expr.Expr) bool { return isPlain(e) && scope.usedBy(e) }
	columns, values, _ := splitEqualities(facts, isColumn, isFixed)
	var derived []*expr.Expr
	for _, link := range links {
		if !isEquality(link) || !isColumn(link.Args[0]) || !isColumn(link.Args[1]) {
			continue
		}
		for side, operand := range link.Args {
			other := link.Args[1-side]
			if i := slices.IndexFunc(columns, operand.Equal); i >= 0 && !slices.ContainsFunc(columns, other.Equal) {
				derived = append(derived, expr.NewCall(link.Func, link.Type, other, values[i]))
			}
		}
	}
	return derived
}
