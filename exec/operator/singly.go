package operator

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

func callsUserCode(node plan.Node) bool {
	isVolatileUserCall := func(e *expr.Expr) bool { return e.Func != nil && e.Func.OID != 0 && e.Func.Volatility == expr.Volatile }
	return anyExpression(node, func(e *expr.Expr) bool { return e.Contains(isVolatileUserCall) })
}

// source returns the operator for the rows to write.
func (w *tableWriter) source(b builder) operator {
	if w.singly {
		return &oneByOne{operator: b.stopping().build(w.node.Input)}
	}
	return b.build(w.node.Input)
}

// oneByOne cuts batches into single rows.
type oneByOne struct {
	operator
	pending, out types.Batch
}

func (o *oneByOne) Open() error {
	o.pending.Rows = nil
	return o.operator.Open()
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
