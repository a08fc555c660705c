package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// One prepared statement can serve many orders, as in ORDER BY CASE WHEN $1 THEN a END, CASE WHEN $2 THEN b END.
// An index can have its order only once the parameters have chosen, so the plan is made for their choice.
// Likewise they choose among partial indexes, as a scan walks only one.

// A verdict is whether a condition on parameters alone is true.
type verdict struct {
	condition *expr.Expr
	holds     bool
}

func (p *estimator) verdictOn(condition *expr.Expr) (_ verdict, known bool) {
	test := p.withValues(condition)
	if test == nil {
		return verdict{}, false
	}
	value, err := p.Evaluate(test)
	if err != nil { // the statement may never compute it
		return verdict{}, false
	}
	return verdict{condition, !value.IsNull(0) && types.Values[bool](value)[0]}, true
}

// decide reports whether a condition is true for the present parameters, if they settle that. The plan then
// holds only for those that settle it alike.
func (p *planner) decide(condition *expr.Expr) (holds, known bool) {
	if !FoldsGivenParams(condition) || !isRepeatable(condition) {
		return false, false
	}
	v, known := p.verdictOn(condition)
	switch {
	case !hasParam(condition):
	case !known:
		p.plan.lackedValues = p.Params == nil
	case !slices.ContainsFunc(p.plan.verdicts, func(earlier verdict) bool { return earlier.condition.Equal(condition) }):
		p.plan.verdicts = append(p.plan.verdicts, v)
	}
	return v.holds, known
}

// failsGuard reports whether a partial index lacks rows that the present parameters ask for.
func (p *planner) failsGuard(r *IndexRange) bool {
	if r.Guard == nil {
		return false
	}
	holds, known := p.decide(r.Guard)
	return known && !holds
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

// chosenArm returns the part of a CASE that the present parameters lead to, or else e.
func (p *planner) chosenArm(e *expr.Expr) *expr.Expr {
	for e.Kind == expr.Case && hasParam(e.Args[0]) && isRepeatable(e) {
		holds, known := p.decide(e.Args[0])
		if !known {
			break
		}
		if holds {
			e = e.Args[1]
		} else {
			e = rebuilt(e, e.Args[2:])
		}
	}
	return e
}
