package temporal

import (
	"cmp"
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var intervalArithmetic = []functions.Builtin{
	functions.Strict1("interval_um", types.Interval, types.Interval, negate).Operator("-"),
	functions.Strict2("interval_pl", types.Interval, types.Interval, types.Interval, addIntervals).Operator("+"),
	functions.Strict2("interval_mi", types.Interval, types.Interval, types.Interval, subtractIntervals).Operator("-"),
	functions.Strict2("interval_mul", types.Interval, types.Float8, types.Interval, multiply).Operator("*"),
	functions.Strict2("mul_d_interval", types.Float8, types.Interval, types.Interval, swapped(multiply)).Operator("*"),
	functions.Strict2("interval_div", types.Interval, types.Float8, types.Interval, divide).Operator("/"),
	justifier("justify_hours", func(months, days, micros int64) (_, _, _ int64) {
		days, micros = carry(days, micros, datetime.Day)
		return months, days, micros
	}),
	justifier("justify_days", func(months, days, micros int64) (_, _, _ int64) {
		months, days = carry(months, days, datetime.DaysPerMonth)
		return months, days, micros
	}),
	justifier("justify_interval", func(months, days, micros int64) (_, _, _ int64) {
		days, micros = carry(months*datetime.DaysPerMonth+days, micros, datetime.Day)
		return days / datetime.DaysPerMonth, days % datetime.DaysPerMonth, micros
	}),
}

const secondsPerDay = datetime.Day / datetime.Second

func negate(v interval) (interval, error) { return subtractIntervals(interval{}, v) }

func addIntervals(a, b interval) (interval, error) {
	if !a.Finite() || !b.Finite() {
		return infiniteInterval(intervalDirection(a) + intervalDirection(b))
	}
	var o datetime.Overflow
	return o.Interval(int64(a.Months)+int64(b.Months), int64(a.Days)+int64(b.Days), o.Add(a.Micros, b.Micros))
}

func subtractIntervals(a, b interval) (interval, error) {
	if !a.Finite() || !b.Finite() {
		return infiniteInterval(intervalDirection(a) - intervalDirection(b))
	}
	var o datetime.Overflow
	return o.Interval(int64(a.Months)-int64(b.Months), int64(a.Days)-int64(b.Days), o.Sub(a.Micros, b.Micros))
}

func multiply(v interval, factor float64) (interval, error) {
	if (!v.Finite() || math.IsInf(factor, 0)) && !math.IsNaN(factor) {
		return infiniteInterval(v.Sign() * cmp.Compare(factor, 0))
	}
	return cascade(float64(float64(v.Months)*factor), float64(float64(v.Days)*factor), float64(float64(v.Micros)*factor))
}

func divide(v interval, divisor float64) (interval, error) {
	switch {
	case divisor == 0:
		return interval{}, pgerr.New(pgerr.DivisionByZero, "division by zero")
	case !v.Finite():
		return multiply(v, 1/divisor)
	}
	return cascade(float64(v.Months)/divisor, float64(v.Days)/divisor, float64(v.Micros)/divisor)
}

// cascade spills fractions of months into days, and of days into time. Each spill is rounded to six
// places, so that a third of three months is not a hair short of one.
func cascade(months, days, micros float64) (interval, error) {
	var o datetime.Overflow
	round := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	wholeMonths, wholeDays := o.Truncate(months), int64(o.Narrow(o.Truncate(days)))
	spilledDays := round((months - float64(wholeMonths)) * datetime.DaysPerMonth)
	seconds := round((days - float64(wholeDays) + spilledDays - math.Trunc(spilledDays)) * secondsPerDay)
	extraDays := math.Trunc(seconds / secondsPerDay)
	micros += float64((seconds - extraDays*secondsPerDay) * datetime.Second)
	return o.Interval(wholeMonths, wholeDays+int64(spilledDays)+int64(extraDays), o.Truncate(math.RoundToEven(micros)))
}

func justifier(name string, justify func(months, days, micros int64) (_, _, _ int64)) functions.Builtin {
	return functions.Strict1(name, types.Interval, types.Interval, func(v interval) (interval, error) {
		if !v.Finite() {
			return v, nil
		}
		return new(datetime.Overflow).Interval(justify(int64(v.Months), int64(v.Days), v.Micros))
	})
}

// carry moves whole units from small to large, and leaves the two with one sign.
func carry(large, small, unit int64) (_, _ int64) {
	switch large, small = large+small/unit, small%unit; {
	case large > 0 && small < 0:
		return large - 1, small + unit
	case large < 0 && small > 0:
		return large + 1, small - unit
	}
	return large, small
}
