package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// groupKeys is a GROUP BY clause, with its grouping sets spelled out.
type groupKeys struct {
	exprs []*expr.Expr
	sets  [][]int // of ascending indexes into exprs
}

// groupBy returns nil if the query has no such clause.
func (b *queryBinder) groupBy(q *expr.Query, n *pg.SelectStmt) *groupKeys {
	if n.GroupClause == nil {
		return nil
	}
	keys := &groupKeys{sets: [][]int{nil}}
	add := func(node *pg.Node) int {
		e := b.groupable(b.term(q, groupClause, "GROUP BY", node))
		b.checkKey(e)
		if i := slices.IndexFunc(keys.exprs, e.Equal); i >= 0 {
			return i
		}
		keys.exprs = append(keys.exprs, e)
		checkWidth("target lists", len(keys.exprs), expr.Nowhere)
		return len(keys.exprs) - 1
	}
	for _, node := range n.GroupClause {
		keys.sets = product(keys.sets, groupingSets(node, add))
	}
	if n.GroupDistinct {
		slices.SortFunc(keys.sets, slices.Compare)
		keys.sets = slices.CompactFunc(keys.sets, slices.Equal)
	}
	return keys
}

// checkKey catches an output, named in GROUP BY, that itself depends on the grouping.
func (b *queryBinder) checkKey(key *expr.Expr) {
	key.FreeVars(func(v *expr.Expr) {
		switch b.scope.computed[v.ID] {
		case aggregation:
			panic(pgerr.New(pgerr.GroupingError, "aggregate functions are not allowed in GROUP BY").At(v.Location()))
		case windowing:
			panic(pgerr.New(pgerr.WindowingError, "window functions are not allowed in GROUP BY").At(v.Location()))
		}
	})
}

// groupingSets expands one item of GROUP BY. add returns the index of a key.
func groupingSets(node *pg.Node, add func(*pg.Node) int) (sets [][]int) {
	set := node.GetGroupingSet()
	if set == nil {
		return [][]int{keyList(node, add)}
	}
	sets = [][]int{nil}
	switch set.Kind {
	case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
		for _, part := range set.Content {
			sets = append(sets, union(sets[len(sets)-1], keyList(part, add)))
			checkSetCount(len(sets))
		}
		slices.Reverse(sets)
	case pg.GroupingSetKind_GROUPING_SET_CUBE:
		if len(set.Content) > 12 {
			panic(pgerr.New(pgerr.TooManyColumns, "CUBE is limited to 12 elements").At(set.Location))
		}
		for _, part := range set.Content {
			sets = product(sets, [][]int{keyList(part, add), nil})
		}
	case pg.GroupingSetKind_GROUPING_SET_SETS:
		sets = nil
		for _, part := range set.Content {
			sets = append(sets, groupingSets(part, add)...)
			checkSetCount(len(sets))
		}
	}
	return sets
}

// keyList reads (a, b), but not ROW(a, b), as several keys.
func keyList(node *pg.Node, add func(*pg.Node) int) (keys []int) {
	row := node.GetRowExpr()
	if row.GetRowFormat() != pg.CoercionForm_COERCE_IMPLICIT_CAST {
		return []int{add(node)}
	}
	for _, part := range row.Args {
		keys = union(keys, keyList(part, add))
	}
	return keys
}

func product(left, right [][]int) (sets [][]int) {
	checkSetCount(len(left) * len(right))
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, union(l, r))
		}
	}
	return sets
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func checkSetCount(count int) {
	if count > maxGroupingSets {
		panic(pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets))
	}
}
