package bind

import (
	"cmp"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
)

// queryBinder binds queries.
type queryBinder struct {
	exprBinder
	// bindWrite is the one way in which a query reaches the binder of writes.
	bindWrite func(*pg.Node) *expr.Query

	depth int // of the query being bound
	// barriers names the enclosing constructs that a recursive CTE cannot refer to itself through.
	barriers []string
}

// query binds a statement at a new level.
func (b *queryBinder) query(node *pg.Node) *expr.Query {
	var q *expr.Query
	if n := node.GetSelectStmt(); n != nil {
		q = b.selectStmt(n)
	} else {
		q = b.bindWrite(node)
	}
	b.settle(q)
	return q
}

// subquery binds a query that stands in an expression.
func (b *queryBinder) subquery(node *pg.Node) *expr.Query {
	defer b.behind("a subquery")()
	return b.query(node)
}

// settle gives a type to the outputs that are literals or parameters, for want of a context that does.
func (b *queryBinder) settle(q *expr.Query) {
	for i := range q.Outputs {
		q.Outputs[i].Expr = b.casts.OrText(q.Outputs[i].Expr)
	}
}

func (b *queryBinder) selectStmt(n *pg.SelectStmt) *expr.Query {
	checkSupported(n)
	return b.withLevel(n.WithClause, func() *expr.Query {
		switch {
		case n.Op != pg.SetOperation_SETOP_NONE:
			return b.setOperation(n, b.operand(n, n.Larg), b.operand(n, n.Rarg))
		case n.ValuesLists != nil:
			return b.values(n)
		}
		return b.plainSelect(n)
	})
}

func checkSupported(n *pg.SelectStmt) {
	if n.IntoClause != nil {
		panic(pgerr.New(pgerr.SyntaxError, "SELECT ... INTO is not allowed here").At(n.IntoClause.Rel.Location))
	}
	refuseLocking(n)
}

// plainSelect takes the clauses in PostgreSQL's order, which decides the types of parameters.
func (b *queryBinder) plainSelect(n *pg.SelectStmt) *expr.Query {
	s := b.scope
	q := &expr.Query{From: b.fromList(nil, n.FromClause)}
	s.declareWindows(n.WindowClause)
	q.Outputs = b.targets(selectClause, n.TargetList)
	q.Where = b.condition(whereClause, n.WhereClause, "WHERE")
	q.Having = b.condition(havingClause, n.HavingClause, "HAVING")
	b.orderBy(q, n.SortClause)
	keys := b.groupBy(q, n)
	b.distinctClause(q, n.DistinctClause)
	b.limit(q, n)
	for _, w := range s.namedWindows {
		b.namedWindow(w)
	}
	b.finish(q, keys)
	b.lockingClauses(q, n.LockingClause)
	return q
}

// finish adds what the expressions of q compute from many rows.
func (b *queryBinder) finish(q *expr.Query, keys *groupKeys) {
	s := b.scope
	q.Windows = s.windows
	b.shareWindowOrder(q)
	if keys != nil || q.Having != nil || s.aggregates != nil || s.groupings != nil {
		b.group(q, cmp.Or(keys, &groupKeys{}))
	}
	if s.recursive && s.aggregates != nil {
		panic(pgerr.New(pgerr.InvalidRecursion,
			"aggregate functions are not allowed in a recursive query's recursive term").At(s.aggregates[0].Var.Location()))
	}
}

func (b *queryBinder) targets(c *scope.Clause, nodes []*pg.Node) []expr.Output {
	b.scope.Clause = c
	outputs := make([]expr.Output, 0, len(nodes))
	for _, node := range nodes {
		target := node.GetResTarget()
		if expanded, isStar := b.expandStar(target.Val); isStar {
			outputs = append(outputs, expanded...)
		} else {
			e, name := b.expr(target.Val), target.Name
			if name == "" {
				name = b.columnName(target.Val)
			}
			outputs = append(outputs, b.scopes.Output(name, e))
		}
		checkWidth("target lists", len(outputs), expr.Nowhere)
	}
	return outputs
}

// wrap returns SELECT * FROM (q), whose outputs can change without affecting the clauses of q.
func wrap(q *expr.Query) *expr.Query {
	from := &expr.Derived{Relation: expr.Relation{Alias: "subquery", Columns: variablesFor(q.Outputs)}, Query: q}
	return &expr.Query{From: from, Outputs: lists.Map(from.Columns, func(v *expr.Expr) expr.Output {
		return expr.Output{Name: v.Name, Expr: v}
	})}
}

func (b *queryBinder) values(n *pg.SelectStmt) *expr.Query {
	b.scope.Clause = valuesClause
	source := &expr.Values{Rows: lists.Map(n.ValuesLists, func(row *pg.Node) []*expr.Expr { return b.exprList(row.GetList().Items) })}
	for _, row := range source.Rows {
		checkRowLength(row, len(source.Rows[0]))
	}
	fields := make([]types.Field, len(source.Rows[0]))
	cells := make([]*expr.Expr, len(source.Rows))
	for i := range fields {
		for r, row := range source.Rows {
			cells[r] = row[i]
		}
		fields[i].Name = "column" + strconv.Itoa(i+1)
		fields[i].Type, fields[i].Typmod = b.casts.Unify("VALUES", cells)
		for r, row := range source.Rows {
			row[i] = cells[r]
		}
	}
	q := b.selectAll(source, "*VALUES*", fields)
	for _, row := range source.Rows {
		for i, v := range source.Columns {
			b.collations.Inherit(v, row[i])
		}
	}
	b.orderBy(q, n.SortClause)
	b.limit(q, n)
	b.finish(q, nil)
	return q
}

func checkRowLength(row []*expr.Expr, want int) {
	if len(row) != want {
		at := expr.Nowhere
		if len(row) > 0 && row[0] != nil {
			at = row[0].Location()
		}
		panic(pgerr.New(pgerr.SyntaxError, "VALUES lists must all be the same length").At(at))
	}
}

// selectAll gives source its columns, and makes it the whole FROM clause of the current level.
func (b *queryBinder) selectAll(source expr.Source, name string, fields []types.Field) *expr.Query {
	it := b.scope.DefineItem(source.Defines(), name, fields, nil)
	b.scope.Visible = it.InFull()
	return &expr.Query{From: source, Outputs: b.scope.AppendColumns(nil, it, expr.Nowhere)}
}

func (b *queryBinder) limit(q *expr.Query, n *pg.SelectStmt) {
	count := func(c *scope.Clause, node *pg.Node) *expr.Expr {
		if node == nil {
			return nil
		}
		return b.argumentOf(c.Name, b.invariant(c, node, c.Name), types.Int8.Type)
	}
	q.Offset, q.Limit = count(offsetClause, n.LimitOffset), count(limitClause, n.LimitCount)
	q.WithTies = n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES
	if q.WithTies && n.LimitCount.GetAConst().GetIsnull() {
		panic(pgerr.New(pgerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause"))
	}
}
