package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

type recursion struct {
	env           *functions.Env
	initial, step operator
	round         *eval.Variable
	seen          *keyset.Set // nil for UNION ALL

	current           operator
	working, produced *table // the rows of the previous round, and of this one so far
	out               types.Batch
}

func (b builder) recursion(node *plan.Recursion) operator {
	if it := b.iteration(node); it != nil {
		return it
	}
	r := &recursion{env: b.Env, initial: b.build(node.Initial), working: b.newTable(node.Columns), produced: b.newTable(node.Columns)}
	if !node.All {
		r.seen = b.newSet(node.Columns)
	}
	put(&b.working, node.Working, r.working)
	r.round = b.scope.Declare(node.Working.Round)
	r.step = b.build(node.Step)
	b.scope.Undeclare(1)
	return r
}

func (r *recursion) Open() error {
	if r.seen != nil {
		r.seen.Clear()
	}
	r.produced.clear()
	r.current = r.initial
	return r.initial.Open()
}

func (r *recursion) Next() (*types.Batch, error) {
	for {
		batch, err := narrow(r.env, r.current, &r.out, r.keep)
		if batch != nil || err != nil || r.produced.rows == 0 {
			return batch, err
		}
		*r.working, *r.produced = *r.produced, *r.working
		r.produced.clear()
		r.round.Touch()
		r.current = r.step
		if err := r.step.Open(); err != nil {
			return nil, err
		}
	}
}

func (r *recursion) keep(batch *types.Batch) (rows types.Selection, err error) {
	if rows = batch.Rows; r.seen != nil {
		if _, rows, err = r.seen.Add(batch.Columns, rows); err != nil {
			return nil, err
		}
	}
	return rows, r.produced.add(batch.Columns, rows)
}

type workingScan struct {
	table *table
	batcher
}

func (b builder) workingScan(node *plan.WorkingScan) operator {
	b.scope.Use(node.Working.Round)
	return &workingScan{table: b.working[node.Working]}
}

func (w *workingScan) Open() error {
	w.position = 0
	return nil
}

func (w *workingScan) Next() (*types.Batch, error) { return w.next(w.table.columns, w.table.rows), nil }
