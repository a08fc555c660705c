package edit

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// eachBatch calls visit with the newest rows of a stored table, in the order of their insertion.
func (ed *Editor) eachBatch(table *catalog.Table, visit func(*types.Batch) error) error {
	parts := ed.Tx.Newest().Table(table.OID).Parts()
	places := make([]storage.Place, 0, parts.Live())
	for i, part := range parts {
		for row := range part.Len() {
			if !part.IsDeleted(row) {
				places = append(places, storage.Place{Part: i, Row: row})
			}
		}
	}
	slices.SortFunc(places, func(a, b storage.Place) int {
		return cmp.Compare(parts[a.Part].Ordinals[a.Row], parts[b.Part].Ordinals[b.Row])
	})
	for some := range slices.Chunk(places, types.BatchSize) {
		if err := ed.Functions.Interrupted(); err != nil {
			return err
		}
		batch := types.Batch{Rows: types.FirstRows(len(some))}
		for position := range table.Columns {
			column := table.Columns[position].Type.NewColumn(len(some))
			parts.Gather(position, column, some)
			batch.Columns = append(batch.Columns, column)
		}
		if err := visit(&batch); err != nil {
			return err
		}
	}
	return nil
}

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

// CopyRows gives a private table, in place of its rows, what convert makes of those of its stored
// version.
func (ed *Editor) CopyRows(old, table *catalog.Table, convert func(*types.Batch) ([]*types.Column, error)) error {
	ed.Empty(table)
	insert := ed.Inserter(table)
	return ed.eachBatch(old, func(batch *types.Batch) (err error) {
		if batch.Columns, err = convert(batch); err != nil {
			return err
		}
		return insert(batch)
	})
}
