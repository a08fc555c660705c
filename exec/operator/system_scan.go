package operator

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/catalog"
	entries "github.com/pgflat/pgflat/storage/index"
)

// System gives the rows of the system's tables, which are not in storage.
type System interface {
	Scan(under *catalog.Catalog, table *catalog.Table, positions []int) (columns []*types.Column, rows int)
	// Seek is Scan for the rows in which any of the keyed columns has one of the values given for it. It
	// reports false if that is no quicker.
	Seek(under *catalog.Catalog, table *catalog.Table, positions, keyed []int, values []*types.Column) (columns []*types.Column, rows int, ok bool)
	// Entries returns those of an index on one column, whose ids are positions among the rows; or nil if a
	// scan will have to do.
	Entries(under *catalog.Catalog, table *catalog.Table, index *catalog.Index) entries.Runs
}

func (b builder) systemScan(node *plan.Scan) operator {
	s := &systemScan{execution: b.Execution, current: b.scope.Since(b.scope.Mark()), node: node}
	s.views = newColumns(node.Columns)
	if node.Access != nil {
		s.chooser, s.copies = new(b.chooser(node.Access, nil)), newColumns(node.Columns)
		for _, r := range slices.Concat(s.chooser.choices...) {
			r.source = s
		}
	}
	return s
}

// systemScan reads the same rows however often one execution opens it.
type systemScan struct {
	execution *Execution
	current   eval.Watch // is stale in another execution
	node      *plan.Scan
	chooser   *chooser // nil without an Access

	columns    []*types.Column
	rows, next int
	hasAll     bool // or else only the rows that were sought last
	started    bool
	chosen     types.Selection // the rows that an index has found and are yet to be yielded, if next is at the end

	views, copies []*types.Column
	out           types.Batch
}

// catalog is the same for all the scans of a statement.
func (s *systemScan) catalog() *catalog.Catalog { return s.execution.Snapshot.Catalog() }

func (s *systemScan) Entries(_ context.Context, index *catalog.Index) (entries.Runs, error) {
	return s.execution.System.Entries(s.catalog(), s.node.Table, index), nil
}

func (s *systemScan) Open() error {
	if s.current.Stale() {
		s.current.Refresh()
		s.hasAll = false
	}
	s.next, s.started, s.chosen = 0, false, s.chosen[:0]
	return nil
}

func (s *systemScan) start() error {
	if s.started = true; !s.hasAll {
		if found, err := s.seek(); found || err != nil {
			return err
		}
		s.columns, s.rows = s.execution.System.Scan(s.catalog(), s.node.Table, s.node.Positions)
		s.hasAll = true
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

// seek reads only the rows of a choice that gives its keys values, and reports whether it has.
func (s *systemScan) seek() (found bool, err error) {
	for i := 0; s.chooser != nil && i < len(s.chooser.choices) && !found; i++ {
		choice := s.chooser.choices[i]
		if slices.ContainsFunc(choice, func(r *indexRange) bool { return len(r.probes) == 0 || r.probes[0] == nil }) {
			continue
		}
		keyed, values := make([]int, len(choice)), make([]*types.Column, len(choice))
		for k, r := range choice {
			if holds, err := r.guardHolds(); !holds {
				return false, err
			}
			if values[k], err = r.probes[0].Value(); err != nil {
				return false, err
			}
			if keyed[k] = s.node.Table.Position(r.Index.Keys[0].Column); r.Probes[0].Any && !values[k].IsNull(0) {
				values[k] = types.Values[types.Array](values[k])[0].Elements()
			}
		}
		s.columns, s.rows, found = s.execution.System.Seek(s.catalog(), s.node.Table, s.node.Positions, keyed, values)
	}
	return found, nil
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
