package plan

import "github.com/pgflat/pgflat/internal/expr"

// One prepared statement can stand for many queries, as with WHERE $1 IS NULL OR a = $1, or with
// ORDER BY CASE WHEN $2 THEN a END. Indexes can serve it only once the parameters have chosen, so on large
// tables the plan is made for their choice. They also choose among partial indexes, as a scan walks only one.

// decide asks about a condition, if that depends on parameters alone.
func (p *planner) decide(condition *expr.Expr) (holds, known bool) {
	if !isSettled(condition) {
		return false, false
	}
	return p.ask(question{subject: condition})
}

// failsGuard reports whether a partial index lacks rows that the present parameters ask for.
func (p *planner) failsGuard(r *IndexRange) bool {
	if r.Guard == nil {
		return false
	}
	holds, known := p.decide(r.Guard)
	return known && !holds
}

// chosenFilter returns a condition, which may be nil, as the present parameters leave it. It may
// be false in place of NULL.
func (p *planner) chosenFilter(c *expr.Expr) *expr.Expr {
	if p.samples.largest < minSampledRows || !hasParam(c) || p.isVolatile(c) {
		return c
	}
	return p.chosenCondition(c)
}

func (p *planner) chosenCondition(c *expr.Expr) *expr.Expr {
	p.poll()
	if holds, known := p.decide(c); known {
		return expr.NewBool(holds)
	}
	switch arm := p.chosenArm(c); {
	case arm != c:
		return p.chosenCondition(arm)
	case c.Kind == expr.And || c.Kind == expr.Or:
		return logic(c, p.chosenCondition)
	case isComparison(c):
		return c.MapArgs(func(operand *expr.Expr) *expr.Expr {
			if FoldsGivenParams(operand) { // an index takes it as it is
				return operand
			}
			return p.chosenArm(operand)
		})
	}
	return c
}

// chosenOrder returns keys as the present parameters leave them, without those that are then constant.
func (p *planner) chosenOrder(keys []expr.SortKey) (chosen []expr.SortKey) {
	for _, key := range keys {
		arm := p.chosenArm(key.Expr)
		if arm == key.Expr || !isConst(arm) {
			key.Expr = arm
			chosen = append(chosen, key)
		}
	}
	return chosen
}

// chosenArm returns the part of a CASE or COALESCE that the present parameters lead to, or else e.
func (p *planner) chosenArm(e *expr.Expr) *expr.Expr {
	for (e.Kind == expr.Case || e.Kind == expr.Coalesce) && hasParam(e.Args[0]) && isRepeatable(e) {
		test, value := e.Args[0], 1
		if e.Kind == expr.Coalesce {
			test, value = expr.NewNot(expr.NewIsNull(test)), 0
		}
		switch holds, known := p.decide(test); {
		case !known:
			return e
		case holds:
			e = e.Args[value]
		default:
			e = rebuilt(e, e.Args[value+1:])
		}
	}
	return e
}
