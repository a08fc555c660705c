package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
)

// implement chooses how each node runs.
func (p *planner) implement(n Node) Node {
	p.poll()
	switch n := n.(type) {
	case *Limit:
		p.bound(n)
		p.expectFirst(n.Input, p.spanned(n.Limit, n.Offset))
	case *Sort:
		p.implementSort(n)
		p.expectFew(n)
	case *Filter:
		p.boundByNumber(n)
		if searching := p.searchWithin(n); searching != nil {
			return p.implement(searching)
		}
	case *Aggregate:
		p.searchForExtreme(n)
	case *Distinct:
		if p.hasOneGroup(n) {
			return p.implement(p.firstRowOf(n.Input))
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
	switch p.readTop(n); n := n.(type) {
	case *Filter:
		return p.implementFilter(n)
	case *Sort:
		if n.Presorted == 0 && n.Driver == nil {
			n.Presorted = presortedKeys(n.Input, n.Keys)
		}
	case *Limit:
		if n.Limit != nil {
			p.notePaging(n.Input, true)
		}
	}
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
