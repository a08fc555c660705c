package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// generated computes the generated columns of a table. It has an entry for each column up to the
// last of them.
type generated []*eval.Expr

func (b builder) generated(table *catalog.Table) (g generated) {
	for i, column := range table.Columns {
		if column.Generated {
			g = append(append(g, make(generated, i-len(g))...), b.scope.Compile(column.Default, table.Vars()))
		}
	}
	return g
}

// complete returns the new rows of the table with their generated columns filled in.
func (g generated) complete(columns []*types.Column, rows types.Selection) (_ []*types.Column, err error) {
	if len(g) == 0 {
		return columns, nil
	}
	batch := types.Batch{Columns: slices.Clone(columns), Rows: rows}
	for i, value := range g {
		if value == nil {
			continue
		}
		if batch.Columns[i], err = value.Eval(&batch); err != nil {
			return nil, err
		}
	}
	return batch.Columns, nil
}
