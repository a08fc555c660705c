package operator

import (
	"math"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/search"
)

// radius finds the score at which a condition turns false by trying it on scores, so that nothing
// has to invert its arithmetic or allow for its rounding.
type radius struct {
	plan.Radius
	vector, condition *eval.Expr
	watch             eval.Watch
	trial             types.Batch

	found, descending bool // descending: the higher scores pass
	edge              float64
}

func (b builder) radius(node plan.Radius) radius {
	r := radius{Radius: node, vector: b.compile(node.Query, nil)}
	mark := b.scope.Mark()
	r.condition = b.scope.Compile(node.Condition, []*expr.Expr{node.Score})
	r.watch, r.trial = b.scope.Since(mark), types.Batch{Columns: []*types.Column{types.Float8.Column(0)}, Rows: types.FirstRows(1)}
	return r
}

// restrict gives the radius to a search for vector, if it applies. An error just means that it does
// not: the filter above raises that, if a row comes to it.
func (r *radius) restrict(q *search.Query, vector *types.Column) {
	if own, err := r.vector.Value(); err != nil || own.Compare(0, vector, 0) != 0 {
		return
	}
	if r.watch.Stale() {
		r.found = r.bisect()
		r.watch.Refresh()
	}
	// Without an order either side will do, but fewer rows are near than far.
	isSimilarity := (q.Metric.Measure == metric.Angle || q.Metric.Measure == metric.Product) != q.Metric.Falling
	isNear := r.descending == isSimilarity
	if r.found && (q.AsStored && (q.Radius == nil || isNear) || q.Radius == nil && r.descending == q.Descending) {
		q.Radius, q.Descending = new(r.edge), r.descending
	}
}

// bisect sets edge to the float32 that fails the condition and is nearest to those that pass it.
func (r *radius) bisect() (found bool) {
	failed := false
	passes := func(step int64) bool {
		types.Values[float64](r.trial.Columns[0])[0] = floatAt(step)
		rows, err := r.condition.Select(&r.trial)
		failed = failed || err != nil
		return len(rows) > 0
	}
	inside, outside := stepOf(r.Least), stepOf(r.Most)
	if r.descending = passes(outside); r.descending == passes(inside) {
		return false
	}
	if r.descending {
		inside, outside = outside, inside
	}
	for max(inside, outside)-min(inside, outside) > 1 {
		if middle := (inside + outside) / 2; passes(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	r.edge = floatAt(outside)
	return !failed
}

// stepOf numbers the float32 values in their order, and floatAt undoes that.
func stepOf(f float64) int64 {
	return int64(math.Copysign(float64(math.Float32bits(float32(math.Abs(f)))), f))
}

func floatAt(step int64) float64 {
	return math.Copysign(float64(math.Float32frombits(uint32(max(step, -step)))), float64(step))
}
