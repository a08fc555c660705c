package tables

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/sequences"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// AlterTypes changes the types of columns. Every USING clause sees the rows as they were.
func AlterTypes(ed *edit.Editor, relation catalog.Object, cmds []*pg.AlterTableCmd) error {
	private, values := tree.Shell(relation), map[int16]*expr.Expr{}
	old, isTable := relation.(*catalog.Table)
	for _, cmd := range cmds {
		column, err := depend.ColumnOf(private, cmd.Name)
		if err != nil {
			return err
		}
		if values[column.Number] != nil {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot alter type of column "%s" twice`, column.Name)
		}
		def := cmd.Def.GetColumnDef()
		fresh, err := plainColumn(ed, column.Name, def, column.Number)
		if err == nil {
			err = checkColumnType(relation, fresh)
		}
		if err == nil && isTable {
			values[column.Number], err = transform(ed, old, column, fresh.Field, def.RawDefault)
		}
		if err != nil {
			return err
		}
		if err := cmp.Or(refuseIfUsed(ed, relation, column), ed.RefuseIfStored(relation)); err != nil {
			return err
		}
		column.Field, column.Var, column.Collation = fresh.Field, fresh.Var, fresh.Collation
		column.StorageMode, column.Compression = "", ""
	}
	if !isTable {
		return ed.Store(private)
	}
	return retype(ed, private.(*catalog.Table), old, values)
}

// transform returns the new value of a column as an expression on the old row.
func transform(ed *edit.Editor, old *catalog.Table, column *catalog.Column, to types.Field, using *pg.Node) (value *expr.Expr, err error) {
	if value = column.Var; using != nil {
		if column.Generated {
			return nil, pgerr.New(pgerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
				WithDetail(`Column "%s" is a generated column.`, column.Name)
		}
		if value, err = ed.Binder.Transform(using, old); err != nil {
			return nil, err
		}
	}
	switch value, err = ed.Binder.Assign(value, to); {
	case value != nil || err != nil:
		return value, err
	case using != nil:
		return nil, pgerr.New(pgerr.DatatypeMismatch, `result of USING clause for column "%s" cannot be cast automatically to type %s`, to.Name, to.Type).
			WithHint("You might need to add an explicit cast.")
	}
	return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, to.Name, to.Type).
		WithHint(`You might need to specify "USING %s::%s".`, ident.Quote(to.Name), ed.Bind.TypeName(to.Type, to.Typmod))
}

// refuseIfUsed fails if something that cannot be bound again uses a column whose type is to change.
func refuseIfUsed(ed *edit.Editor, relation catalog.Object, column *catalog.Column) error {
	for _, other := range catalog.ColumnsOf(relation) {
		if other.Generated && other.Default.Contains(column.Var.Equal) {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a generated column").
				WithDetail(`Column "%s" is used by generated column "%s".`, column.Name, other.Name)
		}
	}
	for _, user := range ed.Users(depend.ColumnRef(relation, column.Number)) {
		if user.IsPolicy() {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used in a policy definition").
				WithDetail(`%s depends on column "%s"`, user.Describe(), column.Name)
		}
		if user.Remove == nil {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				WithDetail(`rule _RETURN on %s depends on column "%s"`, user.Describe(), column.Name)
		}
		if table, ok := user.Owner.(*catalog.Table); !ok || !slices.ContainsFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == user.ID.OID }) {
			return pgerr.Unsupported("changing the type of a column that " + user.Describe() + " uses")
		}
	}
	return nil
}

// retype makes all else in a private table follow the columns that have new types, and stores it.
func retype(ed *edit.Editor, table, old *catalog.Table, values map[int16]*expr.Expr) error {
	for i, was := range old.Columns {
		column := &table.Columns[i]
		if values[was.Number] == nil {
			continue
		}
		if err := retypeDefault(ed, table, column); err != nil {
			return err
		}
		for k, check := range table.Checks {
			if !check.Condition.Contains(was.Var.Equal) {
				continue
			}
			var err error
			table.Checks[k].Condition, err = ed.Rebind(check.Condition, func(node *pg.Node) (*expr.Expr, error) { return ed.Binder.TableCheck(node, table) })
			if err != nil {
				return err
			}
		}
	}
	if err := indexes.Retype(ed, table, old); err != nil {
		return err
	}
	return rewrite(ed, table, values)
}

func retypeDefault(ed *edit.Editor, table *catalog.Table, column *catalog.Column) (err error) {
	switch {
	case column.Default == nil:
		return nil
	case column.Identity != catalog.NoIdentity:
		if err := edit.Modify(ed, identitySequence(ed, table, column.Number), func(q *catalog.Sequence) error { return sequences.Configure(ed, q, nil, column.Type) }); err != nil {
			return err
		}
	}
	if column.Default, err = ed.Binder.Assign(unconverted(column.Default), column.Field); column.Default != nil || err != nil {
		return err
	}
	what := "default"
	if column.Generated {
		what = "generation expression"
	}
	return pgerr.New(pgerr.DatatypeMismatch, `%s for column "%s" cannot be cast automatically to type %s`, what, column.Name, column.Type)
}

// unconverted returns e without the conversions around it that were not written.
func unconverted(e *expr.Expr) *expr.Expr {
	for !e.Explicit {
		switch {
		case e.Kind == expr.Relabel, e.Kind == expr.Fit, e.Kind == expr.MapArray:
		case e.Kind == expr.Call && builtin.Of(e.Func).CastContext != 0:
		default:
			return e
		}
		e = e.Args[0]
	}
	return e
}
