package routine

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// triggerVariable is a variable that a trigger function may use.
type triggerVariable struct {
	name   string
	define func(f *frame, slot int, e *Event)
}

var triggerVariables = []triggerVariable{
	{"new", func(f *frame, slot int, e *Event) { f.defineAs(slot, e.New) }},
	{"old", func(f *frame, slot int, e *Event) { f.defineAs(slot, e.Old) }},
	{"tg_name", func(f *frame, slot int, e *Event) { define(f, slot, types.Name, e.Name) }},
	{"tg_relname", func(f *frame, slot int, e *Event) { define(f, slot, types.Name, e.Table.Name.Name) }},
	{"tg_table_name", func(f *frame, slot int, e *Event) { define(f, slot, types.Name, e.Table.Name.Name) }},
	{"tg_table_schema", func(f *frame, slot int, e *Event) { define(f, slot, types.Name, e.Table.Name.Schema) }},
	{"tg_when", func(f *frame, slot int, e *Event) { define(f, slot, types.Text, e.When) }},
	{"tg_level", func(f *frame, slot int, e *Event) { define(f, slot, types.Text, e.Level) }},
	{"tg_op", func(f *frame, slot int, e *Event) { define(f, slot, types.Text, e.Operation) }},
	{"tg_relid", func(f *frame, slot int, e *Event) { define(f, slot, types.OIDType, e.Table.OID) }},
	{"tg_nargs", func(f *frame, slot int, e *Event) { define(f, slot, types.Int4, int32(len(e.Arguments))) }},
	{"tg_argv", func(f *frame, slot int, e *Event) {
		if define(f, slot, types.Text.ArrayOf(), types.NewList(types.Text.Column(e.Arguments...))); len(e.Arguments) == 0 {
			f.values[slot].SetNull(0)
		}
	}},
}

// declareTriggerVariables declares those that the body names.
func (p *parser) declareTriggerVariables() {
	for _, v := range triggerVariables {
		if slices.ContainsFunc(p.tokens, func(token parse.Token) bool { return token.Name == v.name }) {
			p.declare(v.name)
			p.named = append(p.named, v)
		}
	}
}

// Event is one firing of a trigger.
type Event struct {
	Name, When, Level, Operation string
	Arguments                    []string
	Table                        *catalog.Ident
	// New and Old are of the table's row type, and NULL where the event has no such row.
	New, Old *types.Column
	// Tables names the transition tables NEW and OLD, whose rows are in Changed.
	Tables  [2]string
	Changed []*types.Column
}

// Fire runs a trigger function, and returns the row that it returns, or NULL.
func (p *Program) Fire(host Host, e *Event) (*types.Column, error) {
	f := p.newFrame(host, e.New.Type.NewColumn(1))
	for i, v := range p.named {
		v.define(f, p.found+1+i, e)
	}
	f.tables = tableNames{e.Tables[0], e.Tables[1]}
	for _, rows := range e.Changed {
		f.values = append(f.values, types.Of[types.Array]{Type: rows.Type.Array}.Column(types.NewArray(rows)))
	}
	out := f.out
	return out, f.run()
}
