package temporal

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
)

// dateArithmetic has the operators on dates and on times of day.
var dateArithmetic = []functions.Builtin{
	functions.Strict2("date_pli", types.Date, types.Int4, types.Date, datePlusDays).Operator("+"),
	functions.Strict2("integer_pl_date", types.Int4, types.Date, types.Date, swapped(datePlusDays)).Operator("+"),
	functions.Strict2("date_mii", types.Date, types.Int4, types.Date, dateMinusDays).Operator("-"),
	functions.Strict2("date_mi", types.Date, types.Date, types.Int4, daysBetween).Operator("-"),
	functions.Strict2("date_pl_interval", types.Date, types.Interval, types.Timestamp, fromMidnight(Plus)).Operator("+"),
	functions.Strict2("interval_pl_date", types.Interval, types.Date, types.Timestamp, swapped(fromMidnight(Plus))).Operator("+"),
	functions.Strict2("date_mi_interval", types.Date, types.Interval, types.Timestamp, fromMidnight(minus)).Operator("-"),

	functions.Strict2("datetime_pl", types.Date, types.Time, types.Timestamp, dateAt).Operator("+"),
	functions.Strict2("timedate_pl", types.Time, types.Date, types.Timestamp, swapped(dateAt)).Operator("+"),
	functions.Strict2("datetimetz_pl", types.Date, types.TimeTZ, types.TimestampTZ, dateAtOffset).Operator("+"),
	functions.Strict2("timetzdate_pl", types.TimeTZ, types.Date, types.TimestampTZ, swapped(dateAtOffset)).Operator("+"),
	functions.Strict2("timestamp", types.Date, types.Time, types.Timestamp, dateAt),
	functions.Strict2("timestamptz", types.Date, types.TimeTZ, types.TimestampTZ, dateAtOffset),
	zoned2("timestamptz", types.Date, types.Time, types.TimestampTZ, dateAtLocal),

	functions.Strict2("time_pl_interval", types.Time, types.Interval, types.Time, timePlus).Operator("+"),
	functions.Strict2("interval_pl_time", types.Interval, types.Time, types.Time, swapped(timePlus)).Operator("+"),
	functions.Strict2("time_mi_interval", types.Time, types.Interval, types.Time, timeMinus).Operator("-"),
	functions.Strict2("timetz_pl_interval", types.TimeTZ, types.Interval, types.TimeTZ, keepingOffset(timePlus)).Operator("+"),
	functions.Strict2("interval_pl_timetz", types.Interval, types.TimeTZ, types.TimeTZ, swapped(keepingOffset(timePlus))).Operator("+"),
	functions.Strict2("timetz_mi_interval", types.TimeTZ, types.Interval, types.TimeTZ, keepingOffset(timeMinus)).Operator("-"),
	functions.Pure2("time_mi_time", types.Time, types.Time, types.Interval, func(a, b timeOfDay) interval { return sinceMidnight(a - b) }).Operator("-"),
}

func datePlusDays(d date, days int32) (date, error)  { return moveDate(d, int(days)) }
func dateMinusDays(d date, days int32) (date, error) { return moveDate(d, -int(days)) }

func moveDate(d date, days int) (date, error) {
	switch {
	case !d.Finite():
		return d, nil
	case !datetime.ValidDate(int(d) + days):
		return 0, datetime.OutOfRange("date")
	}
	return d + date(days), nil
}

func daysBetween(a, b date) (int32, error) {
	if !a.Finite() || !b.Finite() {
		return 0, overflowError("cannot subtract infinite dates")
	}
	return int32(a - b), nil
}

func fromMidnight(move mover) func(date, interval) (timestamp, error) {
	return func(d date, v interval) (timestamp, error) {
		midnight, err := d.Timestamp()
		if err != nil {
			return 0, err
		}
		return move(nil, midnight, v)
	}
}

func dateAt(d date, t timeOfDay) (timestamp, error) { return fromMidnight(Plus)(d, sinceMidnight(t)) }

func dateAtLocal(z *zone, d date, t timeOfDay) (timestamp, error) {
	local, err := dateAt(d, t)
	if err != nil {
		return 0, err
	}
	return z.ToInstant(local)
}

func dateAtOffset(d date, t timeTZ) (timestamp, error) {
	instant, err := dateAt(d, timeOfDay(t.UTC()))
	if err != nil {
		return 0, overflowError("date out of range for timestamp")
	}
	return instant, nil
}

func timePlus(t timeOfDay, v interval) (timeOfDay, error) {
	if !v.Finite() {
		return 0, overflowError("cannot add infinite interval to time")
	}
	return wrapClock(int64(t) + v.Micros), nil
}

func timeMinus(t timeOfDay, v interval) (timeOfDay, error) {
	if !v.Finite() {
		return 0, overflowError("cannot subtract infinite interval from time")
	}
	return wrapClock(int64(t) - v.Micros), nil
}

func keepingOffset(move func(timeOfDay, interval) (timeOfDay, error)) func(timeTZ, interval) (timeTZ, error) {
	return func(t timeTZ, v interval) (_ timeTZ, err error) {
		t.Time, err = move(t.Time, v)
		return t, err
	}
}
