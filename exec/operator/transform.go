package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// pace is how many rows to work on at once. Where the consumer may stop early, it starts at one and
// doubles, so that at most half of the work is wasted; and none if the work has side effects.
type pace struct{ first, most, size int }

var singleRows = pace{first: 1, most: 1}

func (b builder) pace(volatile bool) pace {
	switch {
	case !b.mayStop:
		return pace{first: types.BatchSize, most: types.BatchSize}
	case volatile:
		return singleRows
	}
	return pace{first: 1, most: types.BatchSize}
}

func (p *pace) restart() { p.size = p.first }

func (p *pace) next() int {
	size := p.size
	p.size = min(2*size, p.most)
	return size
}

// transform applies a function of each row to its input. It fails as if it worked row by row: when
// a batch fails, it yields the rows before the first bad one, which may be all that are wanted.
type transform struct {
	env      *functions.Env
	input    operator
	apply    func(in, out *types.Batch) error
	volatile bool // a row must not be tried twice
	pace     pace

	part, out types.Batch
	pending   types.Selection // of the columns of part
	failure   error           // of the pending rows as a whole
}

// transform returns the operator that runs apply, whose expressions were compiled after mark.
func (b builder) transform(input plan.Node, mark eval.Mark, apply func(in, out *types.Batch) error) *transform {
	uses := b.scope.Since(mark)
	return &transform{
		env: b.Env, input: b.replayable(input, uses.Correlated()), apply: apply,
		volatile: uses.Volatile, pace: b.pace(uses.Volatile),
	}
}

func (t *transform) Open() error {
	t.pending, t.failure = nil, nil
	t.pace.restart()
	return t.input.Open()
}

func (t *transform) Next() (*types.Batch, error) {
	for {
		if len(t.pending) == 0 {
			if t.failure != nil {
				return nil, t.failure
			}
			batch, err := t.input.Next()
			if batch == nil || err != nil {
				return nil, err
			}
			t.part.Columns, t.pending = batch.Columns, batch.Rows
		}
		n := 1
		if t.failure == nil {
			n = min(t.pace.next(), len(t.pending))
		}
		t.part.Rows = t.pending[:n]
		if err := t.apply(&t.part, &t.out); err != nil {
			if n == 1 || t.volatile || t.env.Interrupted() != nil {
				return nil, err
			}
			t.pending, t.failure = t.part.Rows, err
			continue
		}
		if t.pending = t.pending[n:]; n > 1 || len(t.out.Rows) == 0 { // or else the consumer's poll will do
			if err := t.env.Interrupted(); err != nil {
				return nil, err
			}
		}
		if len(t.out.Rows) > 0 {
			return &t.out, nil
		}
	}
}
