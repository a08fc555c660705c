package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// filter narrows each selection, and copies no column.
func (b builder) filter(node *plan.Filter) operator {
	mark := b.scope.Mark()
	condition := b.compile(node.Condition, node.Input)
	var source *indexScan // nil for any other input
	t := b.transform(node.Input, mark, func(in, out *types.Batch) (err error) {
		test := condition
		if source != nil && source.left != nil {
			test = source.left.test
		}
		if *out = *in; test != nil {
			out.Rows, err = test.Select(in)
		}
		return err
	})
	if source, _ = t.input.(*indexScan); source != nil && source.node == node.Input {
		source.filter, source.frame = node, b.scope.Frame()
	}
	if node.Cheap && !t.volatile {
		t.pace.first = max(t.pace.first, fewEntries) // testing those takes hardly longer than testing one
	}
	if node.Gate == nil {
		return t
	}
	return &gate{input: t, condition: b.compile(node.Gate, nil)}
}

// gate reads its input only if a condition holds that is the same for every row.
type gate struct {
	input     operator
	condition *eval.Expr
	open      bool
	oneRow    types.Batch
}

func (g *gate) Open() error {
	g.open = false
	return nil
}

func (g *gate) Next() (*types.Batch, error) {
	if !g.open {
		g.oneRow.Rows = types.FirstRows(1)
		if holds, err := g.condition.Select(&g.oneRow); len(holds) == 0 || err != nil {
			return nil, err
		}
		if err := g.input.Open(); err != nil {
			return nil, err
		}
		g.open = true
	}
	return g.input.Next()
}
