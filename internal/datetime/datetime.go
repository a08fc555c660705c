// Package datetime holds the values of the date and time types: the calendar, time zones, text
// input and output, and conversions. It knows nothing of columns or SQL functions.
//
// Invariants:
//   - The calendar is proleptic Gregorian, and year 0 is 1 BC.
//   - Values count from 2000-01-01, as on the wire. The extremes of each integer are the infinities,
//     so integer order is value order.
//   - UTC offsets are seconds east of Greenwich.
package datetime

import (
	"math"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Lengths of time in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// MaxPrecision is the most digits that a fraction of a second has.
const MaxPrecision = 6

// Date is days since 2000-01-01.
type Date int32

// Time is microseconds since midnight, up to and including 24:00:00.
type Time int64

// TimeTZ is a time of day at a UTC offset.
type TimeTZ struct {
	Time   Time
	Offset int32
}

// Timestamp is microseconds since 2000-01-01 00:00: on a wall clock for timestamp, and in UTC for
// timestamp with time zone.
type Timestamp int64

// The infinities, and the origins of other counts.
const (
	DateInfinity           Date      = math.MaxInt32
	DateMinusInfinity      Date      = math.MinInt32
	TimestampInfinity      Timestamp = math.MaxInt64
	TimestampMinusInfinity Timestamp = math.MinInt64

	JulianEpoch Date = -2451545
	UnixEpoch   Date = -10957
)

// The first values past the finite ranges, which begin at JulianEpoch.
const (
	endDate          = 2145031949 // 5874898-01-01
	endTimestampDate = 106751983  // 294277-01-01
)

// MaxOffset bounds the UTC offset that a value may spell out.
const MaxOffset = 16*3600 - 1

// OutOfRange is the error for a result that the named type cannot hold.
func OutOfRange(typeName string) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, "%s out of range", typeName)
}

// ValidDate reports whether a count of days is a finite date.
func ValidDate(days int) bool { return int(JulianEpoch) <= days && days < endDate }

// Finite reports whether d is not an infinity.
func (d Date) Finite() bool { return d != DateInfinity && d != DateMinusInfinity }

// Timestamp returns the midnight at which d begins.
func (d Date) Timestamp() (Timestamp, error) {
	switch {
	case d == DateInfinity:
		return TimestampInfinity, nil
	case d == DateMinusInfinity:
		return TimestampMinusInfinity, nil
	case d >= endTimestampDate:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range for timestamp")
	}
	return Timestamp(d) * Day, nil
}

// Join returns the reading of a clock at a time on a day. It may be just outside the valid range,
// as a UTC offset could bring it back; one that is far outside is clamped to stay invalid.
func Join(days int, t Time) Timestamp {
	const below, above = 9, 7 // a POSIX zone may be a week from UTC, and eight days above would overflow
	return Timestamp(max(int(JulianEpoch)-below, min(days, endTimestampDate+above)))*Day + Timestamp(t)
}

// FromGo converts an instant.
func FromGo(t time.Time) Timestamp { return Timestamp(t.UnixMicro()) + Timestamp(UnixEpoch)*Day }

// Finite reports whether t is not an infinity.
func (t Timestamp) Finite() bool { return t != TimestampInfinity && t != TimestampMinusInfinity }

// Valid reports whether t is in the finite range.
func (t Timestamp) Valid() bool { return Timestamp(JulianEpoch)*Day <= t && t < endTimestampDate*Day }

// Checked returns t if it is in the finite range.
func (t Timestamp) Checked() (Timestamp, error) {
	if !t.Valid() {
		return 0, OutOfRange("timestamp")
	}
	return t, nil
}

// Date returns the day of t.
func (t Timestamp) Date() Date {
	switch t {
	case TimestampInfinity:
		return DateInfinity
	case TimestampMinusInfinity:
		return DateMinusInfinity
	}
	return Date(FloorDiv(int64(t), Day))
}

// Time returns the time of day of a finite t.
func (t Timestamp) Time() Time { return Time(FloorMod(int64(t), Day)) }

// Shift returns a finite t moved by a UTC offset.
func (t Timestamp) Shift(seconds int32) Timestamp { return t + Timestamp(seconds)*Second }

// Round keeps the given digits of the fraction of a second.
func (t Timestamp) Round(precision int32) Timestamp {
	if !t.Finite() {
		return t
	}
	return Timestamp(roundMicros(int64(t), precision))
}

// Round keeps the given digits of the fraction of a second.
func (t Time) Round(precision int32) Time { return Time(roundMicros(int64(t), precision)) }

// Clock splits t into hours, minutes and microseconds. It serves any span of microseconds.
func (t Time) Clock() (hour, minute, micros int) {
	return int(t / Hour), int(t % Hour / Minute), int(t % Minute)
}

// MakeTime returns a time of day, and whether the fields are in range. A leap second carries over.
func MakeTime(hour, minute, second, micros int) (Time, bool) {
	t := Time(hour*Hour + minute*Minute + second*Second + micros)
	return t, uint(hour) <= 24 && uint(minute) < 60 && uint(second) <= 60 && uint(micros) <= Second && t <= Day
}

// UTC returns the time at Greenwich, which may fall on the day before or after.
func (t TimeTZ) UTC() int64 { return int64(t.Time) - int64(t.Offset)*Second }

// roundMicros rounds half away from zero.
func roundMicros(micros int64, precision int32) int64 {
	unit := int64(math.Pow10(int(MaxPrecision - min(precision, MaxPrecision))))
	if micros < 0 {
		return (micros - unit/2) / unit * unit
	}
	return (micros + unit/2) / unit * unit
}
