// Package operator runs plans. Each kind of plan node has an operator, which pulls batches from its
// inputs and knows no SQL types, syntax or wire formats.
//
// Invariants:
//   - A batch is never empty, has at most types.BatchSize rows, and is valid until the next call to
//     the operator that returned it. Nobody else writes to it.
//   - An operator does no work until its rows are asked for, and polls for cancellation as it does.
//   - Work on other goroutines ends before Next returns, and changes neither the rows nor their order.
//   - Whatever grows with the input is counted with Env.Reserve.
package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Runtime is what one execution of a plan is given.
type Runtime struct {
	Env      *functions.Env
	Params   []*types.Column
	Tx       *storage.Tx
	Snapshot *storage.Snapshot
	System   System
	// Stream yields the rows of a plan.Stream, as an operator's Next does.
	Stream func() (*types.Batch, error)
	// Blame, if set, annotates the violation of a constraint by a row of the latest batch of Stream.
	Blame func(row int, err error) error
	// Observer, if set, follows what the plan writes.
	Observer Observer
	// Stepwise says that the rows may be fetched a few at a time, and must not be locked ahead.
	Stepwise bool
	// FirstFetch is how many rows the client asks for at first, if it does not ask for all.
	FirstFetch int
	// Analyze collects Stats.
	Analyze bool
	// Spare, if set, belongs to the plan.
	Spare *Spare
	// Intents is the relations that the plan uses. While it computes rows, the runtime is in *Active.
	Intents []bind.Intent
	Active  *[]*Runtime
}

// Observer follows the changes of a statement.
type Observer interface {
	// Begin is called before the first.
	Begin() error
	// Before reports whether any trigger fires before a change. If so, it calls admit for each row that
	// may go on, with the row to store instead unless it is deleted. An error is that of the next row.
	Before(change after.Change, admit func(k int, replacement types.Row)) (fired bool, err error)
	// Watches reports whether Before must be given one row at a time, once those before it are written.
	Watches(*catalog.Table, expr.WriteKind) bool
	Observe(after.Change) error
	// Finish is called once the last has been made.
	Finish() error
}

// Execution is a running plan.
type Execution struct {
	*Runtime
	plan  *plan.Plan
	scope eval.Scope

	root     operator // nil once it has ended
	writes   []*spool
	shared   map[*plan.Shared]*spool
	working  map[*plan.WorkingTable]*table
	subplans map[int]*subplan // those without parameters
	searches map[*plan.Search]*searchedRows
	feeds    map[*plan.Feed]*index
	stats    map[plan.Node]*Stats

	tree    operator // root, also after the end
	tables  []openTable
	fetched bool // a few rows at a time
	// once is set if the operators cannot serve another execution, and idle when they are free to.
	// They are settled while no work is half done.
	once, settled, idle bool

	begun    Observer // the last that has been told to Begin
	reserved int
	// written counts the rows that plan.Write changed.
	written int64
}

// Start prepares p to run.
func Start(p *plan.Plan, rt *Runtime) (*Execution, error) {
	if x := rt.Spare.take(p, rt); x != nil {
		held := x.reserved // by operators, which give it back as they are opened
		x.reserved = 0
		defer x.countSince(rt.Env.Reserved())
		return x, cmp.Or(rt.Env.Reserve(held), x.root.Open())
	}
	x := &Execution{Runtime: rt, plan: p, fetched: rt.FirstFetch > 0, scope: eval.Scope{Env: rt.Env, Params: rt.Params}}
	b := builder{Execution: x, mayStop: rt.Stepwise}
	if len(p.Subplans) > 0 {
		x.scope.Subplan = b.subplan
	}
	defer x.countSince(rt.Env.Reserved())
	for _, write := range p.Writes {
		x.writes = append(x.writes, b.sharedSpool(write))
	}
	x.root = b.build(p.Root)
	if x.tree = x.root; len(p.Writes) == 0 {
		rt.Spare.offer(x)
	}
	return x, x.root.Open()
}

// Next returns the next batch of the statement's outputs, valid until the next call, or nil at the
// end. Before it reports the end, it completes the data-modifying CTEs.
func (x *Execution) Next() (*types.Batch, error) {
	if x.root == nil {
		return nil, nil
	}
	defer x.countSince(x.Env.Reserved())
	if tx := x.Tx; tx != nil {
		defer func(outer *storage.Snapshot) { tx.Running = outer }(tx.Running)
		tx.Running = x.Snapshot
	}
	if active := x.Active; active != nil {
		*active = append(*active, x.Runtime)
		defer func() { *active = slices.Delete(*active, len(*active)-1, len(*active)) }()
	}
	if x.Observer != nil && x.begun != x.Observer {
		x.begun = x.Observer
		if err := x.Observer.Begin(); err != nil {
			return nil, err
		}
	}
	x.settled = false
	if batch, err := pull(x.Env, x.root); batch != nil || err != nil {
		x.settled = !x.isHalfDone(err)
		return batch, err
	}
	x.root, x.settled = nil, true
	for _, write := range slices.Backward(x.writes) {
		if err := write.fill(math.MaxInt); err != nil {
			return nil, err
		}
	}
	if x.Observer != nil {
		return nil, x.Observer.Finish()
	}
	return nil, nil
}

// isHalfDone reports whether Open could not rewind the operators, after a batch or an error.
func (x *Execution) isHalfDone(err error) bool {
	if write := x.plan.Write; write != nil && (err == nil || write.Kind != expr.Insert || write.Choice != nil) {
		return true
	}
	return err != nil && x.Env.Interrupted() != nil
}

// countSince notes the execution's share of the memory reserved, as others may use the same Env.
func (x *Execution) countSince(before int) { x.reserved += x.Env.Reserved() - before }

// RowsWritten returns the row count for the command tag of an INSERT, UPDATE or DELETE.
func (x *Execution) RowsWritten() int64 { return x.written }

// Close ends the execution and gives back its memory. Stats and RowsWritten remain until the plan
// is started again. Call it only once.
func (x *Execution) Close() {
	x.Env.Release(x.reserved)
	x.idle, x.settled = x.settled && !x.once, false
	x.root, x.writes, x.shared, x.working, x.subplans, x.searches, x.feeds = nil, nil, nil, nil, nil, nil, nil
}
