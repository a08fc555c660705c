package operator

import (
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
	parts storage.Parts

	filter  *testers // nil without a Filter
	chooser *chooser
	watch   eval.Watch  // on those two
	joins   []narrowing // those that are not yet in early or late
	// Besides the filter, early is tested on every row, and late on those that could be next.
	early, late []*testers
	kept        []search.Segment // while the watch is not stale
}

// A narrowing is a test that a join above will find a row's keys in its right side.
type narrowing struct {
	*testers
	right *index
}

func (b builder) searchedRows(node *plan.Search) *searchedRows {
	r, mark := &searchedRows{env: b.Env, node: node, parts: b.partsOf(node.Scan)}, b.scope.Mark()
	if node.Filter != nil {
		r.filter = b.testers(r, node.Filter)
	}
	if node.Scan.Access != nil && b.recheckOf(node.Scan) == nil {
		r.chooser = new(b.chooser(node.Scan.Access, b.Snapshot.Table(node.Scan.Table.OID)))
		r.chooser.setRival(node.Filter == nil)
	}
	if r.watch = b.scope.Since(mark); node.Late != nil {
		r.late = append(r.late, b.testers(r, node.Late))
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

// place tests a join's keys early if a sample shows that this leaves too few rows to sift.
func (r *searchedRows) place(join narrowing) error {
	const samplesPerPart = 32
	if err := join.right.build(); err != nil {
		return err
	}
	sampled, matched := 0, 0
	for _, part := range r.parts {
		rows := make(types.Selection, min(samplesPerPart, part.Len()))
		for i := range rows {
			rows[i] = int32(i * part.Len() / len(rows))
		}
		kept, err := join.among(part, rows)
		if err != nil {
			return err
		}
		sampled, matched = sampled+len(rows), matched+len(kept)
	}
	if matched*search.SparseRatio < sampled {
		r.early = append(r.early, join.testers)
	} else {
		r.late = append(r.late, join.testers)
	}
	return nil
}

// describe fills in the rows that q is to search.
func (r *searchedRows) describe(q *search.Query) error {
	for ; len(r.joins) > 0; r.joins = r.joins[1:] {
		if err := r.place(r.joins[0]); err != nil {
			return err
		}
	}
	if len(r.late) > 0 {
		q.Admit = r.admit
	}
	if r.watch.Stale() || r.watch.Volatile || r.kept == nil {
		r.kept = nil
		segments := make([]search.Segment, len(r.parts))
		for i, part := range r.parts {
			v := part.Vectors(r.node.Position)
			segments[i] = search.Segment{
				Ordinals: part.Ordinals, Excluded: part.Deleted(), Nulls: v.NullBitmap(),
				Column: v, Dim: v.Dim, Sketch: v.Sketch,
			}
		}
		if err := r.sift(segments); err != nil {
			return err
		}
		r.kept = segments
		r.watch.Refresh()
	}
	q.Segments = r.kept
	return nil
}

// listed returns by part the rows that an index leaves, if one pays; or nil for all.
func (r *searchedRows) listed() ([]types.Selection, error) {
	if r.chooser == nil {
		return nil, nil
	}
	count, err := r.chooser.choose()
	if err != nil || !r.chooser.pays(count) {
		return nil, err
	}
	listed := make([]types.Selection, len(r.parts))
	for _, at := range storage.InScanOrder(r.chooser.take(nil, count)) {
		listed[at.Part] = append(listed[at.Part], int32(at.Row))
	}
	return listed, nil
}

// sift takes out of segments the rows that fail the filter or an early test, or that an index rules out.
func (r *searchedRows) sift(segments []search.Segment) error {
	listed, err := r.listed()
	tests := r.early
	if r.filter != nil {
		tests = append([]*testers{r.filter}, tests...)
	} else if listed != nil { // they are few
		tests = slices.Concat(tests, r.late)
	}
	for i := 0; i < len(tests) && err == nil; i++ {
		err = r.exclude(segments, tests[i], listed)
	}
	return err
}

// exclude takes out of segments the rows that fail a test or, unless it is nil, are not listed.
func (r *searchedRows) exclude(segments []search.Segment, test *testers, listed []types.Selection) error {
	workers := cap(test.idle)
	if listed != nil {
		workers = 1
	}
	return parallel.Do(workers, len(r.parts), func(i int) (err error) {
		part := r.parts[i]
		excluded := slices.Repeat([]uint64{^uint64(0)}, (part.Len()+63)/64)
		excluded[len(excluded)-1] >>= 64*len(excluded) - part.Len()
		if listed == nil {
			err = test.use(func(t *tester) error { return t.includeAll(r.env, part, excluded) })
		} else {
			listed[i], err = test.among(part, listed[i])
			include(excluded, 0, listed[i])
		}
		for j, word := range segments[i].Excluded {
			excluded[j] |= word
		}
		segments[i].Excluded = excluded
		return err
	})
}

func (r *searchedRows) admit(segment int, rows []int32) (_ []int32, err error) {
	for _, test := range r.late {
		if rows, err = test.among(r.parts[segment], rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
