package operator

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/catalog"
)

// System gives the rows of the system's tables, which are not in storage.
type System interface {
	Scan(under *catalog.Catalog, table *catalog.Table, positions []int) (columns []*types.Column, rows int)
}

func (b builder) systemScan(node *plan.Scan) operator {
	b.once = true
	return &systemScan{system: b.System, catalog: b.Snapshot.Catalog(), node: node, rows: -1, out: types.Batch{Columns: newColumns(node.Columns)}}
}

// systemScan yields the same rows however often it is opened.
type systemScan struct {
	system  System
	catalog *catalog.Catalog // the same for all the scans of a statement
	node    *plan.Scan

	columns    []*types.Column
	rows, next int // rows is -1 until they have been read
	out        types.Batch
}

func (s *systemScan) Open() error {
	s.next = 0
	return nil
}

func (s *systemScan) Next() (*types.Batch, error) {
	if s.rows < 0 {
		s.columns, s.rows = s.system.Scan(s.catalog, s.node.Table, s.node.Positions)
	}
	lo, hi := s.next, min(s.next+types.BatchSize, s.rows)
	if lo == hi {
		return nil, nil
	}
	for i, column := range s.columns {
		s.out.Columns[i].View(column, lo, hi)
	}
	s.next, s.out.Rows = hi, types.FirstRows(hi-lo)
	return &s.out, nil
}
