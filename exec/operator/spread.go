package operator

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/parallel"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

const (
	// minSpreadRows is the smallest table for which other cores are woken.
	minSpreadRows = 512
	// minSpreadCost is the least time for a batch that is worth copying its result from another core,
	// and minSpreadWork the least for the rest of a table that is worth waking one.
	minSpreadCost, minSpreadWork = 8 * time.Microsecond, 150 * time.Microsecond
	// Batches start with minStride rows, and double. Those of a wave take no longer than strideTime, if they can.
	minStride, strideTime = 64, 250 * time.Microsecond
	// A wave should keep each core busy for waveTime, with minWave to maxWave batches.
	waveTime         = 2 * time.Millisecond
	minWave, maxWave = 4, 64
	maxLanes         = 8
)

// spread runs the filters and projections of a full scan on several cores, once their first batches
// have proved costly. It works in waves, which end before Next returns, and yields the same rows
// and the same error, in the same order, as one core would.
type spread struct {
	builder
	node   plan.Node
	own    lane
	values sharedValues // of node; only own may compute them

	next    storage.Place    // of the first batch that nobody has taken
	taken   int              // rows before it, or a few more
	running bool             // own has a batch in hand
	costs   [2]time.Duration // of the last that it has done, scaled to a whole batch; zero if slight

	lanes  chan lane // idle ones; made for the first wave
	wave   []outcome
	passed int // how many of wave have been yielded
	out    types.Batch
}

// A lane is the operators for one goroutine. They read one batch each time that they are opened.
type lane struct {
	root operator
	scan *scan
}

// A stride is the rows of the table that make one batch.
type stride struct {
	first storage.Place
	size  int
}

func (l lane) aim(at stride) { l.scan.first, l.scan.only = at.first, at.size }

// outcome is what has come of one batch of the table: rows, then perhaps an error.
type outcome struct {
	at    stride
	batch types.Batch
	err   error
}

// spreadable returns the scan beneath node if all that lies between may run on any core, or nil.
func (b builder) spreadable(node plan.Node) *plan.Scan {
	source := scanBeneath(node)
	if source == nil || source.Rows < minSpreadRows || source.Access != nil && source.Access.Top != nil || source.Sample != nil || catalog.IsSystem(source.Table.OID) ||
		b.mayStop || b.Analyze || b.recheck != nil || b.lane != nil || runtime.GOMAXPROCS(0) == 1 ||
		len(plan.Outer(node)) > 0 || anyExpression(node, func(e *expr.Expr) bool { return e.Contains(needsSession) }) {
		return nil
	}
	return source
}

// scanBeneath returns the scan of which node is no more than filters and projections, or nil.
func scanBeneath(node plan.Node) *plan.Scan {
	switch node := node.(type) {
	case *plan.Filter:
		return scanBeneath(node.Input)
	case *plan.Project:
		return scanBeneath(node.Input)
	case *plan.Scan:
		return node
	}
	return nil
}

func anyExpression(node plan.Node, test func(*expr.Expr) bool) bool {
	return slices.ContainsFunc(plan.Expressions(node), test) ||
		slices.ContainsFunc(plan.Inputs(node), func(input plan.Node) bool { return anyExpression(input, test) })
}

// spreading returns the operator for a node if that should be spread, or nil.
func (b builder) spreading(node plan.Node) operator {
	source := b.spreadable(node)
	if source == nil || !anyExpression(node, isComputed) {
		return nil
	}
	table := b.openTable(source.Table.OID)
	if source.Access == nil {
		own := b.newLane(node, source, table)
		return &spread{builder: b, node: node, own: own, values: b.valuesOf(node)}
	}
	s := &indexedOrSpread{index: b.indexScan(source, table), spread: spread{builder: b, node: node}}
	b.lane = s.index
	s.indexed = b.build(node)
	s.spread.values = b.valuesOf(node)
	return s
}

// valuesOf takes a node that has been built.
func (b builder) valuesOf(node plan.Node) (values sharedValues) {
	anyExpression(node, func(e *expr.Expr) bool {
		values.note(b, e)
		return false
	})
	return values
}

// indexedOrSpread is a spread over a scan that has indexes to choose from, for when it chooses none.
type indexedOrSpread struct {
	index   *indexScan
	indexed operator // reads index
	spread  spread
	current operator
}

func (s *indexedOrSpread) Open() error {
	s.current = nil
	return s.indexed.Open()
}

func (s *indexedOrSpread) Next() (*types.Batch, error) {
	if s.current == nil {
		if err := s.index.start(); err != nil {
			return nil, err
		}
		if s.current = s.indexed; s.index.current == s.index.scan {
			s.current, s.spread.own = &s.spread, s.spread.laneApart(s.index.table)
			if err := s.spread.Open(); err != nil {
				return nil, err
			}
		}
	}
	return s.current.Next()
}

func isComputed(e *expr.Expr) bool { return len(e.Args) > 0 }

func (b builder) newLane(node plan.Node, source *plan.Scan, table *storage.Table) lane {
	scan := b.fullScan(source, table)
	b.lane = scan
	return lane{b.build(node), scan}
}

func (s *spread) Open() error {
	s.next, s.taken, s.running, s.costs, s.lanes, s.wave, s.passed = storage.Place{}, 0, false, [2]time.Duration{}, nil, s.wave[:0], 0
	return nil
}

func (s *spread) Next() (batch *types.Batch, err error) {
	for batch == nil && err == nil {
		switch cost := min(s.costs[0], s.costs[1]); {
		case s.running:
			batch, err = s.own.root.Next()
			s.running = batch != nil
		case s.passed < len(s.wave):
			batch, err = s.pass(&s.wave[s.passed])
		case s.next.Part == len(s.own.scan.table.Parts()):
			return nil, nil
		case s.pays(cost) && s.values.known():
			err = s.runWave(cost)
		default:
			batch, err = s.runAlone()
		}
	}
	return batch, err
}

// pays holds from the first wave on.
func (s *spread) pays(cost time.Duration) bool {
	return s.lanes != nil || cost*time.Duration(s.own.scan.table.Parts().Live()-s.taken) >= minSpreadWork*types.BatchSize
}

func (s *spread) take(size int) stride {
	at := stride{s.next, min(max(size, minStride), types.BatchSize)}
	s.next, s.taken = s.own.scan.after(at.first, at.size), s.taken+at.size
	return at
}

var clockStart = time.Now()

func (s *spread) runAlone() (*types.Batch, error) {
	began := time.Since(clockStart)
	at := s.take(s.taken)
	s.own.aim(at)
	if err := s.own.root.Open(); err != nil {
		return nil, err
	}
	batch, err := pull(s.Env, s.own.root)
	s.running, s.costs = batch != nil, [2]time.Duration{s.costs[1], 0}
	if took := time.Since(clockStart) - began; took >= minSpreadCost {
		s.costs[1] = took * time.Duration(types.BatchSize/at.size)
	}
	return batch, err
}

// pass yields the rows of an outcome and, when called again, moves on.
func (s *spread) pass(o *outcome) (*types.Batch, error) {
	if len(o.batch.Rows) > 0 {
		s.out, o.batch.Rows = o.batch, nil
		return &s.out, nil
	}
	s.passed++
	return nil, o.err
}

func (s *spread) runWave(cost time.Duration) error {
	if s.lanes == nil {
		s.makeLanes()
	}
	rows := types.BatchSize
	for ; rows > minStride && cost > strideTime; rows /= 2 {
		cost /= 2
	}
	size := cap(s.lanes) * min(max(int(waveTime/cost), minWave), maxWave)
	for s.wave, s.passed = s.wave[:0], 0; len(s.wave) < size && s.next.Part < len(s.own.scan.table.Parts()); {
		s.wave = slices.Grow(s.wave, 1)[:len(s.wave)+1]
		o := &s.wave[len(s.wave)-1]
		if *o = (outcome{at: s.take(rows), batch: types.Batch{Columns: o.batch.Columns}}); o.batch.Columns == nil {
			o.batch.Columns = newColumns(layoutOf(s.node))
		}
	}
	err := parallel.Do(cap(s.lanes), len(s.wave), func(i int) error {
		l, o := <-s.lanes, &s.wave[i]
		defer func() { s.lanes <- l }()
		o.err = o.fill(l)
		return o.err
	})
	if slices.ContainsFunc(s.wave, func(o outcome) bool { return errors.Is(o.err, err) }) { // it will come in its turn
		err = nil
	}
	return cmp.Or(err, s.Env.Interrupted())
}

func (s *spread) makeLanes() {
	s.lanes = make(chan lane, min(runtime.GOMAXPROCS(0), maxLanes))
	for range cap(s.lanes) {
		s.lanes <- s.laneApart(s.own.scan.table)
	}
}

// laneApart returns a lane that shares nothing with the execution but the values of subqueries.
func (s *spread) laneApart(table *storage.Table) lane {
	rt := &Runtime{Env: new(*s.Env)} // which counts memory
	apart := builder{Execution: &Execution{Runtime: rt, scope: eval.Scope{Env: rt.Env, Params: s.Params}, subplans: s.values}}
	apart.scope.Subplan = apart.subplan
	return apart.newLane(s.node, scanBeneath(s.node), table)
}

func (o *outcome) fill(l lane) error {
	resetColumns(o.batch.Columns)
	l.aim(o.at)
	return drain(l.scan.env, l.root, func(batch *types.Batch) error {
		for i, c := range o.batch.Columns {
			c.AppendRows(batch.Columns[i], batch.Rows)
		}
		o.batch.Rows = types.FirstRows(len(o.batch.Rows) + len(batch.Rows))
		return nil
	})
}
