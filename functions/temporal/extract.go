package temporal

import (
	"math"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/types"
)

var extractions = slices.Concat(
	dates.rows(), timestamps.rows(), instants.rows(), times.rows(), zonedTimes.rows(), intervals.rows(),
)

// amount is the value of a field: whole + part/per. Whole numbers have a per of 0.
type amount struct{ whole, part, per int64 }

func whole[N int | int32 | int64](n N) amount { return amount{whole: int64(n)} }

func (a amount) float() (float64, error) {
	if a.per == 0 {
		return float64(a.whole), nil
	}
	return float64(a.whole) + float64(a.part)/float64(a.per), nil
}

func (a amount) numeric() (decimal.Decimal, error) {
	n := decimal.FromInt64(a.whole)
	switch a.per {
	case 0:
		return n, nil
	case datetime.Millisecond:
		return n.Add(decimal.New(a.part, 3))
	case datetime.Second:
		return n.Add(decimal.New(a.part, 6))
	}
	fraction, err := decimal.FromInt64(a.part).Div(decimal.FromInt64(a.per))
	if err != nil {
		return n, err
	}
	return n.Add(fraction)
}

// source is a type from which fields can be extracted.
type source[T any] struct {
	t types.Of[T]
	// field returns the reader of a field of finite values, or nil if the type has no such field.
	field func(*functions.Site, datetime.Unit) func(T) amount
	// Of an infinite value, the unbounded fields are infinite and the others NULL.
	direction func(T) int
	unbounded []datetime.Unit
}

func (s source[T]) rows() []functions.Builtin {
	extract := extraction("extract", s, types.Numeric, amount.numeric, decimal.Inf)
	datePart := extraction("date_part", s, types.Float8, amount.float, math.Inf)
	switch {
	case s.t.Is(types.TimestampTZ):
		return []functions.Builtin{extract.Stable(), datePart.Stable()}
	case s.t.Is(types.Date):
		return []functions.Builtin{extract, datePartOfDate}
	}
	return []functions.Builtin{extract, datePart}
}

// datePartOfDate takes a date as its midnight, so that unlike extract it has hours.
var datePartOfDate = keyed("date_part", types.Text, types.Date, types.Float8, func(site *functions.Site, name string) (func(date) (float64, error), error) {
	read := reader(timestamps, site, name, amount.float, math.Inf)
	return func(d date) (float64, error) {
		midnight, err := d.Timestamp()
		if err != nil {
			return 0, err
		}
		return read(midnight)
	}, nil
})

func extraction[T, R any](name string, s source[T], result types.Of[R], convert func(amount) (R, error), infinity func(int) R) functions.Builtin {
	return keyed(name, types.Text, s.t, result, func(site *functions.Site, unit string) (func(T) (R, error), error) {
		return reader(s, site, unit, convert, infinity), nil
	})
}

func reader[T, R any](s source[T], site *functions.Site, name string, convert func(amount) (R, error), infinity func(int) R) func(T) (R, error) {
	unit := datetime.LookupField(strings.ToLower(name))
	field, unbounded := s.field(site, unit), slices.Contains(s.unbounded, unit)
	return func(v T) (none R, err error) {
		switch sign := s.direction(v); {
		case field == nil && (sign == 0 || offsetFields[unit] == nil || !s.t.Is(types.Timestamp)):
			hasCalendar := s.field(site, datetime.DayOfWeek) != nil
			return none, unitError(name, unit != datetime.NoUnit && (unit != datetime.Reserved || hasCalendar), s.t)
		case sign == 0:
			return convert(field(v))
		case unbounded:
			return infinity(sign), nil
		}
		return none, functions.ErrNull
	}
}
