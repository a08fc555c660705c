package operator

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/catalog"
	entries "github.com/pgflat/pgflat/storage/index"
)

// System gives the rows of the system's tables, which are not in storage.
type System interface {
	Scan(under *catalog.Catalog, table *catalog.Table, positions []int) (columns []*types.Column, rows int)
	// Entries returns those of an index on one column, whose ids are positions among the rows; or nil if a
	// scan will have to do.
	Entries(under *catalog.Catalog, table *catalog.Table, index *catalog.Index) entries.Runs
}

func (b builder) systemScan(node *plan.Scan) operator {
	b.once = true
	s := &systemScan{system: b.System, catalog: b.Snapshot.Catalog(), node: node, rows: -1}
	s.views = newColumns(node.Columns)
	if node.Access != nil {
		s.chooser, s.copies = new(b.chooser(node.Access, nil)), newColumns(node.Columns)
		for _, r := range slices.Concat(s.chooser.choices...) {
			r.source = s
		}
	}
	return s
}

// systemScan reads the same rows however often it is opened.
type systemScan struct {
	system  System
	catalog *catalog.Catalog // the same for all the scans of a statement
	node    *plan.Scan
	chooser *chooser // nil without an Access

	columns    []*types.Column
	rows, next int // rows is -1 until they have been read
	started    bool
	chosen     types.Selection // the rows that an index has found and are yet to be yielded, if next is at the end

	views, copies []*types.Column
	out           types.Batch
}

func (s *systemScan) Entries(_ context.Context, index *catalog.Index) (entries.Runs, error) {
	return s.system.Entries(s.catalog, s.node.Table, index), nil
}

func (s *systemScan) Open() error {
	s.next, s.started, s.chosen = 0, false, s.chosen[:0]
	return nil
}

func (s *systemScan) start() error {
	if s.started = true; s.rows < 0 {
		s.columns, s.rows = s.system.Scan(s.catalog, s.node.Table, s.node.Positions)
	}
	if s.chooser == nil {
		return nil
	}
	count, err := s.chooser.choose()
	if err != nil || count > s.rows/entryCost+fewEntries {
		return err
	}
	for range count {
		s.chosen = append(s.chosen, int32(s.chooser.best.Take()))
	}
	slices.Sort(s.chosen)
	s.next, s.chosen = s.rows, slices.Compact(s.chosen)
	return nil
}

func (s *systemScan) Next() (*types.Batch, error) {
	if !s.started {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	if n := min(len(s.chosen), types.BatchSize); n > 0 {
		gather(s.copies, s.columns, s.chosen[:n])
		s.chosen, s.out = s.chosen[n:], types.Batch{Columns: s.copies, Rows: types.FirstRows(n)}
		return &s.out, nil
	}
	lo, hi := s.next, min(s.next+types.BatchSize, s.rows)
	if lo == hi {
		return nil, nil
	}
	for i, column := range s.columns {
		s.views[i].View(column, lo, hi)
	}
	s.next, s.out = hi, types.Batch{Columns: s.views, Rows: types.FirstRows(hi - lo)}
	return &s.out, nil
}
