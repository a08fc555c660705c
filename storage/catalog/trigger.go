package catalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Trigger calls a function when the rows of its table or view change.
type Trigger struct {
	OID       types.OID
	Name      string
	Comment   string
	Function  types.OID // 0 for a built-in one
	Builtin   string    // its name
	Arguments []string

	Type     TriggerType
	UpdateOf []int16 // by Number; nil for any column
	// When is the text of the condition, or "". WhenColumns are the columns that it names.
	When        string
	WhenColumns []int16
	Enabled     Enabling
	// Tables has the names of the transition tables NEW and OLD, or "".
	Tables [2]string

	// Constraint has an OID if this is a constraint trigger.
	Constraint                    Constraint
	Deferrable, InitiallyDeferred bool
}

// AsTable returns the columns and triggers of the view as those of a table, which has no rows.
func (v *View) AsTable() *Table {
	return &Table{Ident: v.Ident, Columns: v.Columns, RowType: v.RowType, Triggers: v.Triggers}
}

// Triggered returns a table, a view AsTable, or nil for any other object.
func Triggered(object Object) *Table {
	if view, ok := object.(*View); ok {
		return view.AsTable()
	}
	table, _ := object.(*Table)
	return table
}

// TriggersOf returns where a table or view keeps its triggers.
func TriggersOf(object Object) *[]Trigger {
	if view, ok := object.(*View); ok {
		return &view.Triggers
	}
	return &object.(*Table).Triggers
}

// Replaces reports whether a trigger runs instead of a kind of write to the view.
func (v *View) Replaces(kind expr.WriteKind) bool {
	return kind != expr.Merge && slices.ContainsFunc(v.Triggers, func(t Trigger) bool { return t.Type&InsteadOf != 0 && t.Type&On(kind) != 0 })
}

// HasTables reports whether the trigger has transition tables.
func (t Trigger) HasTables() bool { return t.Tables != [2]string{} }

// Enabling says under which session_replication_role a trigger fires.
type Enabling uint8

// The states that ENABLE and DISABLE TRIGGER leave.
const (
	OnOrigin Enabling = iota
	OnReplica
	OnBoth
	Disabled
)

// Fires reports whether a trigger fires in a session that is a replica, or in one that is not.
func (e Enabling) Fires(replica bool) bool {
	return e == OnBoth || e != Disabled && replica == (e == OnReplica)
}

// TriggerType says when a trigger fires, in the bits of pg_trigger.
type TriggerType int16

// The bits of a TriggerType.
const (
	ForEachRow TriggerType = 1 << iota
	Before
	OnInsert
	OnDelete
	OnUpdate
	OnTruncate
	InsteadOf
)

// On returns the bit for a kind of write.
func On(kind expr.WriteKind) TriggerType {
	return [...]TriggerType{expr.Insert: OnInsert, expr.Update: OnUpdate, expr.Delete: OnDelete, expr.Truncate: OnTruncate}[kind]
}

// Timing returns BEFORE, AFTER or INSTEAD OF.
func (t TriggerType) Timing() string {
	switch {
	case t&Before != 0:
		return "BEFORE"
	case t&InsteadOf != 0:
		return "INSTEAD OF"
	}
	return "AFTER"
}

// Stage returns the bits Before and ForEachRow. A view's INSTEAD OF has the place of a table's BEFORE.
func (t TriggerType) Stage() TriggerType {
	if t&InsteadOf != 0 {
		return Before | ForEachRow
	}
	return t & (Before | ForEachRow)
}

// Level returns ROW or STATEMENT.
func (t TriggerType) Level() string {
	if t&ForEachRow != 0 {
		return "ROW"
	}
	return "STATEMENT"
}
