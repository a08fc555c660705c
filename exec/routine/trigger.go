package routine

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// triggerVariables are declared in a trigger function, in the order in which Fire gives them values.
var triggerVariables = []string{
	"new", "old", "tg_name", "tg_relname", "tg_table_name", "tg_table_schema", "tg_when", "tg_level", "tg_op", "tg_relid",
	"tg_nargs", "tg_argv",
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
func (p *Program) Fire(host Host, e Event) (*types.Column, error) {
	f, slot := p.newFrame(host, e.New.Type.NewColumn(1)), p.found
	next := func() int { slot++; return slot }
	for _, row := range []*types.Column{e.New, e.Old} {
		f.set(next(), row, 0)
		f.types[slot].Type = row.Type
	}
	for _, name := range []string{e.Name, e.Table.Name.Name, e.Table.Name.Name, e.Table.Name.Schema} {
		define(f, next(), types.Name, name)
	}
	for _, text := range []string{e.When, e.Level, e.Operation} {
		define(f, next(), types.Text, text)
	}
	define(f, next(), types.OIDType, e.Table.OID)
	define(f, next(), types.Int4, int32(len(e.Arguments)))
	arguments := types.Array{}
	if len(e.Arguments) > 0 {
		arguments = types.Array{Elements: types.Text.Column(e.Arguments...), Dims: []types.Dimension{{Length: int32(len(e.Arguments))}}}
	}
	if define(f, next(), types.Text.ArrayOf(), arguments); len(e.Arguments) == 0 {
		f.values[slot].SetNull(0)
	}
	f.tables = tableNames{e.Tables[0], e.Tables[1]}
	for _, rows := range e.Changed {
		array := types.Array{Elements: rows}
		if rows.Len() > 0 {
			array.Dims = []types.Dimension{{Length: int32(rows.Len()), Lower: 1}}
		}
		f.values = append(f.values, types.Of[types.Array]{Type: rows.Type.Array}.Column(array))
	}
	out := f.out
	return out, f.run()
}
