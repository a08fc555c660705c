package datetime

import "strings"

type wordKind uint8

const (
	unknownWord  wordKind = iota
	noiseWord             // ignored
	monthWord             // the value is the month
	weekdayWord           // ignored, but allowed only once
	meridiemWord          // the value is the hours to add
	eraWord               // the value is 1 for BC
	labelWord             // says what the next number is; the value is a Unit
	timeWord              // the T of ISO 8601
	daylightWord          // moves the zone an hour east
	specialWord           // the value is a special
)

// special is a word that stands for a whole date or time.
type special uint8

const (
	ordinary special = iota
	epoch
	infinity
	minusInfinity
	now
	midnightUTC
	yesterday
	today
	tomorrow
)

type keyword struct {
	kind  wordKind
	value uint8
}

var keywords = func() map[string]keyword {
	words := map[string]keyword{
		"at": {noiseWord, 0}, "on": {noiseWord, 0}, "t": {timeWord, 0}, "dst": {daylightWord, 0},
		"am": {meridiemWord, 0}, "pm": {meridiemWord, 12}, "ad": {eraWord, 0}, "bc": {eraWord, 1},
		"sept": {monthWord, 9},
	}
	for i, name := range MonthNames {
		name = strings.ToLower(name)
		words[name], words[name[:3]] = keyword{monthWord, uint8(i + 1)}, keyword{monthWord, uint8(i + 1)}
	}
	for _, name := range append([]string{"tues", "weds", "thur", "thurs"}, WeekdayNames...) {
		name = strings.ToLower(name)
		words[name], words[name[:3]] = keyword{kind: weekdayWord}, keyword{kind: weekdayWord}
	}
	for name, unit := range map[string]Unit{
		"y": Years, "m": Months, "d": Days, "h": Hours, "mm": Minutes, "s": Seconds,
		"j": JulianDay, "jd": JulianDay, "julian": JulianDay,
		"dow": DayOfWeek, "isodow": ISODayOfWeek, "doy": DayOfYear, "isoyear": ISOYear,
	} {
		words[name] = keyword{labelWord, uint8(unit)}
	}
	for name, value := range map[string]special{
		"epoch": epoch, "infinity": infinity, "+infinity": infinity, "-infinity": minusInfinity,
		"now": now, "allballs": midnightUTC, "yesterday": yesterday, "today": today, "tomorrow": tomorrow,
	} {
		words[name] = keyword{specialWord, uint8(value)}
	}
	return words
}()
