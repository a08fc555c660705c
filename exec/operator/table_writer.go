package operator

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// tableWriter is the one way by which INSERT, UPDATE, DELETE and MERGE change a table.
type tableWriter struct {
	builder
	table       *catalog.Table
	generated   generated
	constraints *constraints
	singly      bool // each batch is one row
	triggered   bool // the table has a BEFORE ROW trigger
	// replaced holds what triggers return. An upsert needs the row to insert while it updates.
	replaced   map[expr.WriteKind][]*types.Column
	admissions map[expr.WriteKind]*eval.Expr // the tests of a plan.Admission
}

func (b builder) tableWriter(table *catalog.Table) tableWriter {
	return tableWriter{builder: b, table: table, generated: b.generated(table), constraints: b.constraints(table)}
}

// lock locks rows, given their ids and ordinals, for an update or a delete.
func (w *tableWriter) lock(kind expr.WriteKind, identity []*types.Column, rows types.Selection) (storage.Locked, error) {
	mode := lock.Replace
	if kind == expr.Delete {
		mode = lock.Remove
	}
	return w.Snapshot.Lock(w.Env.Ctx, w.table, types.Values[int64](identity[0]), types.Values[int64](identity[1]), rows, mode)
}

// apply inserts rows, replaces old with them, or deletes old.
func (w *tableWriter) apply(kind expr.WriteKind, old storage.Locked, rows types.Batch) error {
	if kind == expr.Delete {
		defer w.Tx.Delete(w.table, old)
		return w.report(kind, old, types.Batch{})
	}
	// The rows before a bad one go in first, as one of them may have an earlier fault: its key.
	fault := w.prepare(kind, &rows)
	_, err := w.store(kind, old.First(min(len(old.Rows), len(rows.Rows))), rows)
	return cmp.Or(w.explain(err), fault)
}

// prepare completes and checks new rows. It cuts the batch off before the first that is bad, and returns its fault.
func (w *tableWriter) prepare(kind expr.WriteKind, rows *types.Batch) error {
	err := w.generated.complete(rows)
	if test := w.admissions[kind]; test != nil && err == nil {
		_, err = test.Select(rows)
	}
	if err != nil {
		rows.Rows = nil
		return err
	}
	all := rows.Rows
	valid, fault := w.constraints.check(rows)
	if rows.Rows = all[:valid]; fault != nil && pgerr.From(fault).Table != "" { // not a check that could not be computed
		return w.blame(int(all[valid]), fault)
	}
	return fault
}

// store writes rows that have been prepared, and returns those that it has written. An insert that
// fails with a storage.DuplicateKey has written the rows before that one.
func (w *tableWriter) store(kind expr.WriteKind, old storage.Locked, rows types.Batch) (written types.Selection, err error) {
	if err := w.Env.Store(w.Tx.HeapBytes(w.table, rows)); err != nil {
		return nil, err
	}
	if kind == expr.Update {
		if err := w.report(kind, old, rows); err != nil {
			return nil, err
		}
		return rows.Rows, w.Tx.Update(w.Env.Ctx, w.table, old, rows.Columns)
	}
	err = w.Tx.Insert(w.Env.Ctx, w.table, rows.Columns, rows.Rows)
	if duplicate, ok := errors.AsType[*storage.DuplicateKey](err); ok {
		rows.Rows = rows.Rows[:slices.Index(rows.Rows, int32(duplicate.Row))]
	}
	return rows.Rows, cmp.Or(w.report(kind, old, rows), err)
}

// report tells the observer of a change, while the old rows are still there.
func (w *tableWriter) report(kind expr.WriteKind, old storage.Locked, rows types.Batch) error {
	if w.Observer == nil {
		return nil
	}
	return w.Observer.Observe(w.describe(kind, old, rows))
}

func (w *tableWriter) describe(kind expr.WriteKind, old storage.Locked, rows types.Batch) after.Change {
	read := func(position int) *types.Column { return w.Tx.Read(w.table, old, position) }
	return after.Change{Table: w.table, Kind: kind, New: rows, Old: read}
}

// explain words an error of store for the client.
func (w *tableWriter) explain(err error) error {
	if duplicate, ok := errors.AsType[*storage.DuplicateKey](err); ok {
		return cmp.Or(w.Tx.CheckRead(w.table), w.blame(duplicate.Row, indexing.Explain(w.Env, err)))
	}
	return err
}

func (w *tableWriter) blame(row int, err error) error {
	if w.Blame == nil {
		return err
	}
	return w.Blame(row, err)
}
