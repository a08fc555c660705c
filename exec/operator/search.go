package operator

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/search"
)

// vectorSearch finds all of its rows at the first call, and then fetches their columns by the batch.
type vectorSearch struct {
	*Runtime
	node          *plan.Search
	bounds        bounds
	query, filter *eval.Expr
	filterInput   types.Batch

	searched bool
	parts    storage.Parts
	hits     []search.Hit // those still to be yielded
	reserved int
	places   []storage.Place
	out      types.Batch
	total    search.Stats
}

func (b builder) search(node *plan.Search) operator {
	s := &vectorSearch{Runtime: b.Runtime, node: node, bounds: b.bounds(node.Limit, node.Offset), query: b.compile(node.Query, nil)}
	s.parts, s.out.Columns = b.partsOf(node.Scan), newColumns(node.Columns)
	if node.Filter != nil {
		s.filter, s.filterInput.Columns = b.compile(node.Filter, node.FilterScan), newColumns(node.FilterScan.Columns)
	}
	return s
}

func (s *vectorSearch) Open() error {
	s.Env.Release(s.reserved)
	s.searched, s.hits, s.reserved = false, nil, 0
	return nil
}

func (s *vectorSearch) Next() (*types.Batch, error) {
	if !s.searched {
		s.searched = true
		if err := s.run(); err != nil {
			return nil, err
		}
	}
	hits := s.hits[:min(len(s.hits), types.BatchSize)]
	if s.hits = s.hits[len(hits):]; len(hits) == 0 {
		return nil, nil
	}
	resetColumns(s.out.Columns)
	s.out.Rows, s.places = types.FirstRows(len(hits)), s.places[:0]
	scores := s.out.Columns[len(s.out.Columns)-1]
	for _, hit := range hits {
		s.places = append(s.places, storage.Place{Part: int(hit.Segment), Row: int(hit.Row)})
		if hit.IsNull() {
			scores.AppendNull()
		} else {
			types.Append(scores, hit.Score)
		}
	}
	for i, position := range s.node.Scan.Positions {
		s.parts.Gather(position, s.out.Columns[i], s.places)
	}
	return &s.out, nil
}

func (s *vectorSearch) run() error {
	needed, err := s.bounds.needed()
	k := int(min(needed, int64(s.parts.Live())))
	if err != nil || k == 0 {
		return err
	}
	vector, err := s.query.Value()
	if err != nil {
		return err
	}
	segments, err := s.segments()
	if err != nil {
		return err
	}
	s.reserved = k * int(unsafe.Sizeof(search.Hit{}))
	if err := s.Env.Reserve(s.reserved); err != nil {
		return err
	}
	n := s.node
	q := search.Query{Metric: n.Metric, Swapped: n.Swapped, Descending: n.Descending, NullsFirst: n.NullsFirst, K: k, WithTies: n.WithTies}
	if !vector.IsNull(0) {
		q.Vector = types.Values[[]float32](vector)[0]
	}
	hits, stats, err := q.Run(s.Env.Ctx, segments)
	s.hits = hits
	s.total.Add(stats)
	return err
}

func (s *vectorSearch) segments() ([]search.Segment, error) {
	segments := make([]search.Segment, len(s.parts))
	for i, part := range s.parts {
		excluded, err := s.excluded(part)
		if err != nil {
			return nil, err
		}
		v := part.Vectors(s.node.Position)
		segments[i] = search.Segment{
			Ordinals: part.Ordinals, Excluded: excluded, Nulls: v.NullBitmap(), Vector: v.At, Dim: v.Dim, Sketch: v.Sketch,
		}
	}
	return segments, nil
}

// excluded returns a bitmap of the rows that are deleted or fail the filter.
func (s *vectorSearch) excluded(part storage.Part) ([]uint64, error) {
	if s.filter == nil {
		return part.Deleted, nil
	}
	bitmap := slices.Repeat([]uint64{^uint64(0)}, (part.Len()+63)/64)
	bitmap[len(bitmap)-1] >>= 64*len(bitmap) - part.Len()
	var live types.Selection
	for lo := 0; lo < part.Len(); lo += types.BatchSize {
		hi := min(lo+types.BatchSize, part.Len())
		for i, position := range s.node.FilterScan.Positions {
			part.Read(position, s.filterInput.Columns[i], lo, hi)
		}
		s.filterInput.Rows = part.Select(lo, hi, &live)
		kept, err := s.filter.Select(&s.filterInput)
		if err = cmp.Or(err, s.Env.Interrupted()); err != nil {
			return nil, err
		}
		for _, i := range kept {
			row := uint(lo) + uint(i)
			bitmap[row/64] &^= 1 << (row % 64)
		}
	}
	return bitmap, nil
}

func (s *vectorSearch) counters() []Counter {
	return []Counter{
		{Name: "Rows Visited", Value: int64(s.total.Visited)},
		{Name: "Rows Refined", Value: int64(s.total.Refined)},
		{Name: "Rows Scored", Value: int64(s.total.Scored)},
		{Name: "Heap Replacements", Value: int64(s.total.Replacements)},
		{Name: "Workers", Value: int64(s.total.Workers)},
		{Name: "Kernel", Text: cmp.Or(s.total.Kernel, "none")},
	}
}
