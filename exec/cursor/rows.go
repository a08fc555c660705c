package cursor

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Rows is a result in memory.
type Rows struct {
	Env      *functions.Env
	Columns  []*types.Column
	Count    int
	reserved int
}

// Add is a Sink that copies the rows.
func (r *Rows) Add(batch *types.Batch) error {
	bytes := 0
	for i, column := range batch.Columns {
		if i == len(r.Columns) {
			r.Columns = append(r.Columns, column.Type.NewColumn(len(batch.Rows)))
		}
		r.Columns[i].AppendRows(column, batch.Rows)
		bytes += column.Bytes(batch.Rows)
	}
	r.Count += len(batch.Rows)
	r.reserved += bytes
	return r.Env.Reserve(bytes)
}

// batch returns at most a batch of the rows from position lo, counted from 0, to before hi.
func (r *Rows) batch(lo, hi int) types.Batch {
	hi = min(hi, lo+types.BatchSize)
	batch := types.Batch{Rows: types.FirstRows(hi - lo), Columns: make([]*types.Column, len(r.Columns))}
	for i, column := range r.Columns {
		if batch.Columns[i] = column; hi-lo < r.Count {
			batch.Columns[i] = column.Slice(lo, hi)
		}
	}
	return batch
}

// Release gives back the memory that Add has reserved.
func (r *Rows) Release() {
	r.Env.Release(r.reserved)
	r.reserved = 0
}

// Cursor returns a cursor before the first row. Closing it releases the rows.
func (r *Rows) Cursor() *Cursor { return &Cursor{stored: r} }
