package bind

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
)

// grouper rewrites the clauses that follow GROUP BY in terms of its keys, and fails on any column
// that has no one value in a group.
type grouper struct {
	*queryBinder
	*expr.Grouping
	keys *groupKeys
	// grouped holds the columns that those clauses can see.
	grouped map[expr.VarID]bool
	// rewritten keeps a sort key that is an output the same node as that output.
	rewritten map[*expr.Expr]*expr.Expr
}

func (b *queryBinder) group(q *expr.Query, keys *groupKeys) {
	s := b.scope
	g := grouper{b, &expr.Grouping{Aggregates: s.aggregates}, keys, map[expr.VarID]bool{}, map[*expr.Expr]*expr.Expr{}}
	for _, e := range keys.exprs {
		key := expr.Binding{Var: e, Expr: e}
		if e.Kind == expr.Var && g.ungrouped(e) {
			g.grouped[e.ID] = true
		} else {
			key.Var = expr.NewVar(cmp.Or(e.Name, "key"), e.Type, e.Typmod)
		}
		g.Keys = append(g.Keys, key)
	}
	if len(keys.sets) > 1 {
		g.Sets = keys.sets
	}
	g.Masks = lists.Map(s.groupings, g.mask)
	g.rewriteQuery(q)
	q.Grouping = g.Grouping

	q.From = liftSets(q.From, keys.exprs)
	for i, e := range keys.exprs {
		g.Keys[i].Expr = e
	}
}

func (g grouper) ungrouped(v *expr.Expr) bool {
	c := g.scopes.Origin(v)
	return c != nil && c.Item.Level == &g.scope.Level && !g.grouped[v.ID]
}

func (g grouper) mask(call *groupingCall) expr.GroupingMask {
	return expr.GroupingMask{Var: call.variable, Keys: lists.Map(call.args, func(arg *expr.Expr) int {
		i := slices.IndexFunc(g.keys.exprs, arg.Equal)
		if i < 0 {
			panic(pgerr.New(pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").At(arg.Location()))
		}
		return i
	})}
}

func (g grouper) rewriteQuery(q *expr.Query) {
	for i := range q.Outputs {
		q.Outputs[i].Expr = g.rewrite(q.Outputs[i].Expr)
	}
	q.OrderBy, q.DistinctOn = g.rewriteOrder(q.OrderBy), lists.Map(q.DistinctOn, g.rewrite)
	for _, w := range q.Windows {
		w.Args, w.PartitionBy = lists.Map(w.Args, g.rewrite), lists.Map(w.PartitionBy, g.rewrite)
		w.OrderBy, w.Filter = g.rewriteOrder(w.OrderBy), g.rewrite(w.Filter)
	}
	q.Having = g.rewrite(q.Having)
	for _, agg := range g.Aggregates {
		if agg.Func.Class == expr.OrderedSet {
			for i := range len(agg.Args) - len(agg.OrderBy) {
				g.checkDirect(agg.Args[i])
			}
		}
	}
}

func (g grouper) rewriteOrder(keys []expr.SortKey) []expr.SortKey {
	return lists.Map(keys, func(key expr.SortKey) expr.SortKey { key.Expr = g.rewrite(key.Expr); return key })
}

func (g grouper) rewrite(root *expr.Expr) *expr.Expr {
	if done := g.rewritten[root]; done != nil {
		return done
	}
	adopted := root
	if root.Contains(build.IsSubquery) {
		for _, key := range g.keys.exprs {
			adopted = g.adoptSubqueries(adopted, key)
		}
	}
	g.rewritten[root] = adopted.Replace(func(e *expr.Expr) *expr.Expr {
		// A constant within an expression is not a key, which matters where a grouping set omits it.
		if i := slices.IndexFunc(g.keys.exprs, e.Equal); i >= 0 && (e.Kind != expr.Const || e == root) {
			return g.Keys[i].Var.CopyAt(expr.Nowhere).At(e.Location())
		}
		switch e.Kind {
		case expr.Var:
			g.check(e, `column "%s.%s" must appear in the GROUP BY clause or be used in an aggregate function`)
		case expr.Subquery:
			for _, ref := range g.subqueries[e.Sub].references {
				g.check(ref, `subquery uses ungrouped column "%s.%s" from outer query`)
			}
			e.Sub.Test = g.rewrite(e.Sub.Test)
		}
		return nil
	})
	return g.rewritten[root]
}

// checkDirect checks a direct argument of an ordered-set aggregate, which has one value for a group.
func (g grouper) checkDirect(arg *expr.Expr) {
	if g.Sets != nil && arg.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Var && g.grouped[e.ID] }) {
		panic(pgerr.Unsupported("a grouping set's column as a direct argument of an aggregate").At(arg.Location()))
	}
	defer pgerr.Annotate(func(e *pgerr.Error) {
		e.Detail = "Direct arguments of an ordered-set aggregate must use only grouped columns."
	})
	g.rewrite(arg)
}

// check lets a column through if its table is grouped by its primary key. Any row of the group then
// has the value.
func (g grouper) check(v *expr.Expr, message string) {
	if !g.ungrouped(v) {
		return
	}
	c := g.scopes.Origin(v)
	if !g.groupsByPrimaryKey(c.Item) {
		panic(pgerr.New(pgerr.GroupingError, message, c.Item.Name, c.Name).At(v.Location()))
	}
	g.grouped[v.ID] = true
	g.Aggregates = append(g.Aggregates, &expr.AggregateCall{Var: v, Func: g.calls.Builtin("any_value", expr.Nowhere, v).Func, Args: []*expr.Expr{v}})
}

func (g grouper) groupsByPrimaryKey(it *scope.Item) bool {
	table, isTable := it.Object.(*catalog.Table)
	if !isTable || table.PrimaryKey() == nil || table.PrimaryKey().Deferrable {
		return false
	}
	return !slices.ContainsFunc(table.PrimaryKey().Columns(), func(number int16) bool {
		return !g.inEverySet(it.Columns[table.Position(number)].Value)
	})
}

func (g grouper) inEverySet(e *expr.Expr) bool {
	i := slices.IndexFunc(g.keys.exprs, e.Equal)
	return i >= 0 && !slices.ContainsFunc(g.keys.sets, func(set []int) bool { return !slices.Contains(set, i) })
}

// liftSets moves the set-returning calls in exprs into lateral sources after from, innermost first.
// Calls of the same depth advance in step, as they do in a select list.
func liftSets(from expr.Source, exprs []*expr.Expr) expr.Source {
	for {
		source := &expr.Functions{}
		lift := func(e *expr.Expr) *expr.Expr {
			if !expr.ReturnsSet(e) || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Contains(expr.ReturnsSet) }) {
				return nil
			}
			v := expr.NewVar(e.Func.Name, e.Type, e.Typmod)
			source.Alias, source.Columns, source.Calls = v.Name, append(source.Columns, v), append(source.Calls, expr.FunctionRows{Expr: e})
			return v
		}
		for i, e := range exprs {
			exprs[i] = e.Replace(lift)
		}
		if source.Calls == nil {
			return from
		}
		from = crossJoin(from, source)
	}
}
