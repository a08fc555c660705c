package operator

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/exec/parallel"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/search"
)

// searchedRows says which rows of its table a search considers.
type searchedRows struct {
	env   *functions.Env
	node  *plan.Search
	parts func() storage.Parts

	// The filter is tested on every row, and late on those that could be next. Either may be empty.
	filter, late []*testers
	joins        []narrowing
	envs         []*functions.Env // copies of env, in which further testers count their memory
	chooser      *chooser
	watch        eval.Watch // on it and the filter

	kept *candidateRows // while the watch is not stale
}

// candidateRows is segments, and the tests that their rows have yet to pass.
type candidateRows struct {
	segments []search.Segment
	late     []*testers
}

func (c *candidateRows) admit(segment int, rows []int32) ([]int32, error) {
	return passing(c.late, sourceOf(&c.segments[segment]), rows)
}

// A narrowing is a test that a join above will find a row's keys in its right side.
type narrowing struct {
	*testers
	right *index
}

func (b builder) searchedRows(node *plan.Search) *searchedRows {
	table, recheck := b.openTable(node.Scan.Table.OID), b.recheckOf(node.Scan)
	r, mark := &searchedRows{env: b.Env, node: node, parts: table.Parts}, b.scope.Mark()
	if recheck != nil {
		only := recheck.table.Parts().Only(recheck.ids)
		r.parts = func() storage.Parts { return only }
	}
	if node.Filter != nil {
		r.filter = []*testers{b.testers(r, node.Filter)}
	}
	if node.Scan.Access != nil && recheck == nil {
		r.chooser = new(b.chooser(node.Scan.Access, table))
		r.chooser.setRival(node.Filter == nil)
	}
	if r.watch = b.scope.Since(mark); node.Late != nil {
		r.late = []*testers{b.testers(r, node.Late)}
	}
	return r
}

// narrowBy leaves out the rows whose keys a join will not find in right.
func (b builder) narrowBy(r *searchedRows, keys []*expr.Expr, right *index) {
	t, layout := newTester(r.node.Scan, keys...)
	values := b.scope.CompileList(keys, layout)
	var found types.Selection
	t.keep = func(batch *types.Batch) (types.Selection, error) {
		columns, err := values.Eval(batch)
		if err != nil {
			return nil, err
		}
		ids, err := right.find(columns, batch.Rows)
		found = keyset.Present(batch.Rows, ids, found)
		return found, err
	}
	only := &testers{idle: make(chan *tester, 1)}
	only.idle <- t
	r.joins = append(r.joins, narrowing{only, right})
}

// leavesFew reports whether a sample shows that a join leaves too few rows to sift.
func (join narrowing) leavesFew(parts storage.Parts) (bool, error) {
	const samplesPerPart = 32
	sampled, matched := 0, 0
	for _, part := range parts {
		rows := make(types.Selection, min(samplesPerPart, part.Len()))
		for i := range rows {
			rows[i] = int32(i * part.Len() / len(rows))
		}
		kept, err := join.among(part.Segment, rows)
		if err != nil {
			return false, err
		}
		sampled, matched = sampled+len(rows), matched+len(kept)
	}
	return matched*search.SparseRatio < sampled, nil
}

// describe fills in the rows that q is to search.
func (r *searchedRows) describe(q *search.Query) (err error) {
	if r.watch.Stale() || r.watch.Volatile || r.kept == nil {
		if r.kept, err = r.find(); err != nil {
			return err
		}
		r.watch.Refresh()
	}
	if q.Segments = r.kept.segments; len(r.kept.late) > 0 {
		q.Admit = r.kept.admit
	}
	return nil
}

func (r *searchedRows) find() (*candidateRows, error) {
	for _, env := range r.envs {
		*env = *r.env
	}
	for _, join := range r.joins {
		if err := join.right.build(); err != nil {
			return nil, err
		}
	}
	if r.chooser == nil {
		return r.amongAll()
	}
	count, err := r.chooser.choose()
	if err != nil {
		return nil, err
	}
	if !r.chooser.pays(count) {
		return r.amongAll()
	}
	return r.among(storage.InScanOrder(r.chooser.take(nil, count)))
}

func (r *searchedRows) amongAll() (*candidateRows, error) {
	parts, early := r.parts(), slices.Clip(r.filter)
	c := &candidateRows{make([]search.Segment, len(parts)), slices.Clip(r.late)}
	for i := range parts {
		c.segments[i] = wholeSegment(parts, i, r.node.Position)
	}
	for _, join := range r.joins {
		switch few, err := join.leavesFew(parts); {
		case err != nil:
			return nil, err
		case few:
			early = append(early, join.testers)
		default:
			c.late = append(c.late, join.testers)
		}
	}
	for _, test := range early {
		err := parallel.Do(cap(test.idle), len(parts), func(i int) error {
			return keepOnly(&c.segments[i], func(excluded []uint64) error {
				return test.use(func(t *tester) error { return t.includeAll(r.env, parts[i], excluded) })
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (r *searchedRows) among(places []storage.Place) (*candidateRows, error) {
	segments, listed := segmentsAt(r.parts(), places, r.node.Position)
	c := &candidateRows{segments, slices.Clip(r.late)}
	for _, join := range r.joins {
		c.late = append(c.late, join.testers)
	}
	for i := range segments {
		err := keepOnly(&segments[i], func(excluded []uint64) error {
			rows, err := passing(r.filter, sourceOf(&segments[i]), listed[i])
			include(excluded, 0, rows)
			return cmp.Or(err, r.env.Interrupted())
		})
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// keepOnly takes out of a segment all rows but those whose bits spare clears.
func keepOnly(segment *search.Segment, spare func(excluded []uint64) error) error {
	rows := len(segment.Ordinals)
	excluded := slices.Repeat([]uint64{^uint64(0)}, (rows+63)/64)
	excluded[len(excluded)-1] >>= 64*len(excluded) - rows
	err := spare(excluded)
	for j, word := range segment.Excluded {
		excluded[j] |= word
	}
	segment.Excluded = excluded
	return err
}

// passing returns those of some rows that pass every test, in their memory.
func passing(tests []*testers, source gatherer, rows types.Selection) (_ types.Selection, err error) {
	for _, test := range tests {
		if rows, err = test.among(source, rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
