package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

const (
	// fewRows is how many searches cost less than hashing their table once.
	fewRows = 4
	// searchCost is about how many pairs of vectors can be scored in the time that starting a search takes.
	searchCost = 256
	// A join after a search hashes the other side, unless that has over hashedRatio times the table's rows
	// and over hashedRows. It looks rows up only in a table that has at least 1/lookupRatio as many, and so
	// a match for enough of them.
	hashedRatio, hashedRows, lookupRatio = 4, 10_000, 20
)

// joinsInOrder reports whether the joins of a spine are worth running with its table on the left.
func (p *planner) joinsInOrder(s spine) bool {
	for _, n := range s.nodes {
		join, ok := n.(*Join)
		if !ok {
			continue
		}
		other, scan := join.Right, *s.scan
		if slices.Contains(s.swapped, join) {
			other = join.Left
		}
		_, isTable := other.(*Scan)
		rows := other.Info().Rows
		picksFewByKey := join.Kind == expr.InnerJoin && rows*probeCost <= scan.Rows && p.probe(&scan, join.Condition.Conjuncts()) && scan.byKey()
		if picksFewByKey || !isTable && rows > max(hashedRatio*scan.Rows, hashedRows) {
			return false
		}
	}
	return true
}

// keepOrder makes the joins of a spine pass on the order of the search at its bottom.
func (p *planner) keepOrder(s spine, found *Search) {
	for _, join := range s.swapped {
		join.Left, join.Right = join.Right, join.Left
	}
	p.sized(found)
	p.sized(*s.source)
	for _, n := range slices.Backward(s.nodes) {
		if join, ok := p.sized(n).(*Join); ok {
			p.ordered[join] = found
		}
	}
}

// looksUpAfter reports whether a join that follows a search may look its rows up in an index of right.
func looksUpAfter(found *Search, right Node) bool {
	scan, ok := right.(*Scan)
	return ok && scan.Rows*lookupRatio >= found.Scan.Rows
}

// narrows reports whether a hash join can tell the search beneath it which rows have a match.
func narrows(n *Join, found *Search) bool {
	columns := setOf(found.Scan.Columns)
	return (n.Kind == expr.InnerJoin || n.Kind == expr.SemiJoin) && len(n.LeftKeys) > 0 && len(Outer(n.Right)) == 0 &&
		!slices.ContainsFunc(n.LeftKeys, func(key *expr.Expr) bool { return !isPlain(key) || !columns.covers(key) })
}

// searchedSide splits a join into the side with a table to search and the side with its queries, if
// accepts finds in e a score between them.
func (p *planner) searchedSide(n *Join, e *expr.Expr, accepts func(e *expr.Expr, columns varSet) bool) (queries, table Node) {
	sides := [][2]Node{{n.Left, n.Right}}
	if n.Kind == expr.InnerJoin {
		if sides = append(sides, [2]Node{n.Right, n.Left}); n.Left.Info().Rows > n.Right.Info().Rows {
			slices.Reverse(sides)
		}
	}
	if n.Kind == expr.FullJoin || !hasMetric(e) || p.isVolatile(n.Condition) {
		return nil, nil
	}
	for _, side := range sides {
		queries, table := side[0], side[1]
		rows, isEquiJoin := queries.Info().Rows, slices.ContainsFunc(n.Condition.Conjuncts(), isEquality)
		if !columnsOf(queries).usedBy(e) || rows > fewRows && (isEquiJoin || table.Info().Rows < min(rows, searchCost)) || p.hasVolatile(table) {
			continue
		}
		if s, ok := p.spineTo(&table, e); ok && accepts(s.key, setOf(s.scan.Columns)) {
			return queries, table
		}
	}
	return nil, nil
}

// searchForEachQuery serves a bounded sort by a score between the two sides of a join. Its first rows
// are among the first for each query, which are searches.
func (p *planner) searchForEachQuery(sort *Sort) {
	projects, slot := belowProjects(&sort.Input)
	join, ok := (*slot).(*Join)
	if !ok || join.Kind != expr.InnerJoin || sort.Limit == nil ||
		slices.ContainsFunc(projects, func(n *Project) bool { return slices.ContainsFunc(n.Exprs, p.isVolatile) }) {
		return
	}
	keys := mapped(sortExprs(sort.Keys), pipeline{projects: projects}.resolve)
	queries, table := p.searchedSide(join, keys[0], func(e *expr.Expr, columns varSet) bool {
		_, ok := p.trendOf(e, columns)
		return ok
	})
	if table == nil {
		return
	}
	table, keys = p.extend(p.push(table, join.Condition.Conjuncts()), keys)
	first := &Sort{Input: table, Keys: withExprs(sort.Keys, keys), Limit: sort.Limit, Offset: sort.Offset}
	*slot = p.sized(&Apply{Kind: expr.InnerJoin, Left: queries, Right: p.sized(first)})
}

// byRadius returns a join on a radius as a search for each row of one side, or nil.
func (p *planner) byRadius(n *Join) Node {
	if p.ordered[n] != nil {
		return nil
	}
	conditions := n.Condition.Conjuncts()
	for _, c := range conditions {
		queries, table := p.searchedSide(n, c, func(e *expr.Expr, columns varSet) bool {
			_, _, ok := p.radiusOf(e, columns)
			return ok
		})
		if table != nil {
			return p.sized(&Apply{Kind: n.Kind, Left: queries, Right: p.push(table, conditions)})
		}
	}
	return nil
}
