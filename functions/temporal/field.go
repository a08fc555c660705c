package temporal

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
)

// fields maps each unit that a kind of value has to its reader.
type fields[T any] [datetime.UnitCount]func(T) amount

var calendarFields = fields[date]{
	datetime.Days:         func(d date) amount { _, _, day := d.Civil(); return whole(day) },
	datetime.Weeks:        func(d date) amount { _, week := d.ISOWeek(); return whole(week) },
	datetime.Months:       func(d date) amount { _, month, _ := d.Civil(); return whole(month) },
	datetime.Quarters:     func(d date) amount { _, month, _ := d.Civil(); return whole((month + 2) / 3) },
	datetime.Years:        func(d date) amount { return whole(datetime.Ordinal(d.Year(), 1)) },
	datetime.Decades:      func(d date) amount { return whole(datetime.FloorDiv(d.Year(), 10)) },
	datetime.Centuries:    func(d date) amount { return whole(datetime.Ordinal(d.Year(), 100)) },
	datetime.Millennia:    func(d date) amount { return whole(datetime.Ordinal(d.Year(), 1000)) },
	datetime.ISOYear:      func(d date) amount { year, _ := d.ISOWeek(); return whole(datetime.Ordinal(year, 1)) },
	datetime.DayOfWeek:    func(d date) amount { return whole(d.Weekday()) },
	datetime.ISODayOfWeek: func(d date) amount { return whole(d.ISOWeekday()) },
	datetime.DayOfYear:    func(d date) amount { return whole(d.YearDay()) },
	datetime.JulianDay:    func(d date) amount { return whole(int(d) - int(datetime.JulianEpoch)) },
	datetime.Epoch:        func(d date) amount { return whole(int64(d)*secondsPerDay + unixSeconds) },
}

var clockFields = fields[timeOfDay]{
	datetime.Microseconds: func(t timeOfDay) amount { return whole(int64(t % datetime.Minute)) },
	datetime.Milliseconds: func(t timeOfDay) amount { return secondsIn(t, datetime.Millisecond) },
	datetime.Seconds:      func(t timeOfDay) amount { return secondsIn(t, datetime.Second) },
	datetime.Minutes:      func(t timeOfDay) amount { return whole(int64(t % datetime.Hour / datetime.Minute)) },
	datetime.Hours:        func(t timeOfDay) amount { return whole(int64(t / datetime.Hour)) },
	datetime.Epoch:        func(t timeOfDay) amount { return amount{0, int64(t), datetime.Second} },
}

func secondsIn(t timeOfDay, unit int64) amount {
	fraction := int64(t % datetime.Second)
	return amount{(int64(t%datetime.Minute) - fraction) / unit, fraction, unit}
}

var offsetFields = fields[int32]{
	datetime.ZoneOffset: whole[int32],
	datetime.ZoneHour:   func(offset int32) amount { return whole(offset / 3600) },
	datetime.ZoneMinute: func(offset int32) amount { return whole(offset / 60 % 60) },
}

var spanFields = fields[interval]{
	datetime.Days:   func(v interval) amount { return whole(v.Days) },
	datetime.Weeks:  func(v interval) amount { return whole(v.Days / 7) },
	datetime.Months: func(v interval) amount { return whole(v.Months % 12) },
	datetime.Quarters: func(v interval) amount {
		if v.Months < 0 {
			return whole(v.Months%12/3 - 1)
		}
		return whole(v.Months%12/3 + 1)
	},
	datetime.Years:     func(v interval) amount { return whole(v.Months / 12) },
	datetime.Decades:   func(v interval) amount { return whole(v.Months / 120) },
	datetime.Centuries: func(v interval) amount { return whole(v.Months / 1200) },
	datetime.Millennia: func(v interval) amount { return whole(v.Months / 12000) },
	datetime.Epoch: func(v interval) amount {
		const secondsPerYear = 365.25 * secondsPerDay
		days := int64(v.Months%12)*datetime.DaysPerMonth + int64(v.Days)
		return amount{int64(v.Months/12)*secondsPerYear + days*secondsPerDay, v.Micros, datetime.Second}
	},
}

// through reads a field of a part of T. It is nil if field is.
func through[T, P any](part func(T) P, field func(P) amount) func(T) amount {
	if field == nil {
		return nil
	}
	return func(v T) amount { return field(part(v)) }
}

func alwaysFinite[T any](T) int { return 0 }

var unboundedOnCalendar = []datetime.Unit{
	datetime.Years, datetime.Decades, datetime.Centuries, datetime.Millennia, datetime.ISOYear, datetime.JulianDay, datetime.Epoch,
}

var (
	dates = source[date]{
		t: types.Date, direction: dateDirection, unbounded: unboundedOnCalendar,
		field: func(_ *functions.Site, unit datetime.Unit) func(date) amount { return calendarFields[unit] },
	}
	timestamps = source[timestamp]{
		t: types.Timestamp, direction: timestampDirection, unbounded: unboundedOnCalendar,
		field: func(_ *functions.Site, unit datetime.Unit) func(timestamp) amount { return timestampField(unit) },
	}
	instants = source[timestamp]{
		t: types.TimestampTZ, direction: timestampDirection, unbounded: unboundedOnCalendar, field: instantField,
	}
	times = source[timeOfDay]{
		t: types.Time, direction: alwaysFinite[timeOfDay],
		field: func(_ *functions.Site, unit datetime.Unit) func(timeOfDay) amount { return clockFields[unit] },
	}
	zonedTimes = source[timeTZ]{t: types.TimeTZ, direction: alwaysFinite[timeTZ], field: zonedTimeField}
	intervals  = source[interval]{
		t: types.Interval, direction: intervalDirection, field: intervalField,
		unbounded: append([]datetime.Unit{datetime.Hours, datetime.Days}, unboundedOnCalendar...),
	}
)

func timestampField(unit datetime.Unit) func(timestamp) amount {
	switch {
	case unit == datetime.Epoch:
		return unixTime
	case unit == datetime.JulianDay:
		return func(t timestamp) amount {
			return amount{int64(t.Date() - datetime.JulianEpoch), int64(t.Time()), datetime.Day}
		}
	case clockFields[unit] != nil:
		return through(timestamp.Time, clockFields[unit])
	}
	return through(timestamp.Date, calendarFields[unit])
}

// unixTime is one fraction where that fits, so that a float is rounded only once.
func unixTime(t timestamp) amount {
	const unixMicros = unixSeconds * datetime.Second
	if int64(t) > math.MaxInt64-unixMicros {
		return amount{unixSeconds, int64(t), datetime.Second}
	}
	return amount{0, int64(t) + unixMicros, datetime.Second}
}

func instantField(site *functions.Site, unit datetime.Unit) func(timestamp) amount {
	switch {
	case unit == datetime.Epoch:
		return unixTime
	case offsetFields[unit] != nil:
		return through(func(t timestamp) int32 { return site.Zone.Offset(t) }, offsetFields[unit])
	}
	return through(func(t timestamp) timestamp { return site.Zone.ToLocal(t) }, timestampField(unit))
}

func zonedTimeField(_ *functions.Site, unit datetime.Unit) func(timeTZ) amount {
	switch {
	case unit == datetime.Epoch:
		return func(t timeTZ) amount { return amount{-int64(t.Offset), int64(t.Time), datetime.Second} }
	case offsetFields[unit] != nil:
		return through(func(t timeTZ) int32 { return t.Offset }, offsetFields[unit])
	}
	return through(func(t timeTZ) timeOfDay { return t.Time }, clockFields[unit])
}

func intervalField(_ *functions.Site, unit datetime.Unit) func(interval) amount {
	if spanFields[unit] != nil {
		return spanFields[unit]
	}
	return through(func(v interval) timeOfDay { return timeOfDay(v.Micros) }, clockFields[unit])
}
