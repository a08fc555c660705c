package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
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

// gateOf returns the conditions of a filter that may be tested before its input is read, or nil. They
// use no columns, and cannot fail.
func (p *planner) gateOf(n *Filter) *expr.Expr {
	columns := columnsOf(n)
	gate, _ := partition(n.Condition.Conjuncts(), func(c *expr.Expr) bool { return !columns.usedBy(c) && onlyCompares(c) })
	if gate = append(gate, p.neededParams(n)...); gate == nil || p.hasVolatile(n) {
		return nil
	}
	return expr.Conjoin(gate...)
}

// worthGate is the cost of a filter's tests from which its parameters are looked at first.
const worthGate = 20 * seekCost

// neededParams returns IS NOT NULL for the parameters without which a costly filter passes no row.
func (p *planner) neededParams(n *Filter) []*expr.Expr {
	if scan, ok := n.Input.(*Scan); ok && scan.Access != nil && !p.runsSubplan(n.Condition) { // few rows may be tested
		return nil
	}
	if !hasParam(n.Condition) || n.Input.Info().Rows*p.testCost(n.Condition.Conjuncts()) < worthGate {
		return nil
	}
	return presentParams(n.Condition)
}

// gated returns many lookups beneath a filter on the parameters without which they find no row.
func (p *planner) gated(n *Apply) Node {
	_, below := belowProjects(&n.Right)
	filter, ok := (*below).(*Filter)
	if !ok || n.Kind != expr.InnerJoin && n.Kind != expr.SemiJoin || n.Left.Info().Rows*seekCost < manyLookups {
		return n
	}
	gate := expr.Conjoin(presentParams(filter.Condition)...)
	if gate == nil || p.hasVolatile(n) {
		return n
	}
	return &Filter{Header: n.Header, Input: n, Condition: gate, Gate: gate, Cheap: true}
}

// presentParams returns IS NOT NULL for parameters of which a condition implies that.
func presentParams(condition *expr.Expr) (tests []*expr.Expr) {
	for _, c := range condition.Conjuncts() {
		var param *expr.Expr
		if hasStrictOperand(c, func(e *expr.Expr) bool { param = e; return e.Kind == expr.Param }) {
			tests = append(tests, expr.NewNot(expr.NewIsNull(param)))
		}
	}
	return tests
}

func isEquality(e *expr.Expr) bool {
	return e.Kind == expr.Call && e.Func.Comparison == expr.Equal && e.Args[0].Type.Ordered()
}

// equality returns a = b, for values of one ordered type. It is for matching with indexes, not for running.
func equality(a, b *expr.Expr) *expr.Expr { return expr.NewCall(&equal, types.Bool.Type, a, b) }

var equal = expr.Routine{Comparison: expr.Equal, Strict: true}

// splitEqualities returns the operands of those conditions that equate something for which isLeft
// holds with something for which isRight does, and the other conditions.
func splitEqualities(conditions []*expr.Expr, isLeft, isRight func(*expr.Expr) bool) (left, right, others []*expr.Expr) {
	for _, c := range conditions {
		a, b := equated(c)
		switch {
		case a != nil && isLeft(a) && isRight(b):
			left, right = append(left, a), append(right, b)
		case a != nil && isLeft(b) && isRight(a):
			left, right = append(left, b), append(right, a)
		default:
			others = append(others, c)
		}
	}
	return left, right, others
}

// equated returns two values that are equal and not NULL exactly when c is true, or nil. Operands
// that may also both be NULL are put into arrays, in which NULLs are equal.
func equated(c *expr.Expr) (a, b *expr.Expr) {
	if isEquality(c) {
		return c.Args[0], c.Args[1]
	}
	operands := nullSafeOperands(c)
	if operands == nil || !operands[0].Type.Ordered() || operands[0].Type.Array == nil || operands[0].Type.Underlying().Elem != nil {
		return nil, nil
	}
	array := operands[0].Type.Array
	return expr.New(expr.ArrayOf, array, operands[0]), expr.New(expr.ArrayOf, array, operands[1])
}

// nullSafeOperands returns a and b of a IS NOT DISTINCT FROM b, or of a = b OR a IS NULL AND b IS NULL.
func nullSafeOperands(c *expr.Expr) []*expr.Expr {
	if c.Kind == expr.Not && c.Args[0].Kind == expr.Distinct {
		return c.Args[0].Args
	}
	if c.Kind != expr.Or || len(c.Args) != 2 {
		return nil
	}
	for i, equality := range c.Args {
		tests := c.Args[1-i].Conjuncts()
		isTested := func(operand *expr.Expr) bool {
			return slices.ContainsFunc(tests, func(t *expr.Expr) bool { return t.Kind == expr.IsNull && uncast(t.Args[0]).Equal(uncast(operand)) })
		}
		if isEquality(equality) && len(tests) == 2 && isTested(equality.Args[0]) && isTested(equality.Args[1]) && !equality.Args[0].Equal(equality.Args[1]) {
			return equality.Args
		}
	}
	return nil
}

func isHashable(c *expr.Expr) bool {
	a, _ := equated(c)
	return a != nil
}

// maxArmLength bounds the arms of an OR that are compared, which is quadratic in their length.
const maxArmLength = 32

// factored returns the conjuncts of a condition, together with those that all arms of an OR share,
// which may be a join's only equality.
func (p *planner) factored(condition *expr.Expr) []*expr.Expr {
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

func propagatesNull(e *expr.Expr, columns varSet) bool { return hasStrictOperand(e, columns.has) }

// hasStrictOperand reports whether e is NULL whenever a part of it is that matches. It stops at the first.
func hasStrictOperand(e *expr.Expr, matches func(*expr.Expr) bool) bool {
	if e.Kind == expr.Call && e.Func.Strict || e.Kind == expr.Relabel || e.Kind == expr.ViaText || e.Kind == expr.Not {
		return slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return hasStrictOperand(arg, matches) })
	}
	return matches(e)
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
				columns, values = append(columns, other), append(values, values[i])
			}
		}
	}
	return derived
}
