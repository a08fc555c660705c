package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// readTop lets the scan at the bottom of n find only the rows that n needs, if an index has their
// order. n stays as it is, so the scan is free to read more.
func (p *planner) readTop(n Node) {
	switch n := n.(type) {
	case *Limit:
		_, slot := belowProjects(&n.Input)
		if sort, ok := (*slot).(*Sort); ok && n.Limit != nil && !p.isVolatile(n.Limit) && !p.isVolatile(n.Offset) {
			if line, ok := pipelineAt(preservedSide(&sort.Input, sort.Keys)); ok {
				p.sortedTop(line, sort, n)
			}
		}
	case *Aggregate:
		if line, ok := pipelineAt(&n.Input); ok && len(n.Keys) == 0 && n.Sets == nil {
			p.extremes(line, n.Aggregates)
		}
	}
}

// preservedSide descends to the left of left joins, whose first rows come from the first of that side.
func preservedSide(slot *Node, keys []expr.SortKey) *Node {
	_, below := belowProjects(slot)
	var left *Node
	switch n := (*below).(type) {
	case *Join:
		if n.Kind == expr.LeftJoin {
			left = &n.Left
		}
	case *Apply:
		if n.Kind == expr.LeftJoin {
			left = &n.Left
		}
	}
	if left == nil || slices.ContainsFunc(sortExprs(keys), func(e *expr.Expr) bool { return !columnsOf(*left).has(e) }) {
		return slot
	}
	return preservedSide(left, keys)
}

func (line pipeline) conditions() []*expr.Expr {
	if line.filter == nil {
		return nil
	}
	return line.filter.Condition.Conjuncts()
}

func (p *planner) sortedTop(line pipeline, sort *Sort, limit *Limit) {
	order := mapped(sort.Keys, func(k expr.SortKey) expr.SortKey {
		return expr.SortKey{Expr: line.resolve(k.Expr), Descending: k.Descending, NullsFirst: k.NullsFirst}
	})
	if top, served := p.top(line, order, nil); top != nil {
		if top.Limit, top.Offset = limit.Limit, limit.Offset; served < len(order) || limit.Ties != nil {
			top.Ties = sortExprs(order[:served])
		}
		p.attach(line, top)
	}
}

// extremes serves min and max of one key from the ends of its index.
func (p *planner) extremes(line pipeline, calls []*expr.AggregateCall) {
	var operand *expr.Expr
	var least, greatest bool
	for _, call := range calls {
		if call.Func.Name != "min" && call.Func.Name != "max" || call.Filter != nil || operand != nil && !operand.Equal(line.resolve(call.Args[0])) {
			return
		}
		operand, least, greatest = line.resolve(call.Args[0]), least || call.Func.Name == "min", greatest || call.Func.Name == "max"
	}
	if operand == nil {
		return
	}
	present := expr.New(expr.Not, types.Bool.Type, expr.New(expr.IsNull, types.Bool.Type, operand))
	if top, _ := p.top(line, []expr.SortKey{{Expr: operand}}, present); top != nil {
		if top.Backward {
			least, greatest = greatest, least
		}
		top.Forward, top.Backward, top.Limit = least, greatest, expr.NewConst(types.Int8.Column(1))
		p.attach(line, top)
	}
}

// top returns the walk of an index that serves the most leading keys of order, and their number.
// extra is nil or one more condition.
func (p *planner) top(line pipeline, order []expr.SortKey, extra *expr.Expr) (best *Top, served int) {
	conditions := append(line.conditions(), extra.Conjuncts()...)
	if slices.ContainsFunc(conditions, p.isVolatile) || line.scan.byKey() {
		return nil, 0
	}
	for _, r := range p.ranges(line.scan, conditions) {
		n, backward := p.follows(line.scan, r, order, conditions)
		if n > 0 && (best == nil || len(r.used) > len(best.Range.used) || len(r.used) == len(best.Range.used) && n > served) {
			best, served = &Top{Range: r, Forward: !backward, Backward: backward}, n
		}
	}
	if best != nil {
		best.Filter = expr.Conjoin(conditions...)
	}
	return best, served
}

// follows returns for how many leading keys of order a walk of r is in that order.
func (p *planner) follows(scan *Scan, r *IndexRange, order []expr.SortKey, conditions []*expr.Expr) (n int, backward bool) {
	if slices.ContainsFunc(r.Probes, func(probe Probe) bool { return probe.Any }) {
		return 0, false
	}
	keys := p.indexKeys(scan, r.Index)
	fixed, next := keys[:len(r.Probes)], len(r.Probes)
	for ; n < len(order); n++ {
		want := order[n]
		if slices.ContainsFunc(fixed, func(k key) bool { return k.is(want.Expr) }) {
			continue
		}
		if next == len(keys) || !keys[next].is(want.Expr) {
			break
		}
		def := keys[next].def
		reverse := def.Descending != want.Descending
		if next > len(fixed) && reverse != backward || (def.NullsFirst != want.NullsFirst) != reverse && mayBeNull(scan, keys[next], conditions) {
			break
		}
		backward, next = reverse, next+1
	}
	if next == len(fixed) && n < len(order) {
		return 0, false
	}
	return n, backward
}

func mayBeNull(scan *Scan, k key, conditions []*expr.Expr) bool {
	if k.def.Expr == nil {
		if column := scan.Table.Columns[scan.Table.Position(k.def.Column)]; column.NotNull && !column.NotNullConstraint.NotValid {
			return false
		}
	}
	present := expr.New(expr.Not, types.Bool.Type, expr.New(expr.IsNull, types.Bool.Type, k.Expr))
	return !slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return entails(c, present) })
}

func (p *planner) attach(line pipeline, top *Top) {
	columns := *line.scan
	columns.Access = nil
	columns.keep(setOf(varSet{}.addFree(nil, append(slices.Clip(top.Ties), top.Filter)...)))
	if top.Scan = &columns; line.scan.Access == nil {
		line.scan.Access = &Access{}
	}
	line.scan.Access.Top = top
}
