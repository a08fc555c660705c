package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
)

func setKind(n *pg.SelectStmt) (expr.SetKind, string) {
	switch n.Op {
	case pg.SetOperation_SETOP_INTERSECT:
		return expr.Intersect, "INTERSECT"
	case pg.SetOperation_SETOP_EXCEPT:
		return expr.Except, "EXCEPT"
	default:
		return expr.Union, "UNION"
	}
}

// operand binds one side of the set operation n.
func (b *queryBinder) operand(n, side *pg.SelectStmt) *expr.Query {
	if kind, construct := setKind(n); kind != expr.Union && n.All || kind == expr.Except && side == n.Rarg {
		defer b.behind(construct)()
	}
	if side.LockingClause != nil {
		refuseLocking(&pg.SelectStmt{Op: n.Op, LockingClause: side.LockingClause})
	}
	return b.selectStmt(side)
}

// setOperation combines the bound operands of n.
func (b *queryBinder) setOperation(n *pg.SelectStmt, left, right *expr.Query) *expr.Query {
	source := &expr.SetOperation{All: n.All}
	source.Kind, _ = setKind(n)
	var fields []types.Field
	source.Left, source.Right, fields = b.alignOperands(n, left, right)
	q := b.selectAll(source, "*SELECT*", fields)
	for i := range q.Outputs {
		b.collations.Inherit(source.Columns[i], source.Left.Outputs[i].Expr, source.Right.Outputs[i].Expr)
		q.Outputs[i].Expr.Position = source.Left.Outputs[i].Expr.Location() + 1
	}
	b.scope.Visible[0].ByName = false
	b.orderBy(q, n.SortClause)
	if key := firstHiddenKey(q); key != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").At(key.Location()).
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause."))
	}
	b.scope.Visible = nil
	b.limit(q, n)
	return q
}

// alignOperands converts the outputs of both operands of n to their common types.
func (b *queryBinder) alignOperands(n *pg.SelectStmt, left, right *expr.Query) (_, _ *expr.Query, fields []types.Field) {
	kind, construct := setKind(n)
	if len(left.Outputs) != len(right.Outputs) {
		at := expr.Nowhere
		if len(right.Outputs) > 0 {
			at = right.Outputs[0].Expr.Location()
		}
		panic(pgerr.New(pgerr.SyntaxError, "each %s query must have the same number of columns", construct).At(at))
	}
	if !slices.EqualFunc(left.Outputs, right.Outputs, func(l, r expr.Output) bool { return l.Expr.Type.Is(r.Expr.Type) }) {
		left, right = convertible(left), convertible(right)
	}
	fields = build.FieldsOf(left.Outputs)
	for i := range fields {
		pair := []*expr.Expr{left.Outputs[i].Expr, right.Outputs[i].Expr}
		fields[i].Type, fields[i].Typmod = b.casts.Unify(construct, pair)
		if kind != expr.Union || !n.All {
			b.groupable(pair[0])
		}
		left.Outputs[i].Expr, right.Outputs[i].Expr = pair[0], pair[1]
	}
	return left, right, fields
}

// convertible returns q in a form in which converting an output changes nothing else.
func convertible(q *expr.Query) *expr.Query {
	if isSortedOrDistinct(q) {
		return selectFrom(q)
	}
	return q
}

func isSortedOrDistinct(q *expr.Query) bool {
	return q.Distinct || q.OrderBy != nil || q.DistinctOn != nil
}

// selectFrom is wrap for a query with unknown outputs. Those move outside, where they can get a type.
func selectFrom(q *expr.Query) *expr.Query {
	outputs := slices.Clone(q.Outputs)
	for i, out := range outputs {
		if typing.IsUnknown(out.Expr) {
			q.Outputs[i].Expr = build.Null(types.Text.Type)
		}
	}
	outer := wrap(q)
	for i, out := range outputs {
		if typing.IsUnknown(out.Expr) {
			outer.Outputs[i].Expr = out.Expr
		} else {
			outer.Outputs[i].Expr = outer.Outputs[i].Expr.CopyAt(out.Expr.Location())
		}
	}
	return outer
}
