package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// Costs are in nanoseconds, roughly, and matter only in relation to each other.
const (
	scanCost    = 1   // of a row
	compareCost = 2   // of a value of fixed length
	callCost    = 20  // of any other function
	probeCost   = 6   // of a key in a hash table
	buildCost   = 25  // of adding a row to one, or of grouping or sorting it
	pairCost    = 10  // of putting two rows side by side
	seekCost    = 450 // of running a plan again for one value, and finding that in an index
	subplanCost = 2 * seekCost

	// FetchCost is that of a row that an index has found.
	FetchCost = 40
)

// cost estimates what it takes to compute all the rows of a node that has yet to be implemented.
func (p *estimator) cost(n Node) float64 {
	h := n.Info()
	if h.cost == 0 {
		h.cost = scanCost + min(p.costOf(n), mostRows)
	}
	return h.cost
}

func (p *estimator) costOf(n Node) (cost float64) {
	switch n := n.(type) {
	case *Filter:
		conditions := n.Condition.Conjuncts()
		cost = p.cost(n.Input) + n.Input.Info().Rows*p.testCost(conditions)
		if scan, ok := n.Input.(*Scan); ok {
			cost = min(cost, p.indexedCost(scan, conditions, func(*IndexRange) bool { return true }))
		}
		return cost
	case *Join:
		cost = p.cost(n.Left) + p.cost(n.Right) + p.matchingCostOf(n, n.Left.Info().Rows, n.Right.Info().Rows)
		for _, way := range p.waysToLookUp(n) {
			cost = min(cost, p.cost(way.Left)+p.lookupsFor(way.Kind, way.Right, n.Condition).of(way.Left.Info().Rows))
		}
		return cost + n.Rows*pairCost
	case *Apply:
		return p.cost(n.Left) + n.Left.Info().Rows*p.cost(n.Right)
	}
	for _, input := range Inputs(n) {
		cost += p.cost(input) + input.Info().Rows*rowCost(n)
	}
	return cost + n.Info().Rows*scanCost
}

// rowCost is what a node spends on each row of its input.
func rowCost(n Node) float64 {
	switch n.(type) {
	case *Aggregate, *Distinct, *Sort, *Window, *SetOperation:
		return buildCost
	}
	return 0
}

// testCost is the cost of conditions for a row, of which each is taken to drop half.
func (p *estimator) testCost(conditions []*expr.Expr) (cost float64) {
	for _, c := range slices.Backward(conditions) {
		cost /= 2
		c.Contains(func(e *expr.Expr) bool {
			switch {
			case e.Kind == expr.Subplan && p.runsSubplan(e):
				cost += subplanCost
			case e.Func == nil || uncast(e) != e:
			case isComparison(e) && e.Args[0].Type.Len > 0:
				cost += compareCost
			case isComparison(e):
				cost += 4 * compareCost
			default:
				cost += callCost
			}
			return false
		})
	}
	return cost
}

// worthFetching returns the share of a table that can be fetched and tested while two cores scan and test all of it.
func (p *estimator) worthFetching(conditions []*expr.Expr) float64 {
	test := p.testCost(conditions)
	return (scanCost + test) / (FetchCost + test) / 2
}

// matchingCost is the cost of finding the pairs among rows without an index.
func matchingCost(left, right float64, hashable bool) float64 {
	if hashable {
		return min(left, right)*buildCost + max(left, right)*probeCost
	}
	const margin = 10 // for an estimate that is too low, which costs the most here
	return (left + margin) * (right + margin) * pairCost
}

func (p *estimator) matchingCostOf(n *Join, left, right float64) float64 {
	keys, _, others := p.joinKeys(n)
	cost := matchingCost(left, right, len(keys) > 0)
	if len(keys) > 0 && len(others) > 0 {
		cost += mismatchCost(left, right, lists.Map(n.Condition.Conjuncts(), p.pairingOf))
	}
	return cost
}

// mismatchCost is what a hash join spends on the pairs that have equal keys and fail its other conditions.
func mismatchCost(left, right float64, conditions []pairing) float64 {
	isOther := func(c pairing) bool { return !c.hashable }
	if !slices.ContainsFunc(conditions, isOther) {
		return 0
	}
	keys := slices.DeleteFunc(slices.Clone(conditions), isOther)
	return (matches(left, right, keys) - matches(left, right, conditions)) * pairCost
}

// indexedCost is the cost of the rows that meet conditions, by the best choice of ranges that are all
// of the wanted kind.
func (p *estimator) indexedCost(scan *Scan, conditions []*expr.Expr, wanted func(*IndexRange) bool) float64 {
	best := math.Inf(1)
	access := p.access(scan, conditions)
	for i := 0; access != nil && i < len(access.Choices); i++ {
		cost := 0.0
		for _, r := range access.Choices[i] {
			if !wanted(r) || p.generic && r.Guard != nil {
				cost = math.Inf(1)
				break
			}
			cost += p.seeks(r)*seekCost + p.entries(scan, r)*(FetchCost+p.testCost(conditions))
		}
		best = min(best, cost)
	}
	return best
}

// entries estimates the rows in a range.
func (p *estimator) entries(scan *Scan, r *IndexRange) float64 {
	if r.isUnique() {
		return p.seeks(r)
	}
	return scan.Rows * p.scanSelectivity(r.used, scan)
}

// lookupCost is what it takes to find the rows of a node that match outer rows, one at a time.
type lookupCost struct{ once, each float64 }

// rowsPerLookup is the guess for how many rows a lookup groups or sorts.
const rowsPerLookup = 16

var noLookups = lookupCost{once: math.Inf(1)}

func (c lookupCost) of(rows float64) float64 { return c.once + rows*c.each }

func (c lookupCost) plus(other lookupCost, times float64) lookupCost {
	return lookupCost{c.once + other.once, c.each + times*other.each}
}

// lookupCost estimates that for conditions on the columns of n and outer variables, if push would take
// them down to indexes.
func (p *estimator) lookupCost(n Node, conditions []*expr.Expr) lookupCost {
	p.poll()
	columns := columnsOf(n)
	isCorrelated := func(c *expr.Expr) bool { return columns.usedBy(c) && !columns.covers(c) }
	if !slices.ContainsFunc(conditions, isCorrelated) {
		return noLookups
	}
	switch n := n.(type) {
	case *Scan:
		cost := p.indexedCost(n, conditions, func(r *IndexRange) bool { return slices.ContainsFunc(r.used, isCorrelated) })
		if !math.IsInf(cost, 1) { // a range that proves too wide is scanned
			return lookupCost{each: min(cost, seekCost+n.Rows*(scanCost+p.testCost(conditions)))}
		}
	case *Filter:
		return p.lookupCost(n.Input, slices.Concat(n.Condition.Conjuncts(), conditions))
	case *Append:
		var cost lookupCost
		for _, input := range n.Inputs {
			cost = cost.plus(p.lookupOrHash(input, lists.Map(conditions, substitute(n.Columns, input.Info().Columns).apply)), 1)
		}
		return cost
	case *Join:
		return p.lookupInJoin(n, conditions)
	case *Project, *Aggregate, *Distinct, *Sort, *Window:
		passing, _ := p.passing(n, conditions)
		return p.lookupCost(Inputs(n)[0], passing).plus(lookupCost{each: rowCost(n)}, rowsPerLookup)
	}
	return noLookups
}

// lookupOrHash is lookupCost for a node that is hashed if no index serves, or else read for each row.
func (p *estimator) lookupOrHash(n Node, conditions []*expr.Expr) lookupCost {
	if cost := p.lookupCost(n, conditions); !math.IsInf(cost.once, 1) {
		return cost
	}
	if !slices.ContainsFunc(conditions, isHashable) {
		return lookupCost{p.cost(n), seekCost + n.Info().Rows*pairCost}
	}
	return lookupCost{p.cost(n) + n.Info().Rows*buildCost, seekCost}
}

func (p *estimator) lookupInJoin(n *Join, conditions []*expr.Expr) lookupCost {
	best := noLookups
	for _, way := range p.waysToLookUp(n) {
		if way.Kind != n.Kind {
			continue
		}
		others := columnsOf(way.Right)
		_, own := partition(conditions, others.usedBy)
		if cost := p.lookupCost(way.Left, own); !math.IsInf(cost.once, 1) {
			found := max(1, way.Left.Info().Rows*p.correlatedShare(own, columnsOf(way.Left)))
			if cost = cost.plus(p.lookupOrHash(way.Right, n.Condition.Conjuncts()), found); cost.of(1) < best.of(1) {
				best = cost
			}
		}
	}
	return best
}

func (p *estimator) correlatedShare(conditions []*expr.Expr, columns varSet) float64 {
	_, correlated := partition(conditions, columns.covers)
	return p.jointSelectivity(correlated, columns)
}
