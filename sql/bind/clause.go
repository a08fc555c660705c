package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// clause says what the expressions in one part of a statement may contain.
type clause struct {
	name                      string // as in "not allowed in WHERE"
	aggregates, windows, sets bool
	// withoutSubqueries, if set, is how the error that refuses a subquery names the clause.
	withoutSubqueries string
	stored            bool // outlives the statement, and so its parameters
}

var (
	selectClause    = &clause{name: "SELECT", aggregates: true, windows: true, sets: true}
	fromClause      = &clause{name: "FROM clause of their own query level"}
	functionClause  = &clause{name: "functions in FROM", sets: true}
	joinClause      = &clause{name: "JOIN conditions"}
	whereClause     = &clause{name: "WHERE"}
	groupClause     = &clause{name: "GROUP BY", sets: true}
	havingClause    = &clause{name: "HAVING", aggregates: true}
	filterClause    = &clause{name: "FILTER"}
	windowClause    = &clause{name: "window definitions", aggregates: true}
	limitClause     = &clause{name: "LIMIT"}
	offsetClause    = &clause{name: "OFFSET"}
	valuesClause    = &clause{name: "VALUES"}
	singleRowClause = &clause{name: "VALUES", sets: true}
	updateClause    = &clause{name: "UPDATE"}
	returningClause = &clause{name: "RETURNING"}
	checkClause     = &clause{name: "check constraints", withoutSubqueries: "check constraint", stored: true}
	defaultClause   = &clause{name: "DEFAULT expressions", withoutSubqueries: "DEFAULT expression", stored: true}
	executeClause   = &clause{name: "EXECUTE parameters", withoutSubqueries: "EXECUTE parameter"}
	copyClause      = &clause{name: "COPY FROM WHERE conditions", withoutSubqueries: "COPY FROM WHERE condition"}
)

// exprIn binds an expression that stands in the given clause.
func (b *Binder) exprIn(c *clause, node *pg.Node) *expr.Expr {
	outer := b.scope.clause
	b.scope.clause = c
	e := b.expr(node)
	b.scope.clause = outer
	return e
}

// condition binds a clause that is a condition, or absent.
func (b *Binder) condition(c *clause, node *pg.Node, construct string) *expr.Expr {
	if node == nil {
		return nil
	}
	return b.argumentOf(construct, b.exprIn(c, node), types.Bool.Type)
}

// argumentOf converts e to the type that a construct of the language demands.
func (b *Binder) argumentOf(construct string, e *expr.Expr, t *types.Type) *expr.Expr {
	converted := b.convert(e, t, types.NoTypmod, functions.Assignment)
	if converted == nil {
		panic(errorAt(location(e), pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type))
	}
	if b.scope.lastSet != nil && converted.Contains(expr.ReturnsSet) {
		panic(errorAt(location(e), pgerr.DatatypeMismatch, "argument of %s must not return a set", construct))
	}
	return converted
}

// invariant binds an expression that must be the same for every row of the query.
func (b *Binder) invariant(c *clause, node *pg.Node, construct string) *expr.Expr {
	mark := len(b.scope.references)
	e := b.exprIn(c, node)
	if used := b.scope.references[mark:]; len(used) > 0 {
		panic(errorAt(location(used[0]), pgerr.InvalidColumnReference, "argument of %s must not contain variables", construct))
	}
	return e
}

// forbidSets fails if a set-returning function has been bound since last was the latest.
func (b *Binder) forbidSets(last *expr.Expr, message string) {
	if call := b.scope.lastSet; call != last {
		panic(errorAt(location(call), pgerr.FeatureNotSupported, "%s", message).
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item."))
	}
}
