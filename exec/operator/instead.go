package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// instead is a write to a view. It stores nothing, and gives each row to the view's triggers.
type instead struct {
	tableWriter
	old, fresh *eval.List
	out        types.Batch
}

func (b builder) instead(node *plan.Write) operator {
	w := &instead{tableWriter: tableWriter{builder: b.draining(), node: node, table: node.Table, singly: true}}
	w.input, w.old, w.fresh = w.source(w.builder), b.compileList(node.Old, node.Input), b.compileList(node.Values, node.Input)
	return w
}

func (w *instead) Next() (*types.Batch, error) {
	for {
		row, err := pull(w.Env, w.input)
		if row == nil || err != nil {
			return nil, err
		}
		done, err := w.hand(row)
		if err != nil {
			return nil, err
		}
		if done || w.Stream != nil { // COPY counts every row
			w.count(1)
		}
		if done {
			return &w.out, nil
		}
	}
}

// hand calls the triggers for a batch of one row, and reports whether they have dealt with it.
func (w *instead) hand(row *types.Batch) (bool, error) {
	old, err := w.old.Eval(row)
	if err != nil {
		return false, err
	}
	fresh, err := w.fresh.Eval(row)
	if err != nil {
		return false, err
	}
	w.out = types.Batch{Columns: slices.Concat(row.Columns, fresh), Rows: row.Rows}
	at, shown := int(row.Rows[0]), types.Batch{Columns: w.out.Columns[len(row.Columns):], Rows: row.Rows}
	done, err := w.fireBefore(after.Change{
		Table: w.table, Kind: w.node.Kind, New: shown, Old: func(position int) *types.Column { return old[position].Clone(at, at+1) },
	})
	return len(done) > 0, err
}
