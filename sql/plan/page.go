package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// FirstPage is how many rows of a sort are found at first where its reader may stop.
const FirstPage = 64

// pagedRows is the length from which a sort is worth paging.
const pagedRows = 16 * FirstPage

// Paging lets a long sort be computed a page at a time, from an index that has its order.
// Each page is a stretch of what the whole sort yields, ties included.
type Paging struct {
	// Limited is set if a LIMIT may end the reading. Otherwise only a client that fetches a few rows at a time may.
	Limited bool
	access  Access // for the scan beneath the sort, with a Top that lacks its bounds
}

// Index returns the one from which the pages come.
func (g *Paging) Index() *catalog.Index { return g.access.Top.Range.Index }

// notePaging finds the sorts of which no more is read than of n, which is implemented and not yet pruned.
func (p *planner) notePaging(n Node, limited bool) {
	switch n := n.(type) {
	case *Project, *Filter, *Expand, *Distinct, *Apply, *Join:
		p.notePaging(Inputs(n)[0], limited)
	case *Limit:
		_, below := belowProjects(&n.Input)
		if n.Limit == nil { // or else it has noted all but the sort that it bounds
			p.notePaging(n.Input, limited)
		} else if sort, ok := (*below).(*Sort); ok && sort.Limit != nil && sort.Offset == nil && sort.Presorted == 0 && n.Rows >= pagedRows {
			p.page(sort, limited)
		}
	case *Window:
		if !n.Lookahead().Partition || len(n.Calls[0].PartitionBy) > 0 {
			p.notePaging(n.Input, limited)
		}
	case *Sort:
		if n.Presorted > 0 {
			p.notePaging(n.Input, limited)
		} else if n.Needed().Limit == nil && n.Rows >= pagedRows {
			p.page(n, limited)
		}
	}
}

func (p *planner) page(sort *Sort, limited bool) {
	line, ok := pipelineAt(&sort.Input)
	if !ok || !isImmutable(sort) || len(Outer(sort)) > 0 {
		return
	}
	order := line.order(sort.Keys)
	top, served := p.top(line, order, nil)
	if top == nil {
		return
	}
	top.Ties, top.NeedsTies = sortExprs(order[:served]), true
	paging, scan := &Paging{Limited: limited}, *line.scan
	if scan.Access != nil {
		paging.access = *scan.Access
	}
	scan.Access, line.scan = &paging.access, &scan
	p.attach(line, top)
	sort.Paging = paging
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

// Page returns a node for count rows of a sort with Paging after offset or, if count is 0, for all the rest.
func (n *Sort) Page(offset, count int64) Node {
	sort, g := *n, n.Paging
	sort.Paging = nil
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
