package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// manyLookups is the cost from which keys are better looked up together than a row at a time.
const manyLookups = 200 * seekCost

var mirrored = map[expr.JoinKind]expr.JoinKind{
	expr.InnerJoin: expr.InnerJoin, expr.LeftJoin: expr.RightJoin, expr.FullJoin: expr.FullJoin,
	expr.SemiJoin: expr.RightSemiJoin, expr.AntiJoin: expr.RightAntiJoin,
}

// implementJoin returns a hash join, or an Apply that looks up the rows of one side in the other.
func (p *planner) implementJoin(n *Join) Node {
	found := p.ordered[n]
	ways := p.waysToLookUp(n)
	if found != nil || p.driven[n] {
		ways = ways[:1]
	}
	if found != nil && !p.looksUpAfter(found, n.Right) {
		ways = nil
	}
	way, cost := p.bestLookups(n, ways)
	if way == nil && found == nil {
		way, cost = p.earlyLookups(n)
	}
	if way == nil {
		return p.byHashing(n, nil)
	}
	if found == nil && !p.driven[n] && cost > manyLookups && p.feedsBetter(n, way) {
		return p.byHashing(n, way.Right)
	}
	return p.byLookups(way, n.Condition.Conjuncts())
}

// waysToLookUp returns the joins that do the work of n, if their Right is restricted by its condition.
func (p *estimator) waysToLookUp(n *Join) []*Apply {
	ways := []*Apply{{Kind: n.Kind, Left: n.Left, Right: n.Right}}
	switch n.Kind {
	case expr.FullJoin:
		return nil
	case expr.InnerJoin:
		return append(ways, &Apply{Kind: n.Kind, Left: n.Right, Right: n.Left})
	case expr.SemiJoin: // as when a queue's consumer finds the rows that it has chosen
		if _, keys, others := p.joinKeys(n); len(keys) > 0 && len(others) == 0 {
			distinct := &Distinct{Header: *n.Right.Info(), Input: n.Right, Keys: keys}
			return append(ways, &Apply{Kind: expr.InnerJoin, Left: distinct, Right: n.Left})
		}
	}
	return ways
}

// bestLookups returns the way that saves most over hashing, and the cost of its lookups; or nil.
func (p *planner) bestLookups(n *Join, ways []*Apply) (best *Apply, bestCost float64) {
	bestSaving := 0.0
	for _, way := range ways {
		rows := p.rowsRead(way.Left)
		hashing := p.matchingCostOf(n, rows, way.Right.Info().Rows)
		if all := p.cost(way.Right) + hashing; rows*seekCost < all && p.mayRunAgain(way.Right, n.Condition) {
			if cost := p.lookupsFor(way.Kind, way.Right, n.Condition).of(rows); all-cost > bestSaving {
				best, bestCost, bestSaving = way, cost, all-cost
			}
		}
	}
	return best, bestCost
}

// lookupsFor is lookupCost for the right side of a join. A semi or anti join with a table stops at the first match.
func (p *estimator) lookupsFor(kind expr.JoinKind, right Node, condition *expr.Expr) lookupCost {
	cost := p.lookupCost(right, condition.Conjuncts())
	if (kind == expr.SemiJoin || kind == expr.AntiJoin) && filteredScan(right) != nil && cost.each > seekCost {
		matches := right.Info().Rows * p.correlatedShare(condition.Conjuncts(), columnsOf(right))
		cost.each = seekCost + (cost.each-seekCost)/max(1, matches)
	}
	return cost
}

// mayRunAgain reports whether n may be computed for each outer row, with a condition pushed into it.
func (p *planner) mayRunAgain(n Node, condition *expr.Expr) bool {
	return !p.hasVolatile(n) && (filteredScan(n) != nil || !p.isVolatile(condition))
}

// filteredScan returns the scan that n is, or is a filter on; or nil.
func filteredScan(n Node) *Scan {
	scan, _ := belowFilter(n).(*Scan)
	return scan
}

func (p *planner) byLookups(way *Apply, conditions []*expr.Expr) Node {
	way.Left = p.implement(way.Left)
	scan := filteredScan(way.Right)
	if scan == nil {
		way.Right = p.implement(p.push(way.Right, conditions))
		return p.sized(way)
	}
	if filter, ok := way.Right.(*Filter); ok {
		conditions = slices.Concat(filter.Condition.Conjuncts(), conditions)
	}
	scan.Access = p.access(scan, conditions)
	way.Right = p.filter(p.sized(scan), conditions)
	return p.sized(way)
}

// feedsBetter reports whether a hash join that feeds its keys to way.Right beats those lookups. They
// stay if they can stop early, need the other conditions, or keep an order that the client may count on.
func (p *planner) feedsBetter(n *Join, way *Apply) bool {
	_, below := belowProjects(&way.Left)
	switch (*below).(type) {
	case *Sort, *Limit:
		return false
	}
	_, _, others := p.joinKeys(n)
	all := n.Condition.Conjuncts()
	keys, _ := partition(all, func(c *expr.Expr) bool { return !slices.Contains(others, c) })
	fed, single := p.lookupCost(way.Right, keys).of(1), p.lookupCost(way.Right, all).of(1)
	stopsEarly := p.shares[way.Left] > 0 || (way.Kind == expr.SemiJoin || way.Kind == expr.AntiJoin) && single > 3*seekCost
	joins := false
	walk(way.Right, func(n Node) { joins = joins || len(Inputs(n)) > 1 && !isPositional(n) })
	return fed <= 1.5*single && !stopsEarly && !joins && p.mayFeed(n)
}

// byHashing implements a hash join, in which a given side probes, or else the larger.
func (p *planner) byHashing(n *Join, probing Node) Node {
	swap := probing == n.Right
	n.Left, n.Right = p.implement(n.Left), p.implement(n.Right)
	p.sized(n)
	var others []*expr.Expr
	n.LeftKeys, n.RightKeys, others = p.joinKeys(n)
	n.Condition = expr.Conjoin(others...)
	if found := p.ordered[n]; found != nil {
		if narrows(n, found) {
			n.Narrows = found
			p.feed(n)
		}
		return n
	}
	if p.driven[n] {
		return n
	}
	if probing == nil {
		swap = n.Left.Info().Rows < n.Right.Info().Rows && (len(n.LeftKeys) > 0 || n.Kind == expr.InnerJoin)
	}
	// In a node that runs again and again, hash the side that stays the same.
	if leftVaries, rightVaries := len(Outer(n.Left)) > 0, len(Outer(n.Right)) > 0; leftVaries != rightVaries {
		swap = rightVaries
	}
	if swap {
		n.Kind, n.Left, n.Right, n.LeftKeys, n.RightKeys = mirrored[n.Kind], n.Right, n.Left, n.RightKeys, n.LeftKeys
	}
	p.feed(n)
	return n
}

// joinKeys splits a join's condition into the values that it equates, of each side, and the rest.
func (p *estimator) joinKeys(n *Join) (leftKeys, rightKeys, others []*expr.Expr) {
	left, right := columnsOf(n.Left), columnsOf(n.Right)
	only := func(side, other varSet) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return side.usedBy(e) && !other.usedBy(e) && !p.isVolatile(e) }
	}
	return splitEqualities(n.Condition.Conjuncts(), only(left, right), only(right, left))
}
