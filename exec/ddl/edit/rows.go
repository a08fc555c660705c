package edit

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// FailIfAny returns fault if a condition on the Vars of a stored table is true of any row.
func (ed *Editor) FailIfAny(table *catalog.Table, condition *expr.Expr, fault *pgerr.Error) error {
	fault.Schema, fault.Table = table.Name.Schema, table.Name.Name
	test := (&eval.Scope{Env: ed.Functions}).Compile(condition, table.Vars())
	parts := ed.Tx.Newest().Table(table.OID).Parts()
	return parts.Scan(ed.Functions.Ctx, table, table.ColumnsIn(condition), func(_ storage.Part, _ int, batch types.Batch) error {
		rows, err := test.Select(&batch)
		if len(rows) > 0 {
			return fault
		}
		return cmp.Or(err, ed.Functions.Interrupted())
	})
}

// Empty takes the rows from a private table.
func (ed *Editor) Empty(table *catalog.Table) {
	table.Storage, table.Converted = ed.Tx.NewOID(), false
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
}

// Inserter returns a function that adds rows to a private table without regard to its constraints.
// The table must be stored afterwards.
func (ed *Editor) Inserter(table *catalog.Table) func(*types.Batch) error {
	bare := &catalog.Table{Ident: table.Ident, Storage: table.Storage, Columns: slices.Clone(table.Columns), RowType: table.RowType}
	return func(batch *types.Batch) error { return ed.Tx.Insert(ed.Functions.Ctx, bare, batch.Columns, batch.Rows) }
}

// Rewrite gives a private table, in place of its rows, those of its stored version with some columns computed
// anew. The indexes on the others keep their entries. The table must be stored afterwards.
func (ed *Editor) Rewrite(old, table *catalog.Table, how storage.Rewriting) error {
	ed.Empty(table)
	for _, index := range table.Indexes {
		if slices.ContainsFunc(table.IndexedColumns(index), func(position int) bool { return slices.Contains(how.Writes, position) }) {
			index.Storage = ed.Tx.NewOID()
		}
	}
	compute := how.Compute
	how.Compute = func(k int, rows *types.Batch) (*types.Column, error) {
		values, err := compute(k, rows)
		return values, cmp.Or(err, ed.Functions.Interrupted())
	}
	return ed.Tx.Rewrite(ed.Functions.Ctx, old, tree.Shell(table), how)
}
