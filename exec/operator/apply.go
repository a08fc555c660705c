package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// apply runs its right input for each left row, and gathers what comes of several into one batch.
type apply struct {
	joinRules
	env         *functions.Env
	left, right operator
	variables   []*eval.Variable // by column of the left
	replay      *replay          // nil, or right
	ahead       *foresight
	seeker      *seeker // may be nil
	pace        pace
	output      pairing

	outer     *types.Batch
	pending   types.Selection // of outer; the right input is open for the first, if running
	running   bool
	matched   bool
	leftEnded bool
	inner     types.Batch // rows of the right that are not yet in output
	leftRows  types.Selection
}

func (b builder) apply(node *plan.Apply) operator {
	a := &apply{
		joinRules: joinRulesOf[node.Kind], env: b.Env, left: b.build(node.Left),
		output: newPairing(node.Columns, layoutOf(node.Left), layoutOf(node.Right)),
	}
	for _, v := range layoutOf(node.Left) {
		a.variables = append(a.variables, b.scope.Declare(v))
	}
	inner, mark := b.foreseeing(layoutOf(node.Left)), b.scope.Mark()
	if !a.pairs {
		inner = inner.stopping()
	}
	a.ahead = inner.ahead
	a.right = inner.build(node.Right)
	a.pace, a.seeker = b.pace(b.scope.Since(mark).Volatile), b.seeking(node)
	b.scope.Undeclare(len(a.variables))
	if a.pairs {
		if a.replay = b.replaying(a.right, layoutOf(node.Right), layoutOf(node.Left), a.variables, b.scope.Since(mark)); a.replay != nil {
			a.right = a.replay
		}
	}
	return a
}

func (a *apply) Open() error {
	a.pending, a.inner.Rows, a.running, a.leftEnded = nil, nil, false, false
	a.pace.restart()
	a.ahead.restart()
	if a.seeker != nil {
		a.seeker.pace.restart()
	}
	return a.left.Open()
}

func (a *apply) Next() (*types.Batch, error) {
	a.output.reset()
	for most := a.pace.next(); len(a.output.batch.Rows) < most && !a.leftEnded; {
		if n := min(len(a.inner.Rows), most-len(a.output.batch.Rows)); n > 0 {
			a.leftRows = repeat(a.leftRows, a.pending[0], n)
			a.output.append(a.outer.Columns, a.leftRows, a.inner.Columns, a.inner.Rows[:n])
			a.inner.Rows = a.inner.Rows[n:]
		} else if err := a.advance(); err != nil {
			return nil, err
		}
	}
	if len(a.output.batch.Rows) == 0 {
		return nil, nil
	}
	return &a.output.batch, nil
}

func (a *apply) bind(row int) {
	for i, v := range a.variables {
		if v.Used() {
			v.Bind(a.outer.Columns[i], row)
		}
	}
}

// seekMany reports whether the seeker has done some of the pending rows.
func (a *apply) seekMany() bool {
	if a.seeker == nil || len(a.pending) == 1 || a.replay != nil && a.replay.mostlyRepeats() {
		return false
	}
	taken := a.seeker.take(a.outer.Columns, a.pending, a.bind, &a.output.batch)
	a.pending = a.pending[taken:]
	return taken > 0
}

// advance takes one step: to the next left batch, the next left row, or the next right batch.
func (a *apply) advance() (err error) {
	switch {
	case len(a.pending) == 0:
		a.outer, err = pull(a.env, a.left)
		if a.leftEnded = a.outer == nil; !a.leftEnded {
			if a.pending = a.outer.Rows; a.replay != nil {
				return a.replay.look(a.outer)
			}
		}
		return err
	case !a.running && a.seekMany():
		return a.env.Interrupted()
	case !a.running:
		a.ahead.advance(a.pending, a.bind)
		if a.running, a.matched = true, false; a.replay != nil {
			a.replay.choose(a.pending[0])
		}
		return a.right.Open()
	}
	batch, err := pull(a.env, a.right)
	if err != nil {
		return err
	}
	if a.matched = a.matched || batch != nil; batch != nil && a.pairs {
		a.inner = *batch
		return nil
	}
	if a.decidesLeft() && a.matched == a.matchedLeft {
		a.output.append(a.outer.Columns, a.pending[:1], nil, nil)
	}
	a.pending, a.running = a.pending[1:], false
	return nil
}
