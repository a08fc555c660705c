package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// write stores or deletes a row for each row of its input.
type write struct {
	tableWriter
	identity *eval.List // the row id and ordinal of the target
	values   *eval.List

	moved   []storage.RowID
	columns []*types.Column // of out
	out     types.Batch
}

func (b builder) write(node *plan.Write) operator {
	if node.Instead {
		return b.instead(node)
	}
	if node.Kind == expr.Merge {
		return b.merge(node)
	}
	if node.Choice != nil {
		return b.upsert(node)
	}
	w := &write{tableWriter: b.writerFor(node), values: b.compileList(node.Values, node.Input)}
	if node.Kind != expr.Insert {
		w.identity = b.compileList([]*expr.Expr{node.RowID, node.Ordinal}, node.Input)
	}
	return w
}

func (w *write) Next() (*types.Batch, error) {
	for {
		batch, err := w.nextInput()
		if batch == nil || err != nil {
			return nil, err
		}
		if err := w.process(*batch); err != nil {
			return nil, err
		}
		if w.count(len(w.out.Rows)); len(w.out.Rows) > 0 {
			return &w.out, nil
		}
	}
}

// nextInput follows the input with a second pass over the rows that others updated meanwhile, so
// that the condition and the new values are those of the newest versions. Those are locked already
// and cannot move again.
func (w *write) nextInput() (*types.Batch, error) {
	if batch, err := pull(w.Env, w.input); batch != nil || err != nil || len(w.moved) == 0 {
		return batch, err
	}
	w.input, w.moved = w.source(w.rechecking(w.node.Target, w.moved)), nil
	if err := w.input.Open(); err != nil {
		return nil, err
	}
	return pull(w.Env, w.input)
}

// process changes the table for a batch of the input, and sets out.
func (w *write) process(batch types.Batch) (err error) {
	var old storage.Locked
	if w.node.Kind != expr.Insert {
		identity, err := w.identity.Eval(&batch)
		if err != nil {
			return err
		}
		if old, err = w.lock(w.node.Kind, identity, batch.Rows); err != nil {
			return err
		}
		batch.Rows, w.moved = old.Rows, append(w.moved, old.Moved...)
	}
	if w.out = batch; len(batch.Rows) == 0 {
		return nil
	}
	var row []*types.Column
	if w.node.Kind != expr.Delete {
		if row, err = w.values.Eval(&batch); err != nil {
			return err
		}
	}
	w.columns = append(append(w.columns[:0], batch.Columns...), row...)
	row = w.columns[len(batch.Columns):] // so that out shows the generated columns
	stored := types.Batch{Columns: row, Rows: batch.Rows}
	err = w.change(w.node.Kind, &old, &stored)
	if w.out.Rows = stored.Rows; len(stored.Rows) == 0 || err != nil {
		return err
	}
	w.columns = append(w.columns, w.systemColumns(w.node.Kind, old, stored.Rows)...)
	w.out.Columns = w.columns
	return nil
}
