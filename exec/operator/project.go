package operator

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

func (b builder) project(node *plan.Project) operator {
	mark := b.scope.Mark()
	exprs := b.compileList(node.Exprs, node.Input)
	return b.transform(node.Input, mark, func(in, out *types.Batch) (err error) {
		out.Rows = in.Rows
		out.Columns, err = exprs.Eval(in)
		return err
	})
}
