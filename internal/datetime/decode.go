package datetime

import (
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
)

// parts is a set of the things that input can give, each at most once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	yearDayPart
	timePart
	zonePart
	weekdayPart
	meridiemPart
	eraPart
	daylightPart

	dateParts = yearPart | monthPart | dayPart
	everyPart = dateParts | timePart | zonePart
)

// decoder reads the general syntax of dates and times. It takes tokens from left to right, and what
// one means depends on the parts seen so far.
type decoder struct {
	settings    *Settings
	timeOnly    bool // reading a time, in which a date only helps to resolve the zone
	needsOffset bool
	seen        parts
	repeated    bool

	year, month, day, yearDay int
	clock
	special  special
	offset   int32
	zone     ZoneRef // counts only if it is not a fixed offset
	meridiem int

	label                            keyword // waits for its number
	namedMonth, shortYear, exactYear bool
	bc                               bool
}

func (d *decoder) give(p parts) {
	d.repeated = d.repeated || d.seen&p != 0
	d.seen |= p
}

func (d *decoder) has(p parts) bool { return d.seen&p == p }

func (d *decoder) decode(text []byte) (reading, error) {
	tokens, err := tokenize(make([]token, 0, maxTokens), text, maxTimestampBytes)
	if err != nil {
		return reading{}, err
	}
	for i, t := range tokens {
		switch {
		case i == 0 && d.timeOnly && startsWithDate(tokens):
			err = d.date(t.text)
		case t.kind == compoundToken:
			err = d.compound(t.text)
		case t.kind == clockToken:
			err = d.timeOfDay(t.text)
		case t.kind == signedToken:
			err = d.utcOffset(t.text)
		case t.kind == numberToken:
			err = d.number(t.text)
		default:
			err = d.word(t.text)
		}
		if err != nil {
			return reading{}, err
		}
		if d.repeated {
			return reading{}, errSyntax
		}
	}
	return d.finish()
}

// startsWithDate tells, in the input of a time, a leading date from 040506-08 or 040506.789.
func startsWithDate(tokens []token) bool {
	if len(tokens) < 2 {
		return false
	}
	endsInZone := tokens[len(tokens)-1].kind == compoundToken
	return tokens[0].kind == compoundToken && (endsInZone || tokens[1].kind == clockToken) ||
		tokens[0].kind == numberToken && endsInZone && strings.Contains(tokens[0].text, ".")
}

// takeLabel reports whether a Julian day comes next, and fails on any label but that and T.
func (d *decoder) takeLabel() (julian bool, err error) {
	label := d.label
	d.label = keyword{}
	if label.kind == labelWord && Unit(label.value) != JulianDay {
		return false, errSyntax
	}
	return label.kind == labelWord, nil
}

func (d *decoder) compound(text string) error {
	labelled := d.label.kind != unknownWord && !d.timeOnly
	if !labelled && !d.timeOnly && !d.has(monthPart|dayPart) {
		return d.date(text)
	}
	if !labelled && !ctype.IsDigit(text[0]) {
		if d.zone = FindZone(text).Ref(); d.zone.zone == nil {
			return unknownZone(text)
		}
		d.give(zonePart)
		return nil
	}
	var julian bool
	var err error
	if labelled {
		julian, err = d.takeLabel()
	}
	number, offset, zoned := strings.Cut(text, "-")
	if err != nil || !zoned || d.has(timePart) {
		return errSyntax
	}
	if err := d.utcOffset("-" + offset); err != nil {
		return err
	}
	if julian {
		d.give(timePart)
		return d.julian(number)
	}
	return d.runTogether(number, d.timeOnly)
}

func (d *decoder) timeOfDay(text string) (err error) {
	if julian, err := d.takeLabel(); julian || err != nil {
		return errSyntax
	}
	if d.clock, err = parseClock(text, false); err != nil {
		return err
	}
	if _, ok := MakeTime(d.hour, d.minute, d.second, d.micros); !ok {
		return errField
	}
	d.give(timePart)
	return nil
}

func (d *decoder) utcOffset(text string) (err error) {
	d.give(zonePart)
	d.offset, err = parseOffset(text)
	return err
}

func (d *decoder) setDate(date Date) {
	d.give(dateParts)
	d.year, d.month, d.day = date.Civil()
	d.exactYear = true
}

func (d *decoder) setTime(t Time) {
	d.give(timePart)
	hour, minute, micros := t.Clock()
	d.clock = clock{hour, minute, micros / Second, micros % Second}
}

func (d *decoder) word(text string) error {
	if zone, ok := d.settings.Abbreviation(text); ok {
		d.give(zonePart)
		if d.zone, d.offset = zone, zone.offset; zone.daylight {
			d.give(daylightPart)
		}
		return nil
	}
	word := keywords[text]
	if d.timeOnly && (word.kind == monthWord || word.kind == weekdayWord) {
		return errSyntax
	}
	switch word.kind {
	case noiseWord:
	case specialWord:
		return d.specialValue(special(word.value))
	case monthWord:
		if d.seen&(monthPart|dayPart) == monthPart && !d.namedMonth && 1 <= d.month && d.month <= 31 {
			d.give(dayPart) // the number taken for a month was the day, as in 8 January
			d.day = d.month
		} else {
			d.give(monthPart)
		}
		d.month, d.namedMonth = int(word.value), true
	case weekdayWord:
		d.give(weekdayPart)
	case meridiemWord:
		d.give(meridiemPart)
		d.meridiem = int(word.value)
	case eraWord:
		d.give(eraPart)
		d.bc = word.value == 1
	case daylightWord:
		d.give(daylightPart)
		d.offset += 3600
	case labelWord, timeWord:
		if d.label.kind != unknownWord || word.kind == timeWord && !d.timeOnly && !d.has(dateParts) {
			return errSyntax
		}
		d.label = word
	case unknownWord:
		if d.zone = FindZone(text).Ref(); d.zone.zone == nil {
			return errSyntax
		}
		d.give(zonePart)
	}
	return nil
}

func (d *decoder) specialValue(value special) error {
	var local Timestamp
	if value == now || value >= yesterday {
		local = d.settings.LocalNow()
	}
	switch {
	case value == midnightUTC:
		d.setTime(0)
		d.give(zonePart)
	case value == now && d.timeOnly:
		d.setTime(local.Time())
	case d.timeOnly:
		return errSyntax
	case value == now:
		d.setDate(local.Date())
		d.setTime(local.Time())
		d.give(zonePart)
		d.offset = d.settings.Zone.Offset(FromGo(d.settings.Now))
	case value >= yesterday:
		d.setDate(local.Date() + Date(value) - Date(today))
	default:
		d.give(everyPart)
		d.special = value
	}
	return nil
}

func (d *decoder) finish() (reading, error) {
	switch {
	case d.label.kind != unknownWord:
		return reading{}, errSyntax
	case d.special == epoch:
		return reading{days: int(UnixEpoch)}, nil
	case d.special != ordinary:
		return reading{special: d.special}, nil
	}
	if err := d.checkDate(); err != nil {
		return reading{}, err
	}
	if d.has(meridiemPart) {
		if d.hour > 12 {
			return reading{}, errField
		}
		d.hour = d.hour%12 + d.meridiem
	}
	t, valid := MakeTime(d.hour, d.minute, d.second, d.micros)
	r := reading{time: t, offset: d.offset}
	switch {
	case d.timeOnly && !valid:
		return r, errField
	case d.timeOnly && !d.has(timePart), !d.timeOnly && !d.has(dateParts):
		return r, errSyntax
	case d.has(dateParts):
		r.days = DayNumber(d.year, d.month, d.day)
	case d.zone.abbreviation != "" || d.needsOffset && !d.has(zonePart):
		r.days = int(d.settings.LocalNow().Date())
	}
	return d.applyZone(r)
}

// applyZone resolves a zone whose offset depends on the date.
func (d *decoder) applyZone(r reading) (reading, error) {
	named := d.zone.zone != nil && d.zone.abbreviation == ""
	switch {
	case !d.has(zonePart):
		d.zone = d.settings.Zone.Ref()
	case d.zone.zone == nil:
		return r, nil
	}
	if d.has(daylightPart) || named && !d.has(dateParts) && !d.zone.zone.fixed() {
		return r, errSyntax
	}
	r.offset = d.zone.LocalOffset(Join(r.days, r.time))
	return r, nil
}

// checkDate settles the year, and checks the parts of the date that were given.
func (d *decoder) checkDate() error {
	switch {
	case !d.has(yearPart) || d.exactYear:
	case d.shortYear && !d.bc:
		d.year = (d.year+30)%100 + 1970
	case d.year <= 0:
		return errField
	case d.bc:
		d.year = 1 - d.year
	}
	if d.has(yearDayPart) {
		d.month, d.day = 1, d.yearDay
		return nil
	}
	switch {
	case d.has(monthPart) && (d.month < 1 || d.month > 12), d.has(dayPart) && (d.day < 1 || d.day > 31):
		return errMonthOrDay
	case d.has(dateParts) && !ValidDay(d.year, d.month, d.day):
		return errField
	}
	return nil
}
