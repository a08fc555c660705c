package temporal

import (
	"errors"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/internal/types"
)

var comparisons = slices.Concat(
	ordered(types.Date), ordered(types.Time), ordered(types.TimeTZ),
	ordered(types.Timestamp), ordered(types.TimestampTZ), ordered(types.Interval),
	functions.WidenedComparisons(types.Date, types.Timestamp),
	functions.WidenedComparisons(types.Date, types.TimestampTZ),
	functions.WidenedComparisons(types.Timestamp, types.TimestampTZ),
	[]functions.Builtin{
		functions.Pure1("isfinite", types.Date, types.Bool, date.Finite),
		functions.Pure1("isfinite", types.Timestamp, types.Bool, timestamp.Finite),
		functions.Pure1("isfinite", types.TimestampTZ, types.Bool, timestamp.Finite),
		functions.Pure1("isfinite", types.Interval, types.Bool, interval.Finite),
	},
)

func ordered[T any](t types.Of[T]) []functions.Builtin {
	compare := t.Def().Compare
	return slices.Concat(functions.Comparisons(t.Name+"_", t), aggregate.MinMax(t), []functions.Builtin{
		functions.Pure2(t.Name+"_cmp", t, t, types.Int4, func(a, b T) int32 { return int32(compare(a, b)) }),
	})
}

var overlapTests = slices.Concat(
	[]functions.Builtin{overlaps(types.TimeTZ, types.TimeTZ, types.TimeTZ, nil)},
	overlapsWithLengths(types.Time, func(_ *zone, t timeOfDay, v interval) (timeOfDay, error) { return timePlus(t, v) }),
	overlapsWithLengths(types.Timestamp, func(_ *zone, t timestamp, v interval) (timestamp, error) { return Plus(nil, t, v) }),
	overlapsWithLengths(types.TimestampTZ, Plus),
)

func overlapsWithLengths[T any](t types.Of[T], add func(*zone, T, interval) (T, error)) []functions.Builtin {
	rows := []functions.Builtin{overlaps(t, t, t, add)}
	for _, ends := range [][2]types.Ref{{t, types.Interval}, {types.Interval, t}, {types.Interval, types.Interval}} {
		row := overlaps(t, ends[0], ends[1], add)
		if t.Is(types.TimestampTZ) {
			row = row.Stable()
		}
		rows = append(rows, row)
	}
	return rows
}

// period is one side of OVERLAPS. If only one end is known, that is the start.
type period[T any] struct {
	start, end T
	knownEnds  int
}

func overlaps[T any](t types.Of[T], firstEnd, secondEnd types.Ref, add func(*zone, T, interval) (T, error)) functions.Builtin {
	compare := t.Def().Compare
	read := func(r functions.Row, n int) (p period[T], err error) {
		isLength := r.Columns[n+1].Type.Underlying().Is(types.Interval)
		switch p.start = functions.Arg[T](r, n); {
		case r.IsNull(n) && (isLength || r.IsNull(n+1)):
			return p, functions.ErrNull
		case r.IsNull(n):
			return period[T]{start: functions.Arg[T](r, n+1), knownEnds: 1}, nil
		case r.IsNull(n + 1):
			return period[T]{start: p.start, knownEnds: 1}, nil
		case isLength:
			p.end, err = add(r.Zone, p.start, functions.Arg[interval](r, n+1))
		default:
			p.end = functions.Arg[T](r, n+1)
		}
		if p.knownEnds = 2; compare(p.start, p.end) > 0 {
			p.start, p.end = p.end, p.start
		}
		return p, err
	}
	return functions.Rowwise("overlaps", functions.Args(t, firstEnd, t, secondEnd), types.Bool, func(r functions.Row) (bool, error) {
		a, err := read(r, 0)
		b, secondErr := read(r, 2)
		if secondErr != nil && (err == nil || errors.Is(err, functions.ErrNull)) {
			err = secondErr
		}
		if err != nil {
			return false, err
		}
		return a.overlaps(b, compare)
	}).AcceptsNull()
}

func (p period[T]) overlaps(other period[T], compare func(a, b T) int) (bool, error) {
	switch order := compare(p.start, other.start); {
	case order > 0:
		return other.overlaps(p, compare)
	case order < 0 && p.knownEnds == 2 && compare(other.start, p.end) < 0:
		return true, nil
	case p.knownEnds == 2 && other.knownEnds == 2:
		return order == 0, nil
	}
	return false, functions.ErrNull
}
