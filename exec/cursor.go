package exec

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

const allRows = math.MaxInt64

// sink takes batches, which it must not keep.
type sink func(*types.Batch) error

func discardRows(*types.Batch) error { return nil }

// cursor is a position in a result. It streams rows from a plan until something needs them stored;
// to move backward it runs the plan again, on the same snapshot, and stores them all.
type cursor struct {
	plan      *plan.Plan
	runtime   *operator.Runtime
	execution *operator.Execution // nil before the first row, and once they are stored
	stored    *rowStore

	pace     functions.Pace
	pending  types.Batch // rows that have been computed and not yet passed
	position int64       // of the current row, counted from 1; 0 is before the first
	pastEnd  bool        // position is one more than the number of rows
}

// rowStore is a result in memory.
type rowStore struct {
	env      *functions.Env
	columns  []*types.Column
	count    int
	reserved int
}

// storedRows returns a cursor over at least one column.
func (s *Session) storedRows(columns ...*types.Column) *cursor {
	return &cursor{stored: &rowStore{env: &s.env, columns: columns, count: columns[0].Len()}}
}

func (r *rowStore) add(batch *types.Batch) error {
	bytes := 0
	for i, column := range batch.Columns {
		if i == len(r.columns) {
			r.columns = append(r.columns, column.Type.NewColumn(len(batch.Rows)))
		}
		r.columns[i].AppendRows(column, batch.Rows)
		bytes += column.Bytes(batch.Rows)
	}
	r.count += len(batch.Rows)
	r.reserved += bytes
	return r.env.Reserve(bytes)
}

// batch returns at most a batch of the rows from position lo, counted from 0, to before hi.
func (r *rowStore) batch(lo, hi int) types.Batch {
	hi = min(hi, lo+types.BatchSize)
	batch := types.Batch{Rows: types.FirstRows(hi - lo), Columns: make([]*types.Column, len(r.columns))}
	for i, column := range r.columns {
		batch.Columns[i] = column.Slice(lo, hi)
	}
	return batch
}

// refill sets pending, which stays empty at the end.
func (c *cursor) refill() (err error) {
	defer pgerr.Catch(&err) // from the building of operators
	if c.stored != nil {
		c.pending = c.stored.batch(min(int(c.position), c.stored.count), c.stored.count)
		return c.stored.env.Interrupted()
	}
	if c.execution == nil {
		if c.execution, err = operator.Start(c.plan, c.runtime); err != nil {
			return err
		}
	}
	batch, err := c.execution.Next()
	if batch != nil {
		c.pending = *batch
	}
	return err
}

// forward passes up to count rows to emit, and returns how many there were.
func (c *cursor) forward(count int64, emit sink) (passed int64, err error) {
	if c.execution == nil && c.stored == nil && count < allRows {
		c.runtime.FirstFetch = int(min(count, types.BatchSize))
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
		err := c.pace.Run(c.env(), rows[:n], func(stride types.Selection) error {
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

// backward is forward in reverse.
func (c *cursor) backward(count int64, emit sink) (passed int64, err error) {
	if c.position == 0 || count == 0 {
		return 0, nil
	}
	if err := c.store(); err != nil {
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

// store computes and keeps the whole result, so that the cursor needs its snapshot no longer.
func (c *cursor) store() error {
	if c.stored != nil {
		return nil
	}
	c.close()
	fresh, rows := cursor{plan: c.plan, runtime: c.runtime}, &rowStore{env: c.runtime.Env}
	defer fresh.close()
	*c = cursor{stored: rows, position: c.position, pastEnd: c.pastEnd}
	_, err := fresh.forward(allRows, rows.add)
	if c.position > int64(rows.count) { // a volatile query may come out shorter this time
		c.position, c.pastEnd = int64(rows.count)+1, true
	}
	return err
}

func (c *cursor) env() *functions.Env {
	if c.stored != nil {
		return c.stored.env
	}
	return c.runtime.Env
}

func (c *cursor) close() {
	if c.execution != nil {
		c.execution.Close()
		c.execution = nil
	}
	if c.stored != nil {
		c.stored.env.Release(c.stored.reserved)
		c.stored.reserved = 0
	}
}
