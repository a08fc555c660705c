package statement

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// Column describes a column of a result. A domain appears as its base type.
type Column struct {
	types.Field
	// The table column that it shows unchanged, or zeros.
	Table  types.OID
	Number int16
}

// ColumnsOf describes the rows of q, or returns nil for a write without RETURNING.
func ColumnsOf(q *expr.Query) []Column {
	if _, writes := q.From.(*expr.Write); writes && len(q.Outputs) == 0 {
		return nil
	}
	columns := make([]Column, len(q.Outputs))
	for i, output := range q.Outputs {
		field := types.Field{Name: output.Name, Type: output.Expr.Type, Typmod: output.Expr.Typmod}
		for field.Type.Base != nil {
			field.Type, field.Typmod = field.Type.Base, field.Type.BaseTypmod
		}
		columns[i] = Column{field, output.Table, output.Column}
	}
	return columns
}

// TextColumns describes columns of type text.
func TextColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Field = types.Field{Name: name, Type: types.Text.Type, Typmod: types.NoTypmod}
	}
	return columns
}

// Fields returns the names and types of columns.
func Fields(columns []Column) []types.Field {
	return lists.Map(columns, func(c Column) types.Field { return c.Field })
}
