package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// fromList binds FROM after first, whose entries are those visible so far, and makes all visible.
func (b *Binder) fromList(first expr.Source, nodes []*pg.Node) expr.Source {
	s := b.scope
	target := s.visible
	entries := barred(target)
	for _, node := range nodes {
		source, added := b.fromItem(node, entries)
		checkConflicts(entries, added)
		first, entries = crossJoin(first, source), append(entries, added...)
	}
	copy(entries, target)
	s.visible = entries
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
func (b *Binder) fromItem(node *pg.Node, lateral []entry) (source expr.Source, _ []entry) {
	b.scope.visible, b.scope.clause = lateral, fromClause
	var it *item
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		source, it = b.namedSource(n.RangeVar)
	case *pg.Node_RangeTableSample:
		source, it = b.sampled(n.RangeTableSample)
	case *pg.Node_RangeFunction:
		source, it = b.rangeFunction(n.RangeFunction)
	case *pg.Node_JsonTable:
		source, it = b.jsonTable(n.JsonTable)
	case *pg.Node_RangeSubselect:
		return b.derived(n.RangeSubselect)
	case *pg.Node_JoinExpr:
		return b.join(n.JoinExpr, lateral)
	default:
		panic(unsupportedNode(node))
	}
	return source, it.inFull()
}

func (b *Binder) namedSource(name *pg.RangeVar) (expr.Source, *item) {
	if source, it := b.cteRef(name); source != nil {
		return source, it
	}
	if source, it := b.transitionTable(name); source != nil {
		return source, it
	}
	relation := b.relation(name)
	b.demand(relation.Identity().OID, acl.Select)
	switch object := relation.(type) {
	case *catalog.Table:
		source := &expr.Table{OID: object.OID}
		return source, b.defineObject(&source.Relation, object, name.Alias)
	case *catalog.View:
		if b.env.RestrictViews && !catalog.IsSystem(object.OID) {
			panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `access to non-system view "%s" is restricted`, name.Relname))
		}
		source := &expr.Derived{Query: object.Definition(), View: object.OID}
		return source, b.defineObject(&source.Relation, object, name.Alias)
	case *catalog.Sequence:
		row := b.callBuiltin("pgflat_sequence_row", nowhere, expr.NewConst(types.RegClass.Column(object.OID)))
		source := &expr.Functions{Calls: []expr.FunctionRows{{Expr: row, Expand: true}}}
		return source, b.defineItem(&source.Relation, name.Relname, row.Type.Fields, name.Alias)
	}
	panic(b.notReadable(name))
}

func (b *Binder) notReadable(name *pg.RangeVar) *pgerr.Error {
	return errorAt(name.Location, pgerr.WrongObjectType, `cannot open relation "%s"`, name.Relname).
		WithDetail("This operation is not supported for %s.", catalog.KindOf(b.relation(name)).Plural())
}

func (b *Binder) derived(n *pg.RangeSubselect) (expr.Source, []entry) {
	if !n.Lateral {
		b.scope.visible = nil
	}
	source := &expr.Derived{Query: b.query(n.Subquery)}
	it := b.defineOutputs(&source.Relation, "unnamed_subquery", source.Query.Outputs, n.Alias)
	return source, []entry{{item: it, byName: n.Alias != nil, byColumn: true}}
}

// defineOutputs is defineItem for the result of a query.
func (b *Binder) defineOutputs(relation *expr.Relation, name string, outputs []expr.Output, alias *pg.Alias) *item {
	it := b.defineItem(relation, name, fieldsOf(outputs), alias)
	for i, out := range outputs {
		it.columns[i].table, it.columns[i].number = out.Table, out.Column
		b.inheritCollation(relation.Columns[i], out.Expr)
	}
	return it
}

func (b *Binder) sampled(n *pg.RangeTableSample) (expr.Source, *item) {
	name := n.Relation.GetRangeVar()
	source, it := b.namedSource(name)
	table, isTable := source.(*expr.Table)
	method := b.qualified(n.Method, n.Location)
	switch {
	case !isTable || catalog.IsSystem(table.OID):
		panic(errorAt(name.Location, pgerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views"))
	case method.name != "system" && method.name != "bernoulli" || !b.sees("", method.schema):
		panic(errorAt(n.Location, pgerr.UndefinedObject, "tablesample method %s does not exist", method))
	case len(n.Args) != 1:
		panic(errorAt(n.Location, pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(n.Args)))
	}
	b.scope.visible = nil
	table.Sample = &expr.Sample{
		ByBlock: method.name == "system",
		Percent: b.argumentOf("TABLESAMPLE", b.exprIn(functionClause, n.Args[0]), types.Float4.Type),
	}
	if n.Repeatable != nil {
		table.Sample.Seed = b.argumentOf("REPEATABLE", b.exprIn(functionClause, n.Repeatable), types.Float8.Type)
	}
	return table, it
}
