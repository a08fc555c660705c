package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// Drivers bind values wherever they stand: one vector in two places, or the key in doc ->> $1, where an index
// has doc ->> 'name'. Twins are expressions that the present parameters make the same.

func (p *estimator) areTwins(a, b *expr.Expr) bool {
	if a.Equal(b) {
		return true
	}
	if !mayBeTwins(a, b) {
		return false
	}
	same, _ := p.ask(question{a, b})
	return same
}

// mayBeTwins reports whether a and b look alike but for parts that parameters settle.
func mayBeTwins(a, b *expr.Expr) bool {
	switch {
	case !a.Type.Is(b.Type):
		return false
	case isSettled(b):
		return isSettled(a)
	case a.Kind == expr.Var:
		return a.Equal(b)
	}
	return a.Kind == b.Kind && (a.Func == b.Func || a.Func != nil && b.Func != nil && a.Func.Name == b.Func.Name) &&
		slices.EqualFunc(a.Args, b.Args, mayBeTwins)
}

// noteIndexed collects the expressions with constants that the indexes of a large table have as keys, or test.
func (p *lowering) noteIndexed(scan *Scan) {
	note := func(e *expr.Expr) {
		if !isConst(e) && e.Contains(isConst) {
			p.indexed = append(p.indexed, e)
		}
	}
	for _, index := range scan.indexes {
		for _, k := range index.keys {
			note(k.Expr)
		}
		for _, c := range index.where.Conjuncts() {
			if !isComparison(c) { // which is left to a guard
				note(c)
			}
			for _, operand := range c.Args {
				note(operand)
			}
		}
	}
}

// asIndexed returns the twin of e that an index has, or else e.
func (p *lowering) asIndexed(e *expr.Expr) *expr.Expr {
	for _, twin := range p.indexed {
		if mayBeTwins(e, twin) && hasParam(e) && p.areTwins(e, twin) {
			return twin
		}
	}
	return e
}

// pinned returns the present value of e, which may be nil, if parameters settle it and a table is large; or else e.
func (p *planner) pinned(e *expr.Expr) *expr.Expr {
	if p.generic || p.samples.largest < minSampledRows || !hasParam(e) || !isSettled(e) {
		return e
	}
	if value := p.valued(e); value != nil && p.areTwins(e, value) {
		return value
	}
	p.plan.lackedValues = p.Params == nil
	return e
}
