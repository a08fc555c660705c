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
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// tableWriter is the one way by which INSERT, UPDATE, DELETE and MERGE change a table.
type tableWriter struct {
	builder
	node        *plan.Write
	input       operator
	table       *catalog.Table
	generated   generated
	constraints *constraints
	singly      bool // each batch is one row
	triggered   bool // the table has a BEFORE ROW trigger
	// replaced holds what triggers return. An upsert needs the row to insert while it updates.
	replaced   map[expr.WriteKind][]*types.Column
	admissions map[expr.WriteKind]*eval.Expr // the tests of a plan.Admission
	untouched  storage.Untouched             // by its updates

	described storage.Locked // the old rows of the latest after.Change, which readOld reads
	readOld   func(position int) *types.Column
}

// writerFor returns the writer of a node. If a user's code runs between its rows, it writes them one
// at a time, so that the code sees the rows before. So it does if the calls in its values interact.
func (b builder) writerFor(node *plan.Write) tableWriter {
	table := node.Table
	w := tableWriter{builder: b.draining(), node: node, table: table, generated: b.generated(table), constraints: b.constraints(table)}
	w.constraints.unread = node.Untouched.Unread
	for i := range w.generated {
		if slices.Contains(node.Untouched.Columns, i) {
			w.generated[i] = nil
		}
	}
	if node.Admission != nil {
		for kind, test := range node.Admission.Tests {
			put(&w.admissions, kind, w.scope.Compile(test, node.Admission.Row))
		}
	}
	w.triggered = b.Observer != nil && slices.ContainsFunc(table.Triggers, func(t catalog.Trigger) bool {
		return t.Type&catalog.ForEachRow != 0 && t.Type&catalog.Before != 0 && t.Enabled != catalog.Disabled
	})
	w.singly = b.Observer != nil && (callsUserCode(node) || callsInteract(node.Values)) ||
		w.triggered && (node.Choice != nil || b.Observer.Watches(table, node.Kind))
	if !w.triggered {
		w.untouched = node.Untouched.Untouched
	}
	w.input = w.source(w.builder)
	return w
}

func (w *tableWriter) Open() error { return w.input.Open() }

// change takes rows through their BEFORE triggers, constraints and the table. It narrows old and rows to those
// that the triggers let go on.
func (w *tableWriter) change(kind expr.WriteKind, old *storage.Locked, rows *types.Batch) error {
	if kind == expr.Update && len(w.plan.Writes) > 0 && !w.singly {
		// The new values may have read a CTE that has changed these very rows. Then its change stands.
		if *old = w.Tx.StillLive(w.table, *old); len(old.Rows) < len(rows.Rows) && w.node.Kind == expr.Merge {
			return mergedTwice()
		}
		if rows.Rows = old.Rows; len(rows.Rows) == 0 {
			return nil
		}
	}
	fault := w.admit(kind, old, rows)
	if len(rows.Rows) == 0 {
		return fault
	}
	return cmp.Or(w.apply(kind, *old, *rows), fault)
}

// count adds rows to the command tag, unless the node is in a CTE.
func (w *tableWriter) count(rows int) {
	if w.node == w.plan.Write {
		w.written += int64(rows)
	}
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
	if len(w.constraints.unread) > 0 {
		w.constraints.readOld = w.describe(kind, old, rows).Old
	}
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
		if err := w.checkLive(old); err != nil { // as any function since Lock may have written
			return nil, err
		}
		if err := w.report(kind, old, rows); err != nil {
			return nil, err
		}
		return rows.Rows, w.Tx.Update(w.Env.Ctx, w.table, old, rows.Columns, w.untouched)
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
	if w.described = old; w.readOld == nil {
		w.readOld = func(position int) *types.Column { return w.Tx.Read(w.table, w.described, position) }
	}
	return after.Change{Table: w.table, Kind: kind, New: rows, Old: w.readOld}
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
