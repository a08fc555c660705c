package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// CopyFrom binds COPY table FROM as a write of the rows of a stream, and returns the copied columns.
// Under the DEFAULT option the stream also has a boolean for each, which is true for the marker.
func (b *Binder) CopyFrom(n *pg.CopyStmt) (q *expr.Query, fields []types.Field, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	table := b.copiedTable(n.Relation, "to", "To enable copying to a view, provide an INSTEAD OF INSERT trigger.")
	write, stream := newInsert(table), &expr.Stream{Relation: expr.Relation{Alias: table.Name.Name}}
	b.names.Demand(table.OID, acl.Insert)
	for _, t := range copyTargets(table, n.Attlist) {
		b.names.Demand(table.OID, acl.Insert, t.Number)
		v := expr.NewVar(t.Name, t.Type, t.Typmod)
		fields, stream.Columns, write.Values[t.index] = append(fields, t.Field), append(stream.Columns, v), b.casts.Validated(v)
	}
	if slices.ContainsFunc(n.Options, func(o *pg.Node) bool { return o.GetDefElem().Defname == "default" }) {
		for _, t := range copyTargets(table, n.Attlist) {
			marked := expr.NewVar("", types.Bool.Type, types.NoTypmod)
			stream.Columns, write.Values[t.index] = append(stream.Columns, marked), b.defaultWhere(marked, t.Column, write.Values[t.index])
		}
	}
	b.casts.FillDefaults(write, table)
	row := b.scope.NewItem(table.Name.Name, write.Values)
	for i, c := range table.Columns {
		row.Columns[i].Name = c.Name
	}
	b.scope.Visible = row.InFull()
	write.Input, write.Where = stream, b.condition(copyClause, n.WhereClause, "WHERE")
	b.defineObject(&write.Relation, table, nil)
	return &expr.Query{From: write}, fields, nil
}

// defaultWhere returns the column's default where the input is marked so, and otherwise value.
func (b *writeBinder) defaultWhere(marked *expr.Expr, column *catalog.Column, value *expr.Expr) *expr.Expr {
	if column.Default != nil || column.Type.Base != nil {
		return expr.New(expr.Case, value.Type, marked, b.casts.DefaultOf(column), value)
	}
	e := expr.New(expr.Require, value.Type, value, expr.New(expr.Not, marked.Type, marked))
	e.Failure = pgerr.New(pgerr.BadCopyFileFormat, "unexpected default marker in COPY data").WithDetail(`Column "%s" has no default value.`, column.Name)
	return e
}

// CopyTo binds the query whose rows COPY TO sends.
func (b *Binder) CopyTo(n *pg.CopyStmt) (q *expr.Query, err error) {
	defer pgerr.Catch(&err)
	if n.Query != nil {
		if q = b.query(n.Query); n.Query.GetSelectStmt() == nil && len(q.Outputs) == 0 {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
		}
		return q, nil
	}
	defer b.leave(b.enter())
	table := b.copiedTable(n.Relation, "from", "Try the COPY (SELECT ...) TO variant.")
	source := &expr.Table{OID: table.OID}
	b.names.Demand(table.OID, acl.Select)
	b.defineObject(&source.Relation, table, nil)
	return &expr.Query{From: source, Outputs: lists.Map(copyTargets(table, n.Attlist), func(t target) expr.Output {
		b.names.Demand(table.OID, acl.Select, t.Number)
		return expr.Output{Name: t.Name, Expr: source.Columns[t.index]}
	})}, nil
}

func (b *writeBinder) copiedTable(name *pg.RangeVar, direction, viewHint string) *catalog.Table {
	unplaced := &pg.RangeVar{Catalogname: name.Catalogname, Schemaname: name.Schemaname, Relname: name.Relname, Location: expr.Nowhere}
	object := b.relation(unplaced)
	kind := catalog.KindOf(object)
	if table, ok := object.(*catalog.Table); ok && (kind == catalog.TableKind || direction == "from") {
		return table
	}
	if view, ok := object.(*catalog.View); ok && direction == "to" && view.Replaces(expr.Insert) {
		return view.AsTable()
	}
	if kind == catalog.IndexKind || kind == catalog.CompositeKind {
		panic(b.notReadable(unplaced))
	}
	e := pgerr.New(pgerr.WrongObjectType, `cannot copy %s %s "%s"`, direction, kind, name.Relname)
	if kind == catalog.ViewKind {
		e.Hint = viewHint
	}
	panic(e)
}
