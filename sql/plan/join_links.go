package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// link is a condition that waits for a join.
type link struct {
	pairing
	inputs inputSet
	class  int // of the two columns that it equates, or -1
}

// joiner puts the inputs of a joinGraph together.
type joiner struct {
	*planner
	inputs []*joinInput
	owner  map[expr.VarID]int
	scope  varSet
	links  []link
	// costly are the conditions on one input that run a subquery for each row.
	costly  []link
	applied equivalence

	crossing []pairing // a buffer
	lookups  map[lookupInto]lookupCost
}

// joinAll returns the join of inputs, restricted by conditions.
func (p *planner) joinAll(inputs []*joinInput, conditions []*expr.Expr) Node {
	j := &joiner{planner: p, inputs: inputs, owner: map[expr.VarID]int{}, scope: varSet{}, lookups: map[lookupInto]lookupCost{}}
	for i, input := range inputs {
		j.scope.add(input.node.Info().Columns...)
		for _, v := range input.node.Info().Columns {
			j.owner[v.ID] = i
		}
	}
	local := j.distribute(conditions)
	for i, input := range inputs {
		if input.needs != 0 && !input.lateral {
			on := append(input.on, implied(input.on, slices.Concat(local...), j.scope)...)
			input.on, local[i] = partition(on, func(c *expr.Expr) bool { return !j.inputsOf(c).within(1<<i) || p.isVolatile(c) })
		}
		input.node = p.push(input.node, local[i])
	}
	for i := range j.links {
		j.links[i].pairing = p.pairingOf(j.links[i].condition)
	}
	return j.joinInOrder()
}

func (j *joiner) inputsOf(c *expr.Expr) (used inputSet) {
	c.FreeVars(func(v *expr.Expr) {
		if j.scope.has(v) {
			used |= 1 << j.owner[v.ID]
		}
	})
	return used
}

// distribute makes links of conditions and of those that follow from them, and returns by input the
// ones that need no join.
func (j *joiner) distribute(conditions []*expr.Expr) (local [][]*expr.Expr) {
	var classes equivalence
	equalities, _ := partition(conditions, func(c *expr.Expr) bool { return equatesColumns(c, j.scope) })
	for _, c := range equalities {
		classes.add(c)
	}
	conditions = slices.Concat(conditions, classes.transitive(equalities))
	local = make([][]*expr.Expr, len(j.inputs))
	for _, c := range append(conditions, implied(conditions, conditions, j.scope)...) {
		l := link{pairing: pairing{condition: c}, inputs: max(j.inputsOf(c), 1), class: -1}
		if equatesColumns(c, j.scope) {
			l.class = classes.classOf(c.Args[0])
		}
		switch only := l.inputs.first(); {
		case !l.inputs.isSingle() || j.inputs[only].needs != 0:
			j.links = append(j.links, l)
		case j.runsSubplan(c):
			j.costly = append(j.costly, l)
		default:
			local[only] = append(local[only], c)
		}
	}
	for _, l := range j.links {
		for i, input := range j.inputs {
			if l.condition.Kind == expr.Or && l.inputs&(1<<i) != 0 && input.needs == 0 {
				local[i] = append(local[i], restrictions(l.condition, input.node)...)
			}
		}
	}
	return local
}

// runsSubplan reports whether e runs a subquery for each row.
func (p *estimator) runsSubplan(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Subplan && len(p.plan.Subplans[e.Index].Params) > 0 })
}

// joins reports whether the link is first tested when a and b are joined.
func (l *link) joins(a, b *joinTree) bool {
	return l.inputs.within(a.inputs|b.inputs) && !l.inputs.within(a.inputs) && (b.dependent != nil || !l.inputs.within(b.inputs))
}

// build returns the nodes of a tree.
func (j *joiner) build(t *joinTree) Node {
	if input := j.inputs[t.inputs.first()]; t.left == nil && t.tests == nil {
		return input.node
	} else if t.left == nil {
		return j.push(input.node, t.tests)
	}
	left, right := j.build(t.left), j.build(t.right)
	var conditions []*expr.Expr
	for _, l := range j.links {
		if l.joins(t.left, t.right) && (l.class < 0 || j.applied.add(l.condition)) {
			conditions = append(conditions, l.condition)
		}
	}
	var joined Node
	switch d := t.right.dependent; {
	case d == nil:
		joined, conditions = &Join{Kind: expr.InnerJoin, Left: left, Right: right, Condition: expr.Conjoin(conditions...)}, nil
	case d.lateral:
		joined = &Apply{Kind: d.kind, Left: left, Right: right}
	default:
		joined = &Join{Kind: d.kind, Left: left, Right: right, Condition: expr.Conjoin(d.on...)}
	}
	return j.filter(j.sized(joined), append(conditions, t.tests...))
}

// placeCostly has each costly condition tested where that spares most rows, if it is many.
func (j *joiner) placeCostly(root *joinTree) {
	for _, l := range j.costly {
		best := root
		for t := root; t.left != nil; {
			mayWait := j.onlyMatchesKeys(t)
			if l.inputs.within(t.left.inputs) {
				t = t.left
			} else {
				t = t.right
			}
			if !mayWait || t.rows <= 2*best.rows {
				best = t
			}
		}
		best.tests = append(best.tests, l.condition)
	}
}

// onlyMatchesKeys reports whether the join at the top of t neither fails on a row that a condition would have
// dropped, nor does much for it.
func (j *joiner) onlyMatchesKeys(t *joinTree) bool {
	mayFail := func(c *expr.Expr) bool { return !onlyCompares(c) }
	if d := t.right.dependent; t.rank != 0 || d != nil && slices.ContainsFunc(d.on, mayFail) {
		return false
	}
	return !slices.ContainsFunc(j.links, func(l link) bool { return l.joins(t.left, t.right) && mayFail(l.condition) })
}
