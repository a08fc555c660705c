package temporal

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
)

var casts = []functions.Builtin{
	functions.Strict1("timestamp", types.Date, types.Timestamp, date.Timestamp).Cast(functions.Implicit),
	zoned1("timestamptz", types.Date, types.TimestampTZ, startOfDay).Cast(functions.Implicit),

	functions.Pure1("date", types.Timestamp, types.Date, timestamp.Date).Cast(functions.Assignment),
	functions.Strict1("time", types.Timestamp, types.Time, clockOf).Cast(functions.Assignment),
	zoned1("timestamptz", types.Timestamp, types.TimestampTZ, (*zone).ToInstant).Cast(functions.Implicit),

	zoned1("date", types.TimestampTZ, types.Date, localDate).Cast(functions.Assignment),
	zoned1("time", types.TimestampTZ, types.Time, localClock).Cast(functions.Assignment),
	zoned1("timetz", types.TimestampTZ, types.TimeTZ, localClockTZ).Cast(functions.Assignment),
	zoned1("timestamp", types.TimestampTZ, types.Timestamp, localTimestamp).Cast(functions.Assignment),

	functions.Pure1("interval", types.Time, types.Interval, sinceMidnight).Cast(functions.Implicit),
	functions.Rowwise("timetz", functions.Args(types.Time), types.TimeTZ, withTodaysOffset).Stable().Cast(functions.Implicit),
	functions.Pure1("time", types.TimeTZ, types.Time, func(t timeTZ) timeOfDay { return t.Time }).Cast(functions.Assignment),
	functions.Strict1("time", types.Interval, types.Time, intervalClock).Cast(functions.Assignment),
}

func startOfDay(z *zone, d date) (timestamp, error) {
	local, err := d.Timestamp()
	if err != nil {
		return 0, err
	}
	instant, err := z.ToInstant(local)
	if err != nil {
		return 0, overflowError("date out of range for timestamp")
	}
	return instant, nil
}

func clockOf(t timestamp) (timeOfDay, error) {
	if !t.Finite() {
		return 0, functions.ErrNull
	}
	return t.Time(), nil
}

func localDate(z *zone, t timestamp) (date, error) { return z.ToLocal(t).Date(), nil }

func localClock(z *zone, t timestamp) (timeOfDay, error) { return clockOf(z.ToLocal(t)) }

func localClockTZ(z *zone, t timestamp) (timeTZ, error) {
	clock, err := localClock(z, t)
	return timeTZ{Time: clock, Offset: z.Offset(t)}, err
}

func localTimestamp(z *zone, t timestamp) (timestamp, error) { return readClockIn(z.Ref(), t) }

func sinceMidnight(t timeOfDay) interval { return interval{Micros: int64(t)} }

func withTodaysOffset(r functions.Row) (timeTZ, error) {
	t := functions.Arg[timeOfDay](r, 0)
	return timeTZ{Time: t, Offset: r.Zone.LocalOffset(datetime.Join(int(r.LocalNow().Date()), t))}, nil
}

func intervalClock(v interval) (timeOfDay, error) {
	if !v.Finite() {
		return 0, overflowError("cannot convert infinite interval to time")
	}
	return wrapClock(v.Micros), nil
}

func wrapClock(micros int64) timeOfDay { return timeOfDay(datetime.FloorMod(micros, datetime.Day)) }
