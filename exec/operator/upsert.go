package operator

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// upsert is INSERT with ON CONFLICT. It looks up the keys of many rows at once. What it learns may
// go stale, through its own writes or those of others; then the insert or the lock that it tries
// fails, and it looks again.
type upsert struct {
	actor
	values *eval.List
	insert action

	proposed []*types.Column
	fault    error           // of the row after pending
	holders  []storage.RowID // of the keys of the first rows of pending
	window   int             // how many rows to look up next
}

var plainInsert = &expr.Action{Kind: expr.Insert}

func (b builder) upsert(node *plan.Write) operator {
	return &upsert{actor: b.actor(node), values: b.compileList(node.Values, node.Input), insert: action{Action: plainInsert}, window: types.BatchSize}
}

func (u *upsert) Next() (out *types.Batch, err error) {
	for out == nil && err == nil {
		switch {
		case len(u.holders) > 0:
			out, err = u.act()
		case len(u.pending) > 0:
			err = cmp.Or(u.Env.Interrupted(), u.lookUp())
		case u.fault != nil:
			return nil, u.fault
		default:
			var more bool
			if more, err = u.nextInput(); !more {
				return nil, err
			}
			err = u.propose()
		}
	}
	return out, err
}

func (u *upsert) propose() (err error) {
	rows := types.Batch{Columns: u.out.Columns, Rows: u.pending}
	if rows.Columns, err = u.values.Eval(&rows); err != nil {
		return err
	}
	if err := u.admit(expr.Insert, new(storage.Locked), &rows); len(rows.Rows) == 0 {
		u.pending = nil
		return err
	}
	length := rows.Rows.Extent()
	u.fault = u.prepare(expr.Insert, &rows)
	u.proposed, u.pending = rows.Columns, rows.Rows
	for i, value := range u.generated {
		if value != nil && len(u.actions) > 0 { // an update computes it again, into the same column
			u.proposed[i] = u.proposed[i].Clone(0, u.proposed[i].Len())
		}
	}
	copy(u.columns(u.node.Choice.Excluded), u.proposed)
	for _, column := range u.columns(u.node.Target.Columns) {
		column.Reset(length)
	}
	return nil
}

func (u *upsert) lookUp() (err error) {
	rows := u.pending[:min(u.window, len(u.pending))]
	u.window = min(2*u.window, types.BatchSize)
	if u.holders, err = u.holdersOf(rows); err != nil {
		return err
	}
	if len(u.actions) == 0 {
		u.showTarget(rows, slices.Repeat([]storage.RowID{storage.NoRow}, len(rows)))
	} else {
		u.showTarget(rows, u.holders)
	}
	return nil
}

func (u *upsert) holdersOf(rows types.Selection) ([]storage.RowID, error) {
	return u.Tx.Holders(u.Env.Ctx, u.table, u.node.Choice.Arbiters, types.Batch{Columns: u.proposed, Rows: rows})
}

// advance passes the first done of a run of rows. If that is not all of them, what is known of the
// rest is stale.
func (u *upsert) advance(done int, run types.Selection) {
	if u.pending, u.holders = u.pending[done:], u.holders[done:]; done < len(run) {
		u.holders, u.window = nil, max(1, done)
	}
}

// act deals with some leading rows, and returns those that it has stored, or nil.
func (u *upsert) act() (*types.Batch, error) {
	run := u.pending[:leading(u.holders, func(id storage.RowID) bool { return id == storage.NoRow })]
	switch {
	case u.holders[0] == storage.NoRow:
		return u.insertFree(run)
	case len(u.actions) == 0:
		u.advance(len(run), run)
		return nil, nil
	}
	isOwn := func(id storage.RowID) bool { return u.Snapshot.Wrote(u.table, id) }
	if isOwn(u.holders[0]) {
		return nil, pgerr.New(pgerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
			WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
	}
	return u.updateHeld(run[:leading(u.holders[:len(run)], isOwn)])
}

func (u *upsert) insertFree(run types.Selection) (*types.Batch, error) {
	written, err := u.store(expr.Insert, storage.Locked{}, types.Batch{Columns: u.proposed, Rows: run})
	if duplicate, ok := errors.AsType[*storage.DuplicateKey](err); !ok && err != nil {
		return nil, err
	} else if ok && !slices.Contains(u.node.Choice.Arbiters, duplicate.Index) {
		// The row breaks another index, which matters only if no arbiter turns it away.
		if holders, failure := u.holdersOf(run[len(written):][:1]); failure != nil || holders[0] == storage.NoRow {
			return nil, cmp.Or(failure, u.explain(err))
		}
	}
	if u.advance(len(written), run); len(written) == 0 {
		return nil, nil
	}
	return u.yield(&u.insert, storage.Locked{}, types.Batch{Columns: u.proposed, Rows: written}), nil
}

func (u *upsert) updateHeld(run types.Selection) (_ *types.Batch, err error) {
	act, ids := &u.actions[0], u.column(u.node.RowID)
	var old storage.Locked
	if !ids.IsNull(int(run[0])) { // else it went before it could be read
		if old, err = u.lockLeading(expr.Update, run[:leading(run, func(row int32) bool { return ids.IsNull(int(row)) })]); err != nil {
			return nil, err
		}
	}
	if u.advance(len(old.Rows), run); act.when != nil && len(old.Rows) > 0 {
		wanted, err := act.when.Select(&types.Batch{Columns: u.out.Columns, Rows: old.Rows})
		if err == nil && len(wanted) < len(old.Rows) {
			old, err = u.lockLeading(expr.Update, wanted)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(old.Rows) == 0 {
		return nil, nil
	}
	return u.perform(act, old, old.Rows)
}
