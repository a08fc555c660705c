package catalog

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Trigger calls a function when the rows of its table change.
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
	Disabled    bool
	// Tables has the names of the transition tables NEW and OLD, or "".
	Tables [2]string
}

// HasTables reports whether the trigger has transition tables.
func (t Trigger) HasTables() bool { return t.Tables != [2]string{} }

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
)

// On returns the bit for a kind of write.
func On(kind expr.WriteKind) TriggerType {
	return [...]TriggerType{expr.Insert: OnInsert, expr.Update: OnUpdate, expr.Delete: OnDelete, expr.Truncate: OnTruncate}[kind]
}

// Timing returns BEFORE or AFTER.
func (t TriggerType) Timing() string {
	if t&Before != 0 {
		return "BEFORE"
	}
	return "AFTER"
}

// Level returns ROW or STATEMENT.
func (t TriggerType) Level() string {
	if t&ForEachRow != 0 {
		return "ROW"
	}
	return "STATEMENT"
}
