package datetime

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Settings is the session state on which input and output depend. Its zero value has PostgreSQL's
// defaults.
type Settings struct {
	Zone *Zone
	// Now is when the transaction began, for input such as 'now'.
	Now           time.Time
	DateStyle     DateStyle
	IntervalStyle IntervalStyle
	// ClockRead, if not nil, is set when input depends on Now, and so must not be reused.
	ClockRead *bool
}

// LocalNow returns what the session's clocks read when the transaction began.
func (s *Settings) LocalNow() Timestamp {
	if s.ClockRead != nil {
		*s.ClockRead = true
	}
	return s.Zone.ToLocal(FromGo(s.Now))
}

// DateStyle is the output format for dates, and the order of day, month and year.
type DateStyle struct {
	format dateFormat
	order  fieldOrder
}

// XSD is the style of dates in JSON: ISO 8601 with a T, and the minutes of the offset.
var XSD = DateStyle{format: xsdFormat}

type dateFormat uint8

const (
	isoFormat dateFormat = iota
	sqlFormat
	postgresFormat
	germanFormat
	xsdFormat
)

type fieldOrder uint8

const (
	monthFirst fieldOrder = iota
	dayFirst
	yearFirst
)

// String returns the style as SHOW prints it.
func (s DateStyle) String() string {
	return [...]string{"ISO", "SQL", "Postgres", "German", "XSD"}[s.format] + ", " + [...]string{"MDY", "DMY", "YMD"}[s.order]
}

func invalidSetting(name, value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, value)
}

// ParseDateStyle reads the DateStyle setting. What value leaves out stays as in current.
func ParseDateStyle(value string, current DateStyle) (DateStyle, error) {
	if strings.TrimSpace(value) == "" {
		return current, nil
	}
	var formats []dateFormat
	var orders []fieldOrder
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		word = strings.Trim(strings.TrimSpace(word), `"`)
		switch {
		case word == "" || strings.Contains(word, " "):
			return current, invalidSetting("DateStyle", value).WithDetail("List syntax is invalid.")
		case word == "iso":
			formats = append(formats, isoFormat)
		case word == "sql":
			formats = append(formats, sqlFormat)
		case strings.HasPrefix(word, "postgres"):
			formats = append(formats, postgresFormat)
		case word == "german":
			formats, current.order = append(formats, germanFormat), dayFirst
		case word == "ymd":
			orders = append(orders, yearFirst)
		case word == "dmy", strings.HasPrefix(word, "euro"):
			orders = append(orders, dayFirst)
		case word == "mdy", word == "us", strings.HasPrefix(word, "noneuro"):
			orders = append(orders, monthFirst)
		case word == "default":
			current = DateStyle{}
		default:
			return current, invalidSetting("DateStyle", value).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	if len(slices.Compact(formats)) > 1 || len(slices.Compact(orders)) > 1 {
		return current, invalidSetting("DateStyle", value).WithDetail(`Conflicting "DateStyle" specifications.`)
	}
	return DateStyle{append(formats, current.format)[0], append(orders, current.order)[0]}, nil
}

// IntervalStyle is the output format for intervals.
type IntervalStyle uint8

const (
	postgresStyle IntervalStyle = iota
	verboseStyle
	sqlStandardStyle
	iso8601Style
)

var intervalStyleNames = []string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"}

// String returns the style as SHOW prints it.
func (s IntervalStyle) String() string { return intervalStyleNames[s] }

// ParseIntervalStyle reads the IntervalStyle setting.
func ParseIntervalStyle(value string) (IntervalStyle, error) {
	i := slices.Index(intervalStyleNames, strings.ToLower(value))
	if i < 0 {
		return 0, invalidSetting("IntervalStyle", value).WithHint("Available values: %s.", strings.Join(intervalStyleNames, ", "))
	}
	return IntervalStyle(i), nil
}

// ParseTimeZone reads the TimeZone setting: a zone's name, a POSIX specification, hours east of
// Greenwich, or INTERVAL '...'.
func ParseTimeZone(value string) (*Zone, error) {
	if rest, ok := strings.CutPrefix(strings.ToLower(value), "interval"); ok {
		quoted := strings.Split(strings.TrimSpace(rest), "'")
		if len(quoted) != 3 || quoted[0]+quoted[2] != "" {
			return nil, invalidSetting("TimeZone", value)
		}
		span, err := new(Settings).ParseInterval([]byte(quoted[1]), AllFields)
		switch {
		case err != nil:
			return nil, err
		case span.Months != 0:
			return nil, invalidSetting("TimeZone", value).WithDetail("Cannot specify months in time zone interval.")
		case span.Days != 0:
			return nil, invalidSetting("TimeZone", value).WithDetail("Cannot specify days in time zone interval.")
		}
		return offsetSetting(value, float64(span.Micros/Second))
	}
	if hours, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
		return offsetSetting(value, hours*3600)
	}
	if zone := FindZone(value); zone != nil {
		return zone, nil
	}
	return nil, invalidSetting("TimeZone", value)
}

func offsetSetting(value string, seconds float64) (*Zone, error) {
	if math.IsNaN(seconds) || math.Abs(seconds) >= 7*secondsPerDay {
		return nil, invalidSetting("TimeZone", value).WithDetail("UTC timezone offset is out of range.")
	}
	abbreviation := string(appendOffset(nil, int32(seconds), false))
	westward := "-"
	if abbreviation[0] == '-' {
		westward = "+"
	}
	return fixedZone("<"+abbreviation+">"+westward+abbreviation[1:], abbreviation, int32(seconds)), nil
}
