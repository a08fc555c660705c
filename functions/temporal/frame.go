package temporal

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// frameRanges find the edges of RANGE frames.
var frameRanges = []functions.Builtin{
	frameRange(types.Date, interval.Sign, func(_ *zone, value, base date, offset interval, subtract bool) (int, error) {
		v, valueErr := value.Timestamp()
		b, baseErr := base.Timestamp()
		order, err := compareToMoved(nil, v, b, offset, subtract)
		return order, cmp.Or(valueErr, baseErr, err)
	}),
	frameRange(types.Timestamp, interval.Sign, func(_ *zone, value, base timestamp, offset interval, subtract bool) (int, error) {
		return compareToMoved(nil, value, base, offset, subtract)
	}),
	frameRange(types.TimestampTZ, interval.Sign, compareToMoved).Stable(),
	frameRange(types.Time, clockSign, func(_ *zone, value, base timeOfDay, offset interval, subtract bool) (int, error) {
		return cmp.Compare(value, movedClock(base, offset, subtract)), nil
	}),
	frameRange(types.TimeTZ, clockSign, func(_ *zone, value, base timeTZ, offset interval, subtract bool) (int, error) {
		base.Time = movedClock(base.Time, offset, subtract)
		return types.TimeTZ.Def().Compare(value, base), nil
	}),
	frameRange(types.Interval, interval.Sign, func(_ *zone, value, base, offset interval, subtract bool) (int, error) {
		if cancels(intervalDirection(base), offset, subtract) {
			return 0, nil
		}
		move := addIntervals
		if subtract {
			move = subtractIntervals
		}
		edge, err := move(base, offset)
		return types.Interval.Def().Compare(value, edge), err
	}),
}

// frameRange returns in_range(value, base, offset, subtract, less), given the comparison of value
// with the edge.
func frameRange[T any](t types.Of[T], sign func(interval) int,
	compare func(z *zone, value, base T, offset interval, subtract bool) (int, error),
) functions.Builtin {
	return functions.Rowwise("in_range", functions.Args(t, t, types.Interval, types.Bool, types.Bool), types.Bool, func(r functions.Row) (bool, error) {
		offset := functions.Arg[interval](r, 2)
		if sign(offset) < 0 {
			return false, pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
		}
		order, err := compare(r.Zone, functions.Arg[T](r, 0), functions.Arg[T](r, 1), offset, functions.Arg[bool](r, 3))
		return order == 0 || order < 0 == functions.Arg[bool](r, 4), err
	})
}

// cancels reports whether an infinite offset leads back from an infinite base. Every value is then
// in range.
func cancels(baseDirection int, offset interval, subtract bool) bool {
	return !offset.Finite() && baseDirection != 0 && baseDirection > 0 == subtract
}

func compareToMoved(z *zone, value, base timestamp, offset interval, subtract bool) (int, error) {
	if cancels(timestampDirection(base), offset, subtract) {
		return 0, nil
	}
	move := Plus
	if subtract {
		move = minus
	}
	edge, err := move(z, base, offset)
	return cmp.Compare(value, edge), err
}

// clockSign ignores months and days, as arithmetic on times of day does.
func clockSign(v interval) int { return cmp.Compare(v.Micros, 0) }

// movedClock does not wrap at midnight.
func movedClock(base timeOfDay, offset interval, subtract bool) timeOfDay {
	const beyondAnyTime = 3 * datetime.Day
	distance := timeOfDay(min(offset.Micros, beyondAnyTime))
	if subtract {
		return base - distance
	}
	return base + distance
}
