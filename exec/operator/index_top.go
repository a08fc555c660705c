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

// longWalk is the budget from which a walk leaves out the ties that it does not need. Below it, a
// scan is quick, and pages must not differ by whether the walk has given up.
const longWalk = 1024

// sortedShare is the inverse of the share of a table that a walk finds as soon as a scan and a sort do.
const sortedShare = 8

// mostStretches bounds the ranges of a list that a walk merges, as it compares them all for each row.
const mostStretches = 256

// topWalk finds the rows of a plan.Top.
type topWalk struct {
	*plan.Top
	env    *functions.Env
	keys   *indexRange
	bounds bounds
	filter *eval.Expr
	ties   *eval.List
	fetch  *fetch
	and    *topWalk

	skipped *int64 // set if it Skips

	withTies bool
	mayMiss  int             // how many more dead entries are worth passing
	failed   int64           // rows that have not passed the filter
	gaveUp   bool            // when it last ran
	ahead    []storage.Place // taken from spans, and not yet used
	spans    entries.Spans
	last     []*types.Column // the Ties of the last row that is needed
}

func (b builder) topWalk(node *plan.Top, c *chooser) *topWalk {
	w := &topWalk{
		Top: node, env: b.Env, bounds: b.bounds(node.Limit, node.Offset),
		filter: b.compile(node.Filter, node.Scan), ties: b.compileList(node.Ties, node.Scan), fetch: newFetch(node.Scan, c.table, nil),
		last: newColumns(node.Ties),
	}
	if node.Skips {
		w.skipped = b.skipped
	}
	if node.And != nil {
		w.and = b.topWalk(node.And, c)
	}
	if i := slices.IndexFunc(c.choices, func(choice []*indexRange) bool { return choice[0].IndexRange == node.Range }); i >= 0 {
		w.keys = c.choices[i][0]
	} else {
		w.keys = b.indexRange(node.Range, c.table)
	}
	return w
}

// find appends the places of the wanted rows. It gives up rather than take longer than a scan, which is
// worth breakEven entries, or than a choice with rival entries.
func (w *topWalk) find(places []storage.Place, rival, breakEven int) (_ []storage.Place, found bool, err error) {
	budget := min(rival, breakEven)
	w.withTies, w.mayMiss = w.wantsTies(budget), rival
	needed, err := w.bounds.needed()
	if w.resumes() {
		needed = max(1, needed-int64(w.bounds.reach.given))
	}
	all := w.keys.table.Len()
	budget = max(budget, min(rival, int(w.Share*float64(all))))
	if needed <= int64(min(rival, all)) && (w.Costly || needed-w.unfetched() <= int64(all/sortedShare)) {
		budget = max(budget, 2*int(needed))
	}
	if w.Costly {
		budget = max(budget, min(rival, all/sortedShare))
	}
	// Row locks go on from where they had come to, so a second reading must order ties as the first did.
	if w.bounds.rereads() && len(w.Ties) > 0 && !w.withTies && !w.InScanOrder {
		if budget, w.mayMiss = math.MaxInt, math.MaxInt; w.gaveUp {
			return places, false, err
		}
	}
	if found = needed <= int64(budget); found && err == nil {
		places, found, err = w.walk(places, int(needed), budget)
	}
	if w.gaveUp = !found; found && int64(len(places)) >= needed {
		w.bounds.cut()
	}
	if found && err == nil && w.and != nil {
		return w.and.find(places, rival, breakEven)
	}
	return places, found, err
}

func (w *topWalk) wantsTies(budget int) bool {
	return len(w.Ties) > 0 && (w.NeedsTies || w.Drives && w.bounds.slack != nil || !w.InScanOrder && budget < longWalk)
}

func (w *topWalk) removed() int64 {
	if w == nil {
		return 0
	}
	return w.failed + w.and.removed()
}

// resumes reports whether the walk goes on where it last ended.
func (w *topWalk) resumes() bool { return w.Drives && w.bounds.reach.resumes() }

// unfetched returns how many of the first rows nobody needs to see, at most.
func (w *topWalk) unfetched() int64 {
	if w.skipped == nil {
		return 0
	}
	_, offset, _ := w.bounds.evaluate() // the limit has raised any error
	return offset
}

// fresh returns those of the places that find has given which are to be fetched, in the order for that.
func (w *topWalk) fresh(places []storage.Place, found bool, rival int) (_ []storage.Place, _ bool, err error) {
	if r := w.bounds.reach; w.Drives && r != nil {
		rows := len(places)
		if !found {
			rows = min(rival, w.keys.table.Len())
		}
		if r.note(rows, found) {
			return places[:0], true, nil
		}
	}
	if found && w.skipped != nil {
		skipped := int(min(w.unfetched(), int64(len(places))))
		if w.withTies && skipped < len(places) {
			skipped, err = w.firstTie(places, skipped)
		}
		places, *w.skipped = slices.Delete(places, 0, skipped), int64(skipped)
	}
	if w.withTies {
		places = storage.InScanOrder(places)
	}
	return places, found, err
}

func (w *topWalk) walk(places []storage.Place, needed, budget int) (_ []storage.Place, found bool, err error) {
	if !w.resumes() {
		w.spans.Reset()
		w.ahead = w.ahead[:0]
		if usable, err := w.keys.addTo(&w.spans); !usable || err != nil || needed == 0 {
			return places, usable, err
		}
		if w.Range.HasList() && w.spans.Stretches() > mostStretches {
			return places, false, nil
		}
	}
	wanted, scannable := len(places)+needed, budget*sortedShare
	for step := min(needed, types.BatchSize) + 1; len(w.ahead)+w.spans.Len() > 0; step *= 2 {
		if budget <= 0 && needed == 0 && !w.NeedsTies && !w.Drives {
			return w.scanTies(places[:wanted], scannable)
		} else if budget <= 0 {
			return places, false, nil
		}
		candidates := w.next(min(step, budget, types.BatchSize))
		if budget -= len(candidates); w.mayMiss < 0 {
			return places, false, nil
		}
		rows, ties, err := w.test(candidates, len(candidates) >= needed)
		if err != nil {
			return places, false, err
		}
		for _, row := range rows {
			if needed == 0 && !sameTuple(ties, int(row), w.last, 0) {
				w.putBack(candidates[row:])
				return places, true, nil
			}
			if needed == 1 && w.withTies {
				gather(w.last, ties, types.Selection{row})
			}
			needed = max(0, needed-1)
			if places = append(places, candidates[row]); needed == 0 && !w.withTies {
				w.putBack(candidates[row+1:])
				return places, true, nil
			}
		}
		step = min(step, types.BatchSize)
	}
	return places, true, nil
}

// putBack keeps candidates that have not been used, in case the walk resumes.
func (w *topWalk) putBack(candidates []storage.Place) {
	if w.Drives {
		w.ahead = append(w.ahead, candidates...)
	}
}

// next returns the places of the next n visible rows, or of as many as there are; and all that were put back.
func (w *topWalk) next(n int) []storage.Place {
	places := append(w.fetch.places[:0], w.ahead...)
	w.ahead = w.ahead[:0]
	for len(places) < n && w.spans.Len() > 0 && w.mayMiss >= 0 {
		before := len(places)
		if places = w.keys.table.Locate(places, w.spans.TakeEnd(w.Backward)); len(places) == before {
			w.spans.Missed()
			w.mayMiss--
		}
	}
	return places
}

// test returns the positions of the candidates that pass the filter, and their Ties if they may count.
func (w *topWalk) test(candidates []storage.Place, mayTie bool) (rows types.Selection, ties []*types.Column, err error) {
	mayTie = mayTie && w.withTies
	if w.fetch.yield(candidates); w.filter == nil && !mayTie {
		return types.FirstRows(len(candidates)), nil, w.env.Interrupted()
	}
	fetched, err := w.fetch.Next()
	if err = cmp.Or(err, w.env.Interrupted()); fetched == nil || err != nil {
		return nil, nil, err
	}
	batch := *fetched
	if w.filter != nil {
		batch.Rows, err = w.filter.Select(&batch)
		if w.failed += int64(len(candidates) - len(batch.Rows)); len(batch.Rows) == 0 || err != nil {
			return nil, nil, err
		}
	}
	if mayTie {
		ties, err = w.ties.Eval(&batch)
	}
	return batch.Rows, ties, err
}
