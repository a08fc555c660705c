package datetime

import "github.com/pgflat/pgflat/internal/ctype"

// The functions here read the fixed-width ISO 8601 forms that programs write, without allocating.
// They decline everything else, faults included, and the general decoder takes over.

const isoDateLength = len("2006-01-02")

// twoDigits returns the number at text[i:i+2], or one too large for any field.
func twoDigits(text []byte, i int) int {
	if tens, ones := text[i]-'0', text[i+1]-'0'; tens <= 9 && ones <= 9 {
		return int(tens*10 + ones)
	}
	return 10000
}

func isoDate(text []byte) (days int, ok bool) {
	if len(text) < isoDateLength || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year, month, day := 100*twoDigits(text, 0)+twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8)
	return DayNumber(year, month, day), 1 <= year && year <= 9999 && ValidDay(year, month, day)
}

func isoTime(text []byte) (t Time, rest []byte, ok bool) {
	if len(text) < len("15:04:05") {
		return 0, nil, false
	}
	micros, rest, ok := isoMinutes(text[2:])
	micros += int64(twoDigits(text, 0)) * Hour
	return Time(micros), rest, ok && micros <= Day
}

// isoMinutes reads what follows the hours of a time.
func isoMinutes(text []byte) (micros int64, rest []byte, ok bool) {
	const length = len(":04:05")
	if len(text) < length || text[0] != ':' || text[3] != ':' {
		return 0, nil, false
	}
	minute, second, rest := int64(twoDigits(text, 1)), int64(twoDigits(text, 4)), text[length:]
	if len(rest) > 0 && rest[0] == '.' {
		rest = rest[1:]
		for unit := int64(Second / 10); unit > 0 && len(rest) > 0 && ctype.IsDigit(rest[0]); unit /= 10 {
			micros, rest = micros+unit*int64(rest[0]-'0'), rest[1:]
		}
	}
	return minute*Minute + second*Second + micros, rest, minute < 60 && second < 60
}

func isoOffset(text []byte) (offset int32, ok bool) {
	minute := 0
	switch {
	case len(text) == len("+07:00") && text[3] == ':':
		minute = twoDigits(text, 4)
	case len(text) != len("+07"):
		return 0, string(text) == "Z"
	}
	offset = int32(twoDigits(text, 1)*3600 + minute*60)
	ok = offset <= MaxOffset && minute < 60
	if text[0] == '-' {
		return -offset, ok
	}
	return offset, ok && text[0] == '+'
}

func isoTimestamp(text []byte) (local Timestamp, offset int32, zoned, ok bool) {
	days, ok := isoDate(text)
	if !ok || len(text) == isoDateLength {
		return Join(days, 0), 0, false, ok
	}
	t, rest, ok := isoTime(text[isoDateLength+1:])
	ok = ok && (text[isoDateLength] == ' ' || text[isoDateLength] == 'T')
	if zoned = len(rest) > 0; ok && zoned {
		offset, ok = isoOffset(rest)
	}
	return Join(days, t), offset, zoned, ok
}
