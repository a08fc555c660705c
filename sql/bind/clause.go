package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
)

var (
	selectClause    = &scope.Clause{Name: "SELECT", Aggregates: true, Windows: true, Sets: true}
	functionClause  = &scope.Clause{Name: "functions in FROM", Sets: true}
	joinClause      = &scope.Clause{Name: "JOIN conditions"}
	whereClause     = &scope.Clause{Name: "WHERE"}
	groupClause     = &scope.Clause{Name: "GROUP BY", Sets: true}
	havingClause    = &scope.Clause{Name: "HAVING", Aggregates: true}
	filterClause    = &scope.Clause{Name: "FILTER"}
	windowClause    = &scope.Clause{Name: "window definitions", Aggregates: true}
	limitClause     = &scope.Clause{Name: "LIMIT"}
	offsetClause    = &scope.Clause{Name: "OFFSET"}
	valuesClause    = &scope.Clause{Name: "VALUES"}
	singleRowClause = &scope.Clause{Name: "VALUES", Sets: true}
	updateClause    = &scope.Clause{Name: "UPDATE"}
	returningClause = &scope.Clause{Name: "RETURNING"}
	checkClause     = &scope.Clause{Name: "check constraints", WithoutSubqueries: "check constraint", Stored: true}
	defaultClause   = &scope.Clause{Name: "DEFAULT expressions", WithoutSubqueries: "DEFAULT expression", Stored: true}
	executeClause   = &scope.Clause{Name: "EXECUTE parameters", WithoutSubqueries: "EXECUTE parameter"}
	copyClause      = &scope.Clause{Name: "COPY FROM WHERE conditions", WithoutSubqueries: "COPY FROM WHERE condition"}
)

// exprIn binds an expression that stands in the given clause.
func (b *exprBinder) exprIn(c *scope.Clause, node *pg.Node) *expr.Expr {
	outer := b.scope.Clause
	b.scope.Clause = c
	e := b.expr(node)
	b.scope.Clause = outer
	return e
}

// condition binds a clause that is a condition, or absent.
func (b *exprBinder) condition(c *scope.Clause, node *pg.Node, construct string) *expr.Expr {
	if node == nil {
		return nil
	}
	return b.argumentOf(construct, b.exprIn(c, node), types.Bool.Type)
}

// argumentOf converts e to the type that a construct of the language demands.
func (b *exprBinder) argumentOf(construct string, e *expr.Expr, t *types.Type) *expr.Expr {
	converted := b.casts.Convert(e, t, types.NoTypmod, functions.Assignment)
	if converted == nil {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type).At(e.Location()))
	}
	if b.scope.lastSet != nil && converted.Contains(expr.ReturnsSet) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must not return a set", construct).At(e.Location()))
	}
	return converted
}

// invariant binds an expression that must be the same for every row of the query.
func (b *exprBinder) invariant(c *scope.Clause, node *pg.Node, construct string) *expr.Expr {
	mark := len(b.scope.References)
	e := b.exprIn(c, node)
	if used := b.scope.References[mark:]; len(used) > 0 {
		panic(pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", construct).At(used[0].Location()))
	}
	return e
}

// forbidSets fails if a set-returning function has been bound since last was the latest.
func (b *exprBinder) forbidSets(last *expr.Expr, message string) {
	if call := b.scope.lastSet; call != last {
		panic(pgerr.New(pgerr.FeatureNotSupported, "%s", message).At(call.Location()).
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item."))
	}
}
