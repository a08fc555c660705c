package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
)

// operatorExpr binds the constructs that the grammar treats as operators.
func (b *exprBinder) operatorExpr(n *pg.A_Expr) *expr.Expr {
	op := b.calls.OperatorName(n.Name, n.Location)
	if n.Lexpr == nil {
		return b.calls.Operate(op, b.expr(n.Rexpr))
	}
	if link := n.Rexpr.GetSubLink(); n.Kind == pg.A_Expr_Kind_AEXPR_OP && n.Lexpr.GetRowExpr() != nil &&
		link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return b.compareWithRowQuery(op, n.Lexpr, link)
	}
	left := b.expr(n.Lexpr)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY:
		return b.calls.Quantified(expr.AnyOf, op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.calls.Quantified(expr.AllOf, op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return b.calls.Distinct(op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return expr.NewNot(b.calls.Distinct(op, left, b.expr(n.Rexpr)))
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.calls.NullIf(op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(op, left, n.Rexpr.GetList().Items)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n, left)
	default:
		return b.calls.Infix(op, left, b.expr(n.Rexpr))
	}
}

// inList gathers the items that are the same for every row into one array, if they have a common
// type, and compares the others one by one.
func (b *exprBinder) inList(op typing.Operator, left *expr.Expr, nodes []*pg.Node) *expr.Expr {
	var varying []*expr.Expr
	items, fixed := make([]*expr.Expr, 0, len(nodes)), make([]*expr.Expr, 0, len(nodes))
	for _, node := range nodes {
		mark := len(b.scope.References)
		e := b.expr(node)
		if items = append(items, e); len(b.scope.References) > mark {
			varying = append(varying, e)
		} else {
			fixed = append(fixed, e)
		}
	}
	quantifier, connective := expr.AnyOf, expr.Or
	if op.Name == "<>" {
		quantifier, connective = expr.AllOf, expr.And
	}
	var array *expr.Expr
	if len(fixed) > 1 {
		t := coerce.ConvertibleCommonType(append([]*types.Type{left.Type}, typing.TypesOf(fixed)...))
		if t != nil && t.Array != nil && !t.Is(types.Record) {
			array, items = expr.New(expr.ArrayOf, t.Array, lists.Map(fixed, func(e *expr.Expr) *expr.Expr { return b.casts.Implicitly(e, t) })...), varying
		}
	}
	var shared build.Sharing
	if len(items) > 1 || len(items) == 1 && array != nil {
		left = shared.Add(left)
	}
	var tests []*expr.Expr
	if array != nil {
		tests = append(tests, b.calls.Quantified(quantifier, op, left, array))
	}
	for _, e := range items {
		tests = append(tests, b.calls.Infix(op, left, e))
	}
	return shared.In(build.Connect(connective, tests...))
}

func (b *exprBinder) between(n *pg.A_Expr, value *expr.Expr) *expr.Expr {
	var shared build.Sharing
	value = shared.Add(value)
	bounds := n.Rexpr.GetList().Items
	inside, outside, above, below := expr.And, expr.Or, ">=", "<="
	if n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		inside, outside, above, below = expr.Or, expr.And, "<", ">"
	}
	test := func(low, high *expr.Expr) *expr.Expr {
		from := b.calls.Infix(typing.Symbol(above, n.Location), b.casts.Current(value), b.casts.Current(low))
		return build.Connect(inside, from, b.calls.Infix(typing.Symbol(below, n.Location), b.casts.Current(value), b.casts.Current(high)))
	}
	low, high := b.expr(bounds[0]), b.expr(bounds[1])
	if n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN {
		return shared.In(test(low, high))
	}
	low, high = shared.Add(low), shared.Add(high)
	return shared.In(build.Connect(outside, test(low, high), test(high, low)))
}
