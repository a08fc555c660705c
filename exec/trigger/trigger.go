// Package trigger decides which triggers a statement's changes fire, in what order and with which rows.
// The session runs their functions.
//
// Invariants:
//   - Triggers of one table, timing and level fire in order of name.
//   - An AFTER ROW trigger's WHEN is tested as the row changes. Its event holds a copy of the row, and
//     fires as the user of that moment.
package trigger

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/memo"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Session is what triggers need of the session in which they fire.
type Session interface {
	Env() *functions.Env
	Catalog() *catalog.Catalog
	BindEnv() bind.Env
	// IsReplica reports whether session_replication_role is replica.
	IsReplica() bool
	// Role is the current user, whom ActAs replaces until restore is called.
	Role() types.OID
	ActAs(role types.OID) (restore func())
	// Program returns the body of a function, and Fire calls it as a trigger.
	Program(function types.OID) (*routine.Program, error)
	Fire(function types.OID, event routine.Event) (*types.Column, error)
}

// Cache is what a session keeps about triggers from one statement to the next.
type Cache struct {
	conditions memo.Map[*catalog.Trigger, *eval.Formula]
	blind      memo.Map[triggerUse, bool]
}

// Statement fires the triggers of one statement.
type Statement struct {
	Session Session
	Cache   *Cache
	// Query, the catalog that it is bound to and the columns that its SET lists name. TRUNCATE has none.
	Query    *expr.Query
	BoundTo  *catalog.Catalog
	Assigned []catalog.Ref
	// RowsOnly is set if it is known that OnStatement is false.
	RowsOnly bool

	events  []after.Event // of AFTER ROW triggers
	changed map[transition][]*types.Column
}

// transition is the changes of one kind to one table.
type transition struct {
	table types.OID
	kind  expr.WriteKind
}

// transitionRows returns the rows that the statement has changed so far, as NEW and OLD.
func (t *Statement) transitionRows(table *catalog.Table, kind expr.WriteKind) []*types.Column {
	key := transition{table.OID, kind}
	if t.changed == nil {
		t.changed = map[transition][]*types.Column{}
	}
	if t.changed[key] == nil {
		t.changed[key] = []*types.Column{table.RowType.NewColumn(0), table.RowType.NewColumn(0)}
	}
	return t.changed[key]
}

// firing is one trigger with the rows of one event, in the order of a condition's parameters.
type firing struct {
	*catalog.Trigger
	table *catalog.Table
	kind  expr.WriteKind
	rows  []*types.Column
}

// matching returns the triggers of a table that have the given timing and level, in order of name.
func (t *Statement) matching(table *catalog.Table, kind expr.WriteKind, when catalog.TriggerType) (found []firing) {
	isAssigned := func(number int16) bool {
		return slices.Contains(t.Assigned, catalog.Ref{OID: table.OID, Column: number})
	}
	for i := range table.Triggers {
		trigger := &table.Triggers[i]
		if trigger.Enabled.Fires(t.Session.IsReplica()) && trigger.Type.Stage() == when && trigger.Type&catalog.On(kind) != 0 &&
			(kind != expr.Update || trigger.UpdateOf == nil || slices.ContainsFunc(trigger.UpdateOf, isAssigned)) {
			found = append(found, firing{Trigger: trigger, table: table, kind: kind})
		}
	}
	return found
}

// OnStatement reports whether a table that q writes has any statement-level trigger.
func OnStatement(q *expr.Query, c *catalog.Catalog) bool {
	isOnStatement := func(trigger catalog.Trigger) bool { return trigger.Type&catalog.ForEachRow == 0 }
	if write, ok := q.From.(*expr.Write); ok && slices.ContainsFunc(catalog.Triggered(c.ByOID(write.Table)).Triggers, isOnStatement) {
		return true
	}
	return slices.ContainsFunc(q.With, func(cte *expr.CTE) bool { return OnStatement(cte.Query, c) })
}

// ofStatement returns the statement-level triggers for the writes of q.
func (t *Statement) ofStatement(q *expr.Query, when catalog.TriggerType) (found []firing) {
	if t.RowsOnly {
		return nil
	}
	if write, ok := q.From.(*expr.Write); ok {
		table := catalog.Triggered(t.BoundTo.ByOID(write.Table))
		for _, kind := range [...]expr.WriteKind{expr.Insert, expr.Update, expr.Delete} {
			if write.Kind == kind || slices.ContainsFunc(write.Actions, func(a *expr.Action) bool {
				return a.Kind == kind
			}) {
				found = append(found, t.matching(table, kind, when)...)
			}
		}
	}
	if when != catalog.Before {
		slices.SortStableFunc(found, func(a, b firing) int { return int(b.kind) - int(a.kind) })
	}
	for _, cte := range q.With {
		found = append(found, t.ofStatement(cte.Query, when)...)
	}
	return found
}

// Begin fires the BEFORE STATEMENT triggers.
func (t *Statement) Begin() error {
	for _, f := range t.ofStatement(t.Query, catalog.Before) {
		if err := t.fireForStatement(f); err != nil {
			return err
		}
	}
	return nil
}

func (t *Statement) fireForStatement(f firing) error {
	f.rows = []*types.Column{f.table.RowType.Null(), f.table.RowType.Null()}
	holds, err := t.holds(f)
	if holds {
		_, err = t.fire(f)
	}
	return err
}

// Truncate fires the TRUNCATE triggers with the given timing.
func (t *Statement) Truncate(tables []*catalog.Table, when catalog.TriggerType) error {
	for _, table := range tables {
		for _, f := range t.matching(table, expr.Truncate, when) {
			if err := t.fireForStatement(f); err != nil {
				return err
			}
		}
	}
	return nil
}

// Ending returns the events of the AFTER triggers.
func (t *Statement) Ending() []after.Event {
	for _, f := range t.ofStatement(t.Query, 0) {
		role := t.Session.Role()
		t.events = append(t.events, after.Event{Table: f.table.OID, Fire: func() error { return t.fireAfter(f, role) }})
	}
	return t.events
}

// Observe notes the AFTER ROW triggers that a change calls for.
func (t *Statement) Observe(change after.Change) error {
	firings := t.matching(change.Table, change.Kind, catalog.ForEachRow)
	keeps := slices.ContainsFunc(change.Table.Triggers, func(trigger catalog.Trigger) bool {
		return trigger.HasTables() && trigger.Type&catalog.On(change.Kind) != 0
	})
	if firings == nil && !keeps {
		return nil
	}
	rows := changedRows(change)
	if keeps {
		for side, kept := range t.transitionRows(change.Table, change.Kind) {
			kept.AppendRange(rows[side], 0, rows[side].Len())
		}
	}
	return t.noteEvents(firings, rows)
}

// A due is a call of an AFTER ROW trigger: the positions of its firing and of its row.
type due struct{ firing, row int32 }

// noteEvents notes a call for each of rows, and each firing whose condition it meets. Calls that follow one another
// and are due at the same time make one event.
func (t *Statement) noteEvents(firings []firing, rows []*types.Column) error {
	count, views, role := rows[bind.NewRow].Len(), rows, t.Session.Role()
	if count > 1 {
		views = []*types.Column{rows[0].Slice(0, 0), rows[1].Slice(0, 0)}
	}
	at := func(call due) firing {
		for side := 0; count > 1 && side < len(views); side++ {
			views[side].View(rows[side], int(call.row), int(call.row)+1)
		}
		f := firings[call.firing]
		f.rows = views
		return f
	}
	var calls []due
	for row := range int32(count) {
		for k := range int32(len(firings)) {
			if holds, err := t.holds(at(due{k, row})); err != nil {
				return err
			} else if holds {
				calls = append(slices.Grow(calls, count-int(row)), due{k, row})
			}
		}
	}
	for len(calls) > 0 {
		first, n := firings[calls[0].firing], 1
		for n < len(calls) && firings[calls[n].firing].timing() == first.timing() {
			n++
		}
		stretch := calls[:n]
		t.events = append(t.events, after.Event{Table: first.table.OID, Timing: first.timing(), Fire: func() error {
			for _, call := range stretch {
				if err := cmp.Or(t.fireAfter(at(call), role), t.Session.Env().Interrupted()); err != nil {
					return err
				}
			}
			return nil
		}})
		calls = calls[n:]
	}
	return nil
}

func (f firing) timing() after.Timing {
	return after.Timing{Constraint: f.Constraint.OID, Deferrable: f.Deferrable, InitiallyDeferred: f.InitiallyDeferred}
}

// fireAfter fires an AFTER trigger, as the role that has caused it.
func (t *Statement) fireAfter(f firing, role types.OID) (err error) {
	if t.Session.Role() != role {
		defer t.Session.ActAs(role)()
	}
	switch {
	case f.rows == nil:
		err = t.fireForStatement(f)
	case !f.Deferrable || t.Session.Catalog().OwnerOfPart(f.OID) != nil: // else it has been dropped meanwhile
		_, err = t.fire(f)
	}
	return err
}

// changedRows returns NEW and OLD for each row of a change.
func changedRows(change after.Change) []*types.Column {
	var fields [2][]*types.Column
	rowType, count, width := change.Table.RowType, len(change.New.Rows), len(change.Table.Columns)
	for i, column := range change.Table.Columns {
		if change.Kind != expr.Delete {
			values := column.Type.NewColumn(count)
			values.AppendRows(change.New.Columns[i], change.New.Rows)
			fields[bind.NewRow] = append(slices.Grow(fields[bind.NewRow], width-i), values)
		}
		if change.Kind != expr.Insert {
			fields[bind.OldRow] = append(slices.Grow(fields[bind.OldRow], width-i), change.Old(i))
			count = fields[bind.OldRow][i].Len()
		}
	}
	rows := []*types.Column{rowType.NewColumn(count), rowType.NewColumn(count)}
	for side, column := range rows {
		for i := range count {
			if fields[side] == nil {
				column.AppendNull()
			} else {
				types.Append(column, types.Row{Type: rowType, Columns: fields[side], Index: i})
			}
		}
	}
	return rows
}

// condition returns the trigger's WHEN, which it must have.
func (t *Statement) condition(f firing) (*eval.Formula, error) {
	return t.Cache.conditions.Get(f.Trigger, func() (*eval.Formula, error) {
		env := t.Session.BindEnv()
		env.Settled = true
		e, err := bind.New(env, nil).TriggerCondition(f.When, f.table.RowType)
		if err != nil {
			return nil, err
		}
		return eval.NewFormula(t.Session.Env(), e), nil
	})
}

// holds evaluates the trigger's WHEN.
func (t *Statement) holds(f firing) (holds bool, err error) {
	if f.When == "" {
		return true, nil
	}
	condition, err := t.condition(f)
	if err != nil {
		return false, err
	}
	err = condition.Apply(f.rows, types.FirstRows(1), func(result *types.Column) {
		holds = !result.IsNull(0) && types.Values[bool](result)[0]
	})
	return holds, err
}

func (t *Statement) fire(f firing) (*types.Column, error) {
	if f.Builtin != "" {
		if f.Type&catalog.Before == 0 || f.Type&catalog.ForEachRow == 0 || f.kind == expr.Delete {
			return nil, pgerr.New(pgerr.InternalError, "%s: must be fired BEFORE INSERT or UPDATE, FOR EACH ROW", f.Builtin)
		}
		return builtin.Functions(f.Builtin)[0].Fire(t.Session.Env(), functions.Firing{Arguments: f.Arguments, New: f.rows[bind.NewRow]})
	}
	var changed []*types.Column
	if f.HasTables() {
		changed = t.transitionRows(f.table, f.kind)
	}
	return t.Session.Fire(f.Function, routine.Event{
		Name: f.Name, When: f.Type.Timing(), Level: f.Type.Level(), Operation: f.kind.String(), Arguments: f.Arguments,
		Table: &f.table.Ident, New: f.rows[bind.NewRow], Old: f.rows[bind.OldRow], Tables: f.Tables, Changed: changed,
	})
}
