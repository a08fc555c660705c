package datetime

import (
	"bytes"

	"github.com/pgflat/pgflat/internal/ctype"
)

// plainInterval reads the form that PostgreSQL prints by default, such as 1 year 2 mons -3 days +04:05:06.7, without
// allocating. It declines everything else, and the general decoder takes over.
func plainInterval(text []byte) (v Interval, ok bool) {
	var years int32
	fields, units := [...]*int32{&years, &v.Months, &v.Days}, [...]string{" year", " mon", " day"}
	sign, n, rest := cutQuantity(text)
	for i, unit := range units {
		if len(rest) < len(unit) || string(rest[:len(unit)]) != unit {
			continue
		}
		*fields[i] = int32(sign * n)
		if rest = bytes.TrimPrefix(rest[len(unit):], []byte("s")); len(rest) == 0 {
			v.Months += 12 * years
			return v, true
		} else if rest[0] != ' ' {
			return v, false
		}
		sign, n, rest = cutQuantity(rest[1:])
	}
	micros, rest, ok := isoMinutes(rest)
	v.Micros, v.Months = sign*(n*Hour+micros), v.Months+12*years
	return v, ok && len(rest) == 0
}

// cutQuantity reads a sign and a number too short to overflow any field. If there is none, nothing remains.
func cutQuantity(text []byte) (sign, n int64, rest []byte) {
	const mostDigits = 8
	if sign = 1; len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			sign = -1
		}
		text = text[1:]
	}
	length := 0
	for ; length < min(len(text), mostDigits) && ctype.IsDigit(text[length]); length++ {
		n = 10*n + int64(text[length]-'0')
	}
	if length == 0 {
		return 0, 0, nil
	}
	return sign, n, text[length:]
}
