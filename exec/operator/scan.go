package operator

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (b builder) scan(node *plan.Scan) operator {
	if b.lane != nil {
		return b.lane
	}
	if catalog.IsSystem(node.Table.OID) {
		return b.systemScan(node)
	}
	if r := b.recheckOf(node); r != nil {
		return newFetch(node, r.table, r.locate)
	}
	table := b.openTable(node.Table.OID)
	if node.Access != nil {
		return b.indexScan(node, table)
	}
	return b.fullScan(node, table)
}

func (b builder) fullScan(node *plan.Scan, table *storage.Table) *scan {
	s := &scan{env: b.Env, table: table, positions: node.Positions, sample: b.sample(node.Sample)}
	s.out.Columns = newColumns(node.Columns)
	return s
}

// scan yields views of a table's segments.
type scan struct {
	env       *functions.Env
	table     *storage.Table
	positions []int
	sample    *sample // nil for all rows
	first     storage.Place
	only      int // if set, it ends after one batch of at most so many rows

	next storage.Place
	live types.Selection
	out  types.Batch
}

func (s *scan) Open() error {
	s.next = s.first
	if s.sample != nil {
		return s.sample.start()
	}
	return nil
}

func (s *scan) Next() (*types.Batch, error) {
	size := cmp.Or(s.only, types.BatchSize)
	for s.next.Part < len(s.table.Parts()) && (s.only == 0 || s.next == s.first) {
		part, lo := s.table.Parts()[s.next.Part], s.next.Row
		hi := min(lo+size, part.Len())
		s.next = s.after(s.next, size)
		if s.out.Rows = part.Select(lo, hi, &s.live); s.sample != nil {
			s.out.Rows = s.sample.narrow(s.out.Rows, part.Ordinals[lo:])
		}
		if len(s.out.Rows) > 0 {
			for i, position := range s.positions {
				part.Read(position, s.out.Columns[i], lo, hi)
			}
			return &s.out, nil
		}
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// after returns where the batch starts that follows one of some size.
func (s *scan) after(at storage.Place, size int) storage.Place {
	if at.Row += size; at.Row >= s.table.Parts()[at.Part].Len() {
		return storage.Place{Part: at.Part + 1}
	}
	return at
}

// locator appends the places of the rows that a fetch is to yield.
type locator func(places []storage.Place) ([]storage.Place, error)

var anyNull = types.Bool.Null()

// fetch yields copies of chosen rows of a table: those of locate in the order of a scan, or those
// given to yield.
type fetch struct {
	table     *storage.Table
	positions []int
	unread    []bool // if set, it says which columns nobody looks at, and those are left NULL
	locate    locator

	places, pending []storage.Place
	located         bool
	out             types.Batch
	prefetcher      simd.Prefetcher // as a local of gather, it would be allocated by each call
}

func newFetch(node *plan.Scan, table *storage.Table, locate locator) *fetch {
	return &fetch{table: table, positions: node.Positions, locate: locate, out: types.Batch{Columns: newColumns(node.Columns)}}
}

func (f *fetch) Open() error {
	f.located = false
	return nil
}

func (f *fetch) yield(places []storage.Place) { f.places, f.pending, f.located = places, places, true }

func (f *fetch) Next() (_ *types.Batch, err error) {
	if !f.located {
		if f.places, err = f.locate(f.places[:0]); err != nil {
			return nil, err
		}
		f.yield(storage.InScanOrder(f.places))
	}
	n := min(len(f.pending), types.BatchSize)
	if n == 0 {
		return nil, nil
	}
	f.gather(f.pending[:n])
	f.pending, f.out.Rows = f.pending[n:], types.FirstRows(n)
	return &f.out, nil
}

func (f *fetch) gather(places []storage.Place) {
	const fewRows, manyColumns, cachedRows = 16, 4, 2048
	scattered := len(places) <= fewRows && len(f.positions) >= manyColumns && f.table.Len() > cachedRows
	for i := 0; scattered && i < len(f.positions); i++ {
		if f.reads(i) {
			f.table.Prefetch(f.positions[i], places, &f.prefetcher)
		}
	}
	f.prefetcher.Flush()
	resetColumns(f.out.Columns)
	for i, column := range f.out.Columns {
		if !f.reads(i) {
			column.Fill(len(places), anyNull, 0)
		} else if f.table.Gather(f.positions[i], column, places); scattered {
			column.PrefetchTexts(&f.prefetcher)
		}
	}
	f.prefetcher.Flush()
}

func (f *fetch) reads(column int) bool { return f.unread == nil || !f.unread[column] }
