package plan

import (
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// nodesPerLevel is how many nodes of a bound expression a level of brackets is allowed to become.
const nodesPerLevel = 8

// effort is what the planner has taken on. Views and CTEs multiply and deepen a query far beyond
// what its text shows. The methods that check it end planning with a panic, which Build catches.
// So what a pass defers may only restore a field: it would run on a half-made node.
type effort struct{ relations, depth int }

func (p *inspector) poll() {
	if p.Interrupted == nil {
		return
	}
	if err := p.Interrupted(); err != nil {
		panic(pgerr.From(err))
	}
}

func (p *inspector) countRelation() {
	p.relations++
	if most := limit.Relations.Get(); p.relations > most {
		panic(pgerr.TooDeep().WithDetail("With its views and CTEs expanded, a statement may read at most %d relations.", most))
	}
}

// descend enters a level of an expression, and ascend leaves it.
func (p *inspector) descend() {
	if p.depth++; p.depth > nodesPerLevel*limit.SQLDepth.Get() {
		panic(pgerr.TooDeep())
	}
	p.poll()
}

func (p *inspector) ascend() { p.depth-- }
