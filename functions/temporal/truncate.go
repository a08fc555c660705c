package temporal

import (
	"cmp"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var truncations = []functions.Builtin{
	keyed("date_trunc", types.Text, types.Timestamp, types.Timestamp, func(_ *functions.Site, name string) (func(timestamp) (timestamp, error), error) {
		truncate, err := truncator(name, types.Timestamp)
		return func(t timestamp) (timestamp, error) { return truncate(nil, t) }, err
	}),
	keyed("date_trunc", types.Text, types.TimestampTZ, types.TimestampTZ, func(site *functions.Site, name string) (func(timestamp) (timestamp, error), error) {
		truncate, err := truncator(name, types.TimestampTZ)
		return func(t timestamp) (timestamp, error) { return truncate(site.Zone, t) }, err
	}).Stable(),
	functions.Stateful("date_trunc", functions.Args(types.Text, types.TimestampTZ, types.Text), types.TimestampTZ, truncateInZone),
	keyed("date_trunc", types.Text, types.Interval, types.Interval, intervalTruncator),
	functions.Strict3("date_bin", types.Interval, types.Timestamp, types.Timestamp, types.Timestamp, bin),
	functions.Strict3("date_bin", types.Interval, types.TimestampTZ, types.TimestampTZ, types.TimestampTZ, bin),
}

type truncation = func(*zone, timestamp) (timestamp, error)

func unitError(name string, known bool, t types.Ref) *pgerr.Error {
	if known {
		return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), t.Untyped())
	}
	return pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), t.Untyped())
}

func truncationUnit(name string, t types.Ref) (datetime.Unit, error) {
	unit := datetime.LookupUnit(strings.ToLower(name))
	if unit.Length() == (interval{}) {
		return 0, unitError(name, unit != datetime.NoUnit, t)
	}
	return unit, nil
}

// truncator keeps the UTC offset for units below a day, so that an hour which the clocks repeat
// stays two hours.
func truncator(name string, t types.Ref) (truncation, error) {
	unit, err := truncationUnit(name, t)
	micros := timeOfDay(unit.Length().Micros)
	return func(z *zone, instant timestamp) (timestamp, error) {
		switch local := z.ToLocal(instant); {
		case !instant.Finite():
			return instant, nil
		case micros != 0:
			return (instant - timestamp(local.Time()%micros)).Checked()
		default:
			return z.ToInstant(datetime.Join(firstDay(local.Date(), unit), 0))
		}
	}, err
}

// firstDay returns the day number on which the day, week or longer unit around d begins.
func firstDay(d date, unit datetime.Unit) int {
	switch unit {
	case datetime.Days:
		return int(d)
	case datetime.Weeks:
		return int(d) + 1 - d.ISOWeekday()
	}
	year, month, day := d.Civil()
	switch years := int(unit.Length().Months / 12); unit {
	case datetime.Months:
		return int(d) + 1 - day
	case datetime.Quarters:
		return datetime.DayNumber(year, month-(month-1)%3, 1)
	case datetime.Centuries, datetime.Millennia: // these begin in a year that ends in 1
		return datetime.DayNumber(year-datetime.FloorMod(year-1, years), 1, 1)
	default:
		return datetime.DayNumber(year-datetime.FloorMod(year, years), 1, 1)
	}
}

func truncateInZone(site *functions.Site) func(functions.Row) (timestamp, error) {
	zoneOf := zoneArgument(site, 2)
	truncatorFor := functions.Memo(func(name string) (truncation, error) { return truncator(name, types.TimestampTZ) })
	return func(r functions.Row) (timestamp, error) {
		z, zoneErr := zoneOf(r)
		truncate, unitErr := truncatorFor(functions.Arg[string](r, 0))
		if zoneErr != nil || unitErr != nil {
			return 0, cmp.Or(zoneErr, unitErr)
		}
		return truncate(z, functions.Arg[timestamp](r, 1))
	}
}

func intervalTruncator(_ *functions.Site, name string) (func(interval) (interval, error), error) {
	unit, err := truncationUnit(name, types.Interval)
	if unit == datetime.Weeks {
		err = unitError(name, true, types.Interval).WithDetail("Months usually have fractional weeks.")
	}
	return func(v interval) (interval, error) {
		if !v.Finite() {
			return v, nil
		}
		return v.Truncate(unit), nil
	}, err
}

func bin(stride interval, t, origin timestamp) (timestamp, error) {
	var o datetime.Overflow
	switch width := o.Add(o.Scale(int64(stride.Days), datetime.Day), stride.Micros); {
	case !t.Finite():
		return t, nil
	case !origin.Finite():
		return 0, datetime.OutOfRange("origin")
	case !stride.Finite():
		return 0, overflowError("timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case width <= 0 && !bool(o):
		return 0, overflowError("stride must be greater than zero")
	default:
		distance := o.Sub(int64(t), int64(origin))
		if o {
			return 0, datetime.OutOfRange("interval")
		}
		return Plus(nil, t, interval{Micros: -datetime.FloorMod(distance, width)})
	}
}
