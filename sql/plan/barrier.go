package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// A barrier is a Project that changes nothing. The rows that the nodes beneath it drop are secret, so
// only a condition that cannot betray them may be tested there. Pruning removes it.

func (p *planner) barrier(n Node) *Project {
	columns := slices.Clip(n.Info().Columns)
	barrier := &Project{Header: Header{Columns: columns}, Input: n, Exprs: columns, barrier: true}
	p.sized(barrier)
	return barrier
}

func isBarrier(n Node) bool {
	project, ok := n.(*Project)
	return ok && project.barrier
}

// leakproof reports whether testing a condition can tell nothing of the values of columns, by an
// error or through a user's code.
func (p *estimator) leakproof(c *expr.Expr, columns varSet) bool {
	isSafe := func(operand *expr.Expr) bool {
		return isPlain(operand) || !columns.usedBy(operand) && !p.isVolatile(operand)
	}
	return onlyCompares(c) || isComparison(c) && columns.usedBy(c) && isSafe(c.Args[0]) && isSafe(c.Args[1])
}

func isComparison(e *expr.Expr) bool { return e.Func != nil && e.Func.Comparison != 0 }

// onlyCompares reports whether e is made of plain values, comparisons and logic. Within those nothing
// else may stand, not even without columns: whether it is evaluated would tell of its neighbours.
func onlyCompares(e *expr.Expr) bool {
	switch e.Kind {
	case expr.And, expr.Or, expr.Not, expr.IsNull, expr.Distinct, expr.Coalesce:
	case expr.Subplan:
		return false
	default:
		if !isComparison(e) {
			return isPlain(e)
		}
	}
	return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !onlyCompares(arg) })
}

// onlyFilters reports whether n is a join that yields rows of its left side, as for EXISTS in a policy.
func onlyFilters(n Node) bool {
	join, ok := n.(*Join)
	return ok && (join.Kind == expr.SemiJoin || join.Kind == expr.AntiJoin)
}

// takeHeldBack removes from a spine the conditions that a barrier holds back from its scan, unless
// stays says otherwise, and returns them. The caller tests them after those of the scan's own filter.
func (p *planner) takeHeldBack(s *spine, stays func(*expr.Expr) bool) []*expr.Expr {
	at := len(s.nodes) - 2
	if at < 0 || !isBarrier(s.nodes[at+1]) {
		return nil
	}
	filter, ok := s.nodes[at].(*Filter)
	if !ok {
		return nil
	}
	conditions := filter.Condition.Conjuncts()
	if first := slices.IndexFunc(conditions, stays); first >= 0 { // it may guard those after it
		filter.Condition = expr.Conjoin(conditions[first:]...)
		return conditions[:first]
	}
	*s.slots[at] = filter.Input
	s.nodes, s.slots = slices.Delete(s.nodes, at, at+1), slices.Delete(s.slots, at, at+1)
	return conditions
}
