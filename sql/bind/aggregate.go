package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/parse"
)

// aggregateSyntax names the first part of a call that only an aggregate may have, or returns "".
func aggregateSyntax(n *pg.FuncCall) string {
	switch {
	case n.AggStar:
		return parse.Dotted(n.Funcname) + "(*)"
	case n.AggDistinct:
		return "DISTINCT"
	case n.AggWithinGroup:
		return "WITHIN GROUP"
	case n.AggOrder != nil:
		return "ORDER BY"
	case n.AggFilter != nil:
		return "FILTER"
	}
	return ""
}

// checkCallSyntax fails unless the call is written as the class of f demands.
func checkCallSyntax(n *pg.FuncCall, name resolve.QualifiedName, f *functions.Builtin) {
	reject := func(condition bool, code pgerr.Code, message string) {
		if condition {
			panic(pgerr.New(code, "%s", strings.ReplaceAll(message, "%s", name.String())).At(n.Location))
		}
	}
	switch f.Class {
	case expr.OrderedSet:
		reject(!n.AggWithinGroup, pgerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s")
		reject(n.Over != nil, pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s")
	case expr.Aggregate:
		reject(n.AggWithinGroup, pgerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP")
		reject(len(n.Args) == 0 && !n.AggStar, pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function")
	case expr.Window:
		reject(n.Over == nil, pgerr.WrongObjectType, "window function %s requires an OVER clause")
		reject(n.AggWithinGroup, pgerr.WrongObjectType, "window function %s cannot have WITHIN GROUP")
		reject(n.AggFilter != nil, pgerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	default:
		if syntax := aggregateSyntax(n); syntax != "" {
			panic(pgerr.New(pgerr.WrongObjectType, "%s specified, but %s is not an aggregate function", syntax, name).At(n.Location))
		}
		reject(n.Over != nil, pgerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function")
	}
	if n.Over != nil {
		reject(n.AggDistinct, pgerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
		reject(n.AggOrder != nil, pgerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	}
}

// mark is the state of the enclosing levels before the arguments of a call are bound.
type mark struct {
	references []int // how many each level has, innermost first
	lastSet    *expr.Expr
}

func (b *exprBinder) mark() mark {
	m := mark{lastSet: b.scope.lastSet}
	for s := b.scope; s != nil; s = s.outer {
		m.references = append(m.references, len(s.References))
	}
	return m
}

// claim finds the level that an aggregate belongs to: the innermost whose variables it has used
// since start. It takes those uses off that level's list, as they need no grouping.
func (b *exprBinder) claim(start mark, what string, at int32) *level {
	owner, count := b.scope, start.references[0]
	for s, depth := b.scope, 0; s != nil; s, depth = s.outer, depth+1 {
		if len(s.References) > start.references[depth] {
			owner, count = s, start.references[depth]
			break
		}
	}
	if nested := owner.firstComputed(aggregation, owner.References[count:]); nested != nil {
		panic(pgerr.New(pgerr.GroupingError, "aggregate function calls cannot be nested").At(nested.Location()))
	}
	if nested := owner.firstComputed(windowing, owner.References[count:]); nested != nil {
		panic(pgerr.New(pgerr.GroupingError, "aggregate function calls cannot contain window function calls").At(nested.Location()))
	}
	b.forbidSets(start.lastSet, "aggregate function calls cannot contain set-returning function calls")
	if !owner.Clause.Aggregates {
		panic(pgerr.New(pgerr.GroupingError, "%s are not allowed in %s", what, owner.Clause.Name).At(at))
	}
	owner.References = owner.References[:count]
	return owner
}

func (b *exprBinder) aggregateCall(n *pg.FuncCall, e *expr.Expr, start mark) *expr.Expr {
	agg := &expr.AggregateCall{Func: e.Func, Args: e.Args, Distinct: n.AggDistinct}
	if e.Spread {
		panic(pgerr.Unsupported("VARIADIC in an aggregate").At(n.Location))
	}
	if n.AggWithinGroup {
		b.orderWithinGroup(n, agg)
	} else {
		agg.OrderBy = b.sortKeys(n.AggOrder, b.expr)
	}
	if agg.Distinct {
		for i, arg := range agg.Args {
			agg.Args[i] = b.groupable(arg)
		}
		for i, key := range agg.OrderBy {
			at := slices.IndexFunc(agg.Args, func(arg *expr.Expr) bool {
				return key.Expr.Equal(arg) || !arg.Explicit && arg.Kind == expr.Relabel && key.Expr.Equal(arg.Args[0])
			})
			if at < 0 {
				panic(pgerr.New(pgerr.InvalidColumnReference,
					"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").At(key.Expr.Location()))
			}
			agg.OrderBy[i].Expr = agg.Args[at]
		}
	}
	agg.Filter = b.condition(filterClause, n.AggFilter, "FILTER")
	owner := b.claim(start, "aggregate functions", n.Location)
	if same := findRecent(owner.aggregates, func(other *expr.AggregateCall) bool { return sameAggregate(agg, other) }); same != nil {
		agg = same
	} else {
		agg.Var = owner.define(aggregation, e.Func.Name, e.Type, n.Location)
		b.collations.Inherit(agg.Var, agg.Args...)
		owner.aggregates = append(owner.aggregates, agg)
	}
	return owner.Refer(agg.Var, n.Location)
}

// findRecent searches as many calls as a select list can have, so that the total stays linear.
func findRecent[T any](calls []*T, match func(*T) bool) *T {
	calls = calls[max(0, len(calls)-maxColumns):]
	if i := slices.IndexFunc(calls, match); i >= 0 {
		return calls[i]
	}
	return nil
}

func sameAggregate(a, b *expr.AggregateCall) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && sameExprs(a.Args, b.Args) && sameOrder(a.OrderBy, b.OrderBy) && a.Filter.Equal(b.Filter)
}

func sameExprs(a, b []*expr.Expr) bool { return slices.EqualFunc(a, b, (*expr.Expr).Equal) }

// orderWithinGroup takes the sort keys from the last arguments. A hypothetical-set aggregate compares
// each of its direct arguments with one of them.
func (b *exprBinder) orderWithinGroup(n *pg.FuncCall, agg *expr.AggregateCall) {
	direct, sorted := agg.Args[:len(n.Args)], agg.Args[len(n.Args):]
	mismatch := func() *pgerr.Error {
		return b.calls.Unresolved(typing.Call{Name: resolve.QualifiedName{Name: parse.Dotted(n.Funcname)}, Args: agg.Args, At: n.Location}, false, false)
	}
	switch want := builtin.Of(agg.Func).DirectArgs; {
	case want >= 0 && want != len(direct):
		panic(mismatch().WithHint("There is an ordered-set aggregate %s, but it requires %d direct arguments, not %d.",
			agg.Func.Name, want, len(direct)))
	case want < 0 && len(direct) != len(sorted):
		panic(mismatch().WithHint("To use the hypothetical-set aggregate %s, the number of hypothetical direct arguments (here %d) "+
			"must match the number of ordering columns (here %d).", agg.Func.Name, len(direct), len(sorted)))
	case want < 0:
		for i := range direct {
			pair := []*expr.Expr{sorted[i], direct[i]}
			b.casts.Unify("WITHIN GROUP", pair)
			sorted[i], direct[i] = pair[0], pair[1]
		}
	}
	for i, node := range n.AggOrder {
		agg.OrderBy = append(agg.OrderBy, b.sortKey(node.GetSortBy(), sorted[i]))
	}
}

// groupingCall is a call of GROUPING, whose arguments are matched with keys once those are known.
type groupingCall struct {
	variable *expr.Expr
	args     []*expr.Expr
}

func (b *exprBinder) groupingFunc(n *pg.GroupingFunc) *expr.Expr {
	if len(n.Args) > 31 {
		panic(pgerr.New(pgerr.TooManyArguments, "GROUPING must have fewer than 32 arguments").At(n.Location))
	}
	start := b.mark()
	g := &groupingCall{args: lists.Map(n.Args, b.expr)}
	owner := b.claim(start, "grouping operations", n.Location)
	if same := findRecent(owner.groupings, func(other *groupingCall) bool { return sameExprs(g.args, other.args) }); same != nil {
		g = same
	} else {
		g.variable = owner.define(aggregation, "grouping", types.Int4.Type, n.Location)
		owner.groupings = append(owner.groupings, g)
	}
	return owner.Refer(g.variable, n.Location)
}
