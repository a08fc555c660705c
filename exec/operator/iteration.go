package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// iteration is a recursion that starts from few rows, and whose step makes at most one row of each, as a
// counter does. Its rounds would be batches of one. So it takes the rows from a queue, which keeps the
// order of the rounds, and computes their successors on tapes. The queue's memory is not counted, as the
// spool above holds the same rows.
type iteration struct {
	env     *functions.Env
	initial operator
	stages  []stage
	// The step reads one row from input, and leaves one in output.
	input, output []*types.Column
	pace          pace

	started bool // initial has ended
	queue   []*types.Column
	// Of the rows in queue, those before taken have been through the step, and batcher has yielded some.
	rows, taken int
	batcher
	failure error // of the row at taken
}

// stage is an expression of the step.
type stage struct {
	*eval.Tape
	holds *bool // the result, if that is a condition
}

// iteration returns nil for any other recursion.
func (b builder) iteration(node *plan.Recursion) *iteration {
	const fewRows = 8
	nodes := rowwiseNodes(node.Step, node.Working)
	if nodes == nil || !node.All || node.Initial.Info().Rows > fewRows || b.Analyze {
		return nil
	}
	it := &iteration{env: b.Env, initial: b.build(node.Initial), queue: newColumns(node.Columns)}
	for _, column := range layoutOf(nodes[0]) {
		it.input = append(it.input, column.Type.Null())
	}
	it.output = it.input
	mark := b.scope.Mark()
	for _, node := range nodes[1:] {
		it.record(&b.scope, node)
	}
	if it.pace = b.pace(false); b.scope.Since(mark).Volatile {
		it.pace = singleRows
	}
	return it
}

// rowwiseNodes returns the scan of the working table and the nodes from there up to n, if those only
// filter and project.
func rowwiseNodes(n plan.Node, working *plan.WorkingTable) (nodes []plan.Node) {
	switch n := n.(type) {
	case *plan.WorkingScan:
		if n.Working == working {
			return []plan.Node{n}
		}
	case *plan.Project:
		nodes = rowwiseNodes(n.Input, working)
	case *plan.Filter:
		if n.Gate == nil {
			nodes = rowwiseNodes(n.Input, working)
		}
	}
	if nodes == nil {
		return nil
	}
	return append(nodes, n)
}

// record adds the stages of a node.
func (it *iteration) record(scope *eval.Scope, node plan.Node) {
	switch input := it.output; node := node.(type) {
	case *plan.Filter:
		for _, condition := range node.Condition.Conjuncts() {
			tape := scope.Record(condition, layoutOf(node.Input), input)
			it.stages = append(it.stages, stage{tape, &types.Values[bool](tape.Result)[0]})
		}
	case *plan.Project:
		it.output = nil
		for _, e := range node.Exprs {
			tape := scope.Record(e, layoutOf(node.Input), input)
			if it.output = append(it.output, tape.Result); !slices.Contains(input, tape.Result) {
				it.stages = append(it.stages, stage{Tape: tape})
			}
		}
	}
}

func (it *iteration) Open() error {
	resetColumns(it.queue)
	it.started, it.rows, it.taken, it.position, it.failure = false, 0, 0, 0, nil
	it.pace.restart()
	return it.initial.Open()
}

func (it *iteration) Next() (*types.Batch, error) {
	if !it.started {
		batch, err := it.initial.Next()
		if batch != nil {
			for i, c := range it.queue {
				c.AppendRows(batch.Columns[i], batch.Rows)
			}
			it.rows += len(batch.Rows)
		}
		if it.position = it.rows; batch != nil || err != nil {
			return batch, err
		}
		it.started = true
	}
	if it.failure == nil {
		it.dropTaken()
		it.failure = it.advance(it.rows + it.pace.next())
	}
	if it.position == it.rows { // the rows before a fault come first, and may be all that are wanted
		return nil, it.failure
	}
	return it.next(it.queue, it.rows), nil
}

// dropTaken shortens the queue, once that halves it.
func (it *iteration) dropTaken() {
	if it.taken < it.rows/2 {
		return
	}
	it.rows -= it.taken
	for _, c := range it.queue {
		for i := range it.rows {
			c.Set(i, c, it.taken+i)
		}
	}
	it.taken, it.position = 0, it.rows
}

// advance runs the step until the queue has that many rows or has grown large, or all have been taken.
func (it *iteration) advance(rows int) error {
	const rowsPerPoll = 16
	for _, c := range it.queue {
		c.Truncate(it.rows)
		c.Pad(rows)
	}
	for bytes := 0; it.taken < it.rows && it.rows < rows && bytes < memory.Large; {
		follows, err := it.step()
		if it.taken++; err == nil && it.taken%rowsPerPoll == 0 {
			err = it.env.Interrupted()
		}
		if err != nil {
			return err
		}
		if !follows {
			continue
		}
		for i, c := range it.queue {
			if c.Set(it.rows, it.output[i], 0); c.Type.Varies() {
				bytes += it.output[i].RowBytes(0)
			}
		}
		it.rows++
	}
	return nil
}

// step reports whether the row at taken has a successor.
func (it *iteration) step() (bool, error) {
	for i, c := range it.input {
		c.ClearNulls()
		c.Set(0, it.queue[i], it.taken)
	}
	for _, s := range it.stages {
		if err := s.Run(); err != nil || s.holds != nil && (!*s.holds || s.Result.IsNull(0)) {
			return false, err
		}
	}
	return true, nil
}
