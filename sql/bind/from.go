package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
)

// fromList binds FROM after first, whose entries are those visible so far, and makes all visible.
func (b *queryBinder) fromList(first expr.Source, nodes []*pg.Node) expr.Source {
	s := b.scope
	target := s.Visible
	entries := scope.Barred(target)
	for _, node := range nodes {
		source, added := b.fromItem(node, entries)
		scope.CheckConflicts(entries, added)
		first, entries = crossJoin(first, source), append(entries, added...)
	}
	copy(entries, target)
	s.Visible = entries
	return first
}

func crossJoin(left, right expr.Source) expr.Source {
	if left == nil {
		return right
	}
	return &expr.Join{Kind: expr.InnerJoin, Left: left, Right: right, Listed: true}
}

// fromItem binds one item, of which lateral is what lies to the left. The last of the entries that
// it returns has all of the item's columns.
func (b *queryBinder) fromItem(node *pg.Node, lateral []scope.Entry) (source expr.Source, _ []scope.Entry) {
	b.scope.Visible, b.scope.Clause = lateral, scope.From
	var it *scope.Item
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		source, it = b.namedSource(n.RangeVar)
	case *pg.Node_RangeTableSample:
		source, it = b.sampled(n.RangeTableSample)
	case *pg.Node_RangeFunction:
		source, it = b.rangeFunction(n.RangeFunction)
	case *pg.Node_JsonTable:
		table := b.json().jsonTable(n.JsonTable)
		source, it = table, b.defineOutputs(&table.Relation, "json_table", table.Query.Outputs, n.JsonTable.Alias)
	case *pg.Node_RangeSubselect:
		return b.derived(n.RangeSubselect)
	case *pg.Node_JoinExpr:
		return b.join(n.JoinExpr, lateral)
	default:
		panic(unsupportedNode(node))
	}
	return source, it.InFull()
}

func (b *queryBinder) namedSource(name *pg.RangeVar) (expr.Source, *scope.Item) {
	if source, it := b.cteRef(name); source != nil {
		return source, it
	}
	if source, it := b.transitionTable(name); source != nil {
		return source, it
	}
	relation := b.relation(name)
	b.names.Demand(relation.Identity().OID, acl.Select)
	switch object := relation.(type) {
	case *catalog.Table:
		source := &expr.Table{OID: object.OID}
		return source, b.defineObject(&source.Relation, object, name.Alias)
	case *catalog.View:
		if b.names.Env.RestrictViews && !catalog.IsSystem(object.OID) {
			panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `access to non-system view "%s" is restricted`, name.Relname))
		}
		source := &expr.Derived{Query: object.Definition(), View: object.OID}
		return source, b.defineObject(&source.Relation, object, name.Alias)
	case *catalog.Sequence:
		row := b.calls.Builtin("pgflat_sequence_row", expr.Nowhere, expr.NewConst(types.RegClass.Column(object.OID)))
		source := &expr.Functions{Calls: []expr.FunctionRows{{Expr: row, Expand: true}}}
		return source, b.scope.DefineItem(&source.Relation, name.Relname, row.Type.Fields, name.Alias)
	}
	panic(b.notReadable(name))
}

func (b *queryBinder) notReadable(name *pg.RangeVar) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, name.Relname).At(name.Location).
		WithDetail("This operation is not supported for %s.", catalog.KindOf(b.relation(name)).Plural())
}

func (b *queryBinder) derived(n *pg.RangeSubselect) (expr.Source, []scope.Entry) {
	if !n.Lateral {
		b.scope.Visible = nil
	}
	source := &expr.Derived{Query: b.query(n.Subquery)}
	it := b.defineOutputs(&source.Relation, "unnamed_subquery", source.Query.Outputs, n.Alias)
	return source, []scope.Entry{{Item: it, ByName: n.Alias != nil, ByColumn: true}}
}

// defineOutputs is defineItem for the result of a query.
func (b *queryBinder) defineOutputs(relation *expr.Relation, name string, outputs []expr.Output, alias *pg.Alias) *scope.Item {
	it := b.scope.DefineItem(relation, name, build.FieldsOf(outputs), alias)
	for i, out := range outputs {
		it.Columns[i].Table, it.Columns[i].Number = out.Table, out.Column
		b.collations.Inherit(relation.Columns[i], out.Expr)
	}
	return it
}

func (b *queryBinder) sampled(n *pg.RangeTableSample) (expr.Source, *scope.Item) {
	name := n.Relation.GetRangeVar()
	source, it := b.namedSource(name)
	table, isTable := source.(*expr.Table)
	method := b.names.Qualify(n.Method, n.Location)
	switch {
	case !isTable || catalog.IsSystem(table.OID):
		panic(pgerr.New(pgerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views").At(name.Location))
	case method.Name != "system" && method.Name != "bernoulli" || !b.names.Sees("", method.Schema):
		panic(pgerr.New(pgerr.UndefinedObject, "tablesample method %s does not exist", method).At(n.Location))
	case len(n.Args) != 1:
		panic(pgerr.New(pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(n.Args)).At(n.Location))
	}
	b.scope.Visible = nil
	table.Sample = &expr.Sample{
		ByBlock: method.Name == "system",
		Percent: b.argumentOf("TABLESAMPLE", b.exprIn(functionClause, n.Args[0]), types.Float4.Type),
	}
	if n.Repeatable != nil {
		table.Sample.Seed = b.argumentOf("REPEATABLE", b.exprIn(functionClause, n.Repeatable), types.Float8.Type)
	}
	return table, it
}

// defineObject is defineItem for a table or view.
func (b *queryBinder) defineObject(relation *expr.Relation, object catalog.Object, alias *pg.Alias) *scope.Item {
	id, rowType := object.Identity(), catalog.TypeOf(object)
	it := b.scope.DefineItem(relation, id.Name.Name, rowType.Fields, alias)
	it.Object, it.RowType = object, rowType
	columns := catalog.ColumnsOf(object)
	for i := range columns {
		it.Columns[i].Table, it.Columns[i].Number = id.OID, columns[i].Number
	}
	b.collations.NoteColumns(relation.Columns, columns)
	return it
}
