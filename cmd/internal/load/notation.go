package load

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/pgflat/pgflat/internal/datetime"
)

// A Notation says how a file writes what differs between countries. Unless the file settles it, such a value is an
// error without one, as 1,234 and 01/02/2024 can each be read in two ways.
type Notation struct {
	DecimalComma bool
	DateOrder    string // dmy, mdy or empty
}

func (n Notation) checkOrder() error {
	if n.DateOrder != "" && n.DateOrder != "dmy" && n.DateOrder != "mdy" {
		return errors.New("--date-order takes dmy or mdy")
	}
	return nil
}

// The patterns are compiled when they are needed, to keep every other command's start short.
var (
	commaDecimal = pattern(`^[-+]?(\d+|[1-9]\d{0,2}([. \x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
	commaGroups  = pattern(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	yearLast     = pattern(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(\s.*)?$`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func isLocalNumber(cell string) bool {
	return strings.Contains(cell, ",") && (commaDecimal().MatchString(cell) || commaGroups().MatchString(cell))
}

// An ambiguity is an error that a Notation would settle.
type ambiguity struct{ error }

// number returns a cell with a decimal point and no grouping.
func (n Notation) number(cell string) (string, error) {
	switch {
	case n.DecimalComma && commaDecimal().MatchString(cell):
		return strings.Map(func(r rune) rune {
			switch {
			case r == ',':
				return '.'
			case r == '.' || r == ' ' || r > 0x7f:
				return -1
			}
			return r
		}, cell), nil
	case n.DecimalComma && strings.ContainsAny(cell, ".,"):
		return "", fmt.Errorf("%.40q is not a number with a decimal comma", cell)
	case isLocalNumber(cell):
		return "", ambiguity{fmt.Errorf("%.40q has a comma: pass --decimal-comma if it is one, or save the file without thousands separators", cell)}
	}
	return cell, nil
}

// date returns s with its year first, if it starts with a date whose year is last.
func (n Notation) date(s string) (string, error) {
	if digits, _ := cutDigits(s); len(digits) == 0 || len(digits) > 2 {
		return s, nil
	}
	parts := yearLast().FindStringSubmatch(s)
	switch {
	case parts == nil:
		return s, nil
	case len(parts[3]) < 4:
		return "", fmt.Errorf("%.40q may be a date, but has no year of four digits: write it as YYYY-MM-DD", s)
	case n.DateOrder == "":
		return "", ambiguity{fmt.Errorf("%.40q: the file does not show whether days or months come first: pass --date-order dmy or mdy", s)}
	case n.DateOrder == "dmy":
		parts[1], parts[2] = parts[2], parts[1]
	}
	return fmt.Sprintf("%s-%02s-%02s%s", parts[3], parts[1], parts[2], parts[4]), nil
}

// A moment is a date in ISO 8601, perhaps with a time and an offset.
type moment struct {
	time.Time
	hasTime, hasOffset bool
}

func parseMoment(s string) (m moment, ok bool) {
	if len(s) < len(time.DateOnly) || s[4] != '-' || strings.HasPrefix(s, "0000") {
		return m, false
	}
	layout, rest := time.DateOnly, s[len(time.DateOnly):]
	if m.hasTime = rest != ""; m.hasTime {
		if rest[0] != ' ' && rest[0] != 'T' || strings.Contains(rest, ",") {
			return m, false
		}
		clock, offset := rest, ""
		if at := strings.IndexAny(rest, "Z+-"); at > 0 {
			clock, offset, m.hasOffset = rest[:at], rest[at:], true
		}
		if len(clock) != len("T15:04") && len(clock) < len("T15:04:05") {
			return m, false
		}
		if layout = time.DateTime; rest[0] == 'T' {
			layout = time.RFC3339
		}
		layout = layout[:min(len(time.DateOnly)+len(clock), len(time.DateTime))] + offsetLayouts[min(len(offset), len(offsetLayouts)-1)]
	}
	var err error
	m.Time, err = time.Parse(layout, s)
	return m, err == nil
}

var offsetLayouts = [...]string{1: "Z07", 3: "Z07", 5: "Z0700", 6: "Z07:00"}

func (m moment) holders() typeSet {
	switch _, offset := m.Zone(); {
	case m.Nanosecond()%1000 != 0 || max(offset, -offset) > datetime.MaxOffset:
		return 0
	case m.hasOffset:
		return timestamptz
	case m.hasTime:
		return timestamp
	}
	return date | timestamp
}

// checkMoment fails where PostgreSQL would drop a part of s without a word.
func checkMoment(s, typeName string) error {
	if len(s) <= len(time.DateOnly) || typeName == "timestamp" && !hasSign(s[len(time.DateOnly):]) {
		return nil
	}
	m, ok := parseMoment(s)
	_, offset := m.Zone()
	switch hour, minute, second := m.Clock(); {
	case !ok:
	case typeName == "date" && hour+minute+second+m.Nanosecond() > 0:
		return fmt.Errorf("%.40q has a time of day, which a date would lose", s)
	case typeName == "timestamp" && offset != 0:
		return fmt.Errorf("%.40q has an offset, which a timestamp without time zone would lose", s)
	}
	return nil
}

func hasSign(s string) bool { return strings.IndexByte(s, '+') >= 0 || strings.IndexByte(s, '-') >= 0 }
