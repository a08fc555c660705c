package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

var policyClause = &clause{name: "policy expressions", stored: true}

// Policy binds a condition on the Vars of a table, and on row for all of them.
func (b *Binder) Policy(node *pg.Node, table *catalog.Table, row *expr.Expr) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	b.collateColumns(table.Vars(), table.Columns)
	it := b.newItem(table.Name.Name, table.Vars())
	for i, column := range table.Columns {
		it.columns[i].name = column.Name
	}
	it.object, it.relation, it.rowType = table, &expr.Relation{Row: row}, table.RowType
	b.scope.visible = it.inFull()
	if e = b.condition(policyClause, node, "POLICY"); it.relation.System != nil {
		return nil, pgerr.Unsupported("a system column in a policy")
	}
	return e, nil
}

// readsTarget reports whether a write uses any value of the rows that it changes or stores.
func (b *Binder) readsTarget(write *expr.Write) bool {
	isUsed := func(v *expr.Expr) bool { return b.origins[v.ID] != nil }
	reads := func(r *expr.Relation) bool {
		return r.Row != nil || r.System != nil || slices.ContainsFunc(r.Columns, isUsed)
	}
	return reads(&write.Relation) || write.Target != nil && reads(&write.Target.Relation) || write.Conflict != nil && write.Conflict.Index != 0
}
