package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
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

// rankingSort returns the sort beneath a window whose rows depend on no later ones, if keys, which
// may be none, leave the rows in that order.
func (p *planner) rankingSort(slot *Node, keys []expr.SortKey) *Sort {
	above, slot := belowProjects(slot)
	window, ok := (*slot).(*Window)
	if !ok || len(window.Calls[0].PartitionBy) > 0 || len(window.Calls[0].OrderBy) == 0 {
		return nil
	}
	sort, ok := window.Input.(*Sort)
	computesVolatile := func(n *Project) bool { return slices.ContainsFunc(n.Exprs, p.isVolatile) }
	if !ok || len(keys) > len(sort.Keys) || slices.ContainsFunc(window.Calls, looksAhead) || slices.ContainsFunc(Expressions(window), p.isVolatile) || slices.ContainsFunc(above, computesVolatile) {
		return nil
	}
	below, _ := belowProjects(&sort.Input)
	outer, inner := pipeline{projects: slices.Concat(above, below)}, pipeline{projects: below}
	for i, key := range keys {
		e, own := outer.resolve(key.Expr), sort.Keys[i]
		isRank := !key.Descending && slices.ContainsFunc(window.Calls, func(call *expr.WindowCall) bool { return ranks(call) && call.Var.Equal(e) })
		isSame := key.Descending == own.Descending && key.NullsFirst == own.NullsFirst && e.Equal(inner.resolve(own.Expr))
		if !isSame && (!isRank || len(keys) != 1) || p.isVolatile(e) {
			return nil
		}
	}
	return sort
}

func ranks(call *expr.WindowCall) bool {
	return call.Func.Class == expr.Window && slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Func.Name)
}

// looksAhead reports whether the value of a call may depend on rows after the current one.
func looksAhead(call *expr.WindowCall) bool {
	switch {
	case call.Func.Class != expr.Window:
		return call.Frame.Mode != expr.RowsFrame || call.Frame.End.Kind != expr.CurrentRow
	case call.Func.Name == "lag":
		return len(call.Args) > 1 && (!isInt4Constant(call.Args[1]) || types.Values[int32](call.Args[1].Value)[0] < 0)
	}
	return !ranks(call)
}

// boundByNumber tells the sort beneath a window how many rows a condition on row_number lets through.
func (p *planner) boundByNumber(filter *Filter) {
	window, ok := filter.Input.(*Window)
	if !ok || p.isVolatile(filter.Condition) {
		return
	}
	sort := p.rankingSort(&filter.Input, nil)
	at := slices.IndexFunc(window.Calls, func(call *expr.WindowCall) bool { return ranks(call) && call.Func.Name == "row_number" })
	if sort == nil || at < 0 {
		return
	}
	m, number := matcher{planner: p, columns: columnsOf(window)}, key{window.Calls[at].Var, &catalog.IndexKey{}}
	for _, c := range filter.Condition.Conjuncts() {
		last, outcomes := m.compares(c, number)
		if last == nil || outcomes&expr.Greater != 0 || !isInteger(last.Type) || hasSubplan(last) {
			continue
		}
		if !last.Type.Is(types.Int8) {
			last = cast(last, types.Int8.Type)
		}
		sort.Limit = expr.New(expr.Greatest, last.Type, last, expr.NewConst(types.Int8.Column(0)))
		return
	}
}
