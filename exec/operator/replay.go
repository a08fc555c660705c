package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// replay is to the right input of an apply what recall is to a subplan: it runs that once for each
// value of the left columns that it uses. It keeps rows only for a value that is known to repeat.
type replay struct {
	builder
	input  operator
	layout []*expr.Expr // of the input
	params []*expr.Expr
	at     []int      // of params, among the left columns
	watch  eval.Watch // of what else the input depends on

	seen   *keyset.Set // nil until a batch is large enough, and after the end
	kept   *table
	values []replayed // by id in seen
	keys   []*types.Column
	ids    []int32 // by row of the left batch; nil if that has not been looked at
	rows   int
	ended  bool

	current *replayed // nil if the input's rows only pass through
	reader  batcher
}

// replayed is what is known of one value. Once it is complete, its rows are lo to hi-1 of those kept.
type replayed struct {
	lo, hi                  int32
	seen, repeats, complete bool
}

// replaying returns nil if equal values of the left may give other rows.
func (b builder) replaying(input operator, layout, left []*expr.Expr, variables []*eval.Variable, watch eval.Watch) *replay {
	r := &replay{builder: b, input: input, layout: layout, watch: watch}
	for i, v := range variables {
		if v.Used() {
			r.params, r.at = append(r.params, left[i]), append(r.at, i)
		}
	}
	if r.params == nil || !recallable(r.params, watch) {
		return nil
	}
	return r
}

// look takes note of the next batch of the left.
func (r *replay) look(left *types.Batch) (err error) {
	if r.ids = nil; r.watch.Stale() {
		r.forget()
		r.watch.Refresh()
		r.rows, r.ended = 0, false
	}
	if r.seen != nil && !recallPays(r.Env, r.seen, r.kept.bytes, r.rows) {
		r.forget()
		r.ended = true
	}
	if r.ended || r.rows == 0 && len(left.Rows) < minRecalledRows {
		return nil
	}
	if r.seen == nil {
		r.seen, r.kept = r.newSet(r.params), r.newTable(r.layout)
	}
	r.keys = r.keys[:0]
	for _, i := range r.at {
		r.keys = append(r.keys, left.Columns[i])
	}
	if r.ids, _, err = r.seen.Add(r.keys, left.Rows); err != nil {
		return err
	}
	r.rows, r.values = r.rows+len(left.Rows), append(r.values, make([]replayed, r.seen.Len()-len(r.values))...)
	for _, i := range left.Rows {
		value := &r.values[r.ids[i]]
		value.seen, value.repeats = true, value.seen
	}
	return nil
}

func (r *replay) forget() {
	if r.seen != nil {
		r.seen.Clear()
		r.kept.clear()
		r.seen, r.kept, r.values, r.ids = nil, nil, nil, nil
	}
}

// mostlyRepeats reports whether most of the left rows so far have been repeats.
func (r *replay) mostlyRepeats() bool { return r.seen != nil && r.rows > 2*r.seen.Len() }

// choose says for which row of the left the operator is opened next.
func (r *replay) choose(row int32) {
	if r.current = nil; r.ids != nil && r.values[r.ids[row]].repeats {
		r.current = &r.values[r.ids[row]]
	}
}

func (r *replay) Open() error {
	switch {
	case r.current == nil:
	case r.current.complete:
		r.reader.position = int(r.current.lo)
		return nil
	default:
		r.current.lo = int32(r.kept.rows)
	}
	return r.input.Open()
}

func (r *replay) Next() (*types.Batch, error) {
	if r.current != nil && r.current.complete {
		return r.reader.next(r.kept.columns, int(r.current.hi)), nil
	}
	batch, err := r.input.Next()
	switch {
	case r.current == nil || err != nil:
	case batch == nil:
		r.current.hi, r.current.complete = int32(r.kept.rows), true
	case r.kept.bytes > recallRoom(r.Env):
		r.current = nil
	default:
		err = r.kept.add(batch.Columns, batch.Rows)
	}
	return batch, err
}
