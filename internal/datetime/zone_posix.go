package datetime

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const maxZoneName = 255

// posixZone matches STD offset [DST [offset] [,rule[/time],rule[/time]]].
var posixZone = func() *regexp.Regexp {
	const (
		letter = `[^-+,\d]`
		clock  = `([-+]?\d+(?::\d+){0,2})`
		rule   = `,(J?\d+|M\d+\.\d+\.\d+)(?:/` + clock + `)?`
	)
	return regexp.MustCompile(`^(<[^>]*>|` + letter + `*)` + clock +
		`(?:(<[^>]+>|[^-+,\d<:]` + letter + `*)` + clock + `?(?:` + rule + rule + `)?)?$`)
}()

// parsePOSIX returns the zone that an upper-case POSIX specification describes, or nil. Its offsets
// count westward, and daylight saving without rules follows those of the United States.
func parsePOSIX(spec string) *Zone {
	if len(spec) > maxZoneName {
		return nil
	}
	m := posixZone.FindStringSubmatch(spec)
	if m == nil {
		return nil
	}
	var p posixParser
	standard := Period{Offset: -p.seconds(m[2]), Abbreviation: strings.Trim(m[1], "<>")}
	daylight := Period{Offset: standard.Offset + 3600, Abbreviation: strings.Trim(m[3], "<>"), Daylight: true}
	if m[4] != "" {
		daylight.Offset = -p.seconds(m[4])
	}
	begins, beginsAt := p.rule(cmp.Or(m[5], "M3.2.0")), p.seconds(cmp.Or(m[6], "2"))
	ends, endsAt := p.rule(cmp.Or(m[7], "M11.1.0")), p.seconds(cmp.Or(m[8], "2"))
	switch {
	case p.invalid:
		return nil
	case m[3] == "":
		return newZone(spec, []Period{standard})
	}
	var periods []Period
	for year := cycleEndYear - 402; year <= cycleEndYear; year++ {
		daylight.start = int64(begins(year))*secondsPerDay + int64(beginsAt-standard.Offset)
		standard.start = int64(ends(year))*secondsPerDay + int64(endsAt-daylight.Offset)
		periods = append(periods, daylight, standard)
	}
	slices.SortStableFunc(periods, func(a, b Period) int { return cmp.Compare(a.start, b.start) })
	zone := newZone(spec, periods)
	zone.cycleStart = zone.cycleEnd - secondsPerCycle
	return zone
}

type posixParser struct{ invalid bool }

func (p *posixParser) number(digits string, lo, hi int) int {
	n, _, ok := leadingInt(digits, 32)
	p.invalid = p.invalid || !ok || n < lo || n > hi
	return n
}

func (p *posixParser) seconds(clock string) int32 {
	parts := append(strings.Split(strings.TrimLeft(clock, "+-"), ":"), "0", "0")
	total := int32(p.number(parts[0], 0, 167)*3600 + p.number(parts[1], 0, 59)*60 + p.number(parts[2], 0, 60))
	if clock[0] == '-' {
		return -total
	}
	return total
}

// rule returns the function that gives the day number of a change in each year.
func (p *posixParser) rule(text string) func(year int) int {
	switch text[0] {
	case 'J': // counts from 1, without 29 February
		const commonYear = 2001
		_, month, day := Date(DayNumber(commonYear, 1, p.number(text[1:], 1, 365))).Civil()
		return func(year int) int { return DayNumber(year, month, day) }
	case 'M': // month, week and weekday, where week 5 is the last
		parts := strings.Split(text[1:], ".")
		month, week, weekday := p.number(parts[0], 1, 12), p.number(parts[1], 1, 5), p.number(parts[2], 0, 6)
		return func(year int) int {
			earliest := DayNumber(year, month, min(7*week, DaysIn(year, month))-6)
			return earliest + FloorMod(weekday-Date(earliest).Weekday(), 7)
		}
	}
	day := p.number(text, 0, 365)
	return func(year int) int { return DayNumber(year, 1, 1+day) }
}
