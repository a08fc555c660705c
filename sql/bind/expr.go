package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
)

// exprBinder binds expressions.
type exprBinder struct {
	names      *resolve.Resolver
	scopes     *scope.Set
	casts      *typing.Converter
	collations *typing.Collations
	calls      *typing.Caller
	// bindSubquery is the one way in which an expression reaches the binder of queries.
	bindSubquery func(*pg.Node) *expr.Query

	scope         *level // the current one
	subqueries    map[*expr.Sub]subqueryInfo
	subqueryNames map[*pg.SubLink]string // of the first output
	withoutParams bool
	repeatedNodes int // counted against their limit
}

// expr binds an expression in the current clause. Nothing else refers to the node that it returns.
func (b *exprBinder) expr(node *pg.Node) *expr.Expr {
	b.names.Poll()
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.casts.Constant(n.AConst).At(n.AConst.Location)
	case *pg.Node_ColumnRef:
		return b.columnRef(n.ColumnRef)
	case *pg.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg.Node_AExpr:
		return b.operatorExpr(n.AExpr).At(n.AExpr.Location)
	case *pg.Node_FuncCall:
		return b.funcCall(n.FuncCall)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_BoolExpr:
		return b.boolExpr(n.BoolExpr).At(n.BoolExpr.Location)
	case *pg.Node_NullTest:
		return build.Written(b.nullTest(n.NullTest), expr.AsTest)
	case *pg.Node_BooleanTest:
		return build.Written(b.booleanTest(n.BooleanTest), expr.AsTest)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr).At(n.CaseExpr.Location)
	case *pg.Node_CoalesceExpr:
		return b.coalesce(n.CoalesceExpr).At(n.CoalesceExpr.Location)
	case *pg.Node_MinMaxExpr:
		return b.extreme(n.MinMaxExpr).At(n.MinMaxExpr.Location)
	case *pg.Node_AArrayExpr:
		return b.array(n.AArrayExpr, nil, types.NoTypmod)
	case *pg.Node_RowExpr:
		return b.row(n.RowExpr).At(n.RowExpr.Location)
	case *pg.Node_AIndirection:
		return b.follow(b.expr(n.AIndirection.Arg), n.AIndirection.Indirection)
	case *pg.Node_SubLink:
		return b.subLink(n.SubLink).At(n.SubLink.Location)
	case *pg.Node_CollateClause:
		return b.collations.Apply(b.expr(n.CollateClause.Arg), n.CollateClause)
	case *pg.Node_MergeSupportFunc:
		return b.mergeAction(n.MergeSupportFunc.Location)
	case *pg.Node_GroupingFunc:
		return b.groupingFunc(n.GroupingFunc)
	case *pg.Node_SqlvalueFunction:
		return build.Written(b.valueFunction(n.SqlvalueFunction), expr.AsKeyword)
	case *pg.Node_SetToDefault:
		panic(pgerr.New(pgerr.SyntaxError, "DEFAULT is not allowed in this context").At(n.SetToDefault.Location))
	}
	construct := b.json()
	if e := construct.sqlJSON(node); e != nil {
		return construct.spellJSON(node, e)
	}
	panic(unsupportedNode(node))
}

// exprList binds the items of a row, among which a * stands for several.
func (b *exprBinder) exprList(nodes []*pg.Node) []*expr.Expr {
	list := make([]*expr.Expr, 0, len(nodes))
	for _, node := range nodes {
		if outputs, isStar := b.expandStar(node); isStar {
			list = append(list, build.ExprsOf(outputs)...)
		} else {
			list = append(list, b.expr(node))
		}
		checkWidth("ROW expressions", len(list), expr.Nowhere)
	}
	return list
}

func (b *exprBinder) typeCast(n *pg.TypeCast) *expr.Expr {
	t, typmod := b.names.Type(n.TypeName)
	at := n.Location
	if at == expr.Nowhere {
		at = n.TypeName.Location
	}
	var e *expr.Expr
	if array, base := n.Arg.GetAArrayExpr(), t.Underlying(); array != nil && base.Elem != nil {
		e = b.array(array, base, typmod)
	} else {
		e = b.expr(n.Arg)
	}
	if typing.IsUnknown(e) && e.Kind == expr.Const {
		at = e.Location()
	}
	cast := build.WithTypmod(b.casts.Cast(e, t, typmod, at), typmod)
	cast.Explicit = cast.Explicit || cast != e && cast.Kind != expr.Var
	return cast.At(at)
}

func (b *exprBinder) boolExpr(n *pg.BoolExpr) *expr.Expr {
	kind, construct := expr.Not, "NOT"
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		kind, construct = expr.And, "AND"
	case pg.BoolExprType_OR_EXPR:
		kind, construct = expr.Or, "OR"
	}
	return expr.New(kind, types.Bool.Type, lists.Map(n.Args, func(arg *pg.Node) *expr.Expr {
		return b.argumentOf(construct, b.expr(arg), types.Bool.Type)
	})...)
}

func (b *exprBinder) nullTest(n *pg.NullTest) *expr.Expr {
	e := expr.NewIsNull(b.expr(n.Arg))
	if coerce.IsRow(e.Args[0].Type) {
		e.Kind = expr.FieldsNull
	}
	if n.Nulltesttype == pg.NullTestType_IS_NULL {
		return e
	}
	if e.Kind == expr.FieldsNull {
		e.Index = 1
	}
	return expr.NewNot(e)
}

func (b *exprBinder) booleanTest(n *pg.BooleanTest) *expr.Expr {
	construct := strings.ReplaceAll(n.Booltesttype.String(), "_", " ")
	e := b.argumentOf(construct, b.expr(n.Arg), types.Bool.Type)
	switch {
	case strings.HasSuffix(construct, "TRUE"):
		e = expr.NewIsTrue(e)
	case strings.HasSuffix(construct, "FALSE"):
		e = expr.NewIsTrue(expr.NewNot(e))
	default:
		e = expr.NewIsNull(e)
	}
	if strings.HasPrefix(construct, "IS NOT") {
		return expr.NewNot(e)
	}
	return e
}

func (b *exprBinder) caseExpr(n *pg.CaseExpr) *expr.Expr {
	lastSet := b.scope.lastSet
	var shared build.Sharing
	var subject *expr.Expr
	if n.Arg != nil {
		subject = shared.Add(b.casts.OrText(b.expr(n.Arg)))
	}
	// ELSE comes first among the results, as it weighs most in the choice of their type.
	conditions, results := []*expr.Expr{}, []*expr.Expr{build.Null(types.Unknown.Type)}
	for _, node := range n.Args {
		when := node.GetCaseWhen()
		condition := b.expr(when.Expr)
		if subject != nil {
			condition = b.calls.Infix(typing.Symbol("=", when.Location), subject, condition)
		}
		conditions = append(conditions, b.argumentOf("CASE/WHEN", condition, types.Bool.Type))
		results = append(results, b.expr(when.Result))
	}
	if n.Defresult != nil {
		results[0] = b.expr(n.Defresult)
	}
	e := b.casts.Unified(expr.Case, "CASE", results)
	e.Args = make([]*expr.Expr, 0, 2*len(results))
	for i, condition := range conditions {
		e.Args = append(e.Args, condition, results[i+1])
	}
	e.Args = append(e.Args, results[0])
	b.forbidSets(lastSet, "set-returning functions are not allowed in CASE")
	if subject != nil && subject.Kind != expr.RowOf {
		e.Written = expr.AsSimpleCase
	}
	return shared.In(e)
}

func (b *exprBinder) coalesce(n *pg.CoalesceExpr) *expr.Expr {
	lastSet := b.scope.lastSet
	e := b.casts.Unified(expr.Coalesce, "COALESCE", lists.Map(n.Args, b.expr))
	b.forbidSets(lastSet, "set-returning functions are not allowed in COALESCE")
	return e
}

func (b *exprBinder) extreme(n *pg.MinMaxExpr) *expr.Expr {
	kind, construct := expr.Least, "LEAST"
	if n.Op == pg.MinMaxOp_IS_GREATEST {
		kind, construct = expr.Greatest, "GREATEST"
	}
	e := b.casts.Unified(kind, construct, lists.Map(n.Args, b.expr))
	if !e.Type.Ordered() {
		panic(pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", e.Type))
	}
	return e
}

func (b *exprBinder) row(n *pg.RowExpr) *expr.Expr { return build.RowOf(b.exprList(n.Args)) }

// array binds ARRAY[...]. A cast around it gives the type, to which each element is then cast.
func (b *exprBinder) array(n *pg.A_ArrayExpr, t *types.Type, typmod types.Typmod) *expr.Expr {
	stacked := false
	elements := lists.Map(n.Elements, func(node *pg.Node) (e *expr.Expr) {
		if inner := node.GetAArrayExpr(); inner != nil {
			e = b.array(inner, t, typmod)
		} else {
			e = b.expr(node)
		}
		stacked = stacked || e.Type.IsArray()
		return e
	})
	switch {
	case t != nil:
		part := t.Elem
		if stacked {
			part = t
		}
		for i, e := range elements {
			elements[i] = b.casts.Cast(e, part, typmod, e.Location())
		}
	case len(elements) == 0:
		panic(pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").At(n.Location).
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[]."))
	default:
		if t, typmod = b.casts.Unify("ARRAY", elements); !stacked {
			t = coerce.ArrayOf(t, n.Location)
		}
	}
	e := expr.New(expr.ArrayOf, t, elements...)
	e.Typmod = typmod
	return e.At(n.Location)
}

// valueFunctionName returns the built-in behind a keyword such as CURRENT_DATE.
func valueFunctionName(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}

func (b *exprBinder) valueFunction(n *pg.SQLValueFunction) *expr.Expr {
	e := b.calls.Builtin(valueFunctionName(n), n.Location)
	if !strings.HasSuffix(n.Op.String(), "_N") {
		return e
	}
	typmod, err := e.Type.ParseTypmod([]int32{n.Typmod})
	if err != nil {
		panic(pgerr.From(err).At(n.Location))
	}
	return typing.Fit(e, typmod, true)
}
