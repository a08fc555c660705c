package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
)

var policyClause = &scope.Clause{Name: "policy expressions", Stored: true}

// Policy binds a condition on the Vars of a table, and on row for all of them.
func (b *Binder) Policy(node *pg.Node, table *catalog.Table, row *expr.Expr) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	b.collations.NoteColumns(table.Vars(), table.Columns)
	it := b.scope.NewItem(table.Name.Name, table.Vars())
	for i, column := range table.Columns {
		it.Columns[i].Name = column.Name
	}
	it.Object, it.Relation, it.RowType = table, &expr.Relation{Row: row}, table.RowType
	b.scope.Visible = it.InFull()
	if e = b.condition(policyClause, node, "POLICY"); it.Relation.System != nil {
		return nil, pgerr.Unsupported("a system column in a policy")
	}
	return e, nil
}

// readsTarget reports whether a write uses any value of the rows that it changes or stores.
func (b *writeBinder) readsTarget(write *expr.Write) bool {
	isUsed := func(v *expr.Expr) bool { return b.scopes.Origin(v) != nil }
	reads := func(r *expr.Relation) bool {
		return r.Row != nil || r.System != nil || slices.ContainsFunc(r.Columns, isUsed)
	}
	return reads(&write.Relation) || write.Target != nil && reads(&write.Target.Relation) || write.Conflict != nil && write.Conflict.Index != 0
}
