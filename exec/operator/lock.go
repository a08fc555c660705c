package operator

import (
	"encoding/binary"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/lock"
)

// firstSlack is how many rows a bounded input yields beyond its limit, in case some are left out.
const firstSlack = 16

var (
	lockModes = [...]lock.Mode{
		expr.ForKeyShare: lock.ForKeyShare, expr.ForShare: lock.ForShare, expr.ForNoKeyUpdate: lock.ForNoKeyUpdate, expr.ForUpdate: lock.ForUpdate,
	}
	lockPolicies = [...]lock.Policy{expr.WaitForLock: lock.Wait, expr.SkipLocked: lock.Skip, expr.NoWait: lock.NoWait}
)

// lockRows locks no row before it is asked for. If it has left out more rows of a bounded input than
// the slack allowed for, it reads the input again with more slack, from where it had come to.
type lockRows struct {
	builder
	node       *plan.LockRows
	input      operator
	identities *eval.List // the row id and ordinal of each mark
	outer      eval.Frame
	pace       pace

	slack               int64
	read, skip, yielded int64 // of the input's rows

	batch   types.Batch     // of the input; its Rows are still to be locked
	locked  types.Selection // of batch, still to be yielded
	ids     [][]storage.RowID
	newest  [][]storage.RowID // like ids, by mark and row
	redone  operator          // yields what becomes of rows that have been updated
	visited map[string]bool   // the combinations of versions that it has been given
	out     types.Batch
}

func (b builder) lockRows(node *plan.LockRows) operator {
	l := &lockRows{builder: b, node: node, pace: b.pace(true), outer: b.scope.Frame(), newest: make([][]storage.RowID, len(node.Marks))}
	l.identities, l.ids = b.compileList(plan.Expressions(node), node.Input), slices.Clone(l.newest)
	b.slack = &l.slack
	l.input = b.build(node.Input)
	return l
}

func (l *lockRows) Open() error {
	l.slack, l.read, l.skip, l.yielded = firstSlack, 0, 0, 0
	l.batch.Rows, l.locked, l.redone, l.visited = nil, nil, nil, nil
	return l.input.Open()
}

func (l *lockRows) Next() (*types.Batch, error) {
	batch, err := l.next()
	if batch != nil {
		l.yielded += int64(len(batch.Rows))
	}
	return batch, err
}

func (l *lockRows) next() (_ *types.Batch, err error) {
	for more := true; more && err == nil; {
		switch {
		case l.redone != nil:
			if batch, err := pull(l.Env, l.redone); batch != nil || err != nil {
				return batch, err
			}
			l.redone = nil
		case len(l.locked) > 0:
			run, moved := l.nextRun()
			if !moved {
				l.out = types.Batch{Columns: l.batch.Columns, Rows: run}
				return &l.out, nil
			}
			err = l.redo(run)
		case len(l.batch.Rows) > 0:
			err = l.lock()
		default:
			more, err = l.refill()
		}
	}
	return nil, err
}

// refill takes the next batch of the input, and reports false at its end.
func (l *lockRows) refill() (bool, error) {
	batch, err := pull(l.Env, l.input)
	if err != nil {
		return false, err
	}
	if batch == nil {
		if leftOut := l.read - l.yielded; l.node.Bounded && leftOut > l.slack {
			l.slack, l.skip = 4*leftOut, l.read
			return true, l.input.Open()
		}
		return false, nil
	}
	skipped := min(l.skip, int64(len(batch.Rows)))
	l.batch = types.Batch{Columns: batch.Columns, Rows: batch.Rows[skipped:]}
	l.skip, l.read = l.skip-skipped, l.read+int64(len(l.batch.Rows))
	return true, nil
}

// lock moves the next few rows from batch to locked, less those that are left out.
func (l *lockRows) lock() error {
	n := min(l.pace.first, len(l.batch.Rows))
	part := types.Batch{Columns: l.batch.Columns, Rows: l.batch.Rows[:n]}
	l.batch.Rows = l.batch.Rows[n:]
	identities, err := l.identities.Eval(&part)
	for m := 0; m < len(l.node.Marks) && err == nil; m++ {
		mark := &l.node.Marks[m]
		l.ids[m] = types.Values[int64](identities[2*m])
		l.newest[m] = resized(l.newest[m], len(l.ids[m]))
		versions := storage.Versions{IDs: l.ids[m], Ordinals: types.Values[int64](identities[2*m+1]), Newest: l.newest[m]}
		part.Rows, err = l.Snapshot.Hold(l.Env.Ctx, mark.Scan.Table, versions, part.Rows, lockModes[mark.Strength], lockPolicies[mark.Policy])
	}
	l.locked = part.Rows
	return err
}

// nextRun takes rows off locked that have all been updated, or all not.
func (l *lockRows) nextRun() (run types.Selection, moved bool) {
	isMoved := func(row int32) bool {
		for m, ids := range l.ids {
			if ids[row] != l.newest[m][row] {
				return true
			}
		}
		return false
	}
	n, moved := 1, isMoved(l.locked[0])
	// Several tables' rows are redone one combination at a time, lest they pair up in new ways.
	for n < len(l.locked) && isMoved(l.locked[n]) == moved && (!moved || len(l.ids) == 1) {
		n++
	}
	run, l.locked = l.locked[:n], l.locked[n:]
	return run, moved
}

// redo computes the input again from the newest versions of rows. Those are locked, and yield all
// their pairs with unlocked tables at once.
func (l *lockRows) redo(rows types.Selection) error {
	versions := make([][]storage.RowID, len(l.newest))
	for _, row := range rows {
		var key []byte
		for _, newest := range l.newest {
			key = binary.AppendVarint(key, newest[row])
		}
		if l.visited[string(key)] {
			continue
		}
		put(&l.visited, string(key), true)
		for m, newest := range l.newest {
			versions[m] = append(versions[m], newest[row])
		}
	}
	if versions[0] == nil {
		return nil
	}
	b := l.builder
	b.slack, b.recheck = new(int64(types.BatchSize)), nil
	for m, mark := range l.node.Marks {
		b = b.rechecking(mark.Scan, versions[m])
	}
	defer l.scope.Enter(l.outer)()
	l.redone = b.build(l.node.Input)
	return l.redone.Open()
}
