package exec

import (
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// triggers fires the triggers of one statement.
type triggers struct {
	s       *Session
	binding *binding
	events  []after.Event // of AFTER ROW triggers
	changed map[transition][]*types.Column
}

// transition is the changes of one kind to one table.
type transition struct {
	table types.OID
	kind  expr.WriteKind
}

// transitionRows returns the rows that the statement has changed so far, as NEW and OLD.
func (t *triggers) transitionRows(table *catalog.Table, kind expr.WriteKind) []*types.Column {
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

func (t *triggers) isReplica() bool { return t.s.settings.Current().ReplicationRole == "replica" }

// matching returns the triggers of a table that have the given timing and level, in order of name.
func (t *triggers) matching(table *catalog.Table, kind expr.WriteKind, when catalog.TriggerType) (found []firing) {
	isAssigned := func(number int16) bool {
		return slices.Contains(t.binding.assigned, catalog.Ref{OID: table.OID, Column: number})
	}
	for i := range table.Triggers {
		trigger := &table.Triggers[i]
		if trigger.Enabled.Fires(t.isReplica()) && trigger.Type.Stage() == when && trigger.Type&catalog.On(kind) != 0 &&
			(kind != expr.Update || trigger.UpdateOf == nil || slices.ContainsFunc(trigger.UpdateOf, isAssigned)) {
			found = append(found, firing{Trigger: trigger, table: table, kind: kind})
		}
	}
	return found
}

// ofStatement returns the statement-level triggers for the writes of q.
func (t *triggers) ofStatement(q *expr.Query, when catalog.TriggerType) (found []firing) {
	if write, ok := q.From.(*expr.Write); ok {
		table := catalog.Triggered(t.binding.catalog.ByOID(write.Table))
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
func (t *triggers) Begin() error {
	for _, f := range t.ofStatement(t.binding.query, catalog.Before) {
		if err := t.fireForStatement(f); err != nil {
			return err
		}
	}
	return nil
}

func (t *triggers) fireForStatement(f firing) error {
	f.rows = []*types.Column{f.table.RowType.Null(), f.table.RowType.Null()}
	holds, err := t.holds(f)
	if holds {
		_, err = t.fire(f)
	}
	return err
}

// FireTruncate implements ddl.Bodies.
func (h host) FireTruncate(tables []*catalog.Table, when catalog.TriggerType) error {
	t := triggers{s: h.s}
	for _, table := range tables {
		for _, f := range t.matching(table, expr.Truncate, when) {
			if err := t.fireForStatement(f); err != nil {
				return err
			}
		}
	}
	return nil
}

// ending returns the events of the AFTER triggers.
func (t *triggers) ending() []after.Event {
	for _, f := range t.ofStatement(t.binding.query, 0) {
		t.events = append(t.events, after.Event{Table: f.table.OID, Fire: t.s.inRoleOfNow(func() error { return t.fireForStatement(f) })})
	}
	return t.events
}

// observe notes the AFTER ROW triggers that a change calls for.
func (t *triggers) observe(change after.Change) error {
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
	for i := range rows[bind.NewRow].Len() {
		for _, f := range firings {
			f.rows = []*types.Column{rows[0].Slice(i, i+1), rows[1].Slice(i, i+1)}
			if holds, err := t.holds(f); err != nil {
				return err
			} else if holds {
				t.events = append(t.events, t.afterRow(f))
			}
		}
	}
	return nil
}

func (t *triggers) afterRow(f firing) after.Event {
	timing := after.Timing{Constraint: f.Constraint.OID, Deferrable: f.Deferrable, InitiallyDeferred: f.InitiallyDeferred}
	return after.Event{Table: f.table.OID, Timing: timing, Fire: t.s.inRoleOfNow(func() (err error) {
		if !f.Deferrable || t.s.tx.Catalog().OwnerOfPart(f.OID) != nil { // else it has been dropped meanwhile
			_, err = t.fire(f)
		}
		return err
	})}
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
func (t *triggers) condition(f firing) (*formula, error) {
	return t.s.calls.conditions.get(f.Trigger, func() (*formula, error) {
		env := t.s.bindEnv()
		env.Settled = true
		e, err := bind.New(env, nil).TriggerCondition(f.When, f.table.RowType)
		if err != nil {
			return nil, err
		}
		return newFormula(&t.s.env, e), nil
	})
}

// holds evaluates the trigger's WHEN.
func (t *triggers) holds(f firing) (holds bool, err error) {
	if f.When == "" {
		return true, nil
	}
	condition, err := t.condition(f)
	if err != nil {
		return false, err
	}
	err = condition.apply(f.rows, types.FirstRows(1), func(result *types.Column) {
		holds = !result.IsNull(0) && types.Values[bool](result)[0]
	})
	return holds, err
}

func (t *triggers) fire(f firing) (result *types.Column, err error) {
	if f.Builtin != "" {
		if f.Type&catalog.Before == 0 || f.Type&catalog.ForEachRow == 0 || f.kind == expr.Delete {
			return nil, pgerr.New(pgerr.InternalError, "%s: must be fired BEFORE INSERT or UPDATE, FOR EACH ROW", f.Builtin)
		}
		return builtin.Functions(f.Builtin)[0].Fire(&t.s.env, functions.Firing{Arguments: f.Arguments, New: f.rows[bind.NewRow]})
	}
	function, err := t.s.function(f.Function)
	if err != nil {
		return nil, err
	}
	var changed []*types.Column
	if f.HasTables() {
		changed = t.transitionRows(f.table, f.kind)
	}
	t.s.calls.triggerDepth++
	defer func() { t.s.calls.triggerDepth-- }()
	err = t.s.within(function, func(program *routine.Program) (err error) {
		result, err = program.Fire(host{t.s}, routine.Event{
			Name: f.Name, When: f.Type.Timing(), Level: f.Type.Level(), Operation: f.kind.String(), Arguments: f.Arguments,
			Table: &f.table.Ident, New: f.rows[bind.NewRow], Old: f.rows[bind.OldRow], Tables: f.Tables, Changed: changed,
		})
		return err
	})
	return result, err
}
