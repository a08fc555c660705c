package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// actor is what MERGE and ON CONFLICT have in common. Both work through a batch in runs of rows
// that take the same action, so rows change in the order of the input, and yet not one by one.
type actor struct {
	tableWriter
	actions []action
	targets []targetColumn

	// out has the node's columns for the batch of input that is in hand.
	out     types.Batch
	pending types.Selection // its rows that have yet to be acted on
}

// targetColumn is a column of the target rows that out has.
type targetColumn struct {
	inOut, inTable int
	values         *types.Column // a buffer
}

type action struct {
	*expr.Action
	when           *eval.Expr
	shared, values *eval.List
	name           *types.Column // of Kind, in as many rows as have been needed
}

func (b builder) actor(node *plan.Write) actor {
	a := actor{tableWriter: b.writerFor(node), out: types.Batch{Columns: newColumns(node.Columns)}}
	for i, v := range node.Target.Columns {
		if position := a.position(v); position >= 0 {
			a.targets = append(a.targets, targetColumn{position, node.Target.Positions[i], v.Type.NewColumn(0)})
		}
	}
	for _, def := range node.Choice.Actions {
		shared := make([]*expr.Expr, len(def.Shared))
		for i, binding := range def.Shared {
			shared[i] = binding.Expr
		}
		a.actions = append(a.actions, action{
			Action: def, when: b.compile(def.When, node), shared: b.compileList(shared, node), values: b.compileList(def.Values, node),
		})
	}
	return a
}

// nextInput takes the next batch in hand, and reports whether there is one.
func (a *actor) nextInput() (bool, error) {
	batch, err := pull(a.Env, a.input)
	if batch == nil || err != nil {
		return false, err
	}
	copy(a.out.Columns, batch.Columns)
	a.pending = batch.Rows
	return true, nil
}

// position returns where a variable lies in out, or -1.
func (a *actor) position(v *expr.Expr) int {
	return slices.IndexFunc(a.node.Columns, func(column *expr.Expr) bool { return column.ID == v.ID })
}

func (a *actor) column(v *expr.Expr) *types.Column { return a.out.Columns[a.position(v)] }

// columns returns the part of out that holds vars, which are adjacent.
func (a *actor) columns(vars []*expr.Expr) []*types.Column {
	if len(vars) == 0 {
		return nil
	}
	return a.out.Columns[a.position(vars[0]):][:len(vars)]
}

// identity returns the ids and ordinals of the target rows.
func (a *actor) identity() []*types.Column {
	return []*types.Column{a.column(a.node.RowID), a.column(a.node.Ordinal)}
}

// lockLeading locks the target rows of a run, and returns those before the first that has changed.
func (a *actor) lockLeading(kind expr.WriteKind, run types.Selection) (storage.Locked, error) {
	locked, err := a.lock(kind, a.identity(), run)
	n := 0
	for n < len(locked.Rows) && locked.Rows[n] == run[n] {
		n++
	}
	return locked.First(n), err
}

// perform takes an action for rows, whose target rows are old unless it inserts.
func (a *actor) perform(act *action, old storage.Locked, rows types.Selection) (*types.Batch, error) {
	a.out.Rows = rows
	shared, err := act.shared.Eval(&a.out)
	if err != nil {
		return nil, err
	}
	for i, binding := range act.Shared {
		a.out.Columns[a.position(binding.Var)] = shared[i]
	}
	stored := types.Batch{Rows: rows}
	if stored.Columns, err = act.values.Eval(&a.out); err != nil {
		return nil, err
	}
	if err := a.change(act.Kind, &old, &stored); len(stored.Rows) == 0 || err != nil {
		return nil, err
	}
	return a.yield(act, old, stored), nil
}

// yield returns out for rows that an action has stored or deleted.
func (a *actor) yield(act *action, old storage.Locked, stored types.Batch) *types.Batch {
	copy(a.columns(a.node.Choice.Stored), stored.Columns)
	copy(a.out.Columns[len(a.out.Columns)-len(a.node.System):], a.systemColumns(act.Kind, old, stored.Rows))
	if length := stored.Rows.Extent(); act.name == nil || act.name.Len() < length {
		act.name = types.Text.NewColumn(0)
		act.name.Fill(2*length, types.Text.Column(act.Kind.String()), 0)
	}
	a.out.Columns[a.position(a.node.Choice.Taken)], a.out.Rows = act.name, stored.Rows
	a.count(len(stored.Rows))
	return &a.out
}

// showTarget writes the newest rows that have the given ids to the target's columns in out, at rows.
// It writes NULLs for NoRow, and for a row that has gone.
func (a *actor) showTarget(rows types.Selection, ids []storage.RowID) {
	var table *storage.Table
	var places []storage.Place
	found := make([]bool, len(ids))
	for k, id := range ids {
		if id == storage.NoRow {
			continue
		}
		if table == nil {
			table = a.Tx.Peek(a.table.OID)
		}
		before := len(places)
		places = table.Locate(places, id)
		found[k] = len(places) > before
	}
	for _, target := range a.targets {
		column, values, next := a.out.Columns[target.inOut], target.values, 0
		if values.Reset(0); len(places) > 0 {
			table.Gather(target.inTable, values, places)
		}
		for k, row := range rows {
			if !found[k] {
				column.SetNull(int(row))
				continue
			}
			column.Set(int(row), values, next)
			next++
		}
	}
}

// leading returns how many of the first items have what the very first has.
func leading[T any, K comparable](items []T, of func(T) K) int {
	n := 1
	for n < len(items) && of(items[n]) == of(items[0]) {
		n++
	}
	return n
}
