package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// RowOf is the kernel that makes rows of out's type from their fields.
func RowOf(fields []*types.Column, rows types.Selection, out *types.Column) error {
	rowType := out.Type.Underlying()
	kept := make([]*types.Column, len(fields))
	for f, c := range fields {
		kept[f] = c.Type.NewColumn(len(rows))
		kept[f].AppendRows(c, rows)
	}
	r := types.Values[types.Row](out)
	for k, i := range rows {
		r[i] = types.Row{Type: rowType, Columns: kept, Index: k}
		if err := r[i].Measure(); err != nil {
			return err
		}
	}
	return nil
}

// A rowMaker is RowOf for a call site. If that makes one small row at a time, several share their columns.
type rowMaker struct {
	next types.Row // lies in columns that are as long as their room, so that filling it disturbs no reader
	room int
}

func (m *rowMaker) run(fields []*types.Column, rows types.Selection, out *types.Column) error {
	const mostRoom, small = 32, 64 // bound what one row keeps alive
	if len(rows) != 1 || out.Type.Depth() != 1 || slices.ContainsFunc(fields, func(c *types.Column) bool {
		return c.Type.Varies() && c.RowBytes(int(rows[0])) > small
	}) {
		return RowOf(fields, rows, out)
	}
	if m.next.Index == m.room {
		m.room = min(2*m.room+1, mostRoom)
		m.next = types.Row{Type: out.Type.Underlying(), Columns: make([]*types.Column, len(fields))}
		for f, c := range fields {
			m.next.Columns[f] = c.Type.NewColumn(m.room)
			m.next.Columns[f].Pad(m.room)
		}
	}
	for f, c := range fields {
		if placed := m.next.Columns[f].Place(m.next.Index, c, rows); placed != m.next.Columns[f] {
			m.next.Columns = slices.Clone(m.next.Columns)
			m.next.Columns[f] = placed
		}
	}
	types.Values[types.Row](out)[rows[0]] = m.next
	m.next.Index++
	return nil
}

//go:noinline
func field(index int) operation {
	o := strict(func(args []*types.Column, rows types.Selection, out *types.Column) error {
		values := types.Values[types.Row](args[0])
		for _, row := range rows {
			i := int(row)
			out.Set(i, values[i].Columns[index], values[i].Index)
		}
		return nil
	})
	o.newDirect = func(args []*types.Column, out *types.Column) func() error {
		return out.FieldMover(&types.Values[types.Row](args[0])[0], index)
	}
	return o
}

func fieldsNull(oneSuffices bool) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		values, r := types.Values[types.Row](args[0]), types.Values[bool](out)
		for _, row := range rows {
			i := int(row)
			decides := func(c *types.Column) bool { return c.IsNull(values[i].Index) == oneSuffices }
			r[i] = args[0].IsNull(i) || slices.ContainsFunc(values[i].Columns, decides) == oneSuffices
		}
		return nil
	}
}
