package settings

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
)

type unit struct {
	name string
	size float64
}

// scale is the units that a setting accepts, in ascending order, and the one that it counts in.
type scale struct {
	units []unit
	base  unit
}

var (
	memoryUnits = []unit{{"B", 1}, {"kB", 1 << 10}, {"MB", 1 << 20}, {"GB", 1 << 30}, {"TB", 1 << 40}}
	timeUnits   = []unit{{"us", 1}, {"ms", 1e3}, {"s", 1e6}, {"min", 60e6}, {"h", 3600e6}, {"d", 86400e6}}

	plain        = scale{base: unit{"", 1}}
	kilobytes    = scale{memoryUnits, memoryUnits[1]}
	megabytes    = scale{memoryUnits, memoryUnits[2]}
	blocks       = scale{memoryUnits, unit{"8kB", 8 << 10}}
	milliseconds = scale{timeUnits, timeUnits[1]}
	seconds      = scale{timeUnits, timeUnits[2]}

	quantity = regexp.MustCompile(`^\s*([-+]?(?:0[xX][[:xdigit:]]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))\s*(\S*)\s*$`)
)

// parse returns a quantity in base units.
func (sc scale) parse(name, value string) (int64, error) {
	match := quantity.FindStringSubmatch(value)
	if match == nil || match[2] != "" && sc.units == nil {
		return 0, invalidValue(name, value)
	}
	n, _ := strconv.ParseFloat(match[1], 64) // an overflow is infinite, and caught below
	if whole, err := strconv.ParseInt(match[1], 0, 64); err == nil {
		n = float64(whole)
	}
	if match[2] != "" {
		i := slices.IndexFunc(sc.units, func(u unit) bool { return u.name == match[2] })
		if i < 0 {
			return 0, invalidValue(name, value).WithHint("Valid units for this parameter are %s.", sc.unitNames())
		}
		n *= sc.units[i].size / sc.base.size
	}
	if n = math.RoundToEven(n); n < math.MinInt32 || n > math.MaxInt32 {
		return 0, invalidValue(name, value).WithHint("Value exceeds integer range.")
	}
	return int64(n), nil
}

func (sc scale) unitNames() string {
	var names []string
	for _, u := range sc.units {
		names = append(names, strconv.Quote(u.name))
	}
	names[len(names)-1] = "and " + names[len(names)-1]
	return strings.Join(names, ", ")
}

// format uses the largest unit that keeps the number whole.
func (sc scale) format(n int64) string {
	for _, u := range slices.Backward(sc.units) {
		if total := n * int64(sc.base.size); n > 0 && total%int64(u.size) == 0 {
			return strconv.FormatInt(total/int64(u.size), 10) + u.name
		}
	}
	return strconv.FormatInt(n, 10)
}

func outOfRange(name, value, least, most string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`, value, name, least, most)
}

func integer(name, initial string, sc scale, least, most int64) *setting {
	withUnit := func(n int64) string { return strings.TrimSpace(strconv.FormatInt(n, 10) + " " + sc.base.name) }
	s := text(name, initial)
	s.scale, s.about.Type, s.about.Unit = sc, "integer", sc.base.name
	s.about.Min, s.about.Max = strconv.FormatInt(least, 10), strconv.FormatInt(most, 10)
	s.check = func(value string) (string, error) {
		n, err := sc.parse(name, value)
		if err == nil && (n < least || n > most) {
			err = outOfRange(name, withUnit(n), withUnit(least), withUnit(most))
		}
		return sc.format(n), err
	}
	return s
}

// counts keeps an integer setting, in its base unit, in a field of Values.
func (s *setting) counts(field func(*Values) *int) *setting {
	return s.applies(func(v *Values, value string) (string, error) {
		n, err := s.scale.parse(s.name, value)
		*field(v) = int(n)
		return value, err
	})
}

func timeout(name, initial string, field func(*Timeouts) *time.Duration) *setting {
	return integer(name, initial, milliseconds, 0, math.MaxInt32).applies(func(v *Values, value string) (string, error) {
		n, err := milliseconds.parse(name, value)
		*field(&v.Timeouts) = time.Duration(n) * time.Millisecond
		return value, err
	})
}

func float(name, initial string, least, most float64) *setting {
	format := func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	s := text(name, initial)
	s.about.Type, s.about.Min, s.about.Max = "real", format(least), format(most)
	s.check = func(value string) (string, error) {
		x, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		switch {
		case err != nil || math.IsNaN(x):
			return "", s.invalid(value)
		case x < least || x > most:
			return "", outOfRange(name, format(x), format(least), format(most))
		}
		return format(x), nil
	}
	return s
}

func cost(name, initial string) *setting { return float(name, initial, 0, math.MaxFloat64) }
