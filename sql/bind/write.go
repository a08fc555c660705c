package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

func (b *Binder) writable(kind expr.WriteKind, name *pg.RangeVar) *catalog.Table {
	switch object := b.relation(name).(type) {
	case *catalog.Table:
		b.intend(object.OID, lock.RowExclusive)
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
func (b *Binder) scan(kind expr.WriteKind, name *pg.RangeVar, from []*pg.Node, where *pg.Node) (*expr.Write, *catalog.Table, *item) {
	table := b.writable(kind, name)
	write := &expr.Write{Kind: kind, Table: table.OID, Target: &expr.Table{OID: table.OID}}
	it := b.defineObject(&write.Target.Relation, table, name.Alias)
	b.scope.visible = it.inFull()
	write.Input = b.fromList(write.Target, from)
	write.Where = b.condition(whereClause, where, "WHERE")
	return write, table, it
}

func (b *Binder) delete(n *pg.DeleteStmt) *expr.Query {
	write, table, old := b.scan(expr.Delete, n.Relation, n.UsingClause, n.WhereClause)
	b.demand(table.OID, acl.Delete)
	return b.returning(write, b.rewritten(write, old, n.Relation.Alias), nil, n.ReturningList)
}

func (b *Binder) update(n *pg.UpdateStmt) *expr.Query {
	write, table, old := b.scan(expr.Update, n.Relation, n.FromClause, n.WhereClause)
	write.Values, write.Shared = b.assignments(table, old, n.TargetList)
	return b.returning(write, old, b.rewritten(write, old, n.Relation.Alias), n.ReturningList)
}

// assignments binds a SET list, and returns each column of the row that replaces old.
func (b *Binder) assignments(table *catalog.Table, old *item, nodes []*pg.Node) (row []*expr.Expr, shared sharing) {
	b.scope.clause = updateClause
	checkWidth("target lists", len(nodes), nowhere)
	var values []*expr.Expr
	for _, node := range nodes {
		value := node.GetResTarget().Val
		if multiple := value.GetMultiAssignRef(); multiple == nil {
			values = append(values, b.valueOrDefault(value))
		} else if multiple.Colno == 1 {
			values = append(values, b.multipleValues(&shared, multiple)...)
		}
	}
	row = slices.Clone(old.relation.Columns)
	var targets []target
	for i, node := range nodes {
		n := node.GetResTarget()
		if n.Name == old.name && n.Indirection != nil && old.find(n.Name, nowhere) == nil {
			panic(undefinedTarget(table, n.Name, n.Location).WithHint("SET target columns cannot be qualified with the relation name."))
		}
		if catalog.SystemColumn(n.Name) != nil && b.hasSystemColumns(old) {
			panic(errorAt(n.Location, pgerr.FeatureNotSupported, `cannot assign to system column "%s"`, n.Name))
		}
		t := findTarget(table, n.Name, n.Indirection, n.Location)
		if slices.ContainsFunc(targets, t.overlaps) {
			panic(pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, t.Name))
		}
		checkUpdate(t, values[i])
		b.demand(table.OID, acl.Update, t.Number)
		b.assigned = append(b.assigned, catalog.Ref{OID: table.OID, Column: t.Number})
		targets, row[t.index] = append(targets, t), b.assign(t, row[t.index], values[i])
	}
	return row, shared
}

// multipleValues binds the right side of SET (a, b) = ...
func (b *Binder) multipleValues(shared *sharing, n *pg.MultiAssignRef) (values []*expr.Expr) {
	var at int32
	switch row, link := n.Source.GetRowExpr(), n.Source.GetSubLink(); {
	case row != nil:
		values, at = b.assignedList(row.Args), row.Location
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		values, at = expressions(b.allFields(shared.add(b.rowQuery(link)))), link.Location
	default:
		panic(errorAt(parse.Location(n.Source), pgerr.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression"))
	}
	if len(values) != int(n.Ncolumns) {
		panic(errorAt(at, pgerr.SyntaxError, "number of columns does not match number of values"))
	}
	return values
}

// rewritten defines the rows that an UPDATE or DELETE yields, and gives them the name of those scanned.
func (b *Binder) rewritten(write *expr.Write, scanned *item, alias *pg.Alias) *item {
	s := b.scope
	s.items = slices.DeleteFunc(s.items, func(it *item) bool { return it == scanned })
	s.visible[0].item = b.defineObject(&write.Relation, scanned.object, alias)
	s.visible[0].isWritten = true
	return s.visible[0].item
}

// returning completes a statement, given the row before and after it; nil where there is none.
func (b *Binder) returning(write *expr.Write, before, after *item, nodes []*pg.Node) *expr.Query {
	if nodes == nil {
		return b.throughViews(&expr.Query{From: write})
	}
	rowType := cmp.Or(before, after).rowType
	b.scope.addVersion("old", before, rowType)
	b.scope.addVersion("new", after, rowType)
	return b.throughViews(&expr.Query{From: write, Outputs: b.targets(returningClause, nodes)})
}

// addVersion makes a version of the row visible by name, unless the name is taken.
func (s *scope) addVersion(name string, version *item, rowType *types.Type) {
	if slices.ContainsFunc(s.visible, func(e entry) bool { return e.byName && e.name == name }) {
		return
	}
	renamed := &item{rowType: rowType, isAbsent: true}
	if version != nil {
		*renamed = *version
	} else {
		renamed.columns = lists.Map(rowType.Fields, func(f types.Field) column {
			return column{name: f.Name, value: withTypmod(null(f.Type), f.Typmod)}
		})
	}
	renamed.name, renamed.aliased = name, true
	s.visible = append(s.visible, entry{item: renamed, byName: true})
}
