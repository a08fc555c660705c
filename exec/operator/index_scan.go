package operator

import (
	"math"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	entries "github.com/pgflat/pgflat/storage/index"
)

const (
	// entryCost is how many rows a scan gets through while one is fetched by an index.
	entryCost = plan.FetchCost
	// placeCost is the part of that for finding the row, and columnCost that for each of its first columns.
	placeCost, columnCost = entryCost / 5, entryCost / 5
	// leastCost is that of the next row to the last, with no columns.
	leastCost = 3
	// fewEntries are fetched however small the table is, as either way takes no time.
	fewEntries = 16
)

// chooser finds the choice of a plan.Access that has the fewest entries.
type chooser struct {
	table       *storage.Table
	choices     [][]*indexRange
	fed         []fedRange
	cost        int // entryCost, or less for few columns
	share       float64
	best, other entries.Spans
	isFed       bool // best comes from one of fed
	chosen      int  // or else from this of choices, whose ranges may overlap
}

func (b builder) chooser(access *plan.Access, table *storage.Table) chooser {
	c := chooser{table: table, cost: entryCost, share: access.Share, choices: make([][]*indexRange, len(access.Choices))}
	for i, choice := range access.Choices {
		for _, r := range choice {
			c.choices[i] = append(c.choices[i], b.indexRange(r, table))
		}
	}
	for _, r := range access.Fed {
		c.fed = append(c.fed, b.fedRange(r, table))
	}
	return c
}

// choose puts the entries of the best choice in c.best and returns their number, or math.MaxInt.
func (c *chooser) choose() (fewest int, err error) {
	fewest, c.isFed = math.MaxInt, false
	for k, choice := range c.choices {
		if fewest <= fewEntries { // counting another would take as long as fetching those
			break
		}
		c.other.Reset()
		usable := true
		for i := 0; i < len(choice) && usable; i++ {
			if usable, err = choice[i].addTo(&c.other); err != nil {
				return 0, err
			}
		}
		if usable && c.other.Len() < fewest {
			fewest, c.best, c.other, c.chosen = c.other.Len(), c.other, c.best, k
		}
	}
	return c.chooseFed(fewest)
}

// setRival has inverted indexes give up on common terms, or no longer, and reports whether there are any.
func (c *chooser) setRival(has bool) (inverted bool) {
	for _, choice := range c.choices {
		choice[0].hasRival, inverted = has, inverted || choice[0].Terms != nil
	}
	return inverted
}

// breakEven returns how many entries can be fetched in the time of a scan, at a cost for each.
func (c *chooser) breakEven(cost int) int { return c.table.Len()/cost + fewEntries }

// pays reports whether the count entries of the best choice should be fetched.
func (c *chooser) pays(count int) bool {
	return count <= fewEntries || c.isFed || count <= int(c.share*float64(c.table.Len())) ||
		count < math.MaxInt && effort(&c.best) <= c.breakEven(c.cost) && count-c.best.Live() <= c.breakEven(leastCost)
}

// effort returns as how many scattered entries spans count. Those that need no looking for have been found
// worth it, and neighbouring rows cost an eighth.
func effort(spans *entries.Spans) int { return spans.Len() - spans.Live() - spans.Clustered()/8*7 }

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

	filter     *plan.Filter // right above, if any
	frame      eval.Frame   // of that
	remainders []*remainder // of that, for the walk and each choice, once needed
	left       *remainder   // for the present rows, or nil
	fetched    int          // about how many rows it has been asked for
}

func (b builder) indexScan(node *plan.Scan, table *storage.Table) *indexScan {
	s := &indexScan{builder: b, chooser: b.chooser(node.Access, table), node: node, pace: b.pace(false)}
	if s.fetch = newFetch(node, table, nil); node.Access.Top != nil {
		s.top = b.topWalk(node.Access.Top, &s.chooser)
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
	rivalled := s.top != nil && s.setRival(true)
	count, err := s.choose()
	if err != nil {
		return err
	}
	if s.current = s.fetch; s.top != nil && s.top.skipped != nil {
		*s.top.skipped = 0
	}
	if s.top != nil && count > fewEntries {
		places, found, err := s.top.find(s.fetch.places[:0], count, s.breakEven(entryCost))
		if err == nil {
			places, found, err = s.top.fresh(places, found, count)
		}
		if s.fetch.yield(places); found || err != nil {
			s.leave(s.remainderOf(byWalk, len(places)))
			return err
		}
		if rivalled {
			s.setRival(false)
			if count, err = s.choose(); err != nil {
				return err
			}
		}
	}
	var left *remainder
	if !s.isFed && count < math.MaxInt {
		left = s.remainderOf(s.chosen, count)
	}
	reads := s.leave(left)
	switch s.cost = min(entryCost, placeCost+columnCost*reads); {
	case s.mayStop && count > fewEntries && count < math.MaxInt && !s.isFed && len(s.choices[s.chosen]) == 1 && (s.node.Access.Tight || s.pays(count)):
		s.fetch.yield(s.fetch.places[:0])
		s.streaming = true
	case s.pays(count) && reads == 0 && !s.isFed && len(s.choices[s.chosen]) == 1: // rows without columns have no order
		s.fetch.yield(s.take(s.fetch.places[:0], count))
	case s.pays(count):
		s.fetch.yield(storage.InScanOrder(s.take(s.fetch.places[:0], count)))
	default:
		if s.scan == nil {
			s.scan = s.fullScan(s.node, s.table)
		}
		s.current, s.left = s.scan, nil
		return s.scan.Open()
	}
	return nil
}
