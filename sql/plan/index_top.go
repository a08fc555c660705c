package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// takesGreatest has the aggregates whose result is the value at one end of an order.
var takesGreatest = map[string]bool{"min": false, "max": true, "bool_and": false, "every": false, "bool_or": true}

// readTop lets the scan at the bottom of n find only the rows that n needs, if an index has their
// order. n stays as it is, so the scan is free to read more.
func (p *planner) readTop(n Node) {
	switch n := n.(type) {
	case *Sort:
		if p.sortedTop(n); n.Driver == nil && n.Fallback != nil {
			n.Input, n.Fallback = n.Fallback, nil
		}
	case *Aggregate:
		if keys := extremeKeys(n); len(keys) > 0 {
			p.extremes(&n.Input, keys)
		}
	}
}

// extremeKeys returns, if n has one group and each of its aggregates takes the first value in some order, those orders.
func extremeKeys(n *Aggregate) []expr.SortKey {
	isOther := func(call *expr.AggregateCall) bool {
		_, isExtreme := takesGreatest[call.Func.Name]
		return !isExtreme || call.Func.OID != 0 || call.Filter != nil
	}
	if len(n.Keys) > 0 || n.Sets != nil || slices.ContainsFunc(n.Aggregates, isOther) {
		return nil
	}
	return lists.Map(n.Aggregates, func(call *expr.AggregateCall) expr.SortKey {
		return expr.SortKey{Expr: call.Args[0], Descending: takesGreatest[call.Func.Name]}
	})
}

func (line pipeline) conditions() []*expr.Expr {
	if line.filter == nil {
		return nil
	}
	return line.filter.Condition.Conjuncts()
}

func (line pipeline) order(keys []expr.SortKey) []expr.SortKey {
	return withExprs(keys, lists.Map(sortExprs(keys), line.resolve))
}

func (p *planner) sortedTop(sort *Sort) {
	needed := sort.Needed()
	if needed.Limit == nil {
		return
	}
	slot, keys, grouped := p.driverOf(sort)
	line, ok := pipelineAt(slot)
	drives := slot != &sort.Input || needed.Dense
	if !ok || drives && (len(Outer(sort)) > 0 || p.hasVolatile(sort)) {
		return
	}
	order := line.order(keys)
	if top, served := p.top(line, order, nil); top != nil {
		top.Limit, top.Offset, top.Ties = needed.Limit, needed.Offset, sortExprs(order[:served])
		top.NeedsTies, top.Skips = served < len(sort.Keys) || sort.Limit == nil || grouped, sort.skips && sort.Offset != nil && !drives
		if p.attach(line, top); drives {
			top.Limit, top.Drives = sort.drive(), true
			walk(sort.Input, func(n Node) { top.Costly = top.Costly || worksHard(n) })
		}
	}
}

// servedKeys returns those of the first keys by which an index can find the first rows of n, in terms of its scan.
func (p *planner) servedKeys(n Node, keys []expr.SortKey) []expr.SortKey {
	line, ok := pipelineAt(&n)
	if !ok || p.hasVolatile(n) {
		return nil
	}
	order := line.order(keys)
	_, served := p.top(line, order, nil)
	return order[:served]
}

// extremes serves min and max from the ends of indexes. Each key stands for the row that comes first by it.
func (p *planner) extremes(slot *Node, keys []expr.SortKey) {
	if all, ok := (*slot).(*Append); ok {
		for i, input := range all.Inputs {
			p.extremes(&all.Inputs[i], withExprs(keys, lists.Map(sortExprs(keys), substitute(all.Columns, input.Info().Columns).apply)))
		}
	}
	line, ok := pipelineAt(slot)
	if !ok {
		return
	}
	var tops []*Top
	for _, key := range line.order(keys) {
		top, _ := p.top(line, []expr.SortKey{key}, expr.NewNot(expr.NewIsNull(key.Expr)))
		if top == nil {
			return
		}
		top.Limit, tops = expr.NewConst(types.Int8.Column(1)), append(tops, top)
	}
	for i, top := range tops {
		if p.attach(line, top); i > 0 {
			top.And = tops[i-1]
		}
	}
}

// top returns the walk of an index that serves the most leading keys of order, and their number.
// extra is nil or one more condition.
func (p *planner) top(line pipeline, order []expr.SortKey, extra *expr.Expr) (best *Top, served int) {
	conditions := append(line.conditions(), extra.Conjuncts()...)
	if slices.ContainsFunc(conditions, p.isVolatile) || line.scan.byKey() || catalog.IsSystem(line.scan.Table.OID) {
		return nil, 0
	}
	for _, r := range p.ranges(line.scan, conditions) {
		n, backward, whole := p.follows(line.scan, r, order, conditions)
		isBetter := best == nil || len(r.used) > len(best.Range.used) || len(r.used) == len(best.Range.used) && n > served
		if n > 0 && isBetter && !p.failsGuard(r) {
			best, served = &Top{Range: r, Backward: backward, InScanOrder: whole && !backward}, n
		}
	}
	if best != nil {
		best.Filter, best.Share = expr.Conjoin(conditions...), p.worthFetching(conditions)
		r := best.Range // the NULLs lie together at an end, where a walk may start
		if rest := line.scan.index(r.Index).keys[len(r.Probes):]; len(rest) > 0 && r.Edges == nil {
			r.NotNull = mayBeNull(line.scan, rest[0], nil) && !mayBeNull(line.scan, rest[0], conditions)
		}
	}
	return best, served
}

// follows returns for how many leading keys of order a walk of r is in that order, and whether
// they take the whole of its key.
func (p *planner) follows(scan *Scan, r *IndexRange, order []expr.SortKey, conditions []*expr.Expr) (n int, backward, whole bool) {
	keys, next := scan.index(r.Index).keys, 0
	for next < len(r.Probes) && !r.Probes[next].Any {
		next++
	}
	fixed, m := keys[:next], matcher{&p.inspector, columnsOf(scan), conditions}
	for ; n < len(order); n++ {
		want := order[n]
		if slices.ContainsFunc(fixed, func(k key) bool { return k.is(want.Expr) }) || m.fixes(want.Expr) {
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
	if next == len(fixed) && (n < len(order) || len(r.used) == 0) {
		return 0, false, false
	}
	return n, backward, next == len(keys)
}

func mayBeNull(scan *Scan, k key, conditions []*expr.Expr) bool {
	if k.def.Expr == nil {
		if column := scan.Table.Columns[scan.Table.Position(k.def.Column)]; column.NotNull && !column.NotNullConstraint.NotValid {
			return false
		}
	}
	present := expr.NewNot(expr.NewIsNull(k.Expr))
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
	for _, choice := range line.scan.Access.Choices {
		if len(choice) == 1 && choice[0].Index == top.Range.Index && !choice[0].skips() && len(choice[0].used) == len(top.Range.used) && !top.Range.NotNull {
			top.Range = choice[0]
		}
	}
}
