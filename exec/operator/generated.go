package operator

import (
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

// complete fills in the generated columns of new rows of the table.
func (g generated) complete(rows *types.Batch) (err error) {
	for i := 0; i < len(g) && err == nil && len(rows.Rows) > 0; i++ {
		if g[i] != nil {
			rows.Columns[i], err = g[i].Eval(rows)
		}
	}
	return err
}
