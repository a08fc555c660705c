package routine

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// triggerVariables are declared in a trigger function, in the order in which Fire gives them values.
var triggerVariables = []string{
	"new", "old", "tg_name", "tg_when", "tg_level", "tg_op", "tg_relid", "tg_relname", "tg_table_name", "tg_table_schema",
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
	arguments := types.Text.Array.Null()
	if len(e.Arguments) > 0 {
		countedFromZero := []types.Dimension{{Length: int32(len(e.Arguments))}}
		arguments = types.Text.ArrayOf().Column(types.Array{Elements: types.Text.Column(e.Arguments...), Dims: countedFromZero})
	}
	table := types.Name.Column(e.Table.Name.Name)
	f := p.newFrame(host, e.New.Type.NewColumn(1))
	for i, value := range []*types.Column{
		e.New, e.Old, types.Name.Column(e.Name), types.Text.Column(e.When), types.Text.Column(e.Level), types.Text.Column(e.Operation),
		types.OIDType.Column(e.Table.OID), table, table, types.Name.Column(e.Table.Name.Schema),
		types.Int4.Column(int32(len(e.Arguments))), arguments,
	} {
		f.types[p.found+1+i].Type, f.values[p.found+1+i] = value.Type, value
	}
	f.tables = e.Tables
	for _, rows := range e.Changed {
		array := types.Array{Elements: rows}
		if rows.Len() > 0 {
			array.Dims = []types.Dimension{{Length: int32(rows.Len()), Lower: 1}}
		}
		f.values = append(f.values, types.Of[types.Array]{Type: rows.Type.Array}.Column(array))
	}
	return f.out, f.run()
}
