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
	// maxOutcomeRows is the most that a lane holds of what set-returning functions make of one batch.
	maxOutcomeRows = 32 * types.BatchSize
)

// spread runs the filters, projections and expansions of a full scan on several cores, once their first
// batches have proved costly. It works in waves, which end before Next returns, and yields the same rows
// and the same error, in the same order, as one core would.
type spread struct {
	builder
	node   plan.Node
	own    lane
	values sharedValues // of node; only own may compute them

	next    storage.Place    // of the first batch that nobody has taken
	taken   int              // rows before it, or a few more
	running stride           // that own has in hand, if any
	spent   time.Duration    // on that
	costs   [2]time.Duration // of the last that it has done, scaled to a whole batch; zero if slight

	lanes  chan lane // idle ones; made for the first wave
	wave   []outcome
	passed int     // how many of wave have been yielded
	rest   batcher // of the next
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
	at      stride
	columns []*types.Column
	rows    int
	err     error
}

var errManyRows = errors.New("operator: an outcome is too large to hold")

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

// scanBeneath returns the scan of which node is no more than filters, projections and expansions, or nil.
func scanBeneath(node plan.Node) *plan.Scan {
	switch node := node.(type) {
	case *plan.Filter:
		return scanBeneath(node.Input)
	case *plan.Project:
		return scanBeneath(node.Input)
	case *plan.Expand:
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
	s.next, s.taken, s.running, s.costs = storage.Place{}, 0, stride{}, [2]time.Duration{}
	s.lanes, s.wave, s.passed, s.rest.position = nil, s.wave[:0], 0, 0
	return nil
}

func (s *spread) Next() (batch *types.Batch, err error) {
	for batch == nil && err == nil {
		switch cost := min(s.costs[0], s.costs[1]); {
		case s.running.size > 0:
			batch, err = s.runAlone()
		case s.passed < len(s.wave):
			batch, err = s.pass(&s.wave[s.passed])
		case s.next.Part == len(s.own.scan.table.Parts()):
			return nil, nil
		case s.pays(cost) && s.values.known():
			err = s.runWave(cost)
		default:
			err = s.startAlone(s.take(s.taken))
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

func (s *spread) startAlone(at stride) error {
	s.own.aim(at)
	s.running, s.spent = at, 0
	return s.own.root.Open()
}

func (s *spread) runAlone() (*types.Batch, error) {
	began := time.Since(clockStart)
	batch, err := pull(s.Env, s.own.root)
	if s.spent += time.Since(clockStart) - began; batch != nil {
		return batch, err
	}
	if s.costs = [2]time.Duration{s.costs[1], 0}; s.spent >= minSpreadCost {
		s.costs[1] = s.spent * time.Duration(types.BatchSize/s.running.size)
	}
	s.running = stride{}
	return nil, err
}

// pass yields the rows of an outcome and then moves on. If they were too many, own makes them again.
func (s *spread) pass(o *outcome) (*types.Batch, error) {
	if errors.Is(o.err, errManyRows) {
		s.passed++
		return nil, s.startAlone(o.at)
	}
	if batch := s.rest.next(o.columns, o.rows); batch != nil {
		return batch, nil
	}
	s.passed, s.rest.position = s.passed+1, 0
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
	size := cap(s.lanes) * min(max(int(waveTime/max(cost, minSpreadCost)), minWave), maxWave)
	for s.wave, s.passed = s.wave[:0], 0; len(s.wave) < size && s.next.Part < len(s.own.scan.table.Parts()); {
		s.wave = slices.Grow(s.wave, 1)[:len(s.wave)+1]
		o := &s.wave[len(s.wave)-1]
		if *o = (outcome{at: s.take(rows), columns: o.columns}); o.columns == nil {
			o.columns = newColumns(layoutOf(s.node))
		}
	}
	err := parallel.Do(cap(s.lanes), len(s.wave), func(i int) error {
		l, o := <-s.lanes, &s.wave[i]
		defer func() { s.lanes <- l }()
		if o.err = o.fill(l); errors.Is(o.err, errManyRows) {
			return nil
		}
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
	resetColumns(o.columns)
	l.aim(o.at)
	return drain(l.scan.env, l.root, func(batch *types.Batch) error {
		if o.rows += len(batch.Rows); o.rows > maxOutcomeRows {
			return errManyRows
		}
		for i, c := range o.columns {
			c.AppendRows(batch.Columns[i], batch.Rows)
		}
		return nil
	})
}
