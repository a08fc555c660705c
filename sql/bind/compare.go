package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
)

// operatorExpr binds the constructs that the grammar treats as operators.
func (b *Binder) operatorExpr(n *pg.A_Expr) *expr.Expr {
	op := b.operatorName(n.Name, n.Location)
	if n.Lexpr == nil {
		return b.operate(op, b.expr(n.Rexpr))
	}
	if link := n.Rexpr.GetSubLink(); n.Kind == pg.A_Expr_Kind_AEXPR_OP && n.Lexpr.GetRowExpr() != nil &&
		link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return b.compareWithRowQuery(op, n.Lexpr, link)
	}
	left := b.expr(n.Lexpr)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY:
		return b.quantified(expr.AnyOf, op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(expr.AllOf, op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return b.distinct(op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return expr.NewNot(b.distinct(op, left, b.expr(n.Rexpr)))
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(op, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(op, left, n.Rexpr.GetList().Items)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n, left)
	default:
		return b.infix(op, left, b.expr(n.Rexpr))
	}
}

// infix applies an operator, field by field if both operands are row constructors.
func (b *caller) infix(op operator, left, right *expr.Expr) *expr.Expr {
	if left.Kind == expr.RowOf && right.Kind == expr.RowOf {
		return b.compareRows(op, left.Args, right.Args)
	}
	return b.operate(op, left, right)
}

func checkSameLength(left, right []*expr.Expr, at int32) {
	if len(left) != len(right) {
		panic(errorAt(at, pgerr.SyntaxError, "unequal number of entries in row expressions"))
	}
}

func (b *caller) compareRows(op operator, left, right []*expr.Expr) *expr.Expr {
	if checkSameLength(left, right, op.at); len(left) == 0 {
		panic(errorAt(op.at, pgerr.FeatureNotSupported, "cannot compare rows of zero length"))
	}
	pairs := make([]*expr.Expr, len(left))
	for i := range pairs {
		if pairs[i] = b.operate(op, left[i], right[i]); !pairs[i].Type.Is(types.Bool) {
			panic(errorAt(op.at, pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", pairs[i].Type))
		}
	}
	switch {
	case len(pairs) == 1 || op.name == "=":
		return connect(expr.And, pairs...)
	case op.name == "<>":
		return connect(expr.Or, pairs...)
	case !slices.Contains([]string{"<", "<=", ">", ">="}, op.name):
		panic(errorAt(op.at, pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", op.name).
			WithHint("Row comparison operators must be associated with btree operator families."))
	}
	// The first pair that is not equal decides.
	result := pairs[len(pairs)-1]
	for _, pair := range slices.Backward(pairs[:len(pairs)-1]) {
		var shared sharing
		l, r := shared.add(pair.Args[0]), shared.add(pair.Args[1])
		tied := connect(expr.And, b.operate(symbol("=", op.at), l, r), result)
		result = shared.in(connect(expr.Or, b.operate(symbol(op.name[:1], op.at), l, r), tied))
	}
	return result
}

func (b *caller) distinct(op operator, left, right *expr.Expr) *expr.Expr {
	switch {
	case isUnknown(right) && isNullConstant(right):
		return expr.NewNot(expr.NewIsNull(left))
	case isUnknown(left) && isNullConstant(left):
		return expr.NewNot(expr.NewIsNull(right))
	case left.Kind != expr.RowOf || right.Kind != expr.RowOf:
		return expr.New(expr.Distinct, types.Bool.Type, b.operate(op, left, right).Args...)
	}
	checkSameLength(left.Args, right.Args, op.at)
	fields := []*expr.Expr{expr.NewBool(false)}
	for i := range left.Args {
		fields = append(fields, expr.New(expr.Distinct, types.Bool.Type, b.operate(op, left.Args[i], right.Args[i]).Args...))
	}
	return connect(expr.Or, fields...)
}

// nullIf has the type that the operator gives to its left operand.
func (b *caller) nullIf(op operator, left, right *expr.Expr) *expr.Expr {
	f := b.findOperator(op, left.Type, right.Type)
	args := b.apply(f, f.Args, []*expr.Expr{left, right}).Args
	var shared sharing
	value := shared.add(args[0])
	e := expr.New(expr.Case, value.Type, b.operate(op, value, args[1]), null(value.Type), value)
	e.Typmod, e.Written = value.Typmod, expr.AsNullIf
	return shared.in(e)
}

// inList gathers the items that are the same for every row into one array, if they have a common
// type, and compares the others one by one.
func (b *Binder) inList(op operator, left *expr.Expr, nodes []*pg.Node) *expr.Expr {
	var varying []*expr.Expr
	items, fixed := make([]*expr.Expr, 0, len(nodes)), make([]*expr.Expr, 0, len(nodes))
	for _, node := range nodes {
		mark := len(b.scope.references)
		e := b.expr(node)
		if items = append(items, e); len(b.scope.references) > mark {
			varying = append(varying, e)
		} else {
			fixed = append(fixed, e)
		}
	}
	quantifier, connective := expr.AnyOf, expr.Or
	if op.name == "<>" {
		quantifier, connective = expr.AllOf, expr.And
	}
	var array *expr.Expr
	if len(fixed) > 1 {
		t := coerce.ConvertibleCommonType(append([]*types.Type{left.Type}, typesOf(fixed)...))
		if t != nil && t.Array != nil && !t.Is(types.Record) {
			array, items = expr.New(expr.ArrayOf, t.Array, lists.Map(fixed, func(e *expr.Expr) *expr.Expr { return b.implicitly(e, t) })...), varying
		}
	}
	var shared sharing
	if len(items) > 1 || len(items) == 1 && array != nil {
		left = shared.add(left)
	}
	var tests []*expr.Expr
	if array != nil {
		tests = append(tests, b.quantified(quantifier, op, left, array))
	}
	for _, e := range items {
		tests = append(tests, b.infix(op, left, e))
	}
	return shared.in(connect(connective, tests...))
}

func (b *Binder) between(n *pg.A_Expr, value *expr.Expr) *expr.Expr {
	var shared sharing
	value = shared.add(value)
	bounds := n.Rexpr.GetList().Items
	inside, outside, above, below := expr.And, expr.Or, ">=", "<="
	if n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		inside, outside, above, below = expr.Or, expr.And, "<", ">"
	}
	test := func(low, high *expr.Expr) *expr.Expr {
		from := b.infix(symbol(above, n.Location), b.current(value), b.current(low))
		return connect(inside, from, b.infix(symbol(below, n.Location), b.current(value), b.current(high)))
	}
	low, high := b.expr(bounds[0]), b.expr(bounds[1])
	if n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN {
		return shared.in(test(low, high))
	}
	low, high = shared.add(low), shared.add(high)
	return shared.in(connect(outside, test(low, high), test(high, low)))
}
