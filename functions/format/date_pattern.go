package format

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/datetime"
)

// datePattern is what one keyword of a date template means, in both directions.
type datePattern struct {
	print func(dst []byte, m *moment, item *dateItem) []byte
	read  func(s *dateScanner, item *dateItem) error
	// width is the usual number of digits; 0 for a pattern that does not begin with one.
	width int
	// gives is the part of a value that the pattern belongs to.
	gives      component
	convention convention
	// needsCalendar says that an interval has no such field.
	needsCalendar bool
	// alwaysPadded says that FM has no effect on output.
	alwaysPadded bool
}

type component uint8

const (
	dateComponent component = 1 << iota
	timeComponent
	zoneComponent
)

// convention is a way to name a day. The input of one value cannot mix them.
type convention uint8

const (
	anyConvention convention = iota
	gregorian
	isoWeeks
)

var datePatterns = map[string]*datePattern{
	"HH": hour12, "HH12": hour12,
	"HH24": clockNumber(2, hourSlot, func(m *moment) int { return m.hour }),
	"MI":   clockNumber(2, minuteSlot, func(m *moment) int { return m.minute }),
	"SS":   clockNumber(2, secondSlot, func(m *moment) int { return m.micros / datetime.Second }),
	"SSSS": secondOfDay(4), "SSSSS": secondOfDay(5),
	"MS": fraction(3, milliSlot, false), "US": fraction(6, microSlot, false),
	"FF1": fraction(1, microSlot, true), "FF2": fraction(2, microSlot, true), "FF3": fraction(3, microSlot, true),
	"FF4": fraction(4, microSlot, true), "FF5": fraction(5, microSlot, true), "FF6": fraction(6, microSlot, true),
	"AM": meridiem("AM", "PM"), "PM": meridiem("AM", "PM"), "A.M.": meridiem("A.M.", "P.M."), "P.M.": meridiem("A.M.", "P.M."),

	"Y,YYY": {print: printGroupedYear, read: (*dateScanner).groupedYear, width: 5, gives: dateComponent, convention: gregorian},
	"YYYY":  year(4, gregorian), "YYY": year(3, gregorian), "YY": year(2, gregorian), "Y": year(1, gregorian),
	"IYYY": year(4, isoWeeks), "IYY": year(3, isoWeeks), "IY": year(2, isoWeeks), "I": year(1, isoWeeks),
	"AD": era("AD", "BC"), "BC": era("AD", "BC"), "A.D.": era("A.D.", "B.C."), "B.C.": era("A.D.", "B.C."),
	"CC": dateNumber(2, centurySlot, anyConvention, (*moment).century),
	"Q":  {print: printQuarter, read: readInto(ignoredSlot), width: 1, gives: dateComponent},

	"MONTH": monthName(datetime.MonthNames), "MON": monthName(abbreviated(datetime.MonthNames)),
	"MM": dateNumber(2, monthSlot, gregorian, func(m *moment) int { return m.month }),
	"RM": {print: printRomanMonth, read: (*dateScanner).romanMonth, gives: dateComponent, convention: gregorian},

	"WW": dateNumber(2, weekSlot, gregorian, func(m *moment) int { return (m.yearDay()-1)/7 + 1 }).signInWidth(),
	"W":  dateNumber(1, monthWeekSlot, gregorian, func(m *moment) int { return (m.day-1)/7 + 1 }),
	"IW": dateNumber(2, weekSlot, isoWeeks, func(m *moment) int { _, week := m.date.ISOWeek(); return week }),

	"DAY": dayName(datetime.WeekdayNames), "DY": dayName(abbreviated(datetime.WeekdayNames)),
	"DDD":  dateNumber(3, yearDaySlot, gregorian, (*moment).yearDay).signInWidth(),
	"IDDD": dateNumber(3, yearDaySlot, isoWeeks, func(m *moment) int { _, week := m.date.ISOWeek(); return 7*(week-1) + m.date.ISOWeekday() }),
	"DD":   dateNumber(2, daySlot, gregorian, func(m *moment) int { return m.day }).signInWidth(),
	"D":    dateNumber(1, weekdaySlot, gregorian, func(m *moment) int { return m.date.Weekday() + 1 }).onCalendar(),
	"ID": dateNumber(1, weekdaySlot, isoWeeks, func(m *moment) int { return m.date.ISOWeekday() }).onCalendar().
		reading((*dateScanner).isoWeekday),
	"J": dateNumber(1, julianSlot, anyConvention, func(m *moment) int { return int(m.date) - int(datetime.JulianEpoch) }),

	"TZ":  zonePattern(0, printAbbreviation, (*dateScanner).abbreviation),
	"OF":  zonePattern(0, printOffset, (*dateScanner).offset),
	"TZH": zonePattern(0, printOffsetHours, (*dateScanner).offsetHours),
	"TZM": zonePattern(2, printOffsetMinutes, (*dateScanner).offsetMinutes),
	"FX":  fixedFormat,
}

var fixedFormat = &datePattern{
	print: func(dst []byte, _ *moment, _ *dateItem) []byte { return dst },
	read:  func(s *dateScanner, _ *dateItem) error { s.fixed = true; return nil },
}

var hour12 = &datePattern{
	print: func(dst []byte, m *moment, item *dateItem) []byte {
		if m.hour < 0 && m.hour%12 == 0 { // padded as if it had its sign
			return item.appendNumber(dst, 12, 3)
		}
		return item.appendNumber(dst, cmp.Or(m.hour%12, 12), 2)
	},
	read: func(s *dateScanner, item *dateItem) error {
		s.twelveHour = true
		return readInto(hourSlot)(s, item)
	},
	width: 2, gives: timeComponent, convention: anyConvention,
}

func (p *datePattern) onCalendar() *datePattern { p.needsCalendar = true; return p }

func (p *datePattern) reading(read func(*dateScanner, *dateItem) error) *datePattern {
	p.read = read
	return p
}

// signInWidth lets the minus sign of an interval's field take the place of a leading zero.
func (p *datePattern) signInWidth() *datePattern {
	padded := p.print
	p.print = func(dst []byte, m *moment, item *dateItem) []byte {
		start := len(dst)
		if dst = padded(dst, m, item); bytes.HasPrefix(dst[start:], []byte("-0")) {
			return slices.Delete(dst, start+1, start+2)
		}
		return dst
	}
	return p
}

func dateNumber(width int, into slot, c convention, value func(*moment) int) *datePattern {
	return &datePattern{
		print: func(dst []byte, m *moment, item *dateItem) []byte { return item.appendNumber(dst, value(m), width) },
		read:  readInto(into), width: width, gives: dateComponent, convention: c,
	}
}

func clockNumber(width int, into slot, value func(*moment) int) *datePattern {
	p := dateNumber(width, into, anyConvention, value)
	p.gives = timeComponent
	return p
}

func secondOfDay(width int) *datePattern {
	p := clockNumber(1, secondOfDaySlot, func(m *moment) int { return 3600*m.hour + 60*m.minute + m.micros/datetime.Second })
	p.width = width
	return p
}

// fraction is the first digits of the fraction of a second. With rounds, input is rounded to as many.
func fraction(digits int, into slot, rounds bool) *datePattern {
	unit := int(math.Pow10(datetime.MaxPrecision - digits))
	p := clockNumber(digits, into, func(m *moment) int { return m.micros % datetime.Second / unit }).signInWidth()
	p.alwaysPadded = true
	return p.reading(func(s *dateScanner, item *dateItem) error {
		if rounds {
			s.precision = int32(digits)
		}
		return s.fraction(item, into)
	})
}

func year(digits int, c convention) *datePattern {
	printYear := func(dst []byte, m *moment, item *dateItem) []byte {
		n, width := m.writtenYear(c), digits
		if digits < 4 {
			n %= [...]int{1, 10, 100, 1000}[digits]
		}
		if m.isInterval && m.year < 0 && digits > 1 { // there is room for a sign, whether or not n has one
			width++
		}
		if n < 0 {
			width--
		}
		return item.appendNumber(dst, n, width)
	}
	return &datePattern{print: printYear, read: (*dateScanner).year, width: digits, gives: dateComponent, convention: c}
}

// word is a pattern for one of a list of words, whose slot counts them from first.
func word(words []string, into slot, first, padding int, index func(*moment) int) *datePattern {
	return &datePattern{
		print: func(dst []byte, m *moment, item *dateItem) []byte {
			return item.appendWord(dst, words[index(m)], padding)
		},
		read: func(s *dateScanner, item *dateItem) error {
			i, err := s.oneOf(item, words)
			if err != nil {
				return err
			}
			return s.set(item, into, first+i)
		},
		gives: dateComponent,
	}
}

func longest(words []string) int {
	return len(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

func abbreviated(names []string) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = name[:3]
	}
	return short
}

func monthName(names []string) *datePattern {
	p := word(names, monthSlot, 1, longest(names), func(m *moment) int { return m.month - 1 }).onCalendar()
	p.convention = gregorian
	return p
}

func dayName(names []string) *datePattern {
	p := word(names, weekdaySlot, 0, longest(names), func(m *moment) int { return m.date.Weekday() }).onCalendar()
	read := p.read
	return p.reading(func(s *dateScanner, item *dateItem) error {
		err := read(s, item)
		s.slots[weekdaySlot]++ // only now, as PostgreSQL looks for a conflict before it counts from 1
		return err
	})
}

func era(words ...string) *datePattern {
	return word(words, eraSlot, 0, 0, func(m *moment) int { return max(0, min(1-m.year, 1)) }).onCalendar()
}

func meridiem(words ...string) *datePattern {
	p := word(words, meridiemSlot, 0, 0, func(m *moment) int { return max(0, m.hour%24/12) })
	p.gives = timeComponent
	read := p.read
	return p.reading(func(s *dateScanner, item *dateItem) error {
		s.twelveHour = true
		return read(s, item)
	})
}

func zonePattern(width int, printZone func([]byte, *moment, *dateItem) []byte, read func(*dateScanner, *dateItem) error) *datePattern {
	return &datePattern{print: printZone, read: read, width: width, gives: zoneComponent, needsCalendar: true}
}
