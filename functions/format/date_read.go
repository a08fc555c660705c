package format

import (
	"cmp"
	"math"
	"sync"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Parsed is what text says according to a template.
type Parsed struct {
	// These tell which kinds of pattern the template has.
	HasDate, HasTime, HasZone bool

	Date   datetime.Date
	Time   datetime.Time
	Offset int32 // as given, or else that of the session's zone
}

// ParseStandard reads text by the SQL standard's stricter rules, as a JSON path's datetime method
// does.
func ParseStandard(settings *datetime.Settings, text, template string) (Parsed, error) {
	compiled, err := compileDateTemplate(template)
	if err != nil {
		return Parsed{}, err
	}
	var has component
	for _, item := range compiled {
		if item.datePattern != nil {
			has |= item.gives
		} else if !item.quoted && !startsWithAny(item.text, "-./,':; ") {
			return Parsed{}, invalidInput(`invalid datetime format separator: "%s"`, item.text)
		}
	}
	s := dateScanner{settings: settings, text: text, rest: text, fixed: true, standard: true}
	days, clock, err := s.read(compiled)
	if err == nil && !datetime.ValidDate(days) {
		err = valueTooFar("date", text)
	}
	return Parsed{
		HasDate: has&dateComponent != 0, HasTime: has&timeComponent != 0, HasZone: has&zoneComponent != 0,
		Date: datetime.Date(days), Time: clock, Offset: s.offsetAt(datetime.Join(days, clock)),
	}, err
}

func valueTooFar(typeName, text string) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, `%s out of range: "%s"`, typeName, text)
}

var scanners = sync.Pool{New: func() any { return new(dateScanner) }}

func borrowScanner(site *functions.Site, text string) *dateScanner {
	s := scanners.Get().(*dateScanner)
	*s = dateScanner{settings: &site.Settings, text: text, rest: text}
	return s
}

func readDate(site *functions.Site, text string, template dateTemplate) (datetime.Date, error) {
	s := borrowScanner(site, text)
	defer scanners.Put(s)
	days, _, err := s.read(template)
	if err == nil && !datetime.ValidDate(days) {
		err = valueTooFar("date", text)
	}
	return datetime.Date(days), err
}

func readInstant(site *functions.Site, text string, template dateTemplate) (datetime.Timestamp, error) {
	s := borrowScanner(site, text)
	defer scanners.Put(s)
	days, clock, err := s.read(template)
	if err != nil {
		return 0, err
	}
	local := datetime.Join(days, clock)
	t, err := local.Shift(-s.offsetAt(local)).Checked()
	return t.Round(cmp.Or(s.precision, datetime.MaxPrecision)), err
}

// read scans the text, and returns the day number and the time that its fields come to.
func (s *dateScanner) read(template dateTemplate) (days int, clock datetime.Time, err error) {
	if err = s.scan(template); err != nil {
		return 0, 0, err
	}
	clock, clockValid, err := s.clock()
	if err != nil {
		return 0, 0, err
	}
	days, dayValid, err := s.day()
	switch {
	case err != nil:
	case !clockValid || !dayValid:
		err = datetime.FieldOutOfRange(s.text)
	case uint(s.slots[offsetHourSlot]) > datetime.MaxOffset/3600 || uint(s.slots[offsetMinuteSlot]) > 59:
		err = datetime.OffsetOutOfRange(s.text)
	}
	return days, clock, err
}

func (s *dateScanner) offsetAt(local datetime.Timestamp) int32 {
	switch {
	case s.offsetSign != 0:
		return int32(s.offsetSign * (3600*s.slots[offsetHourSlot] + 60*s.slots[offsetMinuteSlot]))
	case s.abbreviated:
		return s.zone.LocalOffset(local)
	}
	return s.settings.Zone.LocalOffset(local)
}

func (s *dateScanner) clock() (t datetime.Time, valid bool, err error) {
	seconds := s.slots[secondOfDaySlot]
	hour, minute := cmp.Or(s.slots[hourSlot], seconds/3600), cmp.Or(s.slots[minuteSlot], seconds/60%60)
	second, micros := cmp.Or(s.slots[secondSlot], seconds%60), s.slots[milliSlot]*datetime.Millisecond+s.slots[microSlot]
	if s.twelveHour {
		if hour < 1 || hour > 12 {
			return 0, false, invalidInput(`hour "%d" is invalid for the 12-hour clock`, hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hour = hour%12 + 12*s.slots[meridiemSlot]
	}
	t, valid = datetime.MakeTime(hour, minute, second, micros)
	return t, valid && hour < 24 && second < 60 && micros < datetime.Second, nil
}

// fullYear combines the year, century and era.
func (s *dateScanner) fullYear() int {
	year, century := s.slots[yearSlot], s.slots[centurySlot]
	sign := 1 - 2*s.slots[eraSlot]
	switch century *= sign; {
	case century > 0 && year == 0:
		return (century-1)*100 + 1
	case century < 0 && year == 0:
		return century*100 + 1
	case century > 0 && s.yearDigits <= 2:
		return (century-1)*100 + cmp.Or(year%100, 100)
	case century < 0 && s.yearDigits <= 2:
		return (century+1)*100 - cmp.Or(year%100, 100) + 1
	case year*sign < 0:
		return year*sign + 1
	}
	return year * sign
}

// day lets each more specific field override those before it. The defaults are 1 January, 1 BC.
func (s *dateScanner) day() (days int, valid bool, err error) {
	year, month, day := s.fullYear(), 1, 1
	yearDay, yearKnown := s.slots[yearDaySlot], s.slots[yearSlot] != 0 || s.slots[centurySlot] != 0
	setDate := func(days int) {
		year, month, day = datetime.Date(max(math.MinInt32, min(days, math.MaxInt32))).Civil()
	}
	if julian := s.slots[julianSlot]; julian != 0 {
		setDate(julian + int(datetime.JulianEpoch))
	}
	if week := s.slots[weekSlot]; week != 0 && s.convention == isoWeeks {
		setDate(datetime.ISOYearStart(year) + 7*(week-1) + daysFromMonday(s.slots[weekdaySlot]))
	} else if week != 0 {
		yearDay = 7*(week-1) + 1
	}
	if week := s.slots[monthWeekSlot]; week != 0 {
		s.slots[daySlot] = 7*(week-1) + 1
	}
	month, day = cmp.Or(s.slots[monthSlot], month), cmp.Or(s.slots[daySlot], day)
	switch {
	case yearDay == 0 || month > 1 && day > 1:
	case year == 0 && s.slots[eraSlot] == 0:
		return 0, false, invalidInput("cannot calculate day of year without year information")
	case s.convention == isoWeeks:
		setDate(datetime.ISOYearStart(year) + yearDay - 1)
	default:
		month, day = splitYearDay(year, yearDay, month, day)
	}
	valid = 1 <= month && month <= 12 && 1 <= day && day <= 31 && (!yearKnown || datetime.ValidDay(year, month, day))
	return datetime.DayNumber(year, month, day), valid, nil
}

func daysFromMonday(weekday int) int {
	switch {
	case weekday == 0:
		return 0
	case weekday <= 1:
		return 6
	}
	return weekday - 2
}

// splitYearDay fills in whichever of month and day is still at its default.
func splitYearDay(year, yearDay, month, day int) (_, _ int) {
	found := 1
	for ; found <= 12 && yearDay > datetime.DaysIn(year, found); found++ {
		yearDay -= datetime.DaysIn(year, found)
	}
	if month <= 1 {
		month = found
	}
	if day <= 1 {
		day = yearDay
	}
	return month, day
}
