package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

const (
	// fewRows is how many searches cost less than hashing their table once.
	fewRows = 4
	// seldom is how many may each test a column of every row, in the hope that many rows match.
	seldom = 1024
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
		picksFewByKey := join.Kind == expr.InnerJoin && rows*seekCost <= scan.Rows*probeCost && p.probe(&scan, join.Condition.Conjuncts()) && scan.byKey()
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
// It may if most rows will find a match, or if it could look up all that the search considers.
func (p *planner) looksUpAfter(found *Search, right Node) bool {
	_, isTable := right.(*Scan)
	all, rows := *found, right.Info().Rows
	all.Limit = nil
	return isTable && rows*lookupRatio >= found.Scan.Rows || p.sized(&all).Info().Rows*seekCost < p.cost(right)+rows*buildCost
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

// searchInParts serves a bounded sort of rows that come from several searches or indexes: of the inputs
// of a UNION ALL, or of one side of a join for each row of the other. Its first rows are among their first.
func (p *planner) searchInParts(sort *Sort) {
	projects, slot := belowProjects(&sort.Input)
	if sort.Limit == nil || slices.ContainsFunc(projects, func(n *Project) bool { return slices.ContainsFunc(n.Exprs, p.isVolatile) }) {
		return
	}
	keys := lists.Map(sortExprs(sort.Keys), pipeline{projects: projects}.resolve)
	isTrend := func(e *expr.Expr, columns varSet) bool {
		_, ok := p.trendOf(e, columns)
		return ok
	}
	firstOf := func(part Node, keys []*expr.Expr) Node {
		part, keys = p.extend(part, keys)
		return p.sized(&Sort{Input: part, Keys: withExprs(sort.Keys, keys), Limit: sort.Limit, Offset: sort.Offset})
	}
	switch n := (*slot).(type) {
	case *Join:
		if queries, table := p.searchedSide(n, keys[0], isTrend); table != nil && n.Kind == expr.InnerJoin {
			*slot = p.sized(&Apply{Kind: n.Kind, Left: queries, Right: firstOf(p.push(table, n.Condition.Conjuncts()), keys)})
		}
	case *Append:
		for i, input := range n.Inputs {
			columns := input.Info().Columns
			own := lists.Map(keys, substitute(n.Columns, columns).apply)
			if s, ok := p.spineTo(&input, own[0]); ok && isTrend(s.key, setOf(s.scan.Columns)) || len(p.servedKeys(input, withExprs(sort.Keys, own))) > 0 {
				n.Inputs[i] = p.exactly(rows{firstOf(input, own), columns})
			}
		}
	}
}

// picksFew reports whether a filter's equalities with outer variables are better served by hashing
// its table or by an index than by a search for each of their values.
func (p *planner) picksFew(filter *Filter) bool {
	keys, probes, _ := p.correlatedEqualities(filter)
	for i, key := range keys {
		if rows := p.indexedEqual(key) * filter.Input.Info().Rows; rows < searchCost && (rows > 0 || !p.seldomBound.covers(probes[i])) {
			return true
		}
	}
	return false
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
