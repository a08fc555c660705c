package temporal

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/internal/types"
)

var aggregates = append(aggregate.PercentileCont(types.Interval, interpolate),
	totalling("sum", (*total).sum),
	totalling("avg", (*total).mean),
)

// total counts infinities apart from the finite sum, so that a window can take them out again.
type total struct {
	finite interval
	counts [3]int // by direction, from -1
}

func totalling(name string, final func(*total) (interval, error)) functions.Builtin {
	return functions.Aggregate(name, functions.Args(types.Interval), types.Interval, functions.Fold[total, interval]{
		Step: func(t *total, r functions.Row) error { return t.change(functions.Arg[interval](r, 0), 1, addIntervals) },
		Undo: func(t *total, r functions.Row) bool {
			return t.change(functions.Arg[interval](r, 0), -1, subtractIntervals) == nil
		},
		Final: func(t *total, _ *functions.Site) (interval, error) { return final(t) },
	}).InAnyOrder()
}

func (t *total) change(v interval, count int, apply func(a, b interval) (interval, error)) (err error) {
	if t.counts[intervalDirection(v)+1] += count; v.Finite() {
		t.finite, err = apply(t.finite, v)
	}
	return err
}

func (t *total) sum() (interval, error) {
	if below, above := min(t.counts[0], 1), min(t.counts[2], 1); below+above > 0 {
		return infiniteInterval(above - below)
	}
	return t.finite, nil
}

func (t *total) mean() (interval, error) {
	sum, err := t.sum()
	if err != nil || !sum.Finite() {
		return sum, err
	}
	return divide(sum, float64(t.counts[1]))
}

func interpolate(low, high interval, fraction float64) (interval, error) {
	gap, err := subtractIntervals(high, low)
	if err != nil {
		return gap, err
	}
	if gap, err = multiply(gap, fraction); err != nil {
		return gap, err
	}
	return addIntervals(gap, low)
}
