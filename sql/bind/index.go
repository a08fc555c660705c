package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	indexClause     = &scope.Clause{Name: "index expressions", WithoutSubqueries: "index expression", Stored: true}
	predicateClause = &scope.Clause{Name: "index predicates", WithoutSubqueries: "index predicate", Stored: true}
)

// IndexKey binds an expression that an index orders by, and suggests a name for it.
func (b *Binder) IndexKey(node *pg.Node, table *catalog.Table) (e *expr.Expr, name string, err error) {
	defer pgerr.Catch(&err)
	e = b.onRow(indexClause, node, table)
	name, _ = b.nameOf(node)
	return e, cmp.Or(name, "expr"), nil
}

// IndexPredicate binds the WHERE clause of a partial index.
func (b *Binder) IndexPredicate(node *pg.Node, table *catalog.Table) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	return b.argumentOf("WHERE", b.onRow(predicateClause, node, table), types.Bool.Type), nil
}
