package operator

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

const triggeredDataChange pgerr.Code = "27000"

// writerFor returns the writer of a node. If a user's code runs between its rows, it writes them one
// at a time, so that the code sees the rows before. So it does if the calls in its values interact.
func (b builder) writerFor(node *plan.Write) tableWriter {
	w := b.draining().tableWriter(node.Table)
	if node.Admission != nil {
		for kind, test := range node.Admission.Tests {
			put(&w.admissions, kind, w.scope.Compile(test, node.Admission.Row))
		}
	}
	w.singly = b.Observer != nil && (callsUserCode(node) || callsInteract(node.Values) || slices.ContainsFunc(node.Table.Triggers, func(t catalog.Trigger) bool {
		return t.Type&catalog.ForEachRow != 0 && t.Type&catalog.Before != 0 && t.Enabled != catalog.Disabled
	}))
	return w
}

func callsUserCode(node plan.Node) bool {
	isVolatileUserCall := func(e *expr.Expr) bool { return e.Func != nil && e.Func.OID != 0 && e.Func.Volatility == expr.Volatile }
	return anyExpression(node, func(e *expr.Expr) bool { return e.Contains(isVolatileUserCall) })
}

// source returns the operator for the rows to write.
func (w *tableWriter) source(b builder, input plan.Node) operator {
	if w.singly {
		return &oneByOne{operator: b.stopping().build(input)}
	}
	return b.build(input)
}

// oneByOne cuts batches into single rows.
type oneByOne struct {
	operator
	pending, out types.Batch
}

func (o *oneByOne) Next() (*types.Batch, error) {
	if len(o.pending.Rows) == 0 {
		batch, err := o.operator.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		o.pending = *batch
	}
	o.out, o.pending.Rows = types.Batch{Columns: o.pending.Columns, Rows: o.pending.Rows[:1]}, o.pending.Rows[1:]
	return &o.out, nil
}

// admit lets BEFORE triggers replace the columns of a row that is about to be written, and reports
// whether they let the write go on.
func (w *tableWriter) admit(kind expr.WriteKind, old storage.Locked, rows types.Batch) (bool, error) {
	if !w.singly {
		return true, nil
	}
	checkLive := func() error {
		if w.Tx.StillLive(w.table, old) {
			return nil
		}
		return pgerr.New(triggeredDataChange, "tuple to be updated was already modified by an operation triggered by the current command").
			WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
	}
	if err := checkLive(); err != nil {
		return false, err
	}
	replacement, admitted, err := w.Observer.Before(w.describe(kind, old, rows))
	if !admitted || err != nil {
		return false, err
	}
	w.replace(kind, rows, replacement)
	err = checkLive()
	return err == nil, err
}

// replace puts the fields of row, if it has any, in place of the one row of a batch.
func (w *tableWriter) replace(kind expr.WriteKind, rows types.Batch, row types.Row) {
	columns := w.replaced[kind]
	for i, field := range row.Columns {
		if i == len(columns) {
			columns = append(columns, w.table.Columns[i].Type.NewColumn(0))
			put(&w.replaced, kind, columns)
		}
		columns[i].Reset(rows.Rows.Extent())
		columns[i].Set(int(rows.Rows[0]), field, row.Index)
		rows.Columns[i] = columns[i]
	}
}
