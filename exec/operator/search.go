package operator

import (
	"cmp"
	"unsafe"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/search"
)

// A search runs in passes, each for the rows that follow those of the last.
const (
	// The first is for this many rows if no limit says otherwise. Within a radius, more cost nothing.
	firstRows, firstRowsWithin = 32, 1024
	// margin is added to a limit that may not be enough, so that a second pass is rare.
	margin = 16
	// Each pass is for growth times the rows of the last, or for all once that is 1/wholeRatio of the
	// table: by then the sketch skips too little.
	growth, wholeRatio = 8, 32
)

// vectorSearch finds rows a pass at a time, and fetches their columns by the batch.
type vectorSearch struct {
	*Execution
	node      *plan.Search
	positions []int // in the table, of the node's columns
	bounds    bounds
	vector    *eval.Expr
	radii     []radius
	rows      *searchedRows

	// foreseen has the first passes for the outer rows that ahead has looked at.
	ahead    *foresight
	foreseen []firstPass

	started bool
	query   search.Query // of the latest pass
	hits    []search.Hit // those of that pass
	yielded int
	memory  account
	places  []storage.Place
	out     types.Batch
	total   search.Stats
}

// firstPass is a query and its result, or nothing.
type firstPass struct {
	query  *search.Query
	result search.Result
}

func (b builder) search(node *plan.Search) operator {
	mark := b.scope.Mark()
	s := &vectorSearch{
		Execution: b.Execution, node: node, positions: positionsOf(node.Scan, node.Columns), memory: account{env: b.Env},
		bounds: b.bounds(node.Limit, node.Offset), vector: b.compile(node.Query, nil), rows: b.searchedRows(node),
		out: types.Batch{Columns: newColumns(node.Columns)},
	}
	for _, r := range node.Radii {
		s.radii = append(s.radii, b.radius(r))
	}
	if b.ahead != nil && !b.scope.Since(mark).Volatile {
		b.ahead.enlist(s)
	}
	put(&b.searches, node, s.rows)
	return s
}

func (s *vectorSearch) Open() error {
	s.memory.release()
	s.started, s.hits, s.yielded = false, nil, 0
	return nil
}

func (s *vectorSearch) Next() (*types.Batch, error) {
	if s.yielded == len(s.hits) {
		if err := s.nextPass(); err != nil || s.yielded == len(s.hits) {
			return nil, err
		}
	}
	hits := s.hits[s.yielded:min(len(s.hits), s.yielded+types.BatchSize)]
	s.yielded += len(hits)
	resetColumns(s.out.Columns)
	s.out.Rows, s.places = types.FirstRows(len(hits)), s.places[:0]
	for _, hit := range hits {
		s.places = append(s.places, sourceOf(&s.query.Segments[hit.Segment]).place(hit.Row))
	}
	for i, position := range s.positions {
		s.rows.parts().Gather(position, s.out.Columns[i], s.places)
	}
	return &s.out, nil
}

// nextPass replaces the hits, if there may be more.
func (s *vectorSearch) nextPass() error {
	live := s.rows.parts().Live()
	if s.started || live == 0 {
		if live == 0 || len(s.hits) < s.query.K || s.query.K >= live {
			return nil
		}
		if s.query.After, s.query.K = &s.hits[len(s.hits)-1], s.query.K*growth; s.query.K*wholeRatio > live {
			s.query.K = live
		}
		return s.take(s.query.Run(s.Env.Ctx))
	}
	s.started = true
	if s.ahead != nil && s.ahead.at < len(s.foreseen) && s.foreseen[s.ahead.at].query != nil {
		s.query = *s.foreseen[s.ahead.at].query
		return s.take(s.foreseen[s.ahead.at].result)
	}
	query, err := s.firstQuery()
	if err != nil {
		return err
	}
	s.query = *query
	return s.take(query.Run(s.Env.Ctx))
}

func (s *vectorSearch) take(result search.Result) error {
	s.total.Add(result.Stats)
	s.hits, s.yielded = result.Hits, 0
	s.memory.release()
	return cmp.Or(result.Err, s.memory.reserve(len(s.hits)*int(unsafe.Sizeof(search.Hit{}))))
}

// firstQuery returns the first pass under the present values of the outer variables.
func (s *vectorSearch) firstQuery() (q *search.Query, err error) {
	q = &search.Query{Metric: s.node.Metric, Rounded: s.node.Rounded, Order: s.node.Order}
	if q.K, err = s.firstK(); err != nil {
		return nil, err
	}
	vector, err := s.vector.Value()
	if err != nil {
		return nil, err
	}
	switch t := vector.Type.Underlying(); {
	case vector.IsNull(0):
	case t.Is(types.Vector):
		q.Vector = types.Values[[]float32](vector)[0]
	case t.Is(types.Halfvec):
		q.Vector = simd.Best.Widen(nil, types.Values[[]types.Half](vector)[0])
	default:
		q.Bits = new(types.Values[types.Bits](vector)[0])
	}
	if s.node.Dim > 0 && s.node.Dim != len(q.Vector) {
		q.Vector = q.Vector[:0] // every row fails either the cast or the metric
	}
	for i := range s.radii {
		s.radii[i].restrict(q, vector)
	}
	return q, s.rows.describe(q)
}

func (s *vectorSearch) firstK() (int, error) {
	needed, err := s.bounds.needed()
	switch {
	case needed == unlimited && s.node.AsStored:
		return firstRowsWithin, err
	case needed == unlimited && s.FirstFetch+margin <= firstRows:
		return firstRows, err
	case needed == unlimited: // a cursor, such as postgres_fdw's, is seldom fetched from again
		needed = int64(s.FirstFetch)
	}
	k := max(1, int(min(needed, int64(s.rows.parts().Live()))))
	if s.node.Margin {
		k += margin + k/margin
	}
	return k, err
}

func (s *vectorSearch) counters() []Counter {
	return []Counter{
		{Name: "Passes", Value: int64(s.total.Passes)},
		{Name: "Queries in Pass", Value: int64(s.total.Queries)},
		{Name: "Rows Visited", Value: int64(s.total.Visited)},
		{Name: "Rows Refined", Value: int64(s.total.Refined)},
		{Name: "Rows Scored", Value: int64(s.total.Scored)},
		{Name: "Heap Replacements", Value: int64(s.total.Replacements)},
		{Name: "Workers", Value: int64(s.total.Workers)},
		{Name: "Kernel", Text: cmp.Or(s.total.Kernel, "none")},
	}
}
