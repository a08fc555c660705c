package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/search"
)

// Search yields the rows of Scan in the order of their score against one vector, equal scores in
// insertion order, and finds only about as many as are asked for. Its Columns are any of Scan's.
//
// It raises no error for a vector of the wrong dimension, but yields that row first. The nodes above,
// which compute the score again, fail if the row gets as far as them.
type Search struct {
	Header
	Scan *Scan
	// Filter is tested on every row. Late, which is costly and cannot fail, is tested on those that
	// could be next. Either may be nil.
	Filter, Late *expr.Expr

	Metric   *metric.Metric
	Position int        // of the vector column in the table
	Dim      int        // that a cast demands of the column, or 0
	Rounded  bool       // the column is a vector that is cast to halfvec
	Query    *expr.Expr // the same for every row
	search.Order
	// Radii let the search leave out rows that a Filter above it would drop.
	Radii []Radius

	// Limit + Offset is how many rows to look for at first, and a few more if Margin is set. Either
	// may be nil, or evaluate to NULL.
	Limit, Offset *expr.Expr
	Margin        bool
}

// Radius is a Condition on Score, a row's score against Query. Between Least and Most, which span the
// finite scores, it changes from true to false or back at most once.
type Radius struct {
	Score, Condition, Query *expr.Expr
	Least, Most             float64
}

func (n *Search) expressions() []*expr.Expr {
	all := append([]*expr.Expr{n.Filter, n.Late, n.Query, n.Limit, n.Offset}, Expressions(n.Scan)...)
	for _, r := range n.Radii {
		all = append(all, r.Condition, r.Query)
	}
	return all
}

// implementSort lets a search bring the rows in the order of the first key, if that follows a score.
// The sort remains, to settle ties: those that rounding makes, too.
func (p *planner) implementSort(sort *Sort) {
	key := sort.Keys[0]
	s, ok := p.spineTo(&sort.Input, key.Expr)
	if !ok {
		p.searchInParts(sort)
		return
	}
	var found *Search
	t, ok := p.trendOf(s.key, setOf(s.scan.Columns))
	if ok && p.joinsInOrder(s) {
		found = p.searchFor(&s, t.score)
	}
	if found == nil {
		p.breakTiesByInsertion(sort)
		return
	}
	found.Order = search.Order{Descending: key.Descending != t.falling, NaNsFirst: key.Descending, NullsFirst: key.NullsFirst}
	sort.Presorted, sort.Provided, sort.searched = 1, expr.Conjoin(t.given...), true
	if len(sort.Keys) > 1 || t.call != s.key {
		ordinal := s.scan.expose(storage.OrdinalColumn, "insertion order")
		s.carry(ordinal)
		sort.Keys = append(slices.Clip(sort.Keys), expr.SortKey{Expr: ordinal})
	}
	found.Limit, found.Offset, found.Columns = sort.Limit, sort.Offset, s.scan.Columns
	found.Margin = len(sort.Keys) > 1 || *s.source != Node(found) ||
		slices.ContainsFunc(s.nodes, func(n Node) bool { return !isProject(n) })
	p.keepOrder(s, found)
}

// searchForExtreme leaves only the first row by a score to an aggregate that takes its least or greatest.
// The rows that an outer row picks out are mostly too few for that.
func (p *planner) searchForExtreme(n *Aggregate) {
	keys := extremeKeys(n)
	if len(keys) != 1 {
		return
	}
	if line, ok := pipelineAt(&n.Input); !ok || !hasMetric(line.resolve(keys[0].Expr)) || len(Outer(n.Input)) > 0 || p.hasVolatile(n) {
		return
	}
	call := *n.Aggregates[0]
	n.Input, call.Args = p.extend(n.Input, call.Args)
	n.Input, n.Aggregates = p.firstRowOf(p.sized(&Sort{Input: n.Input, Keys: withExprs(keys, call.Args)})), []*expr.AggregateCall{&call}
}

func isProject(n Node) bool {
	_, ok := n.(*Project)
	return ok
}

// breakTiesByInsertion makes a sort of one table by score order its ties as a search would. A scan
// alone does not, because an updated row moves to the end.
func (p *planner) breakTiesByInsertion(sort *Sort) {
	line, ok := pipelineAt(&sort.Input)
	if !ok || !slices.ContainsFunc(sort.Keys, func(key expr.SortKey) bool { return hasMetric(line.resolve(key.Expr)) }) {
		return
	}
	ordinal := line.scan.expose(storage.OrdinalColumn, "insertion order")
	(&spine{nodes: lists.Map(line.projects, func(n *Project) Node { return n })}).carry(ordinal)
	sort.Keys = append(slices.Clip(sort.Keys), expr.SortKey{Expr: ordinal})
}

// searchWithin returns a filter with a search beneath it, if one of its conditions is a radius; or nil.
func (p *planner) searchWithin(filter *Filter) Node {
	conditions := filter.Condition.Conjuncts()
	if !hasMetric(filter.Condition) && !isProject(filter.Input) || p.isVolatile(filter.Condition) {
		return nil
	}
	for _, c := range conditions {
		top := Node(filter)
		s, ok := p.spineTo(&top, c)
		if !ok || slices.ContainsFunc(s.nodes, func(n Node) bool { return len(Inputs(n)) > 1 && !onlyFilters(n) }) {
			continue
		}
		if score, _, ok := p.radiusOf(s.key, setOf(s.scan.Columns)); ok {
			if found := p.searchFor(&s, score); found != nil {
				found.AsStored = true
				return top
			}
		}
	}
	return nil
}

// searchFor puts a search at the bottom of a spine and returns it, unless a scan is the better plan.
func (p *planner) searchFor(s *spine, by score) *Search {
	scan, own := s.scan, s.pipeline.conditions()
	if s.filter != nil {
		// Rows that a key or an outer variable picks out are better fetched and sorted.
		access := p.access(scan, own)
		if access != nil && access.Unique || p.picksFew(s.filter) {
			return nil
		}
		scan.Access = access
	}
	position := scan.Positions[slices.IndexFunc(scan.Columns, by.column.Equal)]
	n := &Search{Header: scan.Header, Scan: scan, Metric: by.metric, Position: position, Dim: by.dim, Rounded: by.rounded, Query: by.query}

	columns, radii := setOf(scan.Columns), map[*expr.Expr]bool{}
	for _, c := range slices.Concat(own, s.conditions) {
		if other, radius, ok := p.radiusOf(c, columns); ok && by.differsOnlyInQuery(other) {
			n.Radii, radii[c] = append(n.Radii, radius), true
		}
	}
	// A condition that changes with each query is better tested on the few rows found, if few suffice.
	above, within := partition(own, func(c *expr.Expr) bool {
		dropsFew := c.Func != nil && c.Func.Comparison == expr.Less|expr.Greater
		return radii[c] || !columns.covers(c) && cannotFail(c) && (dropsFew || len(radii) > 0)
	})
	if len(above) == 0 {
		within = append(within, p.takeHeldBack(s, func(c *expr.Expr) bool { return radii[c] || !columns.covers(c) })...)
	}
	n.Filter, n.Late = splitLate(within, columns, by.column)
	*s.source = p.filter(p.sized(n), above)
	return n
}

// splitLate separates the costly conditions that can wait: they cannot fail, and guard none that can.
func splitLate(conditions []*expr.Expr, columns varSet, vector *expr.Expr) (early, late *expr.Expr) {
	tail := len(conditions)
	for tail > 0 && isTotal(conditions[tail-1], columns) {
		tail--
	}
	isCostly := func(e *expr.Expr) bool { return looksInside(e) || e.Equal(vector) }
	costly, cheap := partition(conditions[tail:], func(c *expr.Expr) bool { return columns.covers(c) && c.Contains(isCostly) })
	return expr.Conjoin(slices.Concat(conditions[:tail], cheap)...), expr.Conjoin(costly...)
}

// isTotal reports whether no value of columns can make e fail.
func isTotal(e *expr.Expr, columns varSet) bool {
	if e.Contains(func(e *expr.Expr) bool {
		return e.Kind == expr.Subplan || e.Func != nil && (e.Func.Volatility == expr.Volatile || e.Func.OID != 0)
	}) {
		return false
	}
	if isPlain(e) || !columns.usedBy(e) {
		return true
	}
	safe := slices.Contains([]expr.Kind{expr.And, expr.Or, expr.Not, expr.IsNull, expr.Distinct, expr.Coalesce}, e.Kind) ||
		e.Func != nil && e.Func.Comparison != 0 || looksInside(e)
	return safe && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isTotal(arg, columns) })
}

// looksInside reports whether e searches a document or an array with an operator that cannot fail.
func looksInside(e *expr.Expr) bool {
	if e.Kind != expr.Call || len(e.Args) != 2 || e.Func.OID != 0 {
		return false
	}
	switch t := e.Args[0].Type.Underlying(); {
	case t.Is(types.JSONB):
		return slices.Contains([]string{"->", "->>", "#>", "#>>", "@>", "<@", "?", "?|", "?&"}, e.Func.Symbol)
	case t.Elem != nil:
		return slices.Contains([]string{"@>", "<@", "&&"}, e.Func.Symbol)
	default:
		return t.Name == "tsvector" && e.Func.Symbol == "@@"
	}
}
