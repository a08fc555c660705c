package format

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// slot is a number that input can give. Zero counts as not given.
type slot uint8

const (
	ignoredSlot slot = iota
	eraSlot
	centurySlot
	yearSlot
	monthSlot
	weekSlot
	monthWeekSlot
	yearDaySlot
	daySlot
	weekdaySlot // from Sunday, 1
	julianSlot
	meridiemSlot
	hourSlot
	minuteSlot
	secondSlot
	secondOfDaySlot
	milliSlot
	microSlot
	offsetHourSlot
	offsetMinuteSlot
	slotCount
)

// dateScanner reads text according to a template.
type dateScanner struct {
	settings    *datetime.Settings
	text, rest  string
	fixed       bool // FX: spaces and separators count one for one
	standard    bool // the SQL standard's rules: literals must match, and nothing may be left over
	extraSkips  int  // characters skipped beyond those that the template has
	slots       [slotCount]int
	convention  convention
	yearDigits  int
	twelveHour  bool
	precision   int32
	offsetSign  int
	zone        datetime.ZoneRef
	abbreviated bool // zone is set
}

func invalidInput(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

func invalidValue(value string, item *dateItem) *pgerr.Error {
	return invalidInput(`invalid value "%s" for "%s"`, value, item.text)
}

func (s *dateScanner) scan(template dateTemplate) error {
	for i := range template {
		if s.rest == "" && s.standard {
			return invalidInput("input string is too short for datetime format")
		}
		if s.rest == "" {
			break
		}
		item := &template[i]
		if item.datePattern != fixedFormat && (item.datePattern != nil || i == 0) {
			s.skipSpaces()
		}
		read := s.field
		if item.datePattern == nil {
			read = s.literal
		}
		if err := read(item); err != nil {
			return err
		}
	}
	if s.standard && strings.Trim(s.rest, spaces) != "" {
		return invalidInput("trailing characters remain in input string after datetime format")
	}
	return nil
}

func (s *dateScanner) skipSpaces() {
	for !s.fixed && s.rest != "" && ctype.IsASCIISpace(s.rest[0]) {
		s.rest = s.rest[1:]
		s.extraSkips++
	}
}

func (s *dateScanner) literal(item *dateItem) error {
	character, rest := cutCharacter(s.rest)
	switch separator := !item.quoted && isSeparator(item.text); {
	case s.standard && character != item.text && separator:
		return invalidInput(`unmatched format separator "%s"`, item.text)
	case s.standard && character != item.text:
		return invalidInput(`unmatched format character "%s"`, item.text)
	case !s.fixed && (separator && !isSeparator(character) || !separator && s.extraSkips > 0):
		s.extraSkips--
	default:
		s.rest = rest
	}
	return nil
}

func (s *dateScanner) field(item *dateItem) error {
	if s.convention = cmp.Or(s.convention, item.convention); item.convention != anyConvention && item.convention != s.convention {
		return invalidInput("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	if err := item.read(s, item); err != nil || item.datePattern == fixedFormat {
		return err
	}
	if item.ordinal && item.width > 0 && item.gives != zoneComponent {
		_, s.rest = cutCharacter(s.rest)
		_, s.rest = cutCharacter(s.rest)
	}
	s.extraSkips = 0
	s.skipSpaces()
	return nil
}

func (s *dateScanner) set(item *dateItem, into slot, value int) error {
	if into != ignoredSlot && s.slots[into] != 0 && s.slots[into] != value {
		return invalidInput(`conflicting values for "%s" field in formatting string`, item.text).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	s.slots[into] = value
	return nil
}

// integerLength returns the length of the signed integer with which text begins.
func integerLength(text string) int {
	digits := text
	if startsWithAny(text, "+-") {
		digits = text[1:]
	}
	if !startsWithDigit(digits) {
		return 0
	}
	for startsWithDigit(digits) {
		digits = digits[1:]
	}
	return len(text) - len(digits)
}

// number reads an integer into a slot, and returns how many characters that took. It has exactly
// width of them unless something that is not a digit ends it.
func (s *dateScanner) number(item *dateItem, into slot, width int) (used int, err error) {
	const hint = `If your source string is not fixed-width, try using the "FM" modifier.`
	text := ctype.SkipASCIISpace(s.rest)
	field, length := text[:min(width, len(text))], integerLength(text)
	shown := func() string { return strings.ToValidUTF8(field, "") }
	switch {
	case item.delimited:
	case len(text) < width:
		return 0, invalidInput(`source string too short for "%s" formatting field`, item.text).
			WithDetail("Field requires %d characters, but only %d remain.", width, len(text)).WithHint(hint)
	case length > 0 && length < width:
		return 0, invalidValue(shown(), item).
			WithDetail("Field requires %d characters, but only %d could be parsed.", width, length).WithHint(hint)
	default:
		length = integerLength(field)
	}
	if length == 0 {
		return 0, invalidValue(shown(), item).WithDetail("Value must be an integer.")
	}
	n, err := strconv.ParseInt(text[:length], 10, 32)
	if err != nil {
		return 0, valueOutOfRange(item).WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32)
	}
	used, s.rest = len(s.rest)-len(text)+length, text[length:]
	return used, s.set(item, into, int(n))
}

func valueOutOfRange(item *dateItem) *pgerr.Error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, item.text)
}

func readInto(into slot) func(*dateScanner, *dateItem) error {
	return func(s *dateScanner, item *dateItem) error {
		_, err := s.number(item, into, item.width)
		return err
	}
}

// fraction takes missing digits for trailing zeros.
func (s *dateScanner) fraction(item *dateItem, into slot) error {
	digits := datetime.MaxPrecision
	if into == milliSlot {
		digits = 3
	}
	used, err := s.number(item, into, item.width)
	s.slots[into] *= int(math.Pow10(max(digits-used, 0)))
	return err
}

// year completes a short year to the one nearest 2020.
func (s *dateScanner) year(item *dateItem) error {
	used, err := s.number(item, yearSlot, item.width)
	s.yearDigits = item.width
	switch year := &s.slots[yearSlot]; {
	case item.width == 4 || used >= 4:
	case *year < 70, 100 <= *year && *year < 520:
		*year += 2000
	case *year < 100:
		*year += 1900
	default:
		*year += 1000
	}
	return err
}

var groupedYear = regexp.MustCompile(`^\s*([-+]?\d+),\s*([-+]\d{1,2}|\d{1,3})`)

func (s *dateScanner) groupedYear(item *dateItem) error {
	m := groupedYear.FindStringSubmatch(s.rest)
	if m == nil {
		return invalidInput(`invalid value "%s" for "Y,YYY"`, s.rest)
	}
	thousands, err := strconv.ParseInt(m[1], 10, 32)
	ones, _ := strconv.ParseInt(m[2], 10, 32)
	year := 1000*thousands + ones
	if err != nil || int64(int32(year)) != year {
		return valueOutOfRange(item)
	}
	s.rest, s.yearDigits = s.rest[len(m[0]):], 4
	return s.set(item, yearSlot, int(year))
}

func (s *dateScanner) isoWeekday(item *dateItem) error {
	_, err := s.number(item, weekdaySlot, 1)
	if s.slots[weekdaySlot]++; s.slots[weekdaySlot] > 7 {
		s.slots[weekdaySlot] = 1
	}
	return err
}

// oneOf takes the first of the words that comes next, in any case.
func (s *dateScanner) oneOf(item *dateItem, words []string) (int, error) {
	for i, word := range words {
		if len(s.rest) >= len(word) && strings.EqualFold(s.rest[:len(word)], word) {
			s.rest = s.rest[len(word):]
			return i, nil
		}
	}
	return 0, invalidValue(s.rest[:strings.IndexAny(s.rest+" ", spaces)], item).
		WithDetail("The given value did not match any of the allowed values for this field.")
}

// romanMonths descend, so that none comes before a longer one that it begins.
var romanMonths = strings.Fields("XII XI X IX VIII VII VI V IV III II I")

func (s *dateScanner) romanMonth(item *dateItem) error {
	i, err := s.oneOf(item, romanMonths)
	if err != nil {
		return err
	}
	return s.set(item, monthSlot, 12-i)
}

func (s *dateScanner) abbreviation(item *dateItem) error {
	const longestAbbreviation = 10
	word := string(lowerCase.append(nil, s.rest[:min(len(s.rest), longestAbbreviation)]))
	word = word[:len(word)-len(strings.TrimLeft(word, "abcdefghijklmnopqrstuvwxyz"))]
	if word == "" {
		return s.offset(item)
	}
	for ; word != ""; word = word[:len(word)-1] {
		if s.zone, s.abbreviated = s.settings.Abbreviation(word); s.abbreviated {
			s.rest, s.offsetSign = s.rest[len(word):], 0
			return nil
		}
	}
	return invalidValue(s.rest, item).WithDetail("Time zone abbreviation is not recognized.")
}

func (s *dateScanner) offset(item *dateItem) error {
	if err := s.offsetHours(item); err != nil || !strings.HasPrefix(s.rest, ":") {
		return err
	}
	s.rest = s.rest[1:]
	return s.offsetMinutes(item)
}

// offsetHours takes back a minus sign that was skipped as one separator too many.
func (s *dateScanner) offsetHours(item *dateItem) error {
	signed := startsWithAny(s.rest, "+- ")
	if signed {
		s.rest = s.rest[1:]
	}
	if s.offsetSign = 1; (signed || s.extraSkips > 0) && strings.HasSuffix(s.text[:len(s.text)-len(s.rest)], "-") {
		s.offsetSign = -1
	}
	_, err := s.number(item, offsetHourSlot, 2)
	return err
}

func (s *dateScanner) offsetMinutes(item *dateItem) error {
	s.offsetSign = cmp.Or(s.offsetSign, 1)
	_, err := s.number(item, offsetMinuteSlot, 2)
	return err
}
