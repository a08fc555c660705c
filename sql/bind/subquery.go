package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
)

type subqueryInfo struct {
	syntax *pg.SubLink
	// references are those to the query that contains the subquery.
	references []*expr.Expr
}

// nested binds the query of a subquery expression, and notes what it uses of the current level.
func (b *Binder) nested(kind expr.SubKind, link *pg.SubLink) *expr.Sub {
	if name := b.scope.clause.withoutSubqueries; name != "" {
		panic(errorAt(link.Location, pgerr.FeatureNotSupported, "cannot use subquery in %s", name))
	}
	defer b.behind("a subquery")()
	mark := len(b.scope.references)
	sub := &expr.Sub{Kind: kind, Query: b.query(link.Subselect)}
	b.subqueries[sub] = subqueryInfo{link, slices.Clone(b.scope.references[mark:])}
	return sub
}

func subquery(sub *expr.Sub, t *types.Type, typmod types.Typmod) *expr.Expr {
	e := expr.New(expr.Subquery, t)
	e.Sub, e.Typmod = sub, typmod
	return e
}

func isSubquery(e *expr.Expr) bool { return e.Kind == expr.Subquery }

// adoptSubqueries lets e be compared with model, although a subquery is equal only to itself: it
// replaces those of e with any in model that are written the same.
func (b *Binder) adoptSubqueries(e, model *expr.Expr) *expr.Expr {
	model.Contains(func(twin *expr.Expr) bool {
		if isSubquery(twin) {
			e = e.Replace(func(part *expr.Expr) *expr.Expr {
				if isSubquery(part) && part.Type.Is(twin.Type) && parse.Same(b.subqueries[part.Sub].syntax, b.subqueries[twin.Sub].syntax) {
					return twin
				}
				return nil
			})
		}
		return false
	})
	return e
}

func (b *Binder) subLink(link *pg.SubLink) *expr.Expr {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return subquery(b.nested(expr.ExistsSub, link), types.Bool.Type, types.NoTypmod)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(link)
	}
	sub := b.nested(expr.ScalarSub, link)
	if len(sub.Query.Outputs) != 1 {
		panic(errorAt(link.Location, pgerr.SyntaxError, "subquery must return only one column"))
	}
	b.subqueryNames[link] = sub.Query.Outputs[0].Name
	value := sub.Query.Outputs[0].Expr
	t := value.Type
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		if sub.Kind = expr.ArraySub; !t.IsArray() {
			t = coerce.ArrayOf(t, nowhere)
		}
	}
	return subquery(sub, t, value.Typmod)
}

func (b *Binder) quantifiedSubquery(link *pg.SubLink) *expr.Expr {
	op := symbol("=", link.Location)
	if link.OperName != nil {
		op = b.operatorName(link.OperName, link.Location)
	}
	sub := b.nested(expr.AnySub, link)
	sub.Columns = variablesFor(sub.Query.Outputs)
	sub.Test = b.compareWithColumns(op, link.Testexpr, sub.Columns, link.Location)
	e := located(subquery(sub, types.Bool.Type, types.NoTypmod), location(sub.Test))
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		sub.Test = expr.NewNot(sub.Test)
		return expr.NewNot(e)
	}
	return e
}

func variablesFor(outputs []expr.Output) []*expr.Expr {
	return lists.Map(outputs, func(out expr.Output) *expr.Expr { return expr.NewVar(out.Name, out.Expr.Type, out.Expr.Typmod) })
}

func (b *Binder) compareWithColumns(op operator, node *pg.Node, columns []*expr.Expr, at int32) *expr.Expr {
	left := []*expr.Expr{b.expr(node)}
	if left[0].Kind == expr.RowOf {
		left = left[0].Args
	}
	if len(left) < len(columns) {
		panic(errorAt(at, pgerr.SyntaxError, "subquery has too many columns"))
	}
	if len(left) > len(columns) {
		panic(errorAt(at, pgerr.SyntaxError, "subquery has too few columns"))
	}
	return b.compareRows(op, left, columns)
}

// rowQuery binds a subquery of any width whose value is its one row.
func (b *Binder) rowQuery(link *pg.SubLink) *expr.Expr {
	sub := b.nested(expr.ScalarSub, link)
	inner := wrap(sub.Query)
	row := rowOf(expressions(inner.Outputs))
	inner.Outputs = []expr.Output{{Name: "row", Expr: row}}
	sub.Query = inner
	return located(subquery(sub, row.Type, types.NoTypmod), link.Location)
}

// compareWithRowQuery binds (a, b) op (SELECT x, y), which is NULL if the query has no row.
func (b *Binder) compareWithRowQuery(op operator, left *pg.Node, link *pg.SubLink) *expr.Expr {
	var shared sharing
	row := shared.add(b.rowQuery(link))
	return shared.in(b.compareWithColumns(op, left, expressions(b.allFields(row)), op.at))
}
