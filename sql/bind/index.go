package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	indexClause     = &clause{name: "index expressions", withoutSubqueries: "index expression", stored: true}
	predicateClause = &clause{name: "index predicates", withoutSubqueries: "index predicate", stored: true}
)

// IndexKey binds an expression that an index orders by, and suggests a name for it.
func (b *Binder) IndexKey(node *pg.Node, table *catalog.Table) (e *expr.Expr, name string, err error) {
	defer catch(&err)
	e = b.onRow(indexClause, node, table)
	name, _ = b.nameOf(node)
	return e, cmp.Or(name, "expr"), nil
}

// IndexPredicate binds the WHERE clause of a partial index.
func (b *Binder) IndexPredicate(node *pg.Node, table *catalog.Table) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	return b.argumentOf("WHERE", b.onRow(predicateClause, node, table), types.Bool.Type), nil
}
