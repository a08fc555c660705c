package plan

import (
	"maps"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// query lowers the clauses of q, in the order in which they apply.
func (p *lowering) query(q *expr.Query) rows {
	firstMark := len(p.marks)
	node, finish := p.selection(q)
	node, computed := p.windows(node, q.Windows)

	outputs := lists.Map(q.Outputs, func(o expr.Output) *expr.Expr { return o.Expr })
	exprs := p.lowerShared(outputs, slices.Concat(sortExprs(q.OrderBy), q.DistinctOn), computed)
	// As in PostgreSQL, sets on which no key depends are expanded after a sort, and so for the rows that DISTINCT ON keeps.
	setsWait := len(q.DistinctOn) > 0 && len(q.OrderBy) > 0 && !slices.ContainsFunc(exprs[len(outputs):], hasSet)
	if !setsWait {
		node, exprs = p.expandSets(node, exprs)
	}
	order := q.OrderBy
	if q.Limit != nil && !q.Distinct && q.DistinctOn == nil && !q.WithTies && p.samples.largest >= minSampledRows {
		order = p.chosenOrder(withExprs(order, exprs[len(outputs):]))
		exprs = append(exprs[:len(outputs)], sortExprs(order)...)
	}

	// Keys are computed first. Other outputs wait until after LIMIT, for the rows that remain.
	firstKey := len(outputs)
	if q.Distinct && q.DistinctOn == nil {
		firstKey = 0
	}
	node, keys := p.extend(node, exprs[firstKey:])
	for i, e := range exprs[:firstKey] {
		if k := slices.Index(exprs[firstKey:], e); k >= 0 {
			exprs[i] = keys[k]
		}
	}
	copy(exprs[firstKey:], keys)
	outputs, orderBy, distinctOn := exprs[:len(outputs)], exprs[len(outputs):][:len(order)], exprs[len(outputs)+len(order):]

	if q.Distinct && q.DistinctOn == nil {
		node = p.sized(&Distinct{Input: node, Keys: outputs})
	}
	if len(orderBy) > 0 {
		node = p.sized(&Sort{Input: node, Keys: withExprs(order, orderBy)})
	}
	if len(distinctOn) > 0 {
		node = p.sized(&Distinct{Input: node, Keys: distinctOn})
	}
	if setsWait {
		node, outputs = p.expandSets(node, outputs)
	}
	node = p.lockRows(node, firstMark)
	if q.Limit != nil || q.Offset != nil {
		limit := &Limit{Input: node, Limit: p.lower(q.Limit), Offset: p.lower(q.Offset)}
		if q.WithTies {
			limit.Ties = orderBy
		}
		node = p.sized(limit)
	}
	node, outputs = p.extend(node, outputs)
	finish()
	return rows{node, outputs}
}

// selection lowers q up to HAVING. Until finish is called, after the other clauses, grouped variables stand for their keys.
func (p *lowering) selection(q *expr.Query) (node Node, finish func()) {
	p.declare(q.With)
	firstUnread, ungroup := len(p.unread), func() {}
	if node = p.where(p.source(q.From), q.Where); q.Grouping != nil {
		node, ungroup = p.group(node, q.Grouping)
	}
	return p.where(node, q.Having), func() {
		ungroup()
		p.callUnread(firstUnread)
	}
}

// lowerShared lowers values and then keys. A key that equals an earlier expression becomes the same
// pointer, so that it is computed once even if it is volatile. Any that has been computed becomes its column.
func (p *lowering) lowerShared(values, keys []*expr.Expr, computed []expr.Binding) []*expr.Expr {
	lower := func(e *expr.Expr) *expr.Expr {
		if i := slices.IndexFunc(computed, func(b expr.Binding) bool { return b.Expr.Equal(e) }); i >= 0 {
			return computed[i].Var
		}
		return p.lower(e)
	}
	bound, lowered := slices.Concat(values, keys), lists.Map(values, lower)
	for _, key := range keys {
		twin := slices.Index(bound[:len(lowered)], key)
		if twin < 0 {
			twin = slices.IndexFunc(bound[:len(lowered)], key.Equal)
		}
		if twin < 0 {
			lowered = append(lowered, lower(key))
		} else {
			lowered = append(lowered, lowered[twin])
		}
	}
	return lowered
}

// extend returns n with a column for each of exprs, and those columns.
func (p *planner) extend(n Node, exprs []*expr.Expr) (Node, []*expr.Expr) {
	columns := n.Info().Columns
	present := setOf(columns)
	added := map[*expr.Expr]*expr.Expr{}
	project := &Project{Header: Header{Columns: slices.Clip(columns)}, Input: n, Exprs: slices.Clip(columns)}
	vars := lists.Map(exprs, func(e *expr.Expr) *expr.Expr {
		if present.has(e) {
			return e
		}
		if added[e] == nil {
			added[e] = newVarFor(e)
			project.Columns, project.Exprs = append(project.Columns, added[e]), append(project.Exprs, e)
		}
		return added[e]
	})
	if len(added) == 0 {
		return n, vars
	}
	return p.sized(project), vars
}

func withExprs(keys []expr.SortKey, exprs []*expr.Expr) []expr.SortKey {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Expr = exprs[i]
	}
	return keys
}

func (p *lowering) group(input Node, g *expr.Grouping) (node Node, restore func()) {
	n := &Aggregate{Input: input, Grouping: expr.Grouping{Sets: g.Sets}}
	for _, call := range g.Aggregates {
		p.checkCall(call.Func)
		lowered := *call
		exprs := p.lowerShared(call.Args, sortExprs(call.OrderBy), nil)
		lowered.Args, lowered.OrderBy = exprs[:len(call.Args):len(call.Args)], withExprs(call.OrderBy, exprs[len(call.Args):])
		lowered.Filter = p.lower(call.Filter)
		n.Aggregates = append(n.Aggregates, &lowered)
	}
	for _, key := range g.Keys {
		n.Keys = append(n.Keys, expr.Binding{Expr: p.lower(key.Expr)})
	}
	// A grouped variable may be bound to itself, so it changes its meaning only now.
	ungrouped := substitution{}
	redefine := func(v *expr.Expr) *expr.Expr {
		ungrouped[v.ID] = p.vars[v.ID]
		return p.define(v)
	}
	for i, key := range g.Keys {
		n.Keys[i].Var = redefine(key.Var)
	}
	for _, mask := range g.Masks {
		n.Masks = append(n.Masks, expr.GroupingMask{Var: redefine(mask.Var), Keys: mask.Keys})
	}
	for _, call := range n.Aggregates {
		isDependent := len(call.Args) == 1 && call.Args[0] == p.vars[call.Var.ID] && call.Func.Name == "any_value"
		if call.Var = redefine(call.Var); isDependent {
			n.dependent = append(n.dependent, expr.Binding{Var: call.Var, Expr: call.Args[0]})
		}
	}
	return p.sized(n), func() { maps.Copy(p.vars, ungrouped) }
}

// windows adds a Sort and a Window for each distinct pair of PARTITION BY and ORDER BY. It also
// returns the columns in which it has computed keys.
func (p *lowering) windows(node Node, calls []*expr.WindowCall) (_ Node, computed []expr.Binding) {
	for len(calls) > 0 {
		first := calls[0]
		var alike []*expr.WindowCall
		alike, calls = partition(calls, func(call *expr.WindowCall) bool {
			return slices.EqualFunc(call.PartitionBy, first.PartitionBy, (*expr.Expr).Equal) &&
				slices.EqualFunc(call.OrderBy, first.OrderBy, sameOrder)
		})
		keys := append(lists.Map(first.PartitionBy, func(e *expr.Expr) expr.SortKey { return expr.SortKey{Expr: e} }), first.OrderBy...)
		var vars []*expr.Expr
		node, vars = p.extend(node, p.lowerAll(sortExprs(keys)))
		for i, key := range keys {
			if key.Expr.Kind != expr.Var && !p.isVolatile(key.Expr) {
				computed = append(computed, expr.Binding{Var: vars[i], Expr: key.Expr})
			}
		}
		if keys = withExprs(keys, vars); len(keys) > 0 {
			node = p.sized(&Sort{Input: node, Keys: keys})
		}
		node = p.sized(&Window{Input: node, Calls: lists.Map(alike, func(call *expr.WindowCall) *expr.WindowCall {
			p.checkCall(call.Func)
			lowered := *call
			lowered.PartitionBy, lowered.OrderBy = slices.Clip(vars[:len(first.PartitionBy)]), keys[len(first.PartitionBy):]
			lowered.Args, lowered.Filter, lowered.Var = p.lowerAll(call.Args), p.lower(call.Filter), p.define(call.Var)
			lowered.Frame.Start.Offset, lowered.Frame.End.Offset = p.lower(call.Frame.Start.Offset), p.lower(call.Frame.End.Offset)
			p.pinLookahead(&lowered)
			return &lowered
		})})
	}
	return node, computed
}

func hasSet(e *expr.Expr) bool { return e.Contains(expr.ReturnsSet) }

// expandSets moves the set-returning calls in exprs into Expand nodes, the innermost first.
func (p *lowering) expandSets(node Node, exprs []*expr.Expr) (Node, []*expr.Expr) {
	for slices.ContainsFunc(exprs, hasSet) {
		expand := &Expand{Header: Header{Columns: slices.Clip(node.Info().Columns)}, Input: node}
		rewritten := map[*expr.Expr]*expr.Expr{}
		extract := func(e *expr.Expr) *expr.Expr {
			if !expr.ReturnsSet(e) || slices.ContainsFunc(e.Args, hasSet) {
				return nil
			}
			v := newVarFor(e)
			expand.Calls, expand.Columns = append(expand.Calls, expr.FunctionRows{Expr: e}), append(expand.Columns, v)
			return v
		}
		exprs = lists.Map(exprs, func(e *expr.Expr) *expr.Expr {
			if rewritten[e] == nil {
				rewritten[e] = e.Replace(extract)
			}
			return rewritten[e]
		})
		node = p.sized(expand)
	}
	return node, exprs
}
