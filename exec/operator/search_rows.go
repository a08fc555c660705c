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

	envs    []*functions.Env // copies of env, in which further testers count their memory
	filter  *testers         // nil without a Filter
	chooser *chooser
	watch   eval.Watch  // on those two
	joins   []narrowing // those that are not yet in early or late
	// Besides the filter, early is tested on every row, and late on those that could be next.
	early, late []*testers
	kept        []search.Segment // while the watch is not stale
	isKept      bool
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
		r.filter = b.testers(r, node.Filter)
	}
	if node.Scan.Access != nil && recheck == nil {
		r.chooser = new(b.chooser(node.Scan.Access, table))
		r.chooser.setRival(node.Filter == nil)
	}
	if r.watch = b.scope.Since(mark); node.Late != nil {
		r.late = append(r.late, b.testers(r, node.Late))
	}
	return r
}

// narrowBy leaves out the rows whose keys a join will not find in right.
func (b builder) narrowBy(r *searchedRows, keys []*expr.Expr, right *index) {
	b.once = true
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
	for _, part := range r.parts() {
		rows := make(types.Selection, min(samplesPerPart, part.Len()))
		for i := range rows {
			rows[i] = int32(i * part.Len() / len(rows))
		}
		kept, err := join.among(part.Segment, rows)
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
	if r.watch.Stale() || r.watch.Volatile || !r.isKept {
		var err error
		r.kept, err = r.segments()
		if r.isKept = err == nil; err != nil {
			return err
		}
		r.watch.Refresh()
	}
	segments := r.kept
	if q.Segments = segments; len(r.late) > 0 {
		q.Admit = func(segment int, rows []int32) ([]int32, error) {
			return passing(r.late, sourceOf(&segments[segment]), rows)
		}
	}
	return nil
}

// segments returns the rows that no index rules out, and that pass the filter and the early tests.
func (r *searchedRows) segments() ([]search.Segment, error) {
	for _, env := range r.envs {
		*env = *r.env
	}
	tests, parts := r.early, r.parts()
	if r.filter != nil {
		tests = append([]*testers{r.filter}, tests...)
	}
	if r.chooser != nil {
		count, err := r.chooser.choose()
		if err != nil {
			return nil, err
		}
		if r.chooser.pays(count) {
			return r.passingAt(storage.InScanOrder(r.chooser.take(nil, count)), tests)
		}
	}
	segments := make([]search.Segment, len(parts))
	for i := range segments {
		segments[i] = wholeSegment(parts, i, r.node.Position)
	}
	for _, test := range tests {
		err := parallel.Do(cap(test.idle), len(segments), func(i int) error {
			return keepOnly(&segments[i], func(excluded []uint64) error {
				return test.use(func(t *tester) error { return t.includeAll(r.env, parts[i], excluded) })
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return segments, nil
}

// passingAt returns the rows at some places that pass the tests.
func (r *searchedRows) passingAt(places []storage.Place, tests []*testers) ([]search.Segment, error) {
	segments, listed := segmentsAt(r.parts(), places, r.node.Position)
	for i := range segments {
		err := keepOnly(&segments[i], func(excluded []uint64) error {
			rows, err := passing(tests, sourceOf(&segments[i]), listed[i])
			include(excluded, 0, rows)
			return cmp.Or(err, r.env.Interrupted())
		})
		if err != nil {
			return nil, err
		}
	}
	return segments, nil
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
