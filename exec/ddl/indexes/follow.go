package indexes

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file makes indexes follow the columns that they are on.

// Copy gives a new table the indexes of another, whose columns it has by name.
func Copy(ed *edit.Editor, table, source *catalog.Table) error {
	number := func(old int16) int16 {
		return table.Columns[catalog.ColumnNamed(table.Columns, source.Columns[source.Position(old)].Name)].Number
	}
	for _, original := range source.Indexes {
		if original.Primary && table.PrimaryKey() != nil {
			return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name)
		}
		index := *original
		index.Ident, index.Keys, index.Include = catalog.Ident{}, slices.Clone(index.Keys), slices.Clone(index.Include)
		for i, key := range index.Keys {
			if index.Keys[i].Expr = OnColumnsOf(table, source, key.Expr); key.Expr == nil {
				index.Keys[i].Column = number(key.Column)
			}
		}
		for i, old := range index.Include {
			index.Include[i] = number(old)
		}
		if index.Where = OnColumnsOf(table, source, index.Where); index.Constraint != 0 {
			index.Constraint = ed.Tx.NewOID()
		}
		if err := addIndex(ed, table, &index, ""); err != nil {
			return err
		}
	}
	return nil
}

// OnColumnsOf returns an expression on the Vars of source as one on those of the same names in table.
func OnColumnsOf(table, source *catalog.Table, e *expr.Expr) *expr.Expr {
	return e.Replace(func(v *expr.Expr) *expr.Expr {
		if i := slices.IndexFunc(source.Vars(), v.Equal); i >= 0 {
			return table.Columns[catalog.ColumnNamed(table.Columns, source.Columns[i].Name)].Var
		}
		return nil
	})
}

// Retype binds again the indexes on those columns whose types differ from the ones in old.
func Retype(ed *edit.Editor, table, old *catalog.Table) error {
	for _, index := range table.Indexes {
		was := slices.IndexFunc(old.Indexes, func(other *catalog.Index) bool { return other.OID == index.OID })
		retyped := func(position int) bool {
			now := table.Position(old.Columns[position].Number)
			return now >= 0 && table.Columns[now].Var.ID != old.Columns[position].Var.ID
		}
		if was >= 0 && slices.ContainsFunc(old.IndexedColumns(old.Indexes[was]), retyped) {
			rebound := Replace(table, index.OID)
			if err := rebindIndex(ed, table, rebound); err != nil {
				return err
			}
			if !keepsKeys(table, rebound, old, old.Indexes[was]) {
				rebound.Storage = ed.Tx.NewOID()
			}
		}
	}
	return nil
}

// keepsKeys reports whether an index that has been bound again has the entries that it had, given the same values.
func keepsKeys(table *catalog.Table, index *catalog.Index, old *catalog.Table, was *catalog.Index) bool {
	return index.Where.Equal(was.Where) && slices.EqualFunc(table.KeyExprs(index), old.KeyExprs(was), func(is, had *expr.Expr) bool {
		return is.Equal(had) || is.Kind == expr.Var && had.Kind == expr.Var && ComparesAlike(is.Type, had.Type)
	})
}

// ComparesAlike reports whether a value keeps its keys when it is relabelled from one type to another.
func ComparesAlike(a, b *types.Type) bool { return classType(a) == classType(b) }

func rebindIndex(ed *edit.Editor, table *catalog.Table, index *catalog.Index) error {
	method, err := indexMethod(ed, index.Method)
	if err != nil {
		return err
	}
	if index.Where, err = rebindIndexed(ed, index.Where, func(node *pg.Node) (*expr.Expr, error) { return ed.Binder.IndexPredicate(node, table) }); err != nil {
		return err
	}
	for i := range index.Keys {
		key := &index.Keys[i]
		key.Expr, err = rebindIndexed(ed, key.Expr, func(node *pg.Node) (*expr.Expr, error) {
			e, _, err := ed.Binder.IndexKey(node, table)
			return e, err
		})
		if err != nil {
			return err
		}
		class := &pg.RangeVar{}
		if !key.ClassDefault {
			class.Relname = key.Class
		}
		if err := chooseClass(ed, key, method, table.KeyExprs(index)[i].Type, class); err != nil {
			return err
		}
	}
	return checkVectorIndex(table, index)
}

// rebindIndexed is Rebind for an expression of an index, which may be nil.
func rebindIndexed(ed *edit.Editor, e *expr.Expr, bind func(*pg.Node) (*expr.Expr, error)) (*expr.Expr, error) {
	if e == nil {
		return nil, nil
	}
	e, err := ed.Rebind(e, bind)
	if err != nil {
		return nil, err
	}
	if MayVary(e) {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "functions in index expression must be marked IMMUTABLE")
	}
	return e, nil
}
