package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// FirstPage is how many rows of a sort are found at first for a client that fetches a few at a time.
const FirstPage = 64

// Paging lets a statement's own sort be computed a page at a time, from an index that has its order.
// Each page is a stretch of what the whole sort yields, ties included.
type Paging struct {
	Sort   *Sort
	access Access // for the scan beneath Sort, with a Top that lacks its bounds
}

// notePaging is given the root of a statement, implemented and not yet pruned.
func (p *planner) notePaging(root Node) {
	_, slot := belowProjects(&root)
	sort, ok := (*slot).(*Sort)
	if !ok || sort.Needed().Limit != nil || sort.Presorted > 0 || sort.Rows < 16*FirstPage {
		return
	}
	line, ok := pipelineAt(&sort.Input)
	if !ok || !isImmutable(sort) {
		return
	}
	order := line.order(sort.Keys)
	top, served := p.top(line, order, nil)
	if top == nil {
		return
	}
	top.Ties, top.NeedsTies = sortExprs(order[:served]), true
	paging, scan := &Paging{Sort: sort}, *line.scan
	if scan.Access != nil {
		paging.access = *scan.Access
	}
	scan.Access, line.scan = &paging.access, &scan
	p.attach(line, top)
	p.plan.Paging = paging
}

// isImmutable reports whether n yields the same rows whatever the session does between two runs.
func isImmutable(n Node) (immutable bool) {
	mayChange := func(e *expr.Expr) bool {
		return e.Kind == expr.Subplan || e.Kind == expr.ViaText || e.Func != nil && e.Func.Volatility != expr.Immutable
	}
	immutable = true
	walk(n, func(n Node) {
		immutable = immutable && !slices.ContainsFunc(Expressions(n), func(e *expr.Expr) bool { return e.Contains(mayChange) })
	})
	return immutable
}

// Page returns a node for count rows of the sort after offset or, if count is 0, for all the rest.
func (g *Paging) Page(offset, count int64) Node {
	sort := *g.Sort
	page := &Limit{Header: sort.Header, Input: &sort, Offset: expr.NewConst(types.Int8.Column(offset))}
	if count > 0 {
		page.Limit = expr.NewConst(types.Int8.Column(count))
		access, top := g.access, *g.access.Top
		access.Top, top.Limit, top.Offset, top.Skips = &top, page.Limit, page.Offset, true
		sort.Input, sort.Limit, sort.Offset = copied(sort.Input), page.Limit, page.Offset
		walk(sort.Input, func(n Node) {
			if scan, ok := n.(*Scan); ok {
				scan.Access = &access
			}
		})
	}
	return page
}
