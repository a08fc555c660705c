package operator

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// window holds a few whole partitions of its input at a time, and computes each call a batch at a
// time as rows are asked for. It does not wait for the end of a partition to yield the rows that no later
// one can change.
type window struct {
	input operator
	keys  *eval.List // to partition by, then to order by
	calls []*windowCall

	rows   *table
	shape  shape
	reader batcher
	ready  int // how many of the rows can be computed
	out    types.Batch

	streams    bool // whether rows may leave before their partition has ended
	ahead      int  // on how many later rows a result may depend
	needsPeers bool // whether on the row's peers too
	unfinished bool // whether the last partition that is held may go on

	// pending is the rest of the current input batch, and keyValues and begins describe its rows.
	pending    types.Batch
	keyValues  []*types.Column
	begins     []beginning
	inputEnded bool

	partitionKeys int
	started       bool
	last          []*types.Column // the keys of the previous batch's last row, once started
	previous      []int32
	changed       types.Selection
}

// beginning says what a row is the first of.
type beginning uint8

const (
	beginsNothing beginning = iota
	beginsGroup
	beginsPartition
)

// shape is where the partitions and the groups of peers begin among the rows that a window holds.
type shape struct {
	// groups has the first row of each group of peers, and partitions the first group of each
	// partition. Each has one more entry, for the end.
	groups, partitions []int32
	values             *table // the one sort key, if a frame is measured by it
	order              expr.SortKey
}

func (s *shape) mark(row int, begins beginning) {
	if begins == beginsPartition {
		s.partitions = append(s.partitions, int32(len(s.groups)))
	}
	if begins != beginsNothing {
		s.groups = append(s.groups, int32(row))
	}
}

func (s *shape) groupEnd(group int) int { return int(s.groups[group+1]) }

func (s *shape) partitionEnd(partition int) int { return int(s.groups[s.partitions[partition+1]]) }

// reopen removes the entries for the end.
func (s *shape) reopen() {
	s.groups, s.partitions = s.groups[:len(s.groups)-1], s.partitions[:len(s.partitions)-1]
}

func (b builder) window(node *plan.Window) operator {
	first := node.Calls[0]
	keys := slices.Clone(first.PartitionBy)
	for _, key := range first.OrderBy {
		keys = append(keys, key.Expr)
	}
	w := &window{
		input: b.build(node.Input), rows: b.newTable(layoutOf(node.Input)),
		keys: b.compileList(keys, node.Input), last: newColumns(keys), partitionKeys: len(first.PartitionBy),
	}
	ahead := node.Lookahead()
	w.streams, w.ahead, w.needsPeers = !ahead.Partition, int(ahead.Rows), ahead.Peers
	if w.partitionKeys == 0 {
		w.rows.expect(node.Input)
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
	w.pending.Rows, w.inputEnded, w.started, w.unfinished, w.ready = nil, false, false, false, 0
	w.rows.clear()
	return w.input.Open()
}

func (w *window) Next() (*types.Batch, error) {
	for w.reader.position >= w.ready && !w.inputEnded {
		if err := w.advance(); err != nil {
			return nil, err
		}
	}
	batch := w.reader.next(w.rows.columns, w.ready)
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

// advance makes more rows ready, if there are any.
func (w *window) advance() error {
	if w.unfinished {
		w.shape.reopen()
	} else if err := w.clear(); err != nil {
		return err
	}
	w.unfinished = false
	if err := w.fill(); err != nil {
		return err
	}
	if w.ready = w.rows.rows; w.unfinished {
		w.ready = w.settled()
	}
	w.shape.mark(w.rows.rows, beginsPartition)
	return nil
}

// settled returns how many of the rows held do not depend on those to come.
func (w *window) settled() int {
	if w.needsPeers {
		return min(w.rows.rows-w.ahead, int(w.shape.groups[len(w.shape.groups)-1]))
	}
	return w.rows.rows - w.ahead
}

func (w *window) clear() (err error) {
	w.rows.clear()
	w.reader.position, w.shape.groups, w.shape.partitions = 0, w.shape.groups[:0], w.shape.partitions[:0]
	if w.shape.values != nil {
		w.shape.values.clear()
	}
	for _, call := range w.calls {
		err = cmp.Or(err, call.restart())
	}
	return err
}

// fill takes rows up to the last beginning of a partition in the first batch that ends one, or, if the window
// streams, until some more are settled.
func (w *window) fill() error {
	for !w.inputEnded {
		if len(w.pending.Rows) == 0 {
			if err := w.read(); err != nil {
				return err
			}
			continue
		}
		cut := len(w.pending.Rows) - 1
		for cut >= 0 && w.begins[w.pending.Rows[cut]] != beginsPartition {
			cut--
		}
		if cut >= 0 && w.rows.rows+cut > 0 {
			return w.take(cut)
		}
		if err := w.take(len(w.pending.Rows)); err != nil {
			return err
		}
		if w.unfinished = w.streams && w.settled() > w.reader.position; w.unfinished {
			break
		}
	}
	return nil
}

// take moves the first n pending rows to those held.
func (w *window) take(n int) (err error) {
	if n == 0 {
		return nil
	}
	batch := types.Batch{Columns: w.pending.Columns, Rows: w.pending.Rows[:n]}
	w.pending.Rows = w.pending.Rows[n:]
	w.shape.groups = lists.Grow(w.shape.groups, n+1)
	for k, i := range batch.Rows {
		w.shape.mark(w.rows.rows+k, w.begins[i])
	}
	if w.shape.values != nil {
		err = w.shape.values.add(w.keyValues[len(w.keyValues)-1:], batch.Rows)
	}
	for _, call := range w.calls {
		err = cmp.Or(err, call.add(&batch))
	}
	return cmp.Or(err, w.rows.add(batch.Columns, batch.Rows))
}

func (w *window) read() error {
	batch, err := pull(w.rows.env, w.input)
	if w.inputEnded = batch == nil; w.inputEnded || err != nil {
		return err
	}
	if w.keyValues, err = w.keys.Eval(batch); err != nil {
		return err
	}
	w.pending = *batch
	w.findBeginnings(batch.Rows)
	return nil
}

// findBeginnings compares the keys of each row with those of the row before it.
func (w *window) findBeginnings(rows types.Selection) {
	w.previous, w.begins = resized(w.previous, rows.Extent()), zeroed(w.begins, rows.Extent())
	for k, i := range rows[1:] {
		w.previous[i] = rows[k]
	}
	if !w.started {
		w.begins[rows[0]] = beginsPartition
	}
	for k, c := range w.keyValues {
		w.changed = c.Unequal(rows[1:], c, w.previous, w.changed[:0])
		if w.started && c.Compare(int(rows[0]), w.last[k], 0) != 0 {
			w.changed = append(w.changed, rows[0])
		}
		begins := beginsGroup
		if k < w.partitionKeys {
			begins = beginsPartition
		}
		for _, i := range w.changed {
			w.begins[i] = max(w.begins[i], begins)
		}
	}
	gather(w.last, w.keyValues, rows[len(rows)-1:])
	w.started = true
}
