package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The ways in which input can be wrong; describe words them for the client.
var (
	errSyntax     = errors.New("invalid syntax")
	errField      = errors.New("field out of range")
	errMonthOrDay = errors.New("month or day out of range")
	errOffset     = errors.New("offset out of range")
)

func describe(err error, typeName string, text []byte) error {
	switch {
	case errors.Is(err, errSyntax):
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, string(text))
	case errors.Is(err, errField):
		return FieldOutOfRange(string(text))
	case errors.Is(err, errMonthOrDay):
		return FieldOutOfRange(string(text)).WithHint(`Perhaps you need a different "DateStyle" setting.`)
	case errors.Is(err, errOffset):
		return OffsetOutOfRange(string(text))
	}
	return err
}

// FieldOutOfRange is the error for input with a field such as a 13th month.
func FieldOutOfRange(input string) *pgerr.Error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, input)
}

// OffsetOutOfRange is the error for input with an offset beyond MaxOffset.
func OffsetOutOfRange(input string) error {
	return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, input)
}

type tokenKind uint8

const (
	numberToken   tokenKind = iota // 12, 1.5, .5
	clockToken                     // 04:05:06.7
	compoundToken                  // 1999-01-08, jan/8/99, america/new_york
	signedToken                    // +05:30, -1.5
	wordToken                      // january, -infinity
)

type token struct {
	kind tokenKind
	text string // in lower case
}

// Limits on input, as in PostgreSQL.
const (
	maxTokens         = 25
	maxTimestampBytes = 153
	maxIntervalBytes  = 256
)

// A charSet has a bit for each of its members, which are ASCII.
type charSet [2]uint64

var (
	digits  = charSet{}.with("0123456789")
	letters = charSet{}.with("abcdefghijklmnopqrstuvwxyz")
	spaces  = charSet{}.with(" \t\n\r\v\f")
	alnums  = charSet{digits[0], letters[1]}
)

func (s charSet) with(members string) charSet {
	for _, b := range []byte(members) {
		s[b/64] |= 1 << (b % 64)
	}
	return s
}

func (s charSet) has(b byte) bool { return b < 128 && s[b/64]>>(b%64)&1 != 0 }

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' }

// peek returns the byte at i, or 0 past the end.
func peek(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// skip returns the first position from i on whose byte is not in set.
func skip(s string, i int, set charSet) int {
	for i < len(s) && set.has(s[i]) {
		i++
	}
	return i
}

// tokenize appends the tokens of text. Spaces and other punctuation only separate them.
func tokenize(tokens []token, text []byte, maxBytes int) ([]token, error) {
	for _, b := range text {
		if b > '~' || b < ' ' && !spaces.has(b) {
			return nil, errSyntax
		}
	}
	for s := strings.ToLower(string(text)); s != ""; {
		var t token
		switch b := s[0]; {
		case ctype.IsDigit(b):
			t = scanDigits(s)
		case isLetter(b):
			t = scanLetters(s)
		case b == '.':
			t = token{numberToken, s[:skip(s, 1, digits)]}
		case b == '+' || b == '-':
			if start := skip(s, 1, spaces); ctype.IsDigit(peek(s, start)) {
				t, s = token{signedToken, s[:1] + s[start:skip(s, start, digits.with(":.-"))]}, s[start-1:]
			} else if isLetter(peek(s, start)) {
				t, s = token{wordToken, s[:1] + s[start:skip(s, start, letters)]}, s[start-1:]
			} else {
				return nil, errSyntax
			}
		default:
			s = s[1:]
			continue
		}
		if maxBytes -= len(t.text) + 1; maxBytes < 0 || len(tokens) == maxTokens {
			return nil, errSyntax
		}
		tokens, s = append(tokens, t), s[len(t.text):]
	}
	return tokens, nil
}

func scanDigits(s string) token {
	end := skip(s, 0, digits)
	switch separator := peek(s, end); {
	case separator == ':':
		return token{clockToken, s[:skip(s, end, digits.with(":."))]}
	case separator != '-' && separator != '/' && separator != '.':
		return token{numberToken, s[:end]}
	case !ctype.IsDigit(peek(s, end+1)):
		return token{compoundToken, s[:skip(s, end, alnums.with(string(separator)))]}
	default:
		if end = skip(s, end+1, digits); peek(s, end) == separator {
			return token{compoundToken, s[:skip(s, end, digits.with(string(separator)))]}
		}
		if separator == '.' {
			return token{numberToken, s[:end]}
		}
		return token{compoundToken, s[:end]}
	}
}

// scanLetters lets a keyword run into a number, as in t0405; any other word is then a zone: utc+3.
func scanLetters(s string) token {
	end := skip(s, 0, letters)
	next := peek(s, end)
	if next == '-' || next == '/' || next == '.' || (next == '+' || ctype.IsDigit(next)) && keywords[s[:end]].kind == unknownWord {
		return token{compoundToken, s[:skip(s, end, alnums.with("+-/_.:"))]}
	}
	return token{wordToken, s[:end]}
}

// leadingInt reads a signed integer, or 0 if there is none. It fails if that needs more bits.
func leadingInt(s string, bits int) (n int, rest string, ok bool) {
	start := 0
	if b := peek(s, 0); b == '+' || b == '-' {
		start++
	}
	end := skip(s, start, digits)
	if end == start {
		return 0, s, true
	}
	v, err := strconv.ParseInt(s[:end], 10, bits)
	return int(v), s[end:], err == nil
}

// parseFraction reads nothing, or a point and any digits.
func parseFraction(s string) (float64, error) {
	if s == "" || s == "." {
		return 0, nil
	}
	if s[0] != '.' || skip(s, 1, digits) != len(s) {
		return 0, errSyntax
	}
	return strconv.ParseFloat(s, 64)
}

func parseMicros(s string) (int, error) {
	fraction, err := parseFraction(s)
	return int(math.RoundToEven(fraction * Second)), err
}

// clock is a time of day or a duration, as it was written.
type clock struct{ hour, minute, second, micros int }

// parseClock reads H:M, H:M:S, H:M:S.F or M:S.F; with minutesFirst, two parts are always M:S.
func parseClock(s string, minutesFirst bool) (c clock, err error) {
	var hourFits, minuteFits, secondFits bool
	if c.hour, s, hourFits = leadingInt(s, 64); !hourFits {
		return c, errField
	}
	if peek(s, 0) != ':' {
		return c, errSyntax
	}
	if c.minute, s, minuteFits = leadingInt(s[1:], 32); !minuteFits {
		return c, errField
	}
	if peek(s, 0) == ':' {
		if c.second, s, secondFits = leadingInt(s[1:], 32); !secondFits {
			return c, errField
		}
	} else if s != "" || minutesFirst {
		c = clock{minute: c.hour, second: c.minute}
	}
	if c.micros, err = parseMicros(s); err == nil && (uint(c.minute) > 59 || uint(c.second) > 60) {
		return c, errField
	}
	return c, err
}

// parseOffset reads a sign and then H, HMM, H:M or H:M:S.
func parseOffset(s string) (int32, error) {
	if b := peek(s, 0); b != '+' && b != '-' {
		return 0, errSyntax
	}
	var parts [3]int
	rest := s
	for i := 0; i == 0 || i < len(parts) && peek(rest, 0) == ':'; i++ {
		var ok bool
		if parts[i], rest, ok = leadingInt(rest[1:], 32); !ok {
			return 0, errOffset
		}
	}
	if rest == "" && len(s) > 3 && !strings.Contains(s, ":") {
		parts[0], parts[1] = parts[0]/100, parts[0]%100
	}
	seconds := int32(parts[0]*3600 + parts[1]*60 + parts[2])
	switch {
	case uint(parts[0]) > MaxOffset/3600 || uint(parts[1]) > 59 || uint(parts[2]) > 59:
		return 0, errOffset
	case rest != "":
		return 0, errSyntax
	case s[0] == '-':
		return -seconds, nil
	}
	return seconds, nil
}
