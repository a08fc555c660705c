package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

type lookup struct {
	index  *index
	probes *eval.List
	pace   pace

	probed  bool
	pending types.Selection
	out     types.Batch
}

func (b builder) lookup(node *plan.Lookup) operator {
	l := &lookup{index: b.newIndex(node.Input, node.Columns, node.Keys), probes: b.compileList(node.Probes, nil), pace: b.pace(false)}
	l.out.Columns = newColumns(node.Columns)
	return l
}

func (l *lookup) Open() error {
	l.probed, l.pending = false, nil
	l.pace.restart()
	return nil
}

func (l *lookup) Next() (*types.Batch, error) {
	if !l.probed {
		if err := l.index.build(); err != nil || l.index.rows == 0 {
			return nil, err
		}
		probes, err := l.probes.Values()
		if err != nil {
			return nil, err
		}
		l.probed, l.pending = true, l.index.matches(l.index.find(probes, types.FirstRows(1)), 0)
	}
	n := min(l.pace.next(), len(l.pending))
	if n == 0 {
		return nil, nil
	}
	gather(l.out.Columns, l.index.columns, l.pending[:n])
	l.pending, l.out.Rows = l.pending[n:], types.FirstRows(n)
	return &l.out, nil
}
