package temporal

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
)

var timestampArithmetic = []functions.Builtin{
	functions.Strict2("timestamp_pl_interval", types.Timestamp, types.Interval, types.Timestamp, inUTC(Plus)).Operator("+"),
	functions.Strict2("interval_pl_timestamp", types.Interval, types.Timestamp, types.Timestamp, swapped(inUTC(Plus))).Operator("+"),
	functions.Strict2("timestamp_mi_interval", types.Timestamp, types.Interval, types.Timestamp, inUTC(minus)).Operator("-"),
	functions.Strict2("timestamp_mi", types.Timestamp, types.Timestamp, types.Interval, elapsed).Operator("-"),

	zoned2("timestamptz_pl_interval", types.TimestampTZ, types.Interval, types.TimestampTZ, Plus).Operator("+"),
	zoned2("interval_pl_timestamptz", types.Interval, types.TimestampTZ, types.TimestampTZ,
		func(z *zone, v interval, t timestamp) (timestamp, error) { return Plus(z, t, v) }).Operator("+"),
	zoned2("timestamptz_mi_interval", types.TimestampTZ, types.Interval, types.TimestampTZ, minus).Operator("-"),
	functions.Strict2("timestamptz_mi", types.TimestampTZ, types.TimestampTZ, types.Interval, elapsed).Operator("-"),

	zoned2("date_add", types.TimestampTZ, types.Interval, types.TimestampTZ, Plus),
	zoned2("date_subtract", types.TimestampTZ, types.Interval, types.TimestampTZ, minus),
	inNamedZone("date_add", Plus),
	inNamedZone("date_subtract", minus),

	functions.Strict2("age", types.Timestamp, types.Timestamp, types.Interval, inUTC(age)),
	zoned2("age", types.TimestampTZ, types.TimestampTZ, types.Interval, age),
	ageToday(types.Timestamp, func(*functions.Site) *zone { return nil }),
	ageToday(types.TimestampTZ, func(site *functions.Site) *zone { return site.Zone }),
}

// mover is Plus or minus.
type mover = func(*zone, timestamp, interval) (timestamp, error)

// Plus adds months and then days on the zone's calendar, and then elapsed time.
func Plus(z *datetime.Zone, t datetime.Timestamp, v datetime.Interval) (_ datetime.Timestamp, err error) {
	if a, b := timestampDirection(t), intervalDirection(v); a != 0 || b != 0 {
		if a+b == 0 {
			return 0, datetime.OutOfRange("timestamp")
		}
		return infiniteTimestamp(a + b), nil
	}
	if v.Months != 0 {
		local := z.ToLocal(t)
		year, month, day := local.Date().Civil()
		months := 12*year + month - 1 + int(v.Months)
		year, month = datetime.FloorDiv(months, 12), datetime.FloorMod(months, 12)+1
		days := datetime.DayNumber(year, month, min(day, datetime.DaysIn(year, month)))
		if t, err = z.ToInstant(datetime.Join(days, local.Time())); err != nil {
			return 0, err
		}
	}
	if v.Days != 0 {
		local := z.ToLocal(t)
		if t, err = z.ToInstant(datetime.Join(int(local.Date())+int(v.Days), local.Time())); err != nil {
			return 0, err
		}
	}
	var overflow datetime.Overflow
	if t = timestamp(overflow.Add(int64(t), v.Micros)); overflow {
		return 0, datetime.OutOfRange("timestamp")
	}
	return t.Checked()
}

func minus(z *zone, t timestamp, v interval) (timestamp, error) {
	v, err := negate(v)
	if err != nil {
		return 0, err
	}
	return Plus(z, t, v)
}

func inNamedZone(name string, move mover) functions.Builtin {
	args := functions.Args(types.TimestampTZ, types.Interval, types.Text)
	return functions.Stateful(name, args, types.TimestampTZ, func(site *functions.Site) func(functions.Row) (timestamp, error) {
		zoneOf := zoneArgument(site, 2)
		return func(r functions.Row) (timestamp, error) {
			z, err := zoneOf(r)
			if err != nil {
				return 0, err
			}
			return move(z, functions.Arg[timestamp](r, 0), functions.Arg[interval](r, 1))
		}
	})
}

// elapsed returns a - b in days of 24 hours and a remainder.
func elapsed(a, b timestamp) (interval, error) {
	if !a.Finite() || !b.Finite() {
		return infiniteInterval(timestampDirection(a) - timestampDirection(b))
	}
	var o datetime.Overflow
	micros := o.Sub(int64(a), int64(b))
	return o.Interval(0, micros/datetime.Day, micros%datetime.Day)
}

// age subtracts field by field. A borrowed month is as long as that of the earlier date.
func age(z *zone, a, b timestamp) (interval, error) {
	if !a.Finite() || !b.Finite() {
		return elapsed(a, b)
	}
	later, earlier, sign := z.ToLocal(max(a, b)), z.ToLocal(min(a, b)), cmp.Compare(a, b)
	year, month, day := later.Date().Civil()
	fromYear, fromMonth, fromDay := earlier.Date().Civil()
	months, days, micros := 12*(year-fromYear)+month-fromMonth, day-fromDay, int(later.Time()-earlier.Time())
	if micros < 0 {
		micros, days = micros+datetime.Day, days-1
	}
	if days < 0 {
		days, months = days+datetime.DaysIn(fromYear, fromMonth), months-1
	}
	return interval{Micros: int64(sign * micros), Days: int32(sign * days), Months: int32(sign * months)}, nil
}

func ageToday(t types.Of[timestamp], zoneOf func(*functions.Site) *zone) functions.Builtin {
	return functions.Rowwise("age", functions.Args(t), types.Interval, func(r functions.Row) (interval, error) {
		midnight, err := startOfDay(zoneOf(r.Site), r.LocalNow().Date())
		if err != nil {
			return interval{}, err
		}
		return age(zoneOf(r.Site), midnight, functions.Arg[timestamp](r, 0))
	}).Stable()
}
