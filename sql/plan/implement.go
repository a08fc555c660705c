package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// probeCost is how many rows a scan and hash probe get through in the time of one key lookup.
const probeCost = 100

// implement chooses how each node runs.
func (p *planner) implement(n Node) Node {
	p.poll()
	switch n := n.(type) {
	case *Limit:
		p.bound(n)
		p.expectFirst(n.Input, spanned(n))
	case *Sort:
		p.implementSort(n)
		p.expectFew(n)
	case *Filter:
		p.boundByNumber(n)
		if searching := p.searchWithin(n); searching != nil {
			return p.implement(searching)
		}
	case *Apply:
		if n.Left.Info().Rows <= seldom {
			p.seldomBound.add(n.Left.Info().Columns...)
		}
	case *LockRows:
		p.checkPadding(n)
	case *Join:
		if apply := p.byRadius(n); apply != nil {
			return p.implement(apply)
		}
		return p.implementJoin(n)
	}
	own := ownColumns(n)
	for _, slot := range inputSlots(n) {
		columns := (*slot).Info().Columns
		if *slot = p.implement(*slot); isPositional(n) {
			*slot = p.exactly(rows{*slot, columns})
		}
	}
	if filter, ok := n.(*Filter); ok {
		return p.implementFilter(filter)
	}
	p.readTop(n)
	return p.rewired(n, own)
}

// isPositional reports whether n takes its inputs' columns by position rather than by variable.
func isPositional(n Node) bool {
	switch n.(type) {
	case *Append, *SetOperation, *Recursion:
		return true
	}
	return false
}

// implementFilter avoids reading every row for conditions on a key or on outer variables.
func (p *planner) implementFilter(n *Filter) Node {
	conditions := n.Condition.Conjuncts()
	if scan, ok := n.Input.(*Scan); ok && p.probe(scan, conditions) {
		return p.filter(p.sized(scan), conditions)
	}
	keys, probes, others := p.correlatedEqualities(n)
	if len(keys) == 0 || len(Outer(n.Input)) > 0 || p.hasVolatile(n.Input) {
		return p.sized(n)
	}
	columns := columnsOf(n.Input)
	early, late := partition(others, func(c *expr.Expr) bool { return columns.covers(c) && !p.isVolatile(c) && cannotFail(c) })
	return p.filter(p.sized(&Lookup{Input: p.filter(n.Input, early), Keys: keys, Probes: probes}), late)
}

// cannotFail reports whether a condition only compares values, so it may be tested on more rows.
func cannotFail(c *expr.Expr) bool {
	return isComparison(c) && isPlain(c.Args[0]) && isPlain(c.Args[1])
}

// correlatedEqualities splits the conditions that equate a filter's input with outer variables.
func (p *planner) correlatedEqualities(n *Filter) (keys, probes, others []*expr.Expr) {
	columns := columnsOf(n.Input)
	return splitEqualities(n.Condition.Conjuncts(),
		func(e *expr.Expr) bool { return columns.usedBy(e) && columns.covers(e) && !p.isVolatile(e) },
		func(e *expr.Expr) bool { return !columns.usedBy(e) && !(varSet{}).covers(e) && !p.isVolatile(e) })
}

var mirrored = map[expr.JoinKind]expr.JoinKind{
	expr.InnerJoin: expr.InnerJoin, expr.LeftJoin: expr.RightJoin, expr.FullJoin: expr.FullJoin,
	expr.SemiJoin: expr.RightSemiJoin, expr.AntiJoin: expr.RightAntiJoin,
}

func (p *planner) implementJoin(n *Join) Node {
	conditions := n.Condition.Conjuncts()
	found := p.ordered[n]
	if found == nil || looksUpAfter(found, n.Right) {
		if apply := p.byKeyLookups(n.Kind, n.Left, n.Right, conditions); apply != nil {
			return apply
		}
	}
	if n.Kind == expr.InnerJoin && found == nil {
		if apply := p.byKeyLookups(n.Kind, n.Right, n.Left, conditions); apply != nil {
			return apply
		}
	}
	if n.Kind == expr.SemiJoin && found == nil {
		if apply := p.byDistinctKeys(n); apply != nil {
			return apply
		}
	}
	if found == nil {
		if apply := p.byEarlyLookups(n); apply != nil {
			return apply
		}
	}
	n.Left, n.Right = p.implement(n.Left), p.implement(n.Right)
	p.sized(n)
	n.LeftKeys, n.RightKeys, conditions = p.joinKeys(n)
	if n.Condition = expr.Conjoin(conditions...); found != nil {
		if narrows(n, found) {
			n.Narrows = found
		}
		return n
	}

	// Hash the smaller side or, in a node that runs again and again, the side that stays the same.
	swap := n.Left.Info().Rows < n.Right.Info().Rows && (len(n.LeftKeys) > 0 || n.Kind == expr.InnerJoin)
	if leftVaries, rightVaries := len(Outer(n.Left)) > 0, len(Outer(n.Right)) > 0; leftVaries != rightVaries {
		swap = rightVaries
	}
	if swap {
		n.Kind, n.Left, n.Right, n.LeftKeys, n.RightKeys = mirrored[n.Kind], n.Right, n.Left, n.RightKeys, n.LeftKeys
	}
	return n
}

// joinKeys splits a join's condition into the values that it equates, of each side, and the rest.
func (p *planner) joinKeys(n *Join) (leftKeys, rightKeys, others []*expr.Expr) {
	left, right := columnsOf(n.Left), columnsOf(n.Right)
	only := func(side, other varSet) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return side.usedBy(e) && !other.usedBy(e) && !p.isVolatile(e) }
	}
	return splitEqualities(n.Condition.Conjuncts(), only(left, right), only(right, left))
}

// byDistinctKeys returns a semi join as a lookup in its left side of each key that the few rows of its
// right side have, or nil. That is how a queue's consumer finds the rows that it has chosen.
func (p *planner) byDistinctKeys(n *Join) Node {
	_, keys, others := p.joinKeys(n)
	if len(keys) == 0 || len(others) > 0 {
		return nil
	}
	distinct := &Distinct{Header: *n.Right.Info(), Input: n.Right, Keys: keys}
	return p.byKeyLookups(expr.InnerJoin, distinct, n.Left, n.Condition.Conjuncts())
}

// byKeyLookups returns a join that looks up the rows of left in an index of right, or nil.
func (p *planner) byKeyLookups(kind expr.JoinKind, left, right Node, conditions []*expr.Expr) Node {
	if kind == expr.FullJoin {
		return nil
	}
	if scan := guardedScan(right); scan != nil {
		return p.byGuardedLookups(kind, left, right, scan, conditions)
	}
	if filter, ok := right.(*Filter); ok {
		right, conditions = filter.Input, slices.Concat(filter.Condition.Conjuncts(), conditions)
	}
	scan, ok := right.(*Scan)
	if !ok || !p.looksUp(left, scan, conditions) {
		return nil
	}
	return p.sized(&Apply{Kind: kind, Left: p.implement(left), Right: p.filter(p.sized(scan), conditions)})
}

// looksUp lets scan find the matches for each row of left in an index, if that pays.
func (p *planner) looksUp(left Node, scan *Scan, conditions []*expr.Expr) bool {
	// A hash join reads the table once. Without keys to hash, a join reads it for each row of left.
	lookupsPerScan := 1.0
	if keys, _, _ := p.joinKeys(&Join{Left: left, Right: scan, Condition: expr.Conjoin(conditions...)}); len(keys) > 0 {
		lookupsPerScan = p.rowsRead(left)
	}
	if lookupsPerScan*probeCost > scan.Rows || !p.probe(scan, conditions) {
		return false
	}
	if !slices.ContainsFunc(scan.Access.exprs(), columnsOf(left).usedBy) {
		scan.Access = nil
		return false
	}
	return true
}
