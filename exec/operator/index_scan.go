package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	entries "github.com/pgflat/pgflat/storage/index"
)

const (
	// entryCost is how many rows a scan gets through while one is fetched by an index.
	entryCost = 32
	// fewEntries are fetched however small the table is, as either way takes no time.
	fewEntries = 16
)

// chooser finds the choice of a plan.Access that has the fewest entries.
type chooser struct {
	table       *storage.Table
	choices     [][]*indexRange
	best, other entries.Spans
	rows        int // of the table, deleted ones included, once counted
}

func (b builder) chooser(access *plan.Access, table *storage.Table) chooser {
	c := chooser{table: table, choices: make([][]*indexRange, len(access.Choices))}
	for i, choice := range access.Choices {
		for _, r := range choice {
			c.choices[i] = append(c.choices[i], b.indexRange(r, table))
		}
	}
	return c
}

// choose puts the entries of the best choice in c.best and returns their number, or math.MaxInt.
func (c *chooser) choose() (fewest int, err error) {
	fewest = math.MaxInt
	for _, choice := range c.choices {
		c.other.Reset()
		usable := true
		for i := 0; i < len(choice) && usable; i++ {
			if usable, err = choice[i].addTo(&c.other); err != nil {
				return 0, err
			}
		}
		if usable && c.other.Len() < fewest {
			fewest, c.best, c.other = c.other.Len(), c.other, c.best
		}
	}
	return fewest, nil
}

// breakEven returns how many entries can be fetched in the time of a scan.
func (c *chooser) breakEven() int {
	if c.rows == 0 {
		for _, part := range c.table.Parts {
			c.rows += part.Len()
		}
	}
	return c.rows/entryCost + fewEntries
}

func (c *chooser) pays(count int) bool { return count <= fewEntries || count <= c.breakEven() }

// take appends the places of the visible rows among n entries of the best choice.
func (c *chooser) take(places []storage.Place, n int) []storage.Place {
	for range min(n, c.best.Len()) {
		before := len(places)
		if places = c.table.Locate(places, c.best.Take()); len(places) == before {
			c.best.Missed()
		}
	}
	return places
}

// indexScan yields the rows that a plan.Access leaves, or all if finding those would take longer.
type indexScan struct {
	builder
	chooser
	node  *plan.Scan
	top   *topWalk
	fetch *fetch
	scan  operator // made when first needed

	current   operator // nil until the way is chosen
	streaming bool     // whether fetch is given the entries a few at a time
	pace      pace
}

func (b builder) indexScan(node *plan.Scan, table *storage.Table) operator {
	s := &indexScan{builder: b, chooser: b.chooser(node.Access, table), node: node, pace: b.pace(false)}
	s.fetch = newFetch(node, table, nil)
	if node.Access.Top != nil {
		s.top = b.topWalk(node.Access.Top, table)
	}
	return s
}

func (s *indexScan) Open() error {
	s.current, s.streaming = nil, false
	s.pace.restart()
	return nil
}

func (s *indexScan) Next() (*types.Batch, error) {
	if s.current == nil {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	for s.streaming && len(s.fetch.pending) == 0 && s.best.Len() > 0 {
		s.fetch.yield(s.take(s.fetch.places[:0], s.pace.next()))
	}
	return s.current.Next()
}

func (s *indexScan) start() error {
	count, err := s.choose()
	if err != nil {
		return err
	}
	s.current = s.fetch
	if s.top != nil && count > fewEntries {
		places, found, err := s.top.find(s.fetch.places[:0], min(count, s.breakEven()))
		if s.fetch.yield(places); found || err != nil {
			return err
		}
	}
	switch {
	case s.mayStop && s.node.Access.Tight && count > fewEntries && count < math.MaxInt && len(s.choices) == 1:
		s.fetch.yield(s.fetch.places[:0])
		s.streaming = true
	case s.pays(count):
		s.fetch.yield(storage.InScanOrder(s.take(s.fetch.places[:0], count)))
	default:
		if s.scan == nil {
			s.scan = s.fullScan(s.node, s.table)
		}
		s.current = s.scan
		return s.scan.Open()
	}
	return nil
}

// topWalk finds the rows of a plan.Top.
type topWalk struct {
	*plan.Top
	env    *functions.Env
	keys   *indexRange
	bounds bounds
	filter *eval.Expr
	ties   *eval.List
	fetch  *fetch

	spans     entries.Spans
	last, key []byte // the Ties of the last row that is needed, and of a later one
}

func (b builder) topWalk(node *plan.Top, table *storage.Table) *topWalk {
	return &topWalk{
		Top: node, env: b.Env, keys: b.indexRange(node.Range, table), bounds: b.bounds(node.Limit, node.Offset),
		filter: b.compile(node.Filter, node.Scan), ties: b.compileList(node.Ties, node.Scan), fetch: newFetch(node.Scan, table, nil),
	}
}

// find appends the places of the wanted rows, in the order of the walk. It gives up rather than look
// at more than budget rows.
func (w *topWalk) find(places []storage.Place, budget int) (_ []storage.Place, found bool, err error) {
	needed, err := w.bounds.needed()
	if found = needed <= int64(budget); found && err == nil && w.Forward {
		places, found, err = w.walk(places, int(needed), budget, false)
	}
	if found && err == nil && w.Backward {
		places, found, err = w.walk(places, int(needed), budget, true)
	}
	return places, found, err
}

func (w *topWalk) walk(places []storage.Place, needed, budget int, backward bool) (_ []storage.Place, found bool, err error) {
	w.spans.Reset()
	if usable, err := w.keys.addTo(&w.spans); !usable || err != nil || needed == 0 {
		return places, usable, err
	}
	for step := needed; w.spans.Len() > 0; step *= 2 {
		if budget <= 0 {
			return places, false, nil
		}
		candidates := w.next(min(step, budget, types.BatchSize), backward)
		budget -= len(candidates)
		rows, ties, err := w.test(candidates)
		if err != nil {
			return places, false, err
		}
		for _, row := range rows {
			w.key = w.key[:0]
			for _, column := range ties {
				w.key = column.AppendKey(w.key, int(row))
			}
			if needed > 0 {
				needed, w.last, w.key = needed-1, w.key, w.last
			} else if !slices.Equal(w.key, w.last) {
				return places, true, nil
			}
			if places = append(places, candidates[row]); needed == 0 && len(ties) == 0 {
				return places, true, nil
			}
		}
		step = min(step, types.BatchSize)
	}
	return places, true, nil
}

// next returns the places of the next n visible rows, or of as many as there are.
func (w *topWalk) next(n int, backward bool) []storage.Place {
	places := w.fetch.places[:0]
	for len(places) < n && w.spans.Len() > 0 {
		before := len(places)
		if places = w.keys.table.Locate(places, w.spans.TakeEnd(backward)); len(places) == before {
			w.spans.Missed()
		}
	}
	return places
}

// test returns the positions of the candidates that pass the filter, and their Ties.
func (w *topWalk) test(candidates []storage.Place) (rows types.Selection, ties []*types.Column, err error) {
	w.fetch.yield(candidates)
	fetched, err := w.fetch.Next()
	if err = cmp.Or(err, w.env.Interrupted()); fetched == nil || err != nil {
		return nil, nil, err
	}
	batch := *fetched
	if w.filter != nil {
		if batch.Rows, err = w.filter.Select(&batch); len(batch.Rows) == 0 || err != nil {
			return nil, nil, err
		}
	}
	ties, err = w.ties.Eval(&batch)
	return batch.Rows, ties, err
}
