package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

type values struct {
	tuples [][]*expr.Expr
	scope  *eval.Scope
	// computed holds the cells that are neither constants nor parameters, which most are.
	computed map[*expr.Expr]*eval.Expr
	pace     pace
	position int
	out      types.Batch
}

func (b builder) values(node *plan.Values) operator {
	v := &values{tuples: node.Tuples, scope: &b.scope}
	v.out.Columns = newColumns(node.Columns)
	mark := b.scope.Mark()
	for _, tuple := range node.Tuples {
		for _, e := range tuple {
			if e.Kind != expr.Const && e.Kind != expr.Param && v.computed[e] == nil {
				put(&v.computed, e, b.compile(e, nil))
			}
		}
	}
	v.pace = b.pace(b.scope.Since(mark).Volatile)
	return v
}

func (v *values) Open() error {
	v.position = 0
	v.pace.restart()
	return nil
}

func (v *values) Next() (*types.Batch, error) {
	n := min(v.pace.next(), len(v.tuples)-v.position)
	if n == 0 {
		return nil, nil
	}
	resetColumns(v.out.Columns)
	for _, tuple := range v.tuples[v.position:][:n] {
		for i, e := range tuple {
			value, err := v.cell(e)
			if err != nil {
				return nil, err
			}
			v.out.Columns[i].AppendRow(value, 0)
		}
	}
	v.position += n
	v.out.Rows = types.FirstRows(n)
	return &v.out, nil
}

func (v *values) cell(e *expr.Expr) (*types.Column, error) {
	switch e.Kind {
	case expr.Const:
		return e.Value, nil
	case expr.Param:
		return v.scope.Params[e.Index], nil
	}
	return v.computed[e].Value()
}

// stream yields the rows that the client sends.
type stream func() (*types.Batch, error)

func (stream) Open() error { return nil }

func (s stream) Next() (*types.Batch, error) { return s() }
