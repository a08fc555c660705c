package bind

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/sql/parse"
)

// columnName returns the name of an output that has no alias. It is called once node is bound.
func (b *exprBinder) columnName(node *pg.Node) string {
	name, _ := b.nameOf(node)
	return cmp.Or(name, "?column?")
}

// nameOf returns "" for an expression that suggests no name. A weak name yields to that of a cast.
func (b *exprBinder) nameOf(node *pg.Node) (name string, strong bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return parse.LastWord(n.ColumnRef.Fields), true
	case *pg.Node_AIndirection:
		if field := parse.LastWord(n.AIndirection.Indirection); field != "" {
			return field, true
		}
		return b.nameOf(n.AIndirection.Arg)
	case *pg.Node_CollateClause:
		return b.nameOf(n.CollateClause.Arg)
	case *pg.Node_TypeCast:
		return b.strongNameOr(n.TypeCast.Arg, parse.LastWord(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return b.strongNameOr(n.CaseExpr.Defresult, "case")
	case *pg.Node_SubLink:
		name = b.subqueryName(n.SubLink)
	default:
		name = constructName(node)
	}
	return name, name != ""
}

func (b *exprBinder) strongNameOr(node *pg.Node, fallback string) (string, bool) {
	if name, strong := b.nameOf(node); strong {
		return name, true
	}
	return fallback, false
}

func (b *exprBinder) subqueryName(link *pg.SubLink) string {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case pg.SubLinkType_EXPR_SUBLINK:
		return b.subqueryNames[link]
	default:
		return ""
	}
}

// constructName names the constructs that look like function calls.
func constructName(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_FuncCall:
		return parse.LastWord(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif"
		}
	case *pg.Node_AArrayExpr:
		return "array"
	case *pg.Node_RowExpr:
		return "row"
	case *pg.Node_CoalesceExpr:
		return "coalesce"
	case *pg.Node_MergeSupportFunc:
		return "merge_action"
	case *pg.Node_GroupingFunc:
		return "grouping"
	case *pg.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"))
	case *pg.Node_SqlvalueFunction:
		return valueFunctionName(n.SqlvalueFunction)
	}
	return sqlJSONName(node)
}
