package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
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

// reach is how many times its limit the Driver of a sort yields.
type reach struct {
	driver *expr.Expr
	factor int64
	cut    bool // whether it has left rows out
	given  int  // how many of its first rows the sort has the outcome of, and need not be yielded again
}

// resumes reports whether the next reading of the input adds to the last. r may be nil.
func (r *reach) resumes() bool { return r != nil && r.given > 0 }

// resume leaves out what has been given of the outcome of a walk, whose places are inOrder if they
// are those of the last walk and then more. If the walk has given up, it ends this reading with no
// rows, so that the next starts afresh. r may be nil.
func (r *reach) resume(places []storage.Place, found, inOrder bool) ([]storage.Place, bool) {
	switch {
	case r != nil && found && inOrder:
		given := r.given
		r.given = len(places)
		return slices.Delete(places, 0, given), true
	case r.resumes():
		r.given, r.cut = 0, true
		return places[:0], true
	}
	return places, found
}

// extend reports whether reading the input again would give more rows than it has found of those needed.
// r may be nil.
func (r *reach) extend(found, needed int64) bool {
	if r == nil || !r.cut || found >= needed {
		return false
	}
	switch r.cut = false; {
	case found == 0:
		r.factor *= 4
	case r.resumes(): // to fall short wastes little, so a few rows found are not trusted far
		r.factor += max(1, r.factor/2, r.factor*min(needed-found, min(2+found, 12)*found)/found)
	default:
		r.factor *= 1 + min(needed/found, 12)*5/4
	}
	return true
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
	and    *topWalk

	withTies  bool
	gaveUp    bool // when it last ran
	spans     entries.Spans
	last, key []byte // the Ties of the last row that is needed, and of a later one
}

func (b builder) topWalk(node *plan.Top, c *chooser) *topWalk {
	w := &topWalk{
		Top: node, env: b.Env, bounds: b.bounds(node.Limit, node.Offset),
		filter: b.compile(node.Filter, node.Scan), ties: b.compileList(node.Ties, node.Scan), fetch: newFetch(node.Scan, c.table, nil),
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
	w.withTies = w.wantsTies(budget)
	needed, err := w.bounds.needed()
	if needed <= int64(min(rival, w.keys.table.Len()/sortedShare)) {
		budget = max(budget, 2*int(needed))
	}
	if w.Costly {
		budget = max(budget, min(rival, w.keys.table.Len()/sortedShare))
	}
	// Row locks go on from where they had come to, so a second reading must order ties as the first did.
	if w.bounds.rereads() && len(w.Ties) > 0 && !w.withTies && !w.InScanOrder {
		if budget = math.MaxInt; w.gaveUp {
			return places, false, err
		}
	}
	if found = needed <= int64(budget); found && err == nil {
		places, found, err = w.walk(places, int(needed), budget)
	}
	if w.gaveUp = !found; found && int64(len(places)) >= needed {
		w.bounds.cut()
	}
	if w.withTies {
		places = storage.InScanOrder(places)
	}
	if found && err == nil && w.and != nil {
		return w.and.find(places, rival, breakEven)
	}
	return places, found, err
}

func (w *topWalk) wantsTies(budget int) bool {
	return len(w.Ties) > 0 && (w.NeedsTies || w.Drives && w.bounds.slack != nil || !w.InScanOrder && budget < longWalk)
}

func (w *topWalk) walk(places []storage.Place, needed, budget int) (_ []storage.Place, found bool, err error) {
	w.spans.Reset()
	if usable, err := w.keys.addTo(&w.spans); !usable || err != nil || needed == 0 {
		return places, usable, err
	}
	for step := min(needed, types.BatchSize) + 1; w.spans.Len() > 0; step *= 2 {
		if budget <= 0 {
			return places, false, nil
		}
		candidates := w.next(min(step, budget, types.BatchSize))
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
			if places = append(places, candidates[row]); needed == 0 && !w.withTies {
				return places, true, nil
			}
		}
		step = min(step, types.BatchSize)
	}
	return places, true, nil
}

// next returns the places of the next n visible rows, or of as many as there are.
func (w *topWalk) next(n int) []storage.Place {
	places := w.fetch.places[:0]
	for len(places) < n && w.spans.Len() > 0 {
		before := len(places)
		if places = w.keys.table.Locate(places, w.spans.TakeEnd(w.Backward)); len(places) == before {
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
	if w.withTies {
		ties, err = w.ties.Eval(&batch)
	}
	return batch.Rows, ties, err
}
