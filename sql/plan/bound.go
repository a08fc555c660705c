package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// bound tells the sorts beneath a limit how many rows are needed.
func (p *planner) bound(limit *Limit) {
	if limit.Limit == nil || limit.Ties != nil || p.isVolatile(limit.Limit) || p.isVolatile(limit.Offset) {
		return
	}
	_, slot := belowProjects(&limit.Input)
	slot, locks := belowLocks(slot)
	var keys []expr.SortKey
	if sort, ok := (*slot).(*Sort); ok {
		if locks != nil && !p.boundLocks(locks, limit) {
			return
		}
		sort.Limit, sort.Offset, keys, slot = limit.Limit, limit.Offset, sort.Keys, &sort.Input
	}
	if sort := p.rankingSort(slot, keys); sort != nil && locks == nil {
		sort.Limit, sort.Offset = limit.Limit, limit.Offset
	}
}

// rankingSort returns the sort beneath a window that only numbers its rows, if keys, which may be none,
// leave the rows in that order. The first of them then depend on no later ones.
func (p *planner) rankingSort(slot *Node, keys []expr.SortKey) *Sort {
	above, slot := belowProjects(slot)
	window, ok := (*slot).(*Window)
	if !ok || len(window.Calls[0].PartitionBy) > 0 || len(window.Calls[0].OrderBy) == 0 {
		return nil
	}
	sort, ok := window.Input.(*Sort)
	looksAhead := func(call *expr.WindowCall) bool {
		return !slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Func.Name)
	}
	computesVolatile := func(n *Project) bool { return slices.ContainsFunc(n.Exprs, p.isVolatile) }
	if !ok || len(keys) > len(sort.Keys) || slices.ContainsFunc(window.Calls, looksAhead) || slices.ContainsFunc(above, computesVolatile) {
		return nil
	}
	below, _ := belowProjects(&sort.Input)
	outer, inner := pipeline{projects: slices.Concat(above, below)}, pipeline{projects: below}
	for i, key := range keys {
		e, own := outer.resolve(key.Expr), sort.Keys[i]
		isRank := !key.Descending && slices.ContainsFunc(window.Calls, func(call *expr.WindowCall) bool { return call.Var.Equal(e) })
		isSame := key.Descending == own.Descending && key.NullsFirst == own.NullsFirst && e.Equal(inner.resolve(own.Expr))
		if !isSame && (!isRank || len(keys) != 1) || p.isVolatile(e) {
			return nil
		}
	}
	return sort
}
