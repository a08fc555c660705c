package format

import (
	"fmt"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// moment is the fields of a timestamp or an interval. Only those of an interval can be negative.
type moment struct {
	year, month, day     int
	hour, minute, micros int
	date                 datetime.Date
	period               datetime.Period
	isInterval           bool
}

func printTimestamp(dst []byte, _ *functions.Site, t datetime.Timestamp, template dateTemplate) ([]byte, error) {
	return template.printLocal(dst, t, datetime.Period{})
}

func printInstant(dst []byte, site *functions.Site, t datetime.Timestamp, template dateTemplate) ([]byte, error) {
	return template.printLocal(dst, site.Zone.ToLocal(t), *site.Zone.PeriodAt(t))
}

func (t dateTemplate) printLocal(dst []byte, local datetime.Timestamp, period datetime.Period) ([]byte, error) {
	if !local.Finite() {
		return dst, functions.ErrNull
	}
	m := moment{date: local.Date(), period: period}
	m.year, m.month, m.day = m.date.Civil()
	m.hour, m.minute, m.micros = local.Time().Clock()
	return t.print(dst, &m)
}

func printInterval(dst []byte, _ *functions.Site, v datetime.Interval, template dateTemplate) ([]byte, error) {
	if !v.Finite() {
		return dst, functions.ErrNull
	}
	m := moment{year: int(v.Months / 12), month: int(v.Months % 12), day: int(v.Days), isInterval: true}
	m.hour, m.minute, m.micros = datetime.Time(v.Micros).Clock()
	months := int(v.Months) - 1
	m.date = datetime.Date(datetime.DayNumber(datetime.FloorDiv(months, 12), datetime.FloorMod(months, 12)+1, m.day))
	return template.print(dst, &m)
}

func (t dateTemplate) print(dst []byte, m *moment) ([]byte, error) {
	if t == nil {
		return dst, functions.ErrNull
	}
	for i := range t {
		switch item := &t[i]; {
		case item.datePattern == nil:
			dst = append(dst, item.text...)
		case item.needsCalendar && m.isInterval:
			return dst, pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		default:
			dst = item.print(dst, m, item)
		}
	}
	return dst, nil
}

func (m *moment) yearDay() int {
	if m.isInterval {
		return (12*m.year+m.month)*datetime.DaysPerMonth + m.day
	}
	return m.date.YearDay()
}

func (m *moment) writtenYear(c convention) int {
	year := m.year
	if c == isoWeeks {
		year, _ = m.date.ISOWeek()
	}
	if m.isInterval {
		return year
	}
	return datetime.EraYear(year)
}

func (m *moment) century() int {
	if m.isInterval {
		return m.year / 100
	}
	return datetime.Ordinal(m.year, 100)
}

func (item *dateItem) appendNumber(dst []byte, n, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	if item.fill && !item.alwaysPadded {
		width = 0
	}
	start := len(dst)
	return item.appendOrdinal(datetime.AppendPadded(dst, n, width), start)
}

func (item *dateItem) appendOrdinal(dst []byte, numberStart int) []byte {
	if !item.ordinal {
		return dst
	}
	return item.ordinalCase.append(dst, ordinalSuffix(dst[numberStart:]))
}

func (item *dateItem) appendWord(dst []byte, word string, width int) []byte {
	if dst = item.letters.append(dst, word); item.fill || item.translated {
		return dst
	}
	return appendSpaces(dst, width-len(word))
}

func printGroupedYear(dst []byte, m *moment, item *dateItem) []byte {
	year := m.writtenYear(gregorian)
	return item.appendOrdinal(fmt.Appendf(dst, "%d,%03d", year/1000, year%1000), len(dst))
}

func printQuarter(dst []byte, m *moment, item *dateItem) []byte {
	if m.month == 0 {
		return dst
	}
	return item.appendNumber(dst, (m.month-1)/3+1, 1)
}

// printRomanMonth counts the months of a negative interval back from December.
func printRomanMonth(dst []byte, m *moment, item *dateItem) []byte {
	month := m.month
	switch {
	case month == 0 && m.year == 0:
		return dst
	case month == 0 && m.year > 0:
		month = 12
	case month == 0:
		month = 1
	case month < 0:
		month += 13
	}
	numeral := roman(int64(month))
	if dst = item.letters.append(dst, numeral); item.fill {
		return dst
	}
	return appendSpaces(dst, len("VIII")-len(numeral))
}

func printAbbreviation(dst []byte, m *moment, item *dateItem) []byte {
	return item.letters.append(dst, m.period.Abbreviation)
}

func (m *moment) appendOffsetHours(dst []byte, width int) []byte {
	offset, sign := int(m.period.Offset), byte('+')
	if offset < 0 {
		offset, sign = -offset, '-'
	}
	return datetime.AppendPadded(append(dst, sign), offset/3600, width)
}

func printOffsetHours(dst []byte, m *moment, _ *dateItem) []byte { return m.appendOffsetHours(dst, 2) }

func printOffsetMinutes(dst []byte, m *moment, _ *dateItem) []byte {
	return datetime.AppendPadded(dst, int(max(m.period.Offset, -m.period.Offset)/60%60), 2)
}

func printOffset(dst []byte, m *moment, item *dateItem) []byte {
	width := 2
	if item.fill {
		width = 0
	}
	if dst = m.appendOffsetHours(dst, width); m.period.Offset%3600 == 0 {
		return dst
	}
	return printOffsetMinutes(append(dst, ':'), m, item)
}
