package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// writeBinder binds the statements that change a table.
type writeBinder struct {
	queryBinder
	assigned []catalog.Ref // by SET lists
}

// write binds a statement that changes a table, at a new level.
func (b *writeBinder) write(node *pg.Node) *expr.Query {
	switch n := node.Node.(type) {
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

func (b *writeBinder) writable(kind expr.WriteKind, name *pg.RangeVar) *catalog.Table {
	switch object := b.relation(name).(type) {
	case *catalog.Table:
		b.names.Intend(object.OID, lock.RowExclusive)
		if object.Query != nil {
			panic(pgerr.New(pgerr.WrongObjectType, `cannot change materialized view "%s"`, name.Relname))
		}
		return object
	case *catalog.Sequence:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot change sequence "%s"`, name.Relname))
	case *catalog.View:
		return b.asTable(kind, object)
	}
	panic(b.notReadable(name))
}

// scan starts an UPDATE or DELETE: it binds the rows to change, and returns the table's item.
func (b *writeBinder) scan(kind expr.WriteKind, name *pg.RangeVar, from []*pg.Node, where *pg.Node) (*expr.Write, *catalog.Table, *scope.Item) {
	table := b.writable(kind, name)
	write := &expr.Write{Kind: kind, Table: table.OID, Target: &expr.Table{OID: table.OID}}
	it := b.defineObject(&write.Target.Relation, table, name.Alias)
	b.scope.Visible = it.InFull()
	write.Input = b.fromList(write.Target, from)
	write.Where = b.condition(whereClause, where, "WHERE")
	return write, table, it
}

func (b *writeBinder) delete(n *pg.DeleteStmt) *expr.Query {
	write, table, old := b.scan(expr.Delete, n.Relation, n.UsingClause, n.WhereClause)
	b.names.Demand(table.OID, acl.Delete)
	return b.returning(write, b.rewritten(write, old, n.Relation.Alias), nil, n.ReturningList)
}

func (b *writeBinder) update(n *pg.UpdateStmt) *expr.Query {
	write, table, old := b.scan(expr.Update, n.Relation, n.FromClause, n.WhereClause)
	write.Values, write.Shared = b.assignments(table, old, n.TargetList)
	return b.returning(write, old, b.rewritten(write, old, n.Relation.Alias), n.ReturningList)
}

// assignments binds a SET list, and returns each column of the row that replaces old.
func (b *writeBinder) assignments(table *catalog.Table, old *scope.Item, nodes []*pg.Node) (row []*expr.Expr, shared build.Sharing) {
	b.scope.Clause = updateClause
	checkWidth("target lists", len(nodes), expr.Nowhere)
	var values []*expr.Expr
	for _, node := range nodes {
		value := node.GetResTarget().Val
		if multiple := value.GetMultiAssignRef(); multiple == nil {
			values = append(values, b.valueOrDefault(value))
		} else if multiple.Colno == 1 {
			values = append(values, b.multipleValues(&shared, multiple)...)
		}
	}
	row = slices.Clone(old.Relation.Columns)
	var targets []target
	for i, node := range nodes {
		n := node.GetResTarget()
		if n.Name == old.Name && n.Indirection != nil && old.Find(n.Name, expr.Nowhere) == nil {
			panic(undefinedTarget(table, n.Name, n.Location).WithHint("SET target columns cannot be qualified with the relation name."))
		}
		if catalog.SystemColumn(n.Name) != nil && b.scopes.HasSystemColumns(old) {
			panic(pgerr.New(pgerr.FeatureNotSupported, `cannot assign to system column "%s"`, n.Name).At(n.Location))
		}
		t := findTarget(table, n.Name, n.Indirection, n.Location)
		if slices.ContainsFunc(targets, t.overlaps) {
			panic(pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, t.Name))
		}
		checkUpdate(t, values[i])
		b.names.Demand(table.OID, acl.Update, t.Number)
		b.assigned = append(b.assigned, catalog.Ref{OID: table.OID, Column: t.Number})
		targets, row[t.index] = append(targets, t), b.assign(t, row[t.index], values[i])
	}
	return row, shared
}

// multipleValues binds the right side of SET (a, b) = ...
func (b *writeBinder) multipleValues(shared *build.Sharing, n *pg.MultiAssignRef) (values []*expr.Expr) {
	var at int32
	switch row, link := n.Source.GetRowExpr(), n.Source.GetSubLink(); {
	case row != nil:
		values, at = b.assignedList(row.Args), row.Location
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		values, at = build.ExprsOf(b.allFields(shared.Add(b.rowQuery(link)))), link.Location
	default:
		panic(pgerr.New(pgerr.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression").At(parse.Location(n.Source)))
	}
	if len(values) != int(n.Ncolumns) {
		panic(pgerr.New(pgerr.SyntaxError, "number of columns does not match number of values").At(at))
	}
	return values
}

// rewritten defines the rows that an UPDATE or DELETE yields, and gives them the name of those scanned.
func (b *writeBinder) rewritten(write *expr.Write, scanned *scope.Item, alias *pg.Alias) *scope.Item {
	s := b.scope
	s.Items = slices.DeleteFunc(s.Items, func(it *scope.Item) bool { return it == scanned })
	s.Visible[0].Item = b.defineObject(&write.Relation, scanned.Object, alias)
	s.Visible[0].IsWritten = true
	return s.Visible[0].Item
}

// returning completes a statement, given the row before and after it; nil where there is none.
func (b *writeBinder) returning(write *expr.Write, before, after *scope.Item, nodes []*pg.Node) *expr.Query {
	if nodes == nil {
		return b.throughViews(&expr.Query{From: write})
	}
	rowType := cmp.Or(before, after).RowType
	b.scope.AddVersion("old", before, rowType)
	b.scope.AddVersion("new", after, rowType)
	return b.throughViews(&expr.Query{From: write, Outputs: b.targets(returningClause, nodes)})
}
