package bind

import (
	"cmp"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// query binds a statement at a new level.
func (b *Binder) query(node *pg.Node) *expr.Query {
	q := b.untypedQuery(node)
	b.settle(q)
	return q
}

// untypedQuery leaves the outputs that are literals or parameters unknown, for a context that has
// types to give them.
func (b *Binder) untypedQuery(node *pg.Node) *expr.Query {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.selectStmt(n.SelectStmt)
	case *pg.Node_InsertStmt:
		return b.withLevel(n.InsertStmt.WithClause, func() *expr.Query { return b.insert(n.InsertStmt) })
	case *pg.Node_UpdateStmt:
		return b.withLevel(n.UpdateStmt.WithClause, func() *expr.Query { return b.update(n.UpdateStmt) })
	case *pg.Node_DeleteStmt:
		return b.withLevel(n.DeleteStmt.WithClause, func() *expr.Query { return b.delete(n.DeleteStmt) })
	case *pg.Node_MergeStmt:
		return b.withLevel(n.MergeStmt.WithClause, func() *expr.Query { return b.merge(n.MergeStmt) })
	}
	panic(unsupportedNode(node))
}

func (b *Binder) settle(q *expr.Query) {
	for i := range q.Outputs {
		q.Outputs[i].Expr = b.orText(q.Outputs[i].Expr)
	}
}

func (b *Binder) selectStmt(n *pg.SelectStmt) *expr.Query {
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
		panic(errorAt(n.IntoClause.Rel.Location, pgerr.SyntaxError, "SELECT ... INTO is not allowed here"))
	}
	refuseLocking(n)
}

// plainSelect takes the clauses in PostgreSQL's order, which decides the types of parameters.
func (b *Binder) plainSelect(n *pg.SelectStmt) *expr.Query {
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
func (b *Binder) finish(q *expr.Query, keys *groupKeys) {
	s := b.scope
	q.Windows = s.windows
	if keys != nil || q.Having != nil || s.aggregates != nil || s.groupings != nil {
		b.group(q, cmp.Or(keys, &groupKeys{}))
	}
	if s.recursive && s.aggregates != nil {
		panic(errorAt(location(s.aggregates[0].Var), pgerr.InvalidRecursion,
			"aggregate functions are not allowed in a recursive query's recursive term"))
	}
}

func (b *Binder) targets(c *clause, nodes []*pg.Node) []expr.Output {
	b.scope.clause = c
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
			outputs = append(outputs, b.output(name, e))
		}
		checkWidth("target lists", len(outputs), nowhere)
	}
	return outputs
}

func expressions(outputs []expr.Output) []*expr.Expr {
	return lists.Map(outputs, func(out expr.Output) *expr.Expr { return out.Expr })
}

func fieldsOf(outputs []expr.Output) []types.Field {
	return lists.Map(outputs, func(out expr.Output) types.Field { return fieldOf(out.Name, out.Expr) })
}

// wrap returns SELECT * FROM (q), whose outputs can change without affecting the clauses of q.
func wrap(q *expr.Query) *expr.Query {
	from := &expr.Derived{Relation: expr.Relation{Alias: "subquery", Columns: variablesFor(q.Outputs)}, Query: q}
	return &expr.Query{From: from, Outputs: lists.Map(from.Columns, func(v *expr.Expr) expr.Output {
		return expr.Output{Name: v.Name, Expr: v}
	})}
}

func (b *Binder) values(n *pg.SelectStmt) *expr.Query {
	b.scope.clause = valuesClause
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
		fields[i].Type, fields[i].Typmod = b.unify("VALUES", cells)
		for r, row := range source.Rows {
			row[i] = cells[r]
		}
	}
	q := b.selectAll(source, "*VALUES*", fields)
	for _, row := range source.Rows {
		for i, v := range source.Columns {
			b.inheritCollation(v, row[i])
		}
	}
	b.orderBy(q, n.SortClause)
	b.limit(q, n)
	b.finish(q, nil)
	return q
}

func checkRowLength(row []*expr.Expr, want int) {
	if len(row) != want {
		at := nowhere
		if len(row) > 0 && row[0] != nil {
			at = location(row[0])
		}
		panic(errorAt(at, pgerr.SyntaxError, "VALUES lists must all be the same length"))
	}
}

// selectAll gives source its columns, and makes it the whole FROM clause of the current level.
func (b *Binder) selectAll(source expr.Source, name string, fields []types.Field) *expr.Query {
	it := b.defineItem(source.Defines(), name, fields, nil)
	b.scope.visible = it.inFull()
	return &expr.Query{From: source, Outputs: b.scope.appendColumns(nil, it, nowhere)}
}

func (b *Binder) limit(q *expr.Query, n *pg.SelectStmt) {
	count := func(c *clause, node *pg.Node) *expr.Expr {
		if node == nil {
			return nil
		}
		return b.argumentOf(c.name, b.invariant(c, node, c.name), types.Int8.Type)
	}
	q.Offset, q.Limit = count(offsetClause, n.LimitOffset), count(limitClause, n.LimitCount)
	q.WithTies = n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES
	if q.WithTies && n.LimitCount.GetAConst().GetIsnull() {
		panic(pgerr.New(pgerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause"))
	}
}
