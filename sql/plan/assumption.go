package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// The joins of large tables are chosen for the values that the parameters have when they are planned.
// The plan suits other values while the estimates stay near to what they were. Only verdicts make it wrong for others.

const (
	// An estimate has drifted once it is drift times larger or smaller, counting driftSlack more rows.
	drift, driftSlack = 6, 50
	// worthSampling is the cost of a plan from which a sample is tested before each execution.
	worthSampling = 500_000
)

// assumption is an estimate of rows that rests on parameters.
type assumption struct {
	subject *expr.Expr
	rows    float64
	// estimate makes it again, with a planner that knows nothing of the query.
	estimate func(*estimator) float64
	// sampled is set if that takes a sample, which is slow next to a short statement.
	sampled bool
}

// Assumes reports whether the choice of the plan depends on the values of parameters.
func (pl *Plan) Assumes() bool {
	return pl.lackedValues || len(pl.assumptions)+len(pl.verdicts) > 0
}

// Suits reports whether the plan is right, and as good, for now.Params as for the values that it was made with.
func (pl *Plan) Suits(now Statistics) bool {
	p := &estimator{inspector: inspector{Env: Env{Statistics: now}, plan: &Plan{}}}
	p.samples.scans, p.samples.largest = 2, minSampledRows
	if pl.lackedValues || slices.ContainsFunc(pl.verdicts, func(v verdict) bool { holds, known := p.answer(v.question); return !known || holds != v.holds }) {
		return false
	}
	return !slices.ContainsFunc(pl.assumptions, func(a assumption) bool {
		then, now := a.rows+driftSlack, a.estimate(p)+driftSlack
		return max(then, now) > drift*min(then, now)
	})
}

func hasParam(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Param })
}

// assume returns an estimate that is made of subject, and notes it if that has parameters.
func (p *estimator) assume(a assumption) float64 {
	if !p.samples.inUse() || !hasParam(a.subject) {
		return a.estimate(p)
	}
	if i := slices.IndexFunc(p.plan.assumptions, func(earlier assumption) bool { return earlier.subject.Equal(a.subject) }); i >= 0 {
		return p.plan.assumptions[i].rows
	}
	a.rows, p.plan.lackedValues = a.estimate(p), p.Params == nil
	p.plan.assumptions = append(p.plan.assumptions, a)
	return a.rows
}

// assumeOfScan notes how many rows meet those conditions on a scan that have parameters.
func (p *estimator) assumeOfScan(conditions []*expr.Expr, scan *Scan) {
	if !p.samples.inUse() || scan.Rows < driftSlack*drift {
		return
	}
	columns, table := columnsOf(scan), *scan // as it is before pruning
	given, _ := partition(conditions, func(c *expr.Expr) bool {
		return hasParam(c) && columns.usedBy(c) && columns.covers(c) && !hasSubplan(c)
	})
	counted, sampled := partition(given, func(c *expr.Expr) bool { return p.indexedComparison(c, columns).key != nil })
	counted = slices.DeleteFunc(counted, func(c *expr.Expr) bool { return isEquality(c) && p.indexedComparison(c, columns).key.isUnique() })
	for i, group := range [][]*expr.Expr{counted, sampled} {
		if len(group) > 0 {
			p.assume(assumption{subject: expr.Conjoin(group...), sampled: i == 1, estimate: func(p *estimator) float64 {
				if p.scanned.of(table.Columns[0]).scan == nil {
					p.noteScan(&table, table.Rows)
				}
				return table.Rows * p.scanSelectivity(group, &table)
			}})
		}
	}
}

// settleAssumptions drops those that would take too long to check, for what the plan costs.
func (pl *Plan) settleAssumptions() {
	pl.assumptions = slices.DeleteFunc(pl.assumptions, func(a assumption) bool { return a.sampled && pl.cost < worthSampling })
}

// withValues returns e with the present values of its parameters, or nil if they are not known.
func (p *estimator) withValues(e *expr.Expr) *expr.Expr {
	known := true
	e = e.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind != expr.Param {
			return nil
		}
		if known = known && e.Index < len(p.Params) && p.Params[e.Index] != nil && p.Params[e.Index].Len() == 1; !known {
			return e
		}
		return expr.NewConst(p.Params[e.Index].As(e.Type))
	})
	if !known {
		return nil
	}
	return e
}

// peek returns the value that e is expected to have, for estimates only; or nil.
func (p *estimator) peek(e *expr.Expr) *types.Column {
	if isConst(e) {
		return e.Value
	}
	if !p.samples.inUse() && e.Contains(varies) || !(varSet{}).covers(e) || !isRepeatable(e) || e.Contains(expr.ReturnsSet) {
		return nil
	}
	return p.presentValue(e)
}

// presentValue computes an expression without variables for the present parameters, or returns nil.
func (p *estimator) presentValue(e *expr.Expr) *types.Column {
	if e = p.withValues(e); e == nil {
		return nil
	}
	if isConst(e) {
		return e.Value
	}
	value, err := p.Evaluate(e)
	if err != nil { // the statement may never compute it
		return nil
	}
	return value
}
