package scope

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/storage/catalog"
)

// HasSystemColumns reports whether the item is rows of a table. Many system tables are views here.
func (set *Set) HasSystemColumns(it *Item) bool {
	if it.Object == nil || it.IsProposed {
		return false
	}
	oid := it.Object.Identity().OID
	_, isTable := set.names.Env.Catalog.ByOID(oid).(*catalog.Table)
	return isTable || catalog.IsSystem(oid)
}

// SystemColumn returns a reference to a system column of an item of this level, or nil.
func (l *Level) SystemColumn(it *Item, name string, at int32) *expr.Expr {
	def := catalog.SystemColumn(name)
	switch {
	case def != nil && it.isAbsent:
		return build.Null(def.Type)
	case def == nil || !l.set.HasSystemColumns(it):
		return nil
	case def.Number == catalog.TableOID:
		return l.tableOID(it, at)
	case def.Number == catalog.CMin || def.Number == catalog.CMax || it.Relation == nil:
		panic(pgerr.Unsupported("system column " + name).At(at))
	case catalog.IsSystem(it.Object.Identity().OID):
		panic(pgerr.Unsupported("system column " + name + " of a system relation").At(at))
	case def.Number == catalog.XMax && !it.IsWritten: // a reader does not see who deletes or locks a row
		panic(pgerr.Unsupported("system column xmax, other than of the row that RETURNING yields,").At(at))
	}
	v := SystemVar(it.Relation, def.Field)
	return l.Use(&Column{Name: name, Value: v, Item: it, Table: it.Object.Identity().OID, Number: def.Number}, at)
}

// SystemVar returns the variable for a system column of r, which it defines on first use.
func SystemVar(r *expr.Relation, column types.Field) *expr.Expr {
	if i := slices.IndexFunc(r.System, func(v *expr.Expr) bool { return v.Name == column.Name }); i >= 0 {
		return r.System[i]
	}
	r.System = append(r.System, expr.NewVar(column.Name, column.Type, column.Typmod))
	return r.System[len(r.System)-1]
}

// tableOID returns the OID of an item of this level, or NULL where an outer join pads it.
func (l *Level) tableOID(it *Item, at int32) *expr.Expr {
	l.set.names.Demand(it.Object.Identity().OID, acl.Select, catalog.TableOID)
	oid := expr.NewConst(types.OIDType.Column(it.Object.Identity().OID))
	if it.IsPadded {
		oid = expr.New(expr.Case, oid.Type, expr.NewIsNull(l.UseRow(it, at)), build.Null(oid.Type), oid)
	}
	return oid.At(at)
}

// unqualifiedSystemColumn returns that of the one table that is visible at this level, or nil.
func (l *Level) unqualifiedSystemColumn(name string, at int32) *expr.Expr {
	if catalog.SystemColumn(name) == nil {
		return nil
	}
	tables := slices.DeleteFunc(slices.Clone(l.Visible), func(e Entry) bool { return !e.ByColumn || !l.set.HasSystemColumns(e.Item) })
	switch len(tables) {
	case 0:
		return nil
	case 1:
		tables[0].checkAllowed(at)
		return l.SystemColumn(tables[0].Item, name, at)
	}
	panic(ambiguousColumn(name, at))
}
