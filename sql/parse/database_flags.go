package parse

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// FlagUpdate returns the statement if it is a plain UPDATE of pg_database's datistemplate and datallowconn.
// That is a change to the catalog, and no query. Tools for tests use it in place of ALTER DATABASE, as it
// takes a condition and does not mind if the database is missing.
func FlagUpdate(node *pg.Node) *pg.UpdateStmt {
	n := node.GetUpdateStmt()
	setsOther := func(target *pg.Node) bool {
		t := target.GetResTarget()
		return t.Name != "datistemplate" && t.Name != "datallowconn" || t.Indirection != nil
	}
	if n.GetRelation().GetRelname() != "pg_database" || cmp.Or(n.Relation.Schemaname, "pg_catalog") != "pg_catalog" ||
		n.WithClause != nil || n.FromClause != nil || n.ReturningList != nil || slices.ContainsFunc(n.TargetList, setsOther) {
		return nil
	}
	return n
}

// newFlags returns a query for the name of each database that n updates, and the value of each target.
func newFlags(n *pg.UpdateStmt) *pg.Node {
	query := &pg.SelectStmt{
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode("datname")}, -1), -1)},
		FromClause: []*pg.Node{{Node: &pg.Node_RangeVar{RangeVar: n.Relation}}}, WhereClause: n.WhereClause,
		Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
	}
	for _, target := range n.TargetList {
		value := target.GetResTarget().Val
		for range 2 { // NOT makes its argument a Boolean as an assignment would
			value = pg.MakeBoolExprNode(pg.BoolExprType_NOT_EXPR, []*pg.Node{value}, -1)
		}
		query.TargetList = append(query.TargetList, pg.MakeResTargetNodeWithVal(value, -1))
	}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}
}
