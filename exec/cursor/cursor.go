// Package cursor reads the result of a plan, forward or backward. It knows no sessions or SQL text.
//
// Invariants:
//   - No operator starts before a row is asked for.
//   - Rows are kept only once something needs that, and count against the session's memory until Close.
package cursor

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// All is a count that no result reaches.
const All = math.MaxInt64

// Sink takes batches, which it must not keep.
type Sink func(*types.Batch) error

// Discard is a Sink that does nothing.
func Discard(*types.Batch) error { return nil }

// Cursor is a position in a result. It streams rows from a plan until something needs them stored;
// to move backward it runs the plan again, on the same snapshot, and stores them from then on.
type Cursor struct {
	// Plan and Runtime are nil once all the rows are stored.
	Plan    *plan.Plan
	Runtime *operator.Runtime

	execution *operator.Execution // nil before the first row, and once all are stored
	stored    *Rows

	pace     functions.Pace
	pending  types.Batch // rows that have been computed and not yet passed
	position int64       // of the current row, counted from 1; 0 is before the first
	pastEnd  bool        // position is one more than the number of rows
}

// Over returns a cursor over at least one column.
func Over(env *functions.Env, columns ...*types.Column) *Cursor {
	return (&Rows{Env: env, Columns: columns, Count: columns[0].Len()}).Cursor()
}

// Run passes all the rows of a plan to emit.
func Run(p *plan.Plan, runtime *operator.Runtime, emit Sink) error {
	c := Cursor{Plan: p, Runtime: runtime}
	defer c.Close()
	_, err := c.Forward(All, emit)
	return err
}

// Position returns the number of the current row, counted from 1. It is 0 before the first.
func (c *Cursor) Position() int64 { return c.position }

// PastEnd reports whether the cursor has moved beyond the last row.
func (c *Cursor) PastEnd() bool { return c.pastEnd }

// OnRow reports whether there is a current row.
func (c *Cursor) OnRow() bool { return c.position > 0 && !c.pastEnd }

// compute returns the plan's next batch, or nil at the end.
func (c *Cursor) compute() (_ *types.Batch, err error) {
	defer pgerr.Catch(&err) // from the building of operators
	if c.execution == nil {
		if c.execution, err = operator.Start(c.Plan, c.Runtime); err != nil {
			return nil, err
		}
	}
	return c.execution.Next()
}

// refill sets pending, which stays empty at the end.
func (c *Cursor) refill() error {
	if c.stored != nil {
		err := c.storeFirst(c.position + 1)
		c.pending = c.stored.batch(min(int(c.position), c.stored.Count), c.stored.Count)
		return cmp.Or(err, c.stored.Env.Interrupted())
	}
	batch, err := c.compute()
	if batch != nil {
		c.pending = *batch
	}
	return err
}

// Forward passes up to count rows to emit, and returns how many there were.
func (c *Cursor) Forward(count int64, emit Sink) (passed int64, err error) {
	if c.execution == nil && c.stored == nil && count < All {
		c.Runtime.FirstFetch = int(min(count, types.BatchSize))
	}
	for passed < count && !c.pastEnd {
		if len(c.pending.Rows) == 0 {
			if err := c.refill(); err != nil {
				return passed, err
			}
		}
		rows := c.pending.Rows
		n := min(int64(len(rows)), count-passed)
		if n == 0 {
			c.position, c.pastEnd = c.position+1, true
			break
		}
		err := c.pace.Run(c.Env(), rows[:n], func(stride types.Selection) error {
			c.pending.Rows = stride
			return emit(&c.pending)
		}, nil)
		c.pending.Rows, c.position, passed = rows[n:], c.position+n, passed+n
		if err != nil {
			return passed, err
		}
	}
	return passed, nil
}

// Backward is Forward in reverse.
func (c *Cursor) Backward(count int64, emit Sink) (passed int64, err error) {
	if c.position == 0 || count == 0 {
		return 0, nil
	}
	if err := c.storeFirst(c.position); err != nil {
		return 0, err
	}
	end := int(c.position) - 1
	passed = min(count, int64(end))
	c.position, c.pastEnd, c.pending.Rows = max(c.position-count, 0), false, nil
	for first := end - int(passed); end > first && err == nil; end -= types.BatchSize {
		batch := c.stored.batch(max(first, end-types.BatchSize), end)
		batch.Rows = reversedRows[types.BatchSize-len(batch.Rows):]
		err = emit(&batch)
	}
	return passed, err
}

// reversedRows counts down to 0. Such a selection suits only a sink that copies rows in any order.
var reversedRows = func() types.Selection {
	rows := slices.Clone(types.FirstRows(types.BatchSize))
	slices.Reverse(rows)
	return rows
}()

// Store computes and keeps the whole result, so that the cursor needs its snapshot no longer.
func (c *Cursor) Store() error { return c.storeFirst(All) }

// storeFirst keeps at least so many rows, or all that there are.
func (c *Cursor) storeFirst(count int64) error {
	if c.stored == nil {
		c.stop()
		c.stored, c.pending = &Rows{Env: c.Runtime.Env}, types.Batch{}
	}
	for c.Plan != nil && c.Stored() < count {
		batch, err := c.compute()
		if batch != nil && err == nil {
			err = cmp.Or(c.stored.Add(batch), c.stored.Env.Interrupted())
		}
		if batch == nil || err != nil {
			c.stop()
			if c.Plan, c.Runtime = nil, nil; c.position > c.Stored() { // a volatile query may come out shorter this time
				c.position, c.pastEnd = c.Stored()+1, true
			}
			return err
		}
	}
	return nil
}

// Stored returns how many rows Store has kept.
func (c *Cursor) Stored() int64 { return int64(c.stored.Count) }

// Hold is Store for a cursor that outlives its transaction, whose rows must not point into storage.
func (c *Cursor) Hold() error {
	if err := c.Store(); err != nil {
		return err
	}
	for _, column := range c.stored.Columns {
		column.Own(0)
	}
	return nil
}

// Env returns the environment that accounts for the rows.
func (c *Cursor) Env() *functions.Env {
	if c.stored != nil {
		return c.stored.Env
	}
	return c.Runtime.Env
}

func (c *Cursor) stop() {
	if c.execution != nil {
		c.execution.Close()
		c.execution = nil
	}
}

// Close stops the plan and gives back the memory of stored rows.
func (c *Cursor) Close() {
	if c.stop(); c.stored != nil {
		c.stored.Release()
	}
}

// Complete runs a plan for its effect, and returns the closed execution for its counts.
func Complete(p *plan.Plan, runtime *operator.Runtime) (*operator.Execution, error) {
	execution, err := operator.Start(p, runtime)
	if err != nil {
		return nil, err
	}
	defer execution.Close()
	for {
		if batch, err := execution.Next(); batch == nil || err != nil {
			return execution, err
		}
	}
}
