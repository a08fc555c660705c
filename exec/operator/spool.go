package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// spool keeps the rows of its input, as far as any reader has asked for them, until an outer
// variable that they depend on is bound anew.
type spool struct {
	input operator
	watch eval.Watch
	kept  *table
	ended bool
	err   error // is kept too, as the input cannot be asked again

	outer []*eval.Variable // of a CTE
}

// sharedSpool returns the spool that all the readers of a CTE use.
func (b builder) sharedSpool(cte *plan.Shared) *spool {
	var outer []*eval.Variable
	for _, v := range cte.Outer {
		outer = append(outer, b.scope.Use(v))
	}
	// Where a subplan occurs twice, each occurrence has variables, and so CTEs, of its own.
	if s := b.shared[cte]; s != nil && slices.Equal(s.outer, outer) {
		return s
	}
	mark := b.scope.Mark()
	s := &spool{input: b.build(cte.Root), kept: b.newTable(layoutOf(cte.Root)), outer: outer}
	s.watch = b.scope.Since(mark)
	put(&b.shared, cte, s)
	return s
}

// replayable is build for an input that is read again whenever its consumer is. If that would only
// repeat work, because the consumer is correlated and the input is not, its rows are kept.
func (b builder) replayable(node plan.Node, correlated bool) operator {
	mark := b.scope.Mark()
	op := b.build(node)
	watch := b.scope.Since(mark)
	switch node.(type) {
	case *plan.Scan, *plan.SharedScan:
		return op
	}
	if !correlated || watch.Correlated() || watch.Volatile {
		return op
	}
	return b.reader(&spool{input: op, watch: watch, kept: b.newTable(layoutOf(node))})
}

// fill reads until n rows are kept, or there are no more.
func (s *spool) fill(n int) error {
	if s.watch.Stale() {
		s.watch.Refresh()
		s.kept.clear()
		s.ended, s.err = false, s.input.Open()
	}
	for s.err == nil && !s.ended && s.kept.rows < n {
		var batch *types.Batch
		batch, s.err = pull(s.kept.env, s.input)
		if s.ended = batch == nil; !s.ended {
			s.err = s.kept.add(batch.Columns, batch.Rows)
		}
	}
	return s.err
}

// reader returns an operator for the rows of s. If all are wanted, it joins small batches, such as
// the rounds of a recursion, unless that would move side effects ahead of those of the consumer.
func (b builder) reader(s *spool) operator {
	if b.mayStop || s.watch.Volatile {
		return &spoolReader{spool: s, stride: 1}
	}
	return &spoolReader{spool: s, stride: types.BatchSize}
}

type spoolReader struct {
	spool  *spool
	stride int
	batcher
}

func (r *spoolReader) Open() error {
	r.position = 0
	return nil
}

func (r *spoolReader) Next() (*types.Batch, error) {
	// The rows before a fault come first, as the consumer may find an earlier one in them.
	if err := r.spool.fill(r.position + r.stride); err != nil && r.position >= r.spool.kept.rows {
		return nil, err
	}
	return r.next(r.spool.kept.columns, r.spool.kept.rows), nil
}
