package datetime

import (
	"fmt"
	"strconv"
)

// AppendInterval appends the text of an interval.
func (s *Settings) AppendInterval(dst []byte, v Interval) []byte {
	if !v.Finite() {
		return appendInfinity(dst, v.Months < 0)
	}
	switch s.IntervalStyle {
	case verboseStyle:
		return appendVerbose(dst, v)
	case sqlStandardStyle:
		return appendSQLStandard(dst, v)
	case iso8601Style:
		return appendISO8601(dst, v)
	default:
		return appendPostgres(dst, v)
	}
}

// parts returns years, months, days, hours, minutes and microseconds.
func (v Interval) parts() [6]int {
	hour, minute, micros := Time(v.Micros).Clock()
	return [6]int{int(v.Months / 12), int(v.Months % 12), int(v.Days), hour, minute, micros}
}

const (
	firstClockPart = 3
	secondsPart    = 5
)

// appendPart appends the number for one of an interval's parts.
func appendPart(dst []byte, part, n int) []byte {
	if part != secondsPart {
		return strconv.AppendInt(dst, int64(n), 10)
	}
	if n < 0 {
		dst = append(dst, '-')
	}
	return appendFraction(strconv.AppendInt(dst, int64(abs(n)/Second), 10), abs(n)%Second)
}

func appendPartName(dst []byte, part int, singular bool) []byte {
	dst = append(dst, [...]string{" year", " mon", " day", " hour", " min", " sec"}[part]...)
	if singular {
		return dst
	}
	return append(dst, 's')
}

// appendPostgres writes a plus sign only after a negative part.
func appendPostgres(dst []byte, v Interval) []byte {
	previous := 0
	begin := func(n int) {
		if previous != 0 {
			dst = append(dst, ' ')
		}
		if previous < 0 && n > 0 {
			dst = append(dst, '+')
		}
		previous = n
	}
	parts := v.parts()
	for part, n := range parts[:firstClockPart] {
		if n != 0 {
			begin(n)
			dst = appendPartName(appendPart(dst, part, n), part, n == 1)
		}
	}
	if v.Micros == 0 && previous != 0 {
		return dst
	}
	if begin(int(v.Micros)); v.Micros < 0 {
		dst = append(dst, '-')
	}
	return AppendTime(dst, Time(v.Micros))
}

// appendVerbose turns the sign of the first part into "ago".
func appendVerbose(dst []byte, v Interval) []byte {
	dst = append(dst, '@')
	sign := 0
	for part, n := range v.parts() {
		if n == 0 {
			continue
		}
		if sign == 0 {
			sign = n / abs(n)
		}
		singular := n*sign == 1
		if part == secondsPart {
			singular = abs(n) == Second
		}
		dst = appendPartName(appendPart(append(dst, ' '), part, n*sign), part, singular)
	}
	return append(dst, [...]string{" ago", " 0", ""}[sign+1]...)
}

// appendSQLStandard signs every group of a value that the standard cannot express.
func appendSQLStandard(dst []byte, v Interval) []byte {
	negative := v.Months < 0 || v.Days < 0 || v.Micros < 0
	positive := v.Months > 0 || v.Days > 0 || v.Micros > 0
	months, days, hours := abs(int(v.Months)), abs(int(v.Days)), abs(int(v.Micros/Hour))
	sign := func(negative bool) byte {
		if negative {
			return '-'
		}
		return '+'
	}
	switch {
	case negative && positive, months != 0 && (days != 0 || v.Micros != 0):
		dst = fmt.Appendf(dst, "%c%d-%d %c%d %c%d",
			sign(v.Months < 0), months/12, months%12, sign(v.Days < 0), days, sign(v.Micros < 0), hours)
		return appendMinutes(dst, Time(v.Micros))
	case negative:
		dst = append(dst, '-')
	case !positive:
		return append(dst, '0')
	}
	if months != 0 {
		return fmt.Appendf(dst, "%d-%d", months/12, months%12)
	}
	if days != 0 {
		dst = append(strconv.AppendInt(dst, int64(days), 10), ' ')
	}
	return appendMinutes(strconv.AppendInt(dst, int64(hours), 10), Time(v.Micros))
}

func appendISO8601(dst []byte, v Interval) []byte {
	if v == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for part, n := range v.parts() {
		if part == firstClockPart && v.Micros != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(appendPart(dst, part, n), "YMDHMS"[part])
		}
	}
	return dst
}
