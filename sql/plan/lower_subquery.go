package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// where filters n by a bound condition. Each conjunct that is EXISTS, NOT EXISTS or IN becomes an
// Apply, which push turns into a join if it can.
func (p *lowering) where(n Node, condition *expr.Expr) Node {
	subqueries, plain := partition(condition.Conjuncts(), func(c *expr.Expr) bool {
		sub, _ := asSemiJoin(c)
		return sub != nil
	})
	n = p.keeping(n, p.chosenFilter(p.lower(expr.Conjoin(plain...))).Conjuncts())
	for _, c := range subqueries {
		sub, kind := asSemiJoin(c)
		var right Node
		if sub.Kind == expr.ExistsSub {
			right = p.existence(sub.Query)
		} else {
			query := p.nested(sub.Query)
			p.alias(sub.Columns, query.outputs)
			test := p.lower(sub.Test)
			if !p.joinable(query.node, test, n) {
				n = p.filter(n, []*expr.Expr{p.anySubplan(query, test)})
				continue
			}
			right = p.filter(query.node, test.Conjuncts())
		}
		if !slices.ContainsFunc(Outer(right), columnsOf(n).has) {
			exists := p.existsSubplan(right)
			if kind == expr.AntiJoin {
				exists = expr.New(expr.Not, exists.Type, exists)
			}
			n = p.filter(n, []*expr.Expr{exists})
			continue
		}
		n = p.sized(&Apply{Kind: kind, Left: n, Right: right})
	}
	return n
}

// joinable reports whether x IN (query) may run as a semi join with left, or as an EXISTS if x is fixed. A volatile
// test or query must run just as often as it would in a subplan.
func (p *lowering) joinable(query Node, test *expr.Expr, left Node) bool {
	return (columnsOf(left).usedBy(test) || columnsOf(query).covers(test)) && !p.isVolatile(test) && !p.hasVolatile(query)
}

// asSemiJoin returns the subquery of a condition that keeps the rows which have, or lack, a match.
// NOT IN is no such condition, because of NULLs.
func asSemiJoin(c *expr.Expr) (*expr.Sub, expr.JoinKind) {
	switch {
	case c.Kind == expr.Subquery && (c.Sub.Kind == expr.ExistsSub || c.Sub.Kind == expr.AnySub):
		return c.Sub, expr.SemiJoin
	case c.Kind == expr.Not && c.Args[0].Kind == expr.Subquery && c.Args[0].Sub.Kind == expr.ExistsSub:
		return c.Args[0].Sub, expr.AntiJoin
	}
	return nil, 0
}

// existence lowers as much of q as decides whether it has a row.
func (p *lowering) existence(q *expr.Query) Node {
	limit := p.lower(q.Limit)
	count, known := constantCount(limit)
	changesCount := q.LocksRows() || q.Offset != nil || limit != nil && (!known || count <= 0) ||
		q.OutputsSets()
	if changesCount {
		return p.query(q).node
	}
	node, finish := p.selection(q)
	finish()
	return node
}

func (p *lowering) subquery(e *expr.Expr) *expr.Expr {
	switch sub := e.Sub; sub.Kind {
	case expr.ExistsSub:
		before := len(p.plan.Subplans)
		exists := p.existsSubplan(p.existence(sub.Query))
		if made := p.plan.Subplans[before]; exists.Index == before && p.samples.inUse() && len(made.Params) > 0 && !p.hasVolatile(made.Root) {
			p.planHashed(made, p.existence(sub.Query))
		}
		return exists
	case expr.AnySub:
		query := p.query(sub.Query)
		p.alias(sub.Columns, query.outputs)
		return p.anySubplan(query, p.lower(sub.Test))
	default:
		return p.subplan(&Subplan{Kind: sub.Kind, Root: p.optimize(p.query(sub.Query))}, e.Type)
	}
}

// existsSubplan returns the expression that says whether n has a row.
func (p *lowering) existsSubplan(n Node) *expr.Expr {
	if n = p.priced(p.push(n, nil)); formsGroups(belowFilter(n)) { // an index may lead to the first groups
		n = p.firstRowOf(n)
	}
	p.expectFirst(n, 1)
	return p.subplan(&Subplan{Kind: expr.ExistsSub, Root: p.pruneTo(p.implement(n), nil)}, types.Bool.Type)
}

// planHashed gives a correlated EXISTS, of which n is another copy, its form for many rows, if it only
// equates outer variables with columns.
func (p *lowering) planHashed(sub *Subplan, n Node) {
	outer := setOf(sub.Params)
	n, on := p.decorrelated(n, outer)
	isOf := func(vars varSet) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return vars.has(uncast(e)) }
	}
	keys, probes, others := splitEqualities(on, isOf(columnsOf(n)), isOf(outer))
	if len(keys) == 0 || len(others) > 0 || len(Outer(n)) > 0 {
		return
	}
	isPresent := func(e *expr.Expr) *expr.Expr { return expr.NewNot(expr.NewIsNull(e)) }
	n = p.push(n, nil)
	sub.HashedFrom = int((p.cost(n) + n.Info().Rows*buildCost) / subplanCost / 2)
	among := p.anySubplan(rows{node: p.filter(n, lists.Map(keys, isPresent))}, expr.Conjoin(on...))
	sub.Hashed = expr.Conjoin(append(lists.Map(probes, isPresent), among)...)
}

// anySubplan returns the expression that says whether test holds for any row of query.
func (p *lowering) anySubplan(query rows, test *expr.Expr) *expr.Expr {
	inner := columnsOf(query.node)
	if inner.covers(test) && !p.isVolatile(test) { // one value is sought, which is not worth a hash table
		return p.subplan(&Subplan{Kind: expr.AnySub, Root: p.optimize(query), Test: test}, types.Bool.Type)
	}
	keys, probes, others := splitEqualities(test.Conjuncts(), inner.covers, func(e *expr.Expr) bool { return !inner.usedBy(e) })
	if len(others) == 0 && len(Outer(query.node)) == 0 {
		query.node, query.outputs = p.extend(query.node, keys)
		root := p.optimize(query)
		if isEquality(test) && p.mayLookUpEach(probes[0], root) {
			list := expr.New(expr.AnyOf, test.Type, probes[0], p.subplan(&Subplan{Kind: expr.ArraySub, Root: root}, keys[0].Type.Array))
			list.Func = test.Func
			return list
		}
		return p.subplan(&Subplan{Kind: expr.AnySub, Root: root}, types.Bool.Type, probes...)
	}
	// The operands on the outer side are computed once, not for each row of the query.
	var operands, params []*expr.Expr
	test = test.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Kind == expr.Let || e.Kind == expr.MapArray || e.Kind == expr.Const || e.Kind == expr.Var:
			return e
		case inner.usedBy(e):
			return nil
		}
		operands, params = append(operands, e), append(params, newVarFor(e))
		return params[len(params)-1]
	})
	result := p.subplan(&Subplan{Kind: expr.AnySub, Root: p.optimize(query), Test: test}, types.Bool.Type)
	return substitute(params, operands).apply(result)
}

// mayLookUpEach reports whether a subquery has few enough values to be sought in an index on what is to equal
// one of them. As a list they can be, even within an OR.
func (p *lowering) mayLookUpEach(probe *expr.Expr, values Node) bool {
	k, t := p.leadingKey(probe), values.Info().Columns[0].Type
	return k != nil && t.Is(probe.Type) && t.Array != nil && t.Underlying().Elem == nil && !p.hasVolatile(values) &&
		values.Info().Rows*seekCost < k.tableRows*probeCost
}

// subplan adds sub to the plan and returns the expression that runs it.
func (p *lowering) subplan(sub *Subplan, result *types.Type, probes ...*expr.Expr) *expr.Expr {
	sub.Params = Outer(sub.Root)
	sub.Params = setOf(slices.Concat(sub.Params, sub.Root.Info().Columns)).addFree(sub.Params, sub.Test)
	e := expr.New(expr.Subplan, result, slices.Concat(sub.Params, probes)...)
	e.Index = len(p.plan.Subplans)
	p.plan.Subplans = append(p.plan.Subplans, sub)
	return e
}
