package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// bound tells the sorts beneath a limit how many rows are needed.
func (p *planner) bound(limit *Limit) {
	if limit.Limit == nil || p.isVolatile(limit.Limit) || p.isVolatile(limit.Offset) {
		return
	}
	_, slot := belowProjects(&limit.Input)
	if limit.Ties != nil {
		if sort, ok := (*slot).(*Sort); ok {
			sort.Head = &Head{Limit: limit.Limit, Offset: limit.Offset, Keys: len(sort.Keys)}
		}
		return
	}
	if inner, ok := (*slot).(*Limit); ok {
		p.tighten(inner, limit)
	}
	p.orderGroups(slot, limit)
	slot, locks := belowLocks(slot)
	var keys []expr.SortKey
	if sort, ok := (*slot).(*Sort); ok {
		if locks != nil && !p.boundLocks(locks, limit) {
			return
		}
		sort.Limit, sort.Offset, sort.skips = limit.Limit, limit.Offset, slot == &limit.Input
		keys, slot = sort.Keys, &sort.Input
	}
	if window, sort := p.orderedWindow(slot, keys); window != nil && locks == nil {
		boundWindow(window, sort, limit.Limit, limit.Offset, "row_number")
	}
}

// tighten limits a subquery to the rows that a limit around it reads, as when a BI tool wraps a user's query.
func (p *planner) tighten(inner, outer *Limit) {
	needed := outer.Limit
	if inner.Ties != nil || outer.Offset != nil && (!isConst(needed) || isNull(needed) || types.Values[int64](needed.Value)[0] < 0) {
		return
	}
	if outer.Offset != nil {
		needed = plusRows(outer.Offset, types.Values[int64](needed.Value)[0])
	}
	if inner.Limit != nil {
		needed = p.fold(expr.New(expr.Least, needed.Type, inner.Limit, needed))
	}
	inner.Limit = needed
	p.sized(inner)
}

// boundWindow tells the sort beneath a window that only the window's first rows are needed, as a ranking
// function counts them.
func boundWindow(window *Window, sort *Sort, limit, offset *expr.Expr, ranking string) {
	ahead := window.Lookahead()
	if ranking != "row_number" {
		if ahead.Rows > 0 || ahead.Partition {
			return
		}
		ahead.Peers = true
	}
	if ahead.Rows > 0 {
		offset = plusRows(offset, ahead.Rows)
	}
	tied := len(sort.Keys)
	if ahead.Partition {
		tied = len(window.Calls[0].PartitionBy)
	}
	switch {
	case !ahead.Peers:
		sort.Limit, sort.Offset = limit, offset
	case tied > 0:
		sort.Head = &Head{limit, offset, tied, ranking == "dense_rank"}
	}
}

// Head is the rows within a limit, and all that tie with the last of them on so many leading Keys. If it
// is Dense, rows that tie count as one.
type Head struct {
	Limit, Offset *expr.Expr
	Keys          int
	Dense         bool
}

// Needed returns the bounds of the rows that are needed, or none.
func (n *Sort) Needed() Head {
	if n.Limit == nil && n.Head != nil {
		return *n.Head
	}
	return Head{Limit: n.Limit, Offset: n.Offset, Keys: len(n.Keys)}
}

// plusRows returns an OFFSET, which may be nil, with some more rows.
func plusRows(offset *expr.Expr, rows int64) *expr.Expr {
	constant := func(v int64) *expr.Expr { return expr.NewConst(types.Int8.Column(v)) }
	if offset == nil {
		return constant(rows)
	}
	bounded := expr.New(expr.Least, types.Int8.Type, expr.New(expr.Greatest, types.Int8.Type, offset, constant(0)), constant(math.MaxInt64-rows))
	return expr.NewCall(&builtin.Functions("int8pl")[0].Routine, types.Int8.Type, bounded, constant(rows))
}

// orderedWindow returns a window and the sort beneath it, if keys, which may be none, leave the rows in that order.
func (p *planner) orderedWindow(slot *Node, keys []expr.SortKey) (*Window, *Sort) {
	above, slot := belowProjects(slot)
	window, ok := (*slot).(*Window)
	if !ok || len(window.Calls[0].PartitionBy)+len(window.Calls[0].OrderBy) == 0 {
		return nil, nil
	}
	sort, ok := window.Input.(*Sort)
	computesVolatile := func(n *Project) bool { return slices.ContainsFunc(n.Exprs, p.isVolatile) }
	if !ok || len(keys) > len(sort.Keys) || slices.ContainsFunc(Expressions(window), p.isVolatile) || slices.ContainsFunc(above, computesVolatile) {
		return nil, nil
	}
	below, _ := belowProjects(&sort.Input)
	outer, inner := pipeline{projects: slices.Concat(above, below)}, pipeline{projects: below}
	for i, key := range keys {
		e, own := outer.resolve(key.Expr), sort.Keys[i]
		isRank := !key.Descending && len(window.Calls[0].PartitionBy) == 0 && slices.ContainsFunc(window.Calls, func(call *expr.WindowCall) bool { return ranks(call) && call.Var.Equal(e) })
		isSame := key.Descending == own.Descending && key.NullsFirst == own.NullsFirst && p.areTwins(e, inner.resolve(own.Expr))
		if !isSame && (!isRank || len(keys) != 1) || p.isVolatile(e) {
			return nil, nil
		}
	}
	return window, sort
}

// boundByNumber tells what lies beneath a window how many rows a condition on a rank lets through.
func (p *planner) boundByNumber(filter *Filter) {
	window, ok := filter.Input.(*Window)
	if !ok || p.isVolatile(filter.Condition) {
		return
	}
	ordered, sort := p.orderedWindow(&filter.Input, nil)
	at := slices.IndexFunc(window.Calls, func(call *expr.WindowCall) bool { return ranks(call) && filter.Condition.Contains(call.Var.Equal) })
	if at < 0 || len(window.Calls[0].PartitionBy) > 0 {
		return
	}
	ranking := window.Calls[at].Func.Name
	counts := len(window.Calls[0].OrderBy) == 0 && ranking == "row_number" && window.Lookahead() == Lookahead{} && !p.hasVolatile(window)
	if ordered == nil && !counts {
		return
	}
	m, number := matcher{inspector: &p.inspector, columns: columnsOf(window)}, key{window.Calls[at].Var, &catalog.IndexKey{}}
	for _, c := range filter.Condition.Conjuncts() {
		last, outcomes := m.compares(c, number)
		if last == nil || outcomes&expr.Greater != 0 || !isInteger(last.Type) || hasSubplan(last) {
			continue
		}
		if !last.Type.Is(types.Int8) {
			last = cast(last, types.Int8.Type)
		}
		if last = expr.New(expr.Greatest, last.Type, last, expr.NewConst(types.Int8.Column(0))); counts {
			window.Input = p.sized(&Limit{Input: window.Input, Limit: last})
		} else {
			boundWindow(window, sort, last, nil, ranking)
		}
		return
	}
}
