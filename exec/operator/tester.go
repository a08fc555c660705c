package operator

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// rowsPerTester is about how many rows a core filters in the time that it takes to wake another.
const rowsPerTester = 1 << 15

// A tester selects among rows of a table. It serves one goroutine at a time.
type tester struct {
	positions []int
	input     types.Batch
	keep      func(*types.Batch) (types.Selection, error)
}

// testers is the copies of a tester.
type testers struct {
	idle   chan *tester
	values sharedValues
	alone  sync.Mutex // held by whoever may be computing the values
}

// testers compiles a condition for as many cores as it is worth, if it needs nothing of the session.
func (b builder) testers(r *searchedRows, condition *expr.Expr) *testers {
	cores := 1
	if !condition.Contains(needsSession) {
		cores = min(1+r.parts().Live()/rowsPerTester, runtime.GOMAXPROCS(0))
	}
	all := &testers{idle: make(chan *tester, cores)}
	defer func() { b.scope.Env = b.Env }()
	for i := range cores {
		if i > 0 {
			b.scope.Env = new(*b.Env)
			r.envs = append(r.envs, b.scope.Env)
		}
		t, layout := newTester(r.node.Scan, condition)
		t.keep = b.scope.Compile(condition, layout).Select
		all.idle <- t
	}
	all.values.note(b, condition)
	return all
}

// use lends out a tester.
func (all *testers) use(work func(*tester) error) error {
	t := <-all.idle
	defer func() { all.idle <- t }()
	if all.alone.Lock(); all.values.known() {
		all.alone.Unlock()
	} else {
		defer all.alone.Unlock()
	}
	return work(t)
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

// A gatherer appends some rows of a table's column to out.
type gatherer interface {
	Gather(position int, out *types.Column, rows types.Selection)
}

// among returns those of some rows that pass, in their memory.
func (t *tester) among(source gatherer, rows types.Selection) (types.Selection, error) {
	passed := rows[:0]
	for batch := range slices.Chunk(rows, types.BatchSize) {
		resetColumns(t.input.Columns)
		for i, position := range t.positions {
			source.Gather(position, t.input.Columns[i], batch)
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

func (all *testers) among(source gatherer, rows types.Selection) (types.Selection, error) {
	err := all.use(func(t *tester) (err error) {
		rows, err = t.among(source, rows)
		return err
	})
	return rows, err
}
