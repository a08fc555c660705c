package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

// IntoClause returns the INTO of a SELECT, which a set operation has in its first operand.
func IntoClause(n *pg.SelectStmt) *pg.IntoClause {
	for n.Larg != nil {
		n = n.Larg
	}
	return n.IntoClause
}

// SourceOf returns the query whose rows a statement puts into a new table or into the catalog, or nil.
func SourceOf(node *pg.Node) *pg.Node {
	if n := FlagUpdate(node); n != nil {
		return newFlags(n)
	}
	if n := node.GetCreateTableAsStmt(); n.GetObjtype() == pg.ObjectType_OBJECT_TABLE && n.Query.GetSelectStmt() != nil {
		return n.Query
	}
	if n := node.GetSelectStmt(); n == nil || IntoClause(n) == nil {
		return nil
	}
	query := proto.CloneOf(node)
	for n := query.GetSelectStmt(); n != nil; n = n.Larg {
		n.IntoClause = nil
	}
	return query
}
