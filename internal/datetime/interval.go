package datetime

import "math"

// DaysPerMonth is the length of a month where no calendar is at hand.
const DaysPerMonth = 30

// Interval is a span of time. Months and days vary in length, so they are kept apart.
type Interval struct {
	Micros       int64
	Days, Months int32
}

// The infinite intervals.
var (
	IntervalInfinity      = Interval{math.MaxInt64, math.MaxInt32, math.MaxInt32}
	IntervalMinusInfinity = Interval{math.MinInt64, math.MinInt32, math.MinInt32}
)

// Finite reports whether v is not an infinity.
func (v Interval) Finite() bool { return v != IntervalInfinity && v != IntervalMinusInfinity }

// Span returns the length by which intervals are ordered: whole days, and the rest of a day.
func (v Interval) Span() (days, micros int64) {
	return int64(v.Months)*DaysPerMonth + int64(v.Days) + FloorDiv(v.Micros, Day), FloorMod(v.Micros, Day)
}

// Sign returns -1, 0 or 1 as v is below, at or above zero.
func (v Interval) Sign() int {
	switch days, micros := v.Span(); {
	case days < 0:
		return -1
	case days == 0 && micros == 0:
		return 0
	}
	return 1
}

// Interval returns the finite interval with these fields, unless they or earlier results overflow.
func (o *Overflow) Interval(months, days, micros int64) (Interval, error) {
	v := Interval{micros, o.Narrow(days), o.Narrow(months)}
	if bool(*o) || !v.Finite() {
		return Interval{}, OutOfRange("interval")
	}
	return v, nil
}

// Fields is the set of fields that an interval type names, as in DAY TO SECOND. The bits are those
// of the grammar and of type modifiers.
type Fields int32

// The fields of an interval type.
const (
	monthField  Fields = 1 << 1
	yearField   Fields = 1 << 2
	dayField    Fields = 1 << 3
	hourField   Fields = 1 << 10
	minuteField Fields = 1 << 11
	secondField Fields = 1 << 12
	AllFields   Fields = 0x7fff
)

var clauses = map[Fields]string{
	AllFields: "", yearField: " year", monthField: " month", dayField: " day",
	hourField: " hour", minuteField: " minute", secondField: " second",

	yearField | monthField:                           " year to month",
	dayField | hourField:                             " day to hour",
	dayField | hourField | minuteField:               " day to minute",
	dayField | hourField | minuteField | secondField: " day to second",
	hourField | minuteField:                          " hour to minute",
	hourField | minuteField | secondField:            " hour to second",
	minuteField | secondField:                        " minute to second",
}

// Clause returns what follows the word interval in the type's name, and whether f is a valid set.
func (f Fields) Clause() (string, bool) {
	clause, ok := clauses[f]
	return clause, ok
}

// Smallest returns the unit of the last field.
func (f Fields) Smallest() Unit {
	switch {
	case f&secondField != 0:
		return Seconds
	case f&minuteField != 0:
		return Minutes
	case f&hourField != 0:
		return Hours
	case f&dayField != 0:
		return Days
	case f&monthField != 0:
		return Months
	}
	return Years
}

// Fit drops what is smaller than the last of the fields, and rounds the seconds.
func (v Interval) Fit(fields Fields, precision int32) (Interval, error) {
	if !v.Finite() {
		return v, nil
	}
	if unit := fields.Smallest(); unit != Seconds {
		return v.Truncate(unit), nil
	}
	rounded := roundMicros(v.Micros, precision)
	if rounded != 0 && (rounded < 0) != (v.Micros < 0) {
		return Interval{}, OutOfRange("interval")
	}
	v.Micros = rounded
	return v, nil
}

// Truncate drops what is smaller than a unit of fixed length or of whole months.
func (v Interval) Truncate(unit Unit) Interval {
	switch length := unit.Length(); {
	case length.Months != 0:
		return Interval{Months: v.Months / length.Months * length.Months}
	case length.Days != 0:
		return Interval{Days: v.Days, Months: v.Months}
	default:
		return Interval{v.Micros / length.Micros * length.Micros, v.Days, v.Months}
	}
}
