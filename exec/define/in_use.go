package define

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// refuseIfInUse fails if a statement has changed a table that the session itself has yet to finish
// with. Locks only keep others from that.
func (d *Definer) refuseIfInUse(node *pg.Node, tag string, before *catalog.Catalog) error {
	if node.GetTruncateStmt() != nil {
		tag = "TRUNCATE"
	}
	now := d.tx.Catalog()
	inUse := func(oid types.OID, reason string) error {
		return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it %s`, tag, before.ByOID(oid).Identity().Name.Name, reason)
	}
	for _, intent := range d.portals.Intents() {
		was, is := before.ByOID(intent.OID), now.ByOID(intent.OID)
		if disturbs(node, was, is) || intent.Mode >= lock.RowExclusive && !takesSameRows(was, is) {
			return inUse(intent.OID, "is being used by active queries in this session")
		}
	}
	for _, oid := range d.tx.Deferred.Tables() {
		if was, is := before.ByOID(oid), now.ByOID(oid); disturbs(node, was, is) || !takesSameRows(was, is) {
			return inUse(oid, "has pending trigger events")
		}
	}
	return nil
}

// disturbs reports whether a statement has reshaped, emptied, indexed or dropped a table.
func disturbs(node *pg.Node, was, is catalog.Object) bool {
	if _, isTable := was.(*catalog.Table); !isTable {
		return false
	}
	switch node.Node.(type) {
	case *pg.Node_TruncateStmt, *pg.Node_AlterTableStmt, *pg.Node_IndexStmt, *pg.Node_RefreshMatViewStmt:
		return was != is
	}
	return is == nil // one that only loses a foreign key, along with the table that it refers to, stays in use
}

// takesSameRows reports whether a statement may go on writing rows that were made for an older
// definition. A change to a type can rewrite a table, and a cascade can drop its columns.
func takesSameRows(was, is catalog.Object) bool {
	old, isTable := was.(*catalog.Table)
	table, remains := is.(*catalog.Table)
	return !isTable || remains && old.Storage == table.Storage &&
		slices.EqualFunc(old.Columns, table.Columns, func(a, b catalog.Column) bool { return a.Number == b.Number })
}
