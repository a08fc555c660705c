package operator

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/lock"
)

// write stores or deletes a row for each row of its input.
type write struct {
	builder
	node        *plan.Write
	input       operator
	identity    *eval.List // the row id and ordinal of the target
	values      *eval.List
	constraints *constraints

	moved []storage.RowID
	out   types.Batch
}

// recheck stands in for a Write's target with the newest versions of some of its rows.
type recheck struct {
	target *plan.Scan
	table  *storage.Table
	ids    []storage.RowID
}

func (r *recheck) locate(places []storage.Place) ([]storage.Place, error) {
	for _, id := range r.ids {
		places = r.table.Locate(places, id)
	}
	return places, nil
}

func (b builder) write(node *plan.Write) operator {
	w := &write{builder: b.draining(), node: node, values: b.compileList(node.Values, node.Input)}
	w.input = w.build(node.Input)
	if node.Kind != expr.Insert {
		w.identity = b.compileList([]*expr.Expr{node.RowID, node.Ordinal}, node.Input)
	}
	if node.Kind != expr.Delete {
		w.constraints = b.constraints(node.Table)
	}
	return w
}

func (w *write) Open() error { return w.input.Open() }

func (w *write) Next() (*types.Batch, error) {
	for {
		batch, err := w.nextInput()
		if batch == nil || err != nil {
			return nil, err
		}
		if err := w.change(*batch); err != nil {
			return nil, err
		}
		if w.node == w.plan.Write {
			w.written += int64(len(w.out.Rows))
		}
		if len(w.out.Rows) > 0 {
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
	w.recheck = &recheck{w.node.Target, w.Tx.Newest().Table(w.node.Table.OID), w.moved}
	w.input, w.moved = w.build(w.node.Input), nil
	if err := w.input.Open(); err != nil {
		return nil, err
	}
	return pull(w.Env, w.input)
}

func (w *write) change(batch types.Batch) (err error) {
	var old storage.Locked
	if w.node.Kind != expr.Insert {
		if old, err = w.lock(&batch); err != nil {
			return err
		}
		batch.Rows = old.Rows
	}
	if w.out = batch; len(batch.Rows) == 0 {
		return nil
	}
	if w.node.Kind == expr.Delete {
		w.Tx.Delete(w.node.Table, old)
		return nil
	}
	row, err := w.values.Eval(&batch)
	if err != nil {
		return err
	}
	w.out.Columns = slices.Concat(batch.Columns, row)
	// The rows before a bad one go in first, as one of them may have an earlier fault: its key.
	valid, violation := w.constraints.check(&types.Batch{Columns: row, Rows: batch.Rows})
	if w.node.Kind == expr.Insert {
		err = w.Tx.Insert(w.Env.Ctx, w.node.Table, row, batch.Rows[:valid])
	} else {
		err = w.Tx.Update(w.Env.Ctx, w.node.Table, old.First(valid), row)
	}
	if duplicate, ok := errors.AsType[*storage.DuplicateKey](err); ok {
		return w.blame(duplicate.Row, w.constraints.explain(duplicate, row))
	}
	if err == nil && violation != nil && pgerr.From(violation).Table != "" { // not a check that could not be computed
		return w.blame(int(batch.Rows[valid]), violation)
	}
	return cmp.Or(err, violation)
}

func (w *write) blame(row int, err error) error {
	if w.Blame == nil {
		return err
	}
	return w.Blame(row, err)
}

func (w *write) lock(batch *types.Batch) (storage.Locked, error) {
	identity, err := w.identity.Eval(batch)
	if err != nil {
		return storage.Locked{}, err
	}
	mode := lock.Replace
	if w.node.Kind == expr.Delete {
		mode = lock.Remove
	}
	locked, err := w.Tx.Lock(w.Env.Ctx, w.node.Table, types.Values[int64](identity[0]), types.Values[int64](identity[1]), batch.Rows, mode)
	w.moved = append(w.moved, locked.Moved...)
	return locked, err
}
