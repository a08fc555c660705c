package operator

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// filter narrows each selection, and copies no column.
func (b builder) filter(node *plan.Filter) operator {
	mark := b.scope.Mark()
	condition := b.compile(node.Condition, node.Input)
	return b.transform(node.Input, mark, func(in, out *types.Batch) (err error) {
		out.Columns = in.Columns
		out.Rows, err = condition.Select(in)
		return err
	})
}
