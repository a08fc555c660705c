package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// hasSystemColumns reports whether the item is rows of a table. Many system tables are views here.
func (b *Binder) hasSystemColumns(it *item) bool {
	if it.object == nil || it.isProposed {
		return false
	}
	oid := it.object.Identity().OID
	_, isTable := b.env.Catalog.ByOID(oid).(*catalog.Table)
	return isTable || catalog.IsSystem(oid)
}

// systemColumn returns a reference to a system column of an item of this level, or nil.
func (s *scope) systemColumn(it *item, name string, at int32) *expr.Expr {
	def := catalog.SystemColumn(name)
	switch {
	case def != nil && it.isAbsent:
		return null(def.Type)
	case def == nil || !s.binder.hasSystemColumns(it):
		return nil
	case def.Number == catalog.TableOID:
		return s.tableOID(it, at)
	case def.Number == catalog.CMin || def.Number == catalog.CMax || it.relation == nil:
		panic(unsupported(at, "system column "+name))
	case catalog.IsSystem(it.object.Identity().OID):
		panic(unsupported(at, "system column "+name+" of a system relation"))
	case def.Number == catalog.XMax && !it.isWritten: // a reader does not see who deletes or locks a row
		panic(unsupported(at, "system column xmax, other than of the row that RETURNING yields,"))
	}
	v := systemVar(it.relation, def.Field)
	return s.use(&column{name: name, value: v, item: it, table: it.object.Identity().OID, number: def.Number}, at)
}

// systemVar returns the variable for a system column of r, which it defines on first use.
func systemVar(r *expr.Relation, column types.Field) *expr.Expr {
	if i := slices.IndexFunc(r.System, func(v *expr.Expr) bool { return v.Name == column.Name }); i >= 0 {
		return r.System[i]
	}
	r.System = append(r.System, expr.NewVar(column.Name, column.Type, column.Typmod))
	return r.System[len(r.System)-1]
}

// tableOID returns the OID of an item of this level, or NULL where an outer join pads it.
func (s *scope) tableOID(it *item, at int32) *expr.Expr {
	s.binder.demand(it.object.Identity().OID, acl.Select, catalog.TableOID)
	oid := expr.NewConst(types.OIDType.Column(it.object.Identity().OID))
	if it.isPadded {
		oid = expr.New(expr.Case, oid.Type, expr.NewIsNull(s.useRow(it, at)), null(oid.Type), oid)
	}
	return located(oid, at)
}

// unqualifiedSystemColumn returns that of the one table that is visible at this level, or nil.
func (s *scope) unqualifiedSystemColumn(name string, at int32) *expr.Expr {
	if catalog.SystemColumn(name) == nil {
		return nil
	}
	tables := slices.DeleteFunc(slices.Clone(s.visible), func(e entry) bool { return !e.byColumn || !s.binder.hasSystemColumns(e.item) })
	switch len(tables) {
	case 0:
		return nil
	case 1:
		tables[0].checkAllowed(at)
		return s.systemColumn(tables[0].item, name, at)
	}
	panic(ambiguousColumn(name, at))
}
