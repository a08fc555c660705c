package operator

import (
	"math"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// table is rows held in memory.
type table struct {
	account
	columns []*types.Column
	rows    int
	// expected is the planner's estimate of the rows, if known, and room what has been allocated.
	expected, room int
}

func (b builder) newTable(layout []*expr.Expr) *table {
	return &table{account: account{env: b.Env}, columns: newColumns(layout)}
}

// expect tells the table that it will hold the rows of node.
func (t *table) expect(node plan.Node) { t.expected = int(min(node.Info().Rows, math.MaxInt32)) }

func (t *table) clear() {
	resetColumns(t.columns)
	t.rows = 0
	t.release()
}

// add appends the selected rows of columns, of which it takes as many as the table has.
func (t *table) add(columns []*types.Column, rows types.Selection) error {
	if t.rows += len(rows); t.rows > math.MaxInt32 {
		return pgerr.New(pgerr.ProgramLimitExceeded, "cannot hold more than %d rows in memory", math.MaxInt32)
	}
	if t.rows > max(t.room, types.BatchSize) && t.rows < t.expected {
		t.room = lists.Stride(t.rows, t.expected)
		for _, c := range t.columns {
			c.Grow(t.room)
		}
	}
	size := 0
	for i, c := range t.columns {
		size += columns[i].Bytes(rows)
		if rows.Extent() == len(rows) {
			c.AppendRange(columns[i], 0, len(rows))
		} else {
			c.AppendRows(columns[i], rows)
		}
	}
	return t.reserve(size)
}

// addAll appends the first n rows of columns.
func (t *table) addAll(columns []*types.Column, n int) error {
	return new(batcher).each(columns, n, func(batch *types.Batch) error { return t.add(batch.Columns, batch.Rows) })
}

func resetColumns(columns []*types.Column) {
	for _, c := range columns {
		c.Reset(0)
	}
}

// gather makes each of dst the given rows of its counterpart in src.
func gather(dst, src []*types.Column, rows types.Selection) {
	for i, c := range dst {
		c.Reset(0)
		c.AppendRows(src[i], rows)
	}
}

// batcher reads columns in order, without copying.
type batcher struct {
	position int
	batch    types.Batch
}

// next returns the next batch of the first n rows of columns, or nil.
func (c *batcher) next(columns []*types.Column, n int) *types.Batch {
	lo, hi := c.position, min(c.position+types.BatchSize, n)
	if lo >= hi {
		return nil
	}
	for i, column := range columns {
		if i == len(c.batch.Columns) {
			c.batch.Columns = append(c.batch.Columns, column.Type.NewColumn(0))
		}
		c.batch.Columns[i].View(column, lo, hi)
	}
	c.position, c.batch.Rows = hi, types.FirstRows(hi-lo)
	return &c.batch
}

// each visits all the batches of the first n rows of columns.
func (c *batcher) each(columns []*types.Column, n int, visit func(*types.Batch) error) (err error) {
	for c.position = 0; c.position < n && err == nil; {
		err = visit(c.next(columns, n))
	}
	return err
}
