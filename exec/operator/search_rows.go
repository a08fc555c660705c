package operator

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/search"
)

// rowsPerTester is about how many rows a core filters in the time that it takes to wake another.
const rowsPerTester = 1 << 15

// searchedRows says which rows of its table a search considers.
type searchedRows struct {
	env   *functions.Env
	node  *plan.Search
	parts storage.Parts

	filter  testers // nil without a Filter
	chooser *chooser
	watch   eval.Watch       // on those two
	late    []testers        // Late, and the keys of joins
	indexes []*index         // of those joins
	kept    []search.Segment // while the watch is not stale
}

// A tester selects among rows of a table. It serves one goroutine at a time.
type tester struct {
	positions []int
	input     types.Batch
	keep      func(*types.Batch) (types.Selection, error)
}

// testers holds the idle copies of a tester.
type testers chan *tester

func (b builder) searchedRows(node *plan.Search) *searchedRows {
	r, mark := &searchedRows{env: b.Env, node: node, parts: b.partsOf(node.Scan)}, b.scope.Mark()
	if node.Filter != nil {
		r.filter = b.testers(r, node.Filter)
	}
	if node.Scan.Access != nil && b.recheckOf(node.Scan) == nil {
		r.chooser = new(b.chooser(node.Scan.Access, b.Snapshot.Table(node.Scan.Table.OID)))
	}
	if r.watch = b.scope.Since(mark); node.Late != nil {
		r.late = append(r.late, b.testers(r, node.Late))
	}
	return r
}

// testers compiles a condition for as many cores as it is worth, if it needs nothing of the session.
func (b builder) testers(r *searchedRows, condition *expr.Expr) testers {
	all := make(testers, 1)
	if !condition.Contains(needsSession) {
		all = make(testers, min(1+r.parts.Live()/rowsPerTester, runtime.GOMAXPROCS(0)))
	}
	defer func() { b.scope.Env = b.Env }()
	for range cap(all) {
		t, layout := newTester(r.node.Scan, condition)
		t.keep = b.scope.Compile(condition, layout).Select
		all <- t
		b.scope.Env = new(*b.Env) // which counts memory
	}
	return all
}

func needsSession(e *expr.Expr) bool {
	if e.Kind == expr.ViaText { // such as (metadata->>'year')::int
		parsedAlone := []*types.Type{types.Bool.Type, types.Int2.Type, types.Int4.Type, types.Int8.Type, types.Float4.Type, types.Float8.Type, types.Numeric.Type}
		return !e.Args[0].Type.Is(types.Text) || !slices.Contains(parsedAlone, e.Type)
	}
	return e.Kind == expr.Subplan || e.Func != nil && (e.Func.Volatility != expr.Immutable || e.Func.OID != 0)
}

// newTester returns a tester without keep, and its input: the columns of scan that exprs use.
func newTester(scan *plan.Scan, exprs ...*expr.Expr) (*tester, []*expr.Expr) {
	layout := slices.DeleteFunc(slices.Clone(scan.Columns), func(column *expr.Expr) bool {
		return !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Contains(column.Equal) })
	})
	return &tester{positions: positionsOf(scan, layout), input: types.Batch{Columns: newColumns(layout)}}, layout
}

// positionsOf returns where some columns of a scan are in its table.
func positionsOf(scan *plan.Scan, columns []*expr.Expr) []int {
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = scan.Positions[eval.Position(scan.Columns, column)]
	}
	return positions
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
		found = keyset.Present(batch.Rows, right.find(columns, batch.Rows), found)
		return found, nil
	}
	only := make(testers, 1)
	only <- t
	r.late, r.indexes = append(r.late, only), append(r.indexes, right)
}

// describe fills in the rows that q is to search.
func (r *searchedRows) describe(q *search.Query) error {
	for _, index := range r.indexes {
		if err := index.build(); err != nil {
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
				Ordinals: part.Ordinals, Excluded: part.Deleted, Nulls: v.NullBitmap(),
				Vector: v.Floats, Bits: v.Bits, Dim: v.Dim, Sketch: v.Sketch,
			}
		}
		if err := r.exclude(segments); err != nil {
			return err
		}
		r.kept = segments
		r.watch.Refresh()
	}
	q.Segments = r.kept
	return nil
}

// exclude applies the filter to every row that an index, if one pays, does not rule out.
func (r *searchedRows) exclude(segments []search.Segment) error {
	if r.filter == nil {
		return nil
	}
	var listed []types.Selection // by part; nil for all rows
	if r.chooser != nil {
		count, err := r.chooser.choose()
		if err != nil {
			return err
		}
		if r.chooser.pays(count) {
			listed = make([]types.Selection, len(r.parts))
			for _, at := range storage.InScanOrder(r.chooser.take(nil, count)) {
				listed[at.Part] = append(listed[at.Part], int32(at.Row))
			}
		}
	}
	workers := cap(r.filter)
	if listed != nil {
		workers = 1
	}
	return inParallel(workers, len(r.parts), func(i int) (err error) {
		t, part := <-r.filter, r.parts[i]
		defer func() { r.filter <- t }()
		excluded := slices.Repeat([]uint64{^uint64(0)}, (part.Len()+63)/64)
		excluded[len(excluded)-1] >>= 64*len(excluded) - part.Len()
		if segments[i].Excluded = excluded; listed == nil {
			return t.includeAll(r.env, part, excluded)
		}
		kept, err := t.among(part, listed[i])
		include(excluded, 0, kept)
		return err
	})
}

// include clears the bits of rows, which are counted from lo.
func include(excluded []uint64, lo int, rows types.Selection) {
	for i := 0; i < len(rows); {
		at, word := uint(lo+int(rows[i]))/64, uint64(0)
		for ; i < len(rows) && uint(lo+int(rows[i]))/64 == at; i++ {
			word |= 1 << (uint(lo+int(rows[i])) % 64)
		}
		excluded[at] &^= word
	}
}

func (t *tester) includeAll(env *functions.Env, part storage.Part, excluded []uint64) error {
	var live types.Selection
	views := types.Batch{Columns: make([]*types.Column, len(t.positions))}
	for i, column := range t.input.Columns {
		views.Columns[i] = column.Type.NewColumn(0)
	}
	for lo := 0; lo < part.Len(); lo += types.BatchSize {
		hi := min(lo+types.BatchSize, part.Len())
		for i, position := range t.positions {
			part.Read(position, views.Columns[i], lo, hi)
		}
		views.Rows = part.Select(lo, hi, &live)
		kept, err := t.keep(&views)
		if err = cmp.Or(err, env.Interrupted()); err != nil {
			return err
		}
		include(excluded, lo, kept)
	}
	return nil
}

// among returns those of some rows of a part that pass, in their memory.
func (t *tester) among(part storage.Part, rows types.Selection) (types.Selection, error) {
	passed := rows[:0]
	for batch := range slices.Chunk(rows, types.BatchSize) {
		resetColumns(t.input.Columns)
		for i, position := range t.positions {
			part.Gather(position, t.input.Columns[i], batch)
		}
		t.input.Rows = types.FirstRows(len(batch))
		kept, err := t.keep(&t.input)
		if err != nil {
			return nil, err
		}
		for _, i := range kept {
			passed = append(passed, batch[i])
		}
	}
	return passed, nil
}

func (r *searchedRows) admit(segment int, rows []int32) (_ []int32, err error) {
	for _, idle := range r.late {
		if rows, err = idle.among(r.parts[segment], rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (idle testers) among(part storage.Part, rows types.Selection) (types.Selection, error) {
	t := <-idle
	defer func() { idle <- t }()
	return t.among(part, rows)
}

// inParallel does work for 0 to n-1, and fails as it would in that order.
func inParallel(workers, n int, work func(i int) error) error {
	var next atomic.Int64
	errs := make([]error, n)
	attempt := func(i int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = pgerr.New(pgerr.InternalError, "filter failed: %v", cause)
			}
		}()
		return disk.Reading(func() error { return work(i) })
	}
	loop := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			if errs[i] = attempt(i); errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(loop)
	}
	loop()
	helpers.Wait()
	return cmp.Or(errs...)
}
