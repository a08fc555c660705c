package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// window holds its input, and computes each call a batch at a time as rows are asked for. It reads
// only until the partition of the last row asked for has ended.
type window struct {
	input operator
	rows  *table
	calls []*windowCall
	shape shape
	keys  *eval.List // to partition by, then to order by
	last  []*types.Column

	inputEnded bool
	complete   int // rows in partitions that have ended
	reader     cursor
	out        types.Batch
	previous   []int32
	kinds      []uint8
	changed    types.Selection
}

// shape is where the partitions and the groups of peers begin among a window's rows.
type shape struct {
	partitionKeys int
	// groups has the first row of each group of peers, and partitions the first group of each
	// partition. Once the input has ended, each has one more entry, for the end.
	groups, partitions []int32
	values             *table // the one sort key, if a frame is measured by it
	order              expr.SortKey
}

func (b builder) window(node *plan.Window) operator {
	first := node.Calls[0]
	keys := slices.Clone(first.PartitionBy)
	for _, key := range first.OrderBy {
		keys = append(keys, key.Expr)
	}
	w := &window{
		input: b.draining().build(node.Input), rows: b.newTable(layoutOf(node.Input)),
		keys: b.compileList(keys, node.Input), last: newColumns(keys),
		shape: shape{partitionKeys: len(first.PartitionBy)},
	}
	for _, call := range node.Calls {
		if w.shape.values == nil && (call.Frame.Start.InRange != nil || call.Frame.End.InRange != nil) {
			w.shape.values, w.shape.order = b.newTable(keys[len(keys)-1:]), first.OrderBy[0]
		}
		w.calls = append(w.calls, b.windowCall(call, node.Input, &w.shape))
	}
	return w
}

func (w *window) Open() error {
	w.rows.clear()
	w.shape.groups, w.shape.partitions = w.shape.groups[:0], w.shape.partitions[:0]
	if w.shape.values != nil {
		w.shape.values.clear()
	}
	w.inputEnded, w.complete, w.reader.position = false, 0, 0
	for _, call := range w.calls {
		if err := call.restart(); err != nil {
			return err
		}
	}
	return w.input.Open()
}

func (w *window) Next() (*types.Batch, error) {
	for !w.inputEnded && w.complete == w.reader.position {
		if err := w.read(); err != nil {
			return nil, err
		}
	}
	batch := w.reader.next(w.rows.columns, w.complete)
	if batch == nil {
		return nil, nil
	}
	w.out = types.Batch{Columns: append(w.out.Columns[:0], batch.Columns...), Rows: batch.Rows}
	for _, call := range w.calls {
		if err := call.compute(len(batch.Rows)); err != nil {
			return nil, err
		}
		w.out.Columns = append(w.out.Columns, call.out)
	}
	return &w.out, nil
}

func (w *window) read() error {
	batch, err := pull(w.rows.env, w.input)
	if err != nil {
		return err
	}
	if w.inputEnded = batch == nil; w.inputEnded {
		w.begin(w.rows.rows, true)
		return nil
	}
	keys, err := w.keys.Eval(batch)
	if err != nil {
		return err
	}
	w.findBeginnings(keys, batch.Rows)
	if w.shape.values != nil {
		if err := w.shape.values.add(keys[len(keys)-1:], batch.Rows); err != nil {
			return err
		}
	}
	for _, call := range w.calls {
		if err := call.add(batch); err != nil {
			return err
		}
	}
	return w.rows.add(batch.Columns, batch.Rows)
}

// findBeginnings compares the keys of each row with those of the row before it.
func (w *window) findBeginnings(keys []*types.Column, rows types.Selection) {
	const peer, newGroup, newPartition = 0, 1, 2
	w.previous, w.kinds = resized(w.previous, rows.Extent()), zeroed(w.kinds, rows.Extent())
	for k, i := range rows[1:] {
		w.previous[i] = rows[k]
	}
	if w.rows.rows == 0 {
		w.kinds[rows[0]] = newPartition
	}
	for k, c := range slices.Backward(keys) {
		w.changed = c.Unequal(rows[1:], c, w.previous, w.changed[:0])
		if w.rows.rows > 0 && c.Compare(int(rows[0]), w.last[k], 0) != 0 {
			w.changed = append(w.changed, rows[0])
		}
		for _, i := range w.changed {
			if w.kinds[i] = newGroup; k < w.shape.partitionKeys {
				w.kinds[i] = newPartition
			}
		}
	}
	for k, i := range rows {
		if w.kinds[i] != peer {
			w.begin(w.rows.rows+k, w.kinds[i] == newPartition)
		}
	}
	gather(w.last, keys, rows[len(rows)-1:])
}

// begin starts a group of peers at row, and perhaps a partition.
func (w *window) begin(row int, partition bool) {
	if partition {
		w.shape.partitions, w.complete = append(w.shape.partitions, int32(len(w.shape.groups))), row
	}
	w.shape.groups = append(w.shape.groups, int32(row))
}
