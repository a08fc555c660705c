package temporal

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	dateArgs      = functions.Args(types.Int4, types.Int4, types.Int4)
	clockArgs     = functions.Args(types.Int4, types.Int4, types.Float8)
	timestampArgs = slices.Concat(dateArgs, clockArgs)
)

var constructors = []functions.Builtin{
	functions.Rowwise("make_date", dateArgs, types.Date, func(r functions.Row) (date, error) { return makeDate(r, false) }).Named("year", "month", "day"),
	functions.Strict3("make_time", types.Int4, types.Int4, types.Float8, types.Time, makeTime).Named("hour", "min", "sec"),
	functions.Rowwise("make_timestamp", timestampArgs, types.Timestamp, makeTimestamp).
		Named("year", "month", "mday", "hour", "min", "sec"),
	functions.Stateful("make_timestamptz", timestampArgs, types.TimestampTZ, makeTimestampTZ).
		Named("year", "month", "mday", "hour", "min", "sec").Stable(),
	functions.Stateful("make_timestamptz", slices.Concat(timestampArgs, functions.Args(types.Text)), types.TimestampTZ, makeTimestampTZ).
		Named("year", "month", "mday", "hour", "min", "sec", "timezone").Stable(),
	functions.Rowwise("make_interval", slices.Concat(functions.Args(types.Int4), timestampArgs), types.Interval, makeInterval).
		Named("years", "months", "weeks", "days", "hours", "mins", "secs").Default("0", "0", "0", "0", "0", "0", "0"),
	functions.Strict1("to_timestamp", types.Float8, types.TimestampTZ, fromUnixSeconds),
}

// makeDate reads its first three arguments; a negative year is BC. An error shows that year as
// written, or else counted from year 0.
func makeDate(r functions.Row, showWritten bool) (date, error) {
	written, month, day := int(functions.Arg[int32](r, 0)), int(functions.Arg[int32](r, 1)), int(functions.Arg[int32](r, 2))
	year := written
	if year < 0 {
		year++
	}
	days := datetime.DayNumber(year, month, day)
	valid := written != 0 && datetime.ValidDay(year, month, day)
	if showWritten {
		year = written
	}
	switch {
	case !valid:
		return 0, overflowError("date field value out of range: %d-%02d-%02d", year, month, day)
	case !datetime.ValidDate(days):
		return 0, overflowError("date out of range: %d-%02d-%02d", year, month, day)
	}
	return date(days), nil
}

func makeTime(hour, minute int32, seconds float64) (timeOfDay, error) {
	var overflow datetime.Overflow
	micros := int(overflow.Truncate(math.RoundToEven(seconds * datetime.Second)))
	t, ok := datetime.MakeTime(int(hour), int(minute), micros/datetime.Second, micros%datetime.Second)
	if !ok || bool(overflow) || micros > datetime.Minute {
		return 0, overflowError("time field value out of range: %d:%02d:%02s", hour, minute, sixDigits(seconds))
	}
	return t, nil
}

// sixDigits prints a number as PostgreSQL's messages do.
func sixDigits(f float64) string {
	return strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(strconv.FormatFloat(f, 'g', 6, 64))
}

func makeTimestamp(r functions.Row) (timestamp, error) {
	d, err := makeDate(r, true)
	if err != nil {
		return 0, err
	}
	hour, minute, seconds := functions.Arg[int32](r, 3), functions.Arg[int32](r, 4), functions.Arg[float64](r, 5)
	clock, err := makeTime(hour, minute, seconds)
	t := datetime.Join(int(d), clock)
	if err == nil && !t.Valid() {
		year, month, day := d.Civil()
		err = overflowError("timestamp out of range: %d-%02d-%02d %d:%02d:%02s", year, month, day, hour, minute, sixDigits(seconds))
	}
	return t, err
}

func makeTimestampTZ(site *functions.Site) func(functions.Row) (timestamp, error) {
	const zoneArg = 6
	lookup := functions.Memo(func(name string) (datetime.ZoneRef, error) {
		if name != "" && '0' <= name[0] && name[0] <= '9' {
			return datetime.ZoneRef{}, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
				WithHint(`Numeric time zones must have "-" or "+" as first character.`)
		}
		if offset, isOffset, err := datetime.ParseOffset(name); isOffset {
			return datetime.FixedOffset(offset), err
		}
		return site.LookupZone(name)
	})
	return func(r functions.Row) (timestamp, error) {
		local, err := makeTimestamp(r)
		ref := r.Zone.Ref()
		if err == nil && len(r.Columns) > zoneArg {
			ref, err = lookup(functions.Arg[string](r, zoneArg))
		}
		if err != nil {
			return 0, err
		}
		return instantIn(ref, local)
	}
}

func makeInterval(r functions.Row) (interval, error) {
	var o datetime.Overflow
	scaled := func(n int, factor int64) int64 { return int64(functions.Arg[int32](r, n)) * factor }
	months, days := int64(o.Narrow(scaled(0, 12)))+scaled(1, 1), int64(o.Narrow(scaled(2, 7)))+scaled(3, 1)
	seconds := o.Truncate(math.RoundToEven(functions.Arg[float64](r, 6) * datetime.Second))
	return o.Interval(months, days, o.Add(scaled(4, datetime.Hour)+scaled(5, datetime.Minute), seconds))
}

// unixSeconds is the Unix time of 2000-01-01.
const unixSeconds = -int64(datetime.UnixEpoch) * secondsPerDay

func fromUnixSeconds(seconds float64) (timestamp, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, overflowError("timestamp cannot be NaN")
	case math.IsInf(seconds, 0):
		return infiniteTimestamp(cmp.Compare(seconds, 0)), nil
	}
	var overflow datetime.Overflow
	t := timestamp(overflow.Truncate(math.RoundToEven((seconds - float64(unixSeconds)) * datetime.Second)))
	if bool(overflow) || !t.Valid() {
		return 0, overflowError(`timestamp out of range: "%s"`, sixDigits(seconds))
	}
	return t, nil
}
