package operator

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// expand runs its calls side by side for each input row, and gathers several rows' results into one
// batch.
type expand struct {
	env   *functions.Env
	input operator
	calls []*rowSource
	pace  pace

	outer      *types.Batch
	pending    types.Selection // of outer; the calls have been started for the first, if running
	running    bool
	inputEnded bool
	ordinal    int64

	out        types.Batch
	carried    []*types.Column // the part of out that repeats the input
	ordinality *types.Column
	repeated   types.Selection
}

func (b builder) expand(node *plan.Expand) operator {
	e := &expand{env: b.Env, input: b.build(node.Input)}
	e.out.Columns = newColumns(node.Columns)
	inputs := len(layoutOf(node.Input))
	rest, mark := e.out.Columns[inputs:], b.scope.Mark()
	for _, call := range node.Calls {
		source := b.rowSource(call, node.Input, rest)
		e.calls, rest = append(e.calls, source), rest[len(source.out):]
	}
	e.carried, e.pace = e.out.Columns[:inputs], b.pace(b.scope.Since(mark).Volatile)
	if node.Ordinality {
		e.ordinality = rest[0]
	}
	return e
}

func (e *expand) Open() error {
	e.pending, e.running, e.inputEnded = nil, false, false
	e.pace.restart()
	return e.input.Open()
}

func (e *expand) Next() (*types.Batch, error) {
	resetColumns(e.out.Columns)
	filled := 0
	for most := e.pace.next(); filled < most && !e.inputEnded; {
		n, err := e.advance(most - filled)
		if err != nil {
			return nil, err
		}
		filled += n
	}
	if filled == 0 {
		return nil, nil
	}
	e.out.Rows = types.FirstRows(filled)
	return &e.out, nil
}

// advance moves to the next input batch or row, or adds up to room rows to the output.
func (e *expand) advance(room int) (added int, err error) {
	switch {
	case len(e.pending) == 0:
		return 0, e.nextInput()
	case !e.running:
		if err := e.env.Interrupted(); err != nil {
			return 0, err
		}
		e.running, e.ordinal = true, 0
		for _, call := range e.calls {
			if err := call.start(int(e.pending[0])); err != nil {
				return 0, err
			}
		}
	}
	e.running = false
	for _, call := range e.calls {
		available, err := call.available()
		if err != nil {
			return 0, err
		}
		if available > 0 {
			e.running, room = true, min(room, available)
		}
	}
	if !e.running {
		e.pending = e.pending[1:]
		return 0, nil
	}
	return room, e.emit(room)
}

func (e *expand) nextInput() (err error) {
	e.outer, err = pull(e.env, e.input)
	if e.inputEnded = e.outer == nil; e.inputEnded {
		return err
	}
	e.pending = e.outer.Rows
	for _, call := range e.calls {
		if call.calls.Columns, err = call.args.Eval(e.outer); err != nil {
			return err
		}
	}
	return nil
}

func (e *expand) emit(n int) error {
	e.repeated = repeat(e.repeated, e.pending[0], n)
	for i, c := range e.carried {
		c.AppendRows(e.outer.Columns[i], e.repeated)
	}
	for k := 0; k < n && e.ordinality != nil; k++ {
		e.ordinal++
		types.Append(e.ordinality, e.ordinal)
	}
	for _, call := range e.calls {
		if err := call.emit(n); err != nil {
			return err
		}
	}
	return nil
}
