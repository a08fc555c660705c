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
	remainders := b.remainders(node)
	var source *indexScan // set if there are any
	t := b.transform(node.Input, mark, func(in, out *types.Batch) (err error) {
		test := condition
		if source != nil && source.exact && remainders[source.chosen] != nil {
			test = remainders[source.chosen]
		}
		out.Columns = in.Columns
		out.Rows, err = test.Select(in)
		return err
	})
	if remainders != nil {
		source, _ = t.input.(*indexScan)
	}
	if node.Cheap && !t.volatile {
		t.pace.first = max(t.pace.first, fewEntries) // testing those takes hardly longer than testing one
	}
	if node.Gate == nil {
		return t
	}
	return &gate{input: t, condition: b.compile(node.Gate, nil)}
}

// remainders returns, for each choice of the scan beneath a filter, what is left to test of the rows that
// an inverted index has found exactly. It is nil where that is all.
func (b builder) remainders(node *plan.Filter) (left []*eval.Expr) {
	scan, ok := node.Input.(*plan.Scan)
	if !ok || scan.Access == nil {
		return nil
	}
	for i, choice := range scan.Access.Choices {
		if remainder := node.Remainder(choice); remainder != nil {
			if left == nil {
				left = make([]*eval.Expr, len(scan.Access.Choices))
			}
			left[i] = b.compile(remainder, scan)
		}
	}
	return left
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
