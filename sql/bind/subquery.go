package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
)

type subqueryInfo struct {
	syntax *pg.SubLink
	// references are those to the query that contains the subquery.
	references []*expr.Expr
}

// nested binds the query of a subquery expression, and notes what it uses of the current level.
func (b *exprBinder) nested(kind expr.SubKind, link *pg.SubLink) *expr.Sub {
	if name := b.scope.Clause.WithoutSubqueries; name != "" {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", name).At(link.Location))
	}
	mark := len(b.scope.References)
	sub := &expr.Sub{Kind: kind, Query: b.bindSubquery(link.Subselect)}
	if b.subqueries == nil {
		b.subqueries, b.subqueryNames = map[*expr.Sub]subqueryInfo{}, map[*pg.SubLink]string{}
	}
	b.subqueries[sub] = subqueryInfo{link, slices.Clone(b.scope.References[mark:])}
	return sub
}

func subquery(sub *expr.Sub, t *types.Type, typmod types.Typmod) *expr.Expr {
	e := expr.New(expr.Subquery, t)
	e.Sub, e.Typmod = sub, typmod
	return e
}

// adoptSubqueries lets e be compared with model, although a subquery is equal only to itself: it
// replaces those of e with any in model that are written the same.
func (b *exprBinder) adoptSubqueries(e, model *expr.Expr) *expr.Expr {
	model.Contains(func(twin *expr.Expr) bool {
		if build.IsSubquery(twin) {
			e = e.Replace(func(part *expr.Expr) *expr.Expr {
				if build.IsSubquery(part) && part.Type.Is(twin.Type) && parse.Same(b.subqueries[part.Sub].syntax, b.subqueries[twin.Sub].syntax) {
					return twin
				}
				return nil
			})
		}
		return false
	})
	return e
}

func (b *exprBinder) subLink(link *pg.SubLink) *expr.Expr {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return subquery(b.nested(expr.ExistsSub, link), types.Bool.Type, types.NoTypmod)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(link)
	}
	sub := b.nested(expr.ScalarSub, link)
	if len(sub.Query.Outputs) != 1 {
		panic(pgerr.New(pgerr.SyntaxError, "subquery must return only one column").At(link.Location))
	}
	b.subqueryNames[link] = sub.Query.Outputs[0].Name
	value := sub.Query.Outputs[0].Expr
	t := value.Type
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		if sub.Kind = expr.ArraySub; !t.IsArray() {
			t = coerce.ArrayOf(t, expr.Nowhere)
		}
	}
	return subquery(sub, t, value.Typmod)
}

func (b *exprBinder) quantifiedSubquery(link *pg.SubLink) *expr.Expr {
	op := typing.Symbol("=", link.Location)
	if link.OperName != nil {
		op = b.calls.OperatorName(link.OperName, link.Location)
	}
	sub := b.nested(expr.AnySub, link)
	sub.Columns = variablesFor(sub.Query.Outputs)
	sub.Test = b.compareWithColumns(op, link.Testexpr, sub.Columns, link.Location)
	e := subquery(sub, types.Bool.Type, types.NoTypmod).At(sub.Test.Location())
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		sub.Test = expr.NewNot(sub.Test)
		return expr.NewNot(e)
	}
	return e
}

func variablesFor(outputs []expr.Output) []*expr.Expr {
	return lists.Map(outputs, func(out expr.Output) *expr.Expr { return expr.NewVar(out.Name, out.Expr.Type, out.Expr.Typmod) })
}

func (b *exprBinder) compareWithColumns(op typing.Operator, node *pg.Node, columns []*expr.Expr, at int32) *expr.Expr {
	left := []*expr.Expr{b.expr(node)}
	if left[0].Kind == expr.RowOf {
		left = left[0].Args
	}
	if len(left) < len(columns) {
		panic(pgerr.New(pgerr.SyntaxError, "subquery has too many columns").At(at))
	}
	if len(left) > len(columns) {
		panic(pgerr.New(pgerr.SyntaxError, "subquery has too few columns").At(at))
	}
	return b.calls.CompareRows(op, left, columns)
}

// rowQuery binds a subquery of any width whose value is its one row.
func (b *exprBinder) rowQuery(link *pg.SubLink) *expr.Expr {
	sub := b.nested(expr.ScalarSub, link)
	inner := wrap(sub.Query)
	row := build.RowOf(build.ExprsOf(inner.Outputs))
	inner.Outputs = []expr.Output{{Name: "row", Expr: row}}
	sub.Query = inner
	return subquery(sub, row.Type, types.NoTypmod).At(link.Location)
}

// compareWithRowQuery binds (a, b) op (SELECT x, y), which is NULL if the query has no row.
func (b *exprBinder) compareWithRowQuery(op typing.Operator, left *pg.Node, link *pg.SubLink) *expr.Expr {
	var shared build.Sharing
	row := shared.Add(b.rowQuery(link))
	return shared.In(b.compareWithColumns(op, left, build.ExprsOf(b.allFields(row)), op.At))
}
