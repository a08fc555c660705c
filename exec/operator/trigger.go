package operator

import (
	"bytes"
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
)

// admit lets BEFORE triggers replace the columns of rows that are about to be written. It narrows old
// and rows to those that the triggers let go on, before any that has failed.
func (w *tableWriter) admit(kind expr.WriteKind, old *storage.Locked, rows *types.Batch) error {
	if !w.singly && !w.triggered {
		return nil
	}
	if err := w.checkLive(*old); err != nil {
		rows.Rows = nil
		return err
	}
	var fault error
	rows.Rows, fault = w.fireBefore(w.describe(kind, *old, *rows))
	*old = old.Only(rows.Rows)
	if err := w.checkLive(*old); err != nil {
		rows.Rows = nil
		return err
	}
	return fault
}

// fireBefore puts what triggers return in place of the new columns of a change, and returns the rows
// that they have let through.
func (w *tableWriter) fireBefore(change after.Change) (types.Selection, error) {
	rows := change.New.Rows
	columns, admitted := w.replacements(change.Kind, rows.Extent()), make(types.Selection, 0, len(rows))
	fired, err := w.Observer.Before(change, func(k int, replacement types.Row) {
		admitted = append(admitted, rows[k])
		for i, field := range replacement.Columns {
			columns[i].Set(int(rows[k]), field, replacement.Index)
		}
	})
	if change.Kind == expr.Update {
		w.untouched.Bulky = slices.DeleteFunc(slices.Clone(w.node.Untouched.Bulky), func(i int) bool {
			return fired && !areIdentical(change.New.Columns[i], columns[i], admitted)
		})
	}
	if !fired {
		return rows, nil
	}
	if change.Kind != expr.Delete {
		copy(change.New.Columns, columns)
	}
	return admitted, err
}

// areIdentical reports whether two columns would store the same bytes for the given rows.
func areIdentical(a, b *types.Column, rows types.Selection) bool {
	var x, y []byte
	for row := range rows.All() {
		if x, y = a.Clone(row, row+1).AppendStored(x[:0]), b.Clone(row, row+1).AppendStored(y[:0]); !bytes.Equal(x, y) {
			return false
		}
	}
	return true
}

func (w *tableWriter) checkLive(old storage.Locked) error {
	if len(w.Tx.StillLive(w.table, old).Rows) == len(old.Rows) {
		return nil
	}
	return pgerr.New(pgerr.TriggeredDataChangeViolation, "tuple to be updated was already modified by an operation triggered by the current command").
		WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}

// replacements returns columns of the given length for what triggers return.
func (w *tableWriter) replacements(kind expr.WriteKind, length int) []*types.Column {
	if w.replaced[kind] == nil {
		put(&w.replaced, kind, newColumns(w.table.Vars()))
	}
	for _, c := range w.replaced[kind] {
		c.Reset(length)
	}
	return w.replaced[kind]
}
