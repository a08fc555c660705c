package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/parse"
)

func (b *exprBinder) sortKeys(nodes []*pg.Node, term func(*pg.Node) *expr.Expr) (keys []expr.SortKey) {
	checkWidth("target lists", len(nodes), expr.Nowhere)
	for _, node := range nodes {
		keys = append(keys, b.sortKey(node.GetSortBy(), term(node.GetSortBy().Node)))
	}
	return keys
}

func (b *exprBinder) sortKey(by *pg.SortBy, e *expr.Expr) expr.SortKey {
	key := expr.SortKey{Expr: b.casts.OrText(e), Descending: by.SortbyDir == pg.SortByDir_SORTBY_DESC}
	if by.UseOp != nil {
		op := b.calls.OperatorName(by.UseOp, by.Location)
		outcome := b.calls.FindOperator(op, key.Expr.Type, key.Expr.Type).Comparison
		if key.Descending = outcome == expr.Greater; !key.Descending && outcome != expr.Less {
			panic(pgerr.New(pgerr.WrongObjectType, "operator %s is not a valid ordering operator", op.Name).At(by.Location).
				WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`))
		}
	}
	if !key.Expr.Type.Ordered() {
		panic(pgerr.New(pgerr.UndefinedFunction, "could not identify an ordering operator for type %s", e.Type).At(parse.Location(by.Node)).
			WithHint("Use an explicit ordering operator or modify the query."))
	}
	key.NullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
		by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_DEFAULT && key.Descending
	return key
}

func sameOrder(a, b []expr.SortKey) bool {
	return slices.EqualFunc(a, b, func(x, y expr.SortKey) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && x.Expr.Equal(y.Expr)
	})
}

// groupable returns e if its values can be told apart.
func (b *exprBinder) groupable(e *expr.Expr) *expr.Expr {
	if !e.Type.Ordered() {
		panic(pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", e.Type).At(e.Location()))
	}
	return b.casts.OrText(e)
}

// term binds an item of ORDER BY, DISTINCT ON or GROUP BY, which may be the name or number of an
// output, and is then that very node. Only in GROUP BY does an input column hide such a name.
func (b *queryBinder) term(q *expr.Query, c *scope.Clause, construct string, node *pg.Node) *expr.Expr {
	index := -1
	if name := parse.BareName(node); name != "" {
		if at := node.GetColumnRef().Location; c != groupClause || b.scope.FindColumn(name, at) == nil {
			index = outputNamed(q, name, construct, at)
		}
	} else if constant := node.GetAConst(); constant != nil {
		index = outputNumbered(q, constant, construct)
	}
	if index < 0 {
		e := b.exprIn(c, node)
		repeats := func(out expr.Output) bool { return b.adoptSubqueries(e, out.Expr).Equal(out.Expr) }
		if !e.Contains(build.IsSubquery) {
			return e
		}
		if index = slices.IndexFunc(q.Outputs, repeats); index < 0 {
			return e
		}
	}
	out := &q.Outputs[index]
	out.Expr = b.casts.OrText(out.Expr)
	return out.Expr
}

// shareWindowOrder makes a window's key equal to one of the query's that has the same subqueries.
func (b *queryBinder) shareWindowOrder(q *expr.Query) {
	for _, call := range q.Windows {
		for i := range call.OrderBy {
			for _, model := range q.OrderBy {
				if key := &call.OrderBy[i]; b.adoptSubqueries(key.Expr, model.Expr).Equal(model.Expr) {
					key.Expr = model.Expr
				}
			}
		}
	}
}

func outputNamed(q *expr.Query, name, construct string, at int32) int {
	index := -1
	for i, out := range q.Outputs {
		switch {
		case out.Name != name:
		case index < 0:
			index = i
		case !out.Expr.Equal(q.Outputs[index].Expr):
			panic(pgerr.New(pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, construct, name).At(at))
		}
	}
	return index
}

func outputNumbered(q *expr.Query, constant *pg.A_Const, construct string) int {
	if constant.GetIval() == nil {
		panic(pgerr.New(pgerr.SyntaxError, "non-integer constant in %s", construct).At(constant.Location))
	}
	number := int(constant.GetIval().Ival)
	if number < 1 || number > len(q.Outputs) {
		panic(pgerr.New(pgerr.InvalidColumnReference, "%s position %d is not in select list", construct, number).At(constant.Location))
	}
	return number - 1
}

func (b *queryBinder) orderBy(q *expr.Query, nodes []*pg.Node) {
	q.OrderBy = b.sortKeys(nodes, func(node *pg.Node) *expr.Expr { return b.term(q, selectClause, "ORDER BY", node) })
}

// firstHiddenKey returns the first sort key of q that is not one of its outputs, or nil.
func firstHiddenKey(q *expr.Query) *expr.Expr {
	for _, key := range q.OrderBy {
		if !slices.ContainsFunc(q.Outputs, func(out expr.Output) bool { return out.Expr.Equal(key.Expr) }) {
			return key.Expr
		}
	}
	return nil
}

func (b *queryBinder) distinctClause(q *expr.Query, nodes []*pg.Node) {
	if len(nodes) == 0 {
		return
	}
	if nodes[0].GetNode() != nil {
		b.distinctOn(q, nodes)
		return
	}
	q.Distinct = true
	for i := range q.Outputs {
		q.Outputs[i].Expr = b.groupable(q.Outputs[i].Expr)
	}
	if key := firstHiddenKey(q); key != nil {
		panic(pgerr.New(pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").At(key.Location()))
	}
}

// distinctOn demands that no other sort key precede one of the expressions.
func (b *queryBinder) distinctOn(q *expr.Query, nodes []*pg.Node) {
	checkWidth("target lists", len(nodes), expr.Nowhere)
	q.DistinctOn = lists.Map(nodes, func(node *pg.Node) *expr.Expr { return b.groupable(b.term(q, selectClause, "DISTINCT ON", node)) })
	leading := slices.IndexFunc(q.OrderBy, func(key expr.SortKey) bool { return !slices.ContainsFunc(q.DistinctOn, key.Expr.Equal) })
	if leading < 0 {
		return
	}
	for i, e := range q.DistinctOn {
		if !slices.ContainsFunc(q.OrderBy[:leading], func(key expr.SortKey) bool { return key.Expr.Equal(e) }) {
			panic(pgerr.New(pgerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").At(parse.Location(nodes[i])))
		}
	}
}
