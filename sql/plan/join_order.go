package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// maxCompared is for how many trees every way to join them is priced.
const maxCompared = 8

// joinTree is an order in which to join some inputs.
type joinTree struct {
	inputs      inputSet
	left, right *joinTree  // nil for one input
	dependent   *joinInput // set if it is such an input, alone
	rows, cost  float64
	// rank says how it joins its sides: 0 by keys, 1 by other conditions, 2 by none, 3 laterally.
	rank  int
	tests []*expr.Expr // costly conditions
}

// joinInOrder joins small tables greedily. Large ones are worth finding the cheapest order for, once few
// enough trees are left. Left joins on which nothing depends come last, as the others mostly drop rows.
func (j *joiner) joinInOrder() Node {
	var trees, last []*joinTree
	var needed inputSet
	for _, l := range j.links {
		needed |= l.inputs
	}
	for i, input := range slices.Backward(j.inputs) {
		t := &joinTree{inputs: 1 << i, rows: input.node.Info().Rows}
		if input.needs != 0 {
			t.dependent = input
		}
		if input.kind == expr.LeftJoin && !input.lateral && !t.inputs.within(needed) {
			last = append(last, t)
		} else {
			trees, needed = append(trees, t), needed|input.needs
		}
	}
	slices.Reverse(trees)
	for len(trees) > 1 {
		if len(trees) > 2 && len(trees) <= maxCompared && j.samples.inUse() {
			if best := j.cheapest(trees); best != nil {
				trees = []*joinTree{best}
				break
			}
		}
		trees = j.joinSmallest(trees)
	}
	root := trees[0]
	j.placeCostly(root)
	for _, t := range slices.Backward(last) {
		root = &joinTree{inputs: root.inputs | t.inputs, left: root, right: t}
	}
	return j.build(root)
}

// joinSmallest joins the two trees that give the fewest rows. It prefers a pair that can be hashed to any
// that cannot, whatever the estimates, because those may be far off.
func (j *joiner) joinSmallest(trees []*joinTree) []*joinTree {
	best := joinTree{rank: math.MaxInt}
	for i, a := range trees {
		j.poll()
		for _, b := range trees[i+1:] {
			if t, ok := j.pair(a, b); ok && cmp.Or(cmp.Compare(t.rank, best.rank), cmp.Compare(t.rows, best.rows)) < 0 {
				best = t
			}
		}
	}
	trees[slices.Index(trees, best.left)] = &best
	return slices.DeleteFunc(trees, func(t *joinTree) bool { return t == best.right })
}

// cheapest returns the best join of all the trees that pairs none without a condition, or nil.
func (j *joiner) cheapest(trees []*joinTree) *joinTree {
	best := make([]joinTree, 1<<len(trees)) // for each set of trees
	for i, t := range trees {
		if best[1<<i] = *t; t.left == nil {
			best[1<<i].cost = j.cost(j.inputs[t.inputs.first()].node)
		}
	}
	for set := range best {
		j.poll()
		others := set & (set - 1) // the first stays on the left
		for right := others; right > 0; right = (right - 1) & others {
			a, b := &best[set^right], &best[right]
			if a.inputs == 0 || b.inputs == 0 {
				continue
			}
			if t, ok := j.pair(a, b); ok && t.rank != 2 {
				if j.price(&t); best[set].inputs == 0 || t.cost < best[set].cost {
					best[set] = t
				}
			}
		}
	}
	if all := &best[len(best)-1]; all.inputs != 0 {
		return all
	}
	return nil
}

// pair returns the join of two trees, if they may be joined, and leaves its conditions in j.crossing.
func (j *joiner) pair(a, b *joinTree) (t joinTree, ok bool) {
	if a.dependent != nil {
		a, b = b, a
	}
	d := b.dependent
	if a.dependent != nil || d != nil && !d.needs.within(a.inputs) {
		return t, false
	}
	t = joinTree{inputs: a.inputs | b.inputs, left: a, right: b, rank: 2}
	j.crossing = j.crossing[:0]
	var classes []int
	for i := range j.links {
		if l := &j.links[i]; l.joins(a, b) && (l.class < 0 || !slices.Contains(classes, l.class)) {
			j.crossing, classes = append(j.crossing, l.pairing), append(classes, l.class)
		}
	}
	switch t.rows = matches(a.rows, b.rows, j.crossing); {
	case d == nil:
	case d.lateral:
		t.rows, t.rank = joinRows(d.kind, a.rows, 0, t.rows), 3
	default:
		passing := math.Pow(otherFraction, float64(len(j.crossing)))
		j.crossing = lists.Map(d.on, j.pairingOf)
		t.rows, t.rank = passing*joinRows(d.kind, a.rows, b.rows, matches(a.rows, b.rows, j.crossing)), 1
	}
	if t.rows = max(1, min(t.rows, mostRows)); t.rank == 3 {
		return t, true
	}
	if slices.ContainsFunc(j.crossing, func(c pairing) bool { return c.hashable }) {
		t.rank = 0
	} else if len(j.crossing) > 0 {
		t.rank = 1
	}
	return t, true
}

// price sets the cost of what pair has just returned.
func (j *joiner) price(t *joinTree) {
	a, b := t.left, t.right
	if t.rank == 3 {
		t.cost = a.cost + a.rows*b.cost
		return
	}
	matching := matchingCost(a.rows, b.rows, t.rank == 0)
	if t.rank == 0 {
		matching += mismatchCost(a.rows, b.rows, j.crossing)
	}
	t.cost = min(a.cost+b.cost+matching, a.cost+j.lookupsInto(b, a))
	if b.dependent == nil || b.dependent.kind == expr.SemiJoin && t.rank == 0 {
		t.cost = min(t.cost, b.cost+j.lookupsInto(a, b))
	}
	t.cost += t.rows * pairCost
}

// lookupInto is an input, and those others that it has links with from which it is looked up.
type lookupInto struct{ input, from inputSet }

// lookupsInto returns the cost of finding the matches of the rows of from in t, by j.crossing.
func (j *joiner) lookupsInto(t, from *joinTree) float64 {
	if t.left != nil {
		return math.Inf(1)
	}
	key := lookupInto{input: t.inputs}
	for i := range j.links {
		if l := &j.links[i]; l.inputs&t.inputs != 0 && l.inputs.within(t.inputs|from.inputs) {
			key.from |= l.inputs
		}
	}
	if from.dependent != nil {
		key.from = from.inputs
	}
	cost, known := j.lookups[key]
	if !known {
		cost = j.lookupCost(j.inputs[t.inputs.first()].node, lists.Map(j.crossing, func(c pairing) *expr.Expr { return c.condition }))
		j.lookups[key] = cost
	}
	return cost.of(from.rows)
}
