package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// lookupScans is how often a lookup reads a table before it hashes it, which costs about as much.
const lookupScans = 8

type lookup struct {
	index     *index
	probes    *eval.List
	pace      pace
	scansLeft int

	scanning bool
	probe    []*types.Column
	pending  types.Selection
	gathered []*types.Column
	out      types.Batch

	present, unequal types.Selection
}

func (b builder) lookup(node *plan.Lookup) operator {
	l := &lookup{
		index: b.newIndex(node.Input, node.Columns, node.Keys), probes: b.compileList(node.Probes, nil),
		pace: b.pace(false), gathered: newColumns(node.Columns),
	}
	source := node.Input
	if filter, ok := source.(*plan.Filter); ok {
		source = filter.Input
	}
	if scan, ok := source.(*plan.Scan); ok && scan.Sample == nil {
		l.scansLeft = lookupScans
	}
	return l
}

func (l *lookup) Open() error {
	l.probe, l.pending = nil, nil
	l.pace.restart()
	if l.scanning = l.scansLeft > 0; !l.scanning {
		return nil
	}
	l.scansLeft--
	return l.index.input.Open()
}

func (l *lookup) Next() (_ *types.Batch, err error) {
	if l.scanning {
		return narrow(l.index.env, l.index.input, &l.out, l.matching)
	}
	if l.probe == nil {
		if err := l.index.build(); err != nil || l.index.rows == 0 {
			return nil, err
		}
		if l.probe, err = l.probes.Values(); err != nil {
			return nil, err
		}
		ids, err := l.index.find(l.probe, types.FirstRows(1))
		if err != nil {
			return nil, err
		}
		l.pending = l.index.matches(ids, 0)
	}
	n := min(l.pace.next(), len(l.pending))
	if n == 0 {
		return nil, nil
	}
	gather(l.gathered, l.index.columns, l.pending[:n])
	l.pending, l.out = l.pending[n:], types.Batch{Columns: l.gathered, Rows: types.FirstRows(n)}
	return &l.out, nil
}

// matching selects the rows of a batch whose keys equal the probes.
func (l *lookup) matching(batch *types.Batch) (_ types.Selection, err error) {
	if l.probe == nil {
		if l.probe, err = l.probes.Values(); err != nil {
			return nil, err
		}
	}
	keys, err := l.index.keys.Eval(batch)
	if err != nil {
		return nil, err
	}
	rows := batch.Rows.NotNull(keys, &l.present)
	for k, c := range keys {
		l.unequal = c.Unequal(rows, l.probe[k], zeros, l.unequal[:0])
		l.present = rows.Without(l.unequal, l.present)
		rows = l.present
	}
	return rows, nil
}
