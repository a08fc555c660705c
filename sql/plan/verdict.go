package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// A plan may rest on verdicts about the present parameters. It is then wrong for those that give others.

const (
	// mostVerdicts bounds what is tested before each execution.
	mostVerdicts = 32
	// worthChoosing is about the cost of planning.
	worthChoosing = 20_000
)

// A question is whether a condition on parameters alone is true or, given a twin, whether they make two expressions the same.
type question struct{ subject, twin *expr.Expr }

type verdict struct {
	question
	holds bool
}

// answer leaves a question open if it has no values for it, or they cause an error, which the statement may never meet.
func (p *estimator) answer(q question) (holds, known bool) {
	if q.twin != nil {
		a, b := p.valued(q.subject), p.valued(q.twin)
		return a.Equal(b), a != nil && b != nil
	}
	value := p.valued(q.subject)
	return value != nil && isBool(value, true), value != nil
}

// ask is answer, after which the plan holds only for the parameters that give the same.
func (p *estimator) ask(q question) (holds, known bool) {
	isAsked := slices.ContainsFunc(p.plan.verdicts, func(v verdict) bool { return v.subject.Equal(q.subject) && v.twin.Equal(q.twin) })
	if p.generic || !isAsked && len(p.plan.verdicts) == mostVerdicts {
		return false, false
	}
	holds, known = p.answer(q)
	switch {
	case isAsked || !hasParam(q.subject) && !hasParam(q.twin):
	case known:
		p.plan.verdicts = append(p.plan.verdicts, verdict{q, holds})
	default:
		p.plan.lackedValues = p.Params == nil
	}
	return holds && known, known
}

// valued returns e with constants for the parts that the present parameters settle, or nil.
func (p *estimator) valued(e *expr.Expr) *expr.Expr {
	known := true
	e = e.Replace(func(part *expr.Expr) *expr.Expr {
		if !isSettled(part) {
			return nil
		}
		if isConst(part) {
			return part
		}
		if value := p.presentValue(part); value != nil {
			return expr.NewConst(value.As(part.Type))
		}
		known = false
		return part
	})
	if !known {
		return nil
	}
	return e
}

// isSettled reports whether the parameters alone give the value of e, which may be computed ahead.
func isSettled(e *expr.Expr) bool { return FoldsGivenParams(e) && isRepeatable(e) }

// HasVerdicts reports whether the plan is for one of several queries that its parameters choose among.
func (pl *Plan) HasVerdicts() bool { return len(pl.verdicts) > 0 }
