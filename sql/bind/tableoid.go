package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// tableOIDColumn is the one system column that tables have here.
const tableOIDColumn = "tableoid"

func (it *item) hasTableOID() bool {
	_, isTable := it.object.(*catalog.Table)
	return isTable || it.object != nil && catalog.IsSystem(it.object.Identity().OID)
}

// tableOID returns the OID of an item of this level, or NULL where an outer join pads it.
func (s *scope) tableOID(it *item, at int32) *expr.Expr {
	oid := expr.NewConst(types.OIDType.Column(it.object.Identity().OID))
	if it.isPadded {
		oid = expr.New(expr.Case, oid.Type, isNull(s.useRow(it, at)), null(oid.Type), oid)
	}
	return located(oid, at)
}

// unqualifiedTableOID returns that of the one table that is visible at this level, or nil.
func (s *scope) unqualifiedTableOID(at int32) *expr.Expr {
	tables := slices.DeleteFunc(slices.Clone(s.visible), func(e entry) bool { return !e.byColumn || !e.hasTableOID() })
	switch len(tables) {
	case 0:
		return nil
	case 1:
		return s.tableOID(tables[0].item, at)
	}
	panic(ambiguousColumn(tableOIDColumn, at))
}
