package jsontext

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// A token is a punctuation mark, or one of these.
const (
	endOfInput byte = iota
	scalar
	failed
)

// The classes of byte.
const (
	space = 1 << iota
	punctuation
	wordPart
)

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case strings.IndexByte(" \t\r\n", byte(c)) >= 0:
			table[c] = space
		case strings.IndexByte("[]{},:", byte(c)) >= 0:
			table[c] = punctuation
		case c >= utf8.RuneSelf || c == '_' || ctype.IsDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z':
			table[c] = wordPart
		}
	}
	return table
}()

// lexer holds the current token. After the first fault it yields only failed.
type lexer struct {
	input      string
	decode     bool
	start, end int
	token      byte
	kind       Kind   // of a scalar
	text       string // of a scalar; a string's is decoded, and valid until the next token
	decoded    []byte
	err        error
}

func (l *lexer) next() {
	if l.err != nil {
		return
	}
	l.start = skipSpace(l.input, l.end)
	if l.start == len(l.input) {
		l.token, l.end = endOfInput, l.start
		return
	}
	switch c := l.input[l.start]; {
	case classes[c]&punctuation != 0:
		l.token, l.end = c, l.start+1
	case c == '"':
		l.scanString()
	case c == '-' || ctype.IsDigit(c):
		l.scanNumber()
	default:
		l.scanWord()
	}
}

func (l *lexer) skipWord(i int) int {
	for i < len(l.input) && classes[l.input[i]]&wordPart != 0 {
		i++
	}
	return i
}

func (l *lexer) scanWord() {
	l.end = max(l.skipWord(l.start), l.start+1)
	switch l.token, l.text = scalar, l.input[l.start:l.end]; l.text {
	case "true", "false":
		l.kind = Boolean
	case "null":
		l.kind = Null
	default:
		l.invalidToken(l.end)
	}
}

func (l *lexer) scanNumber() {
	text, i, complete := l.input, l.start, true
	accept := func(a, b byte) bool {
		found := i < len(text) && (text[i] == a || text[i] == b)
		if found {
			i++
		}
		return found
	}
	digits := func() {
		first := i
		for i < len(text) && ctype.IsDigit(text[i]) {
			i++
		}
		complete = complete && i > first
	}
	if accept('-', '-'); !accept('0', '0') {
		digits()
	}
	if accept('.', '.') {
		digits()
	}
	if accept('e', 'E') {
		accept('+', '-')
		digits()
	}
	if l.end = l.skipWord(i); !complete || l.end > i {
		l.invalidToken(l.end)
		return
	}
	l.token, l.kind, l.text = scalar, Number, text[l.start:i]
}

// skipPlain returns the position of the next quote, backslash or control character, or the end.
func skipPlain(s string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A subtraction borrows into the high bit of an ASCII byte only at or after a match.
		if found := ((w - ones*' ') | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones)) &^ w & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

func (l *lexer) scanString() {
	l.token, l.kind, l.decoded = scalar, String, l.decoded[:0]
	for from := l.start + 1; l.err == nil; {
		i := skipPlain(l.input, from)
		switch {
		case i == len(l.input):
			l.invalidToken(i)
		case l.input[i] == '\\':
			if l.decode {
				l.decoded = append(l.decoded, l.input[from:i]...)
			}
			from = l.scanEscape(i)
		case l.input[i] != '"':
			l.fail(i, "Character with value 0x%02x must be escaped.", l.input[i])
		case len(l.decoded) == 0:
			l.text, l.end = l.input[from:i], i+1
			return
		default:
			l.decoded = append(l.decoded, l.input[from:i]...)
			l.text, l.end = unsafe.String(&l.decoded[0], len(l.decoded)), i+1
			return
		}
	}
}

// scanEscape reads the escape whose backslash is at i, and returns its end.
func (l *lexer) scanEscape(i int) int {
	if i+1 == len(l.input) {
		l.invalidToken(i + 1)
		return i
	}
	if l.input[i+1] == 'u' {
		return l.scanUnicodeEscape(i)
	}
	letter := strings.IndexByte(escapeLetters, l.input[i+1])
	if letter < 0 {
		end := l.afterCharacter(i + 1)
		l.fail(end, `Escape sequence "%s" is invalid.`, l.input[i:end])
	} else if l.decode {
		l.decoded = append(l.decoded, escapedBytes[letter])
	}
	return i + 2
}

func (l *lexer) scanUnicodeEscape(i int) int {
	const unpaired = "Unicode low surrogate must follow a high surrogate."
	isHigh := func(r rune) bool { return r&^0x3ff == 0xd800 }
	r, end := l.codeUnit(i), i+6
	switch {
	case !l.decode || l.err != nil || isHigh(r) && end == len(l.input):
		return end
	case r == 0:
		l.failWith(end, pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`))
	case isHigh(r) && !strings.HasPrefix(l.input[end:], `\u`):
		l.fail(l.afterCharacter(end), unpaired)
	case isHigh(r):
		low := l.codeUnit(end)
		if end += 6; isHigh(low) {
			l.fail(end, "Unicode high surrogate must not follow a high surrogate.")
		} else if !utf16.IsSurrogate(low) {
			l.fail(end, unpaired)
		}
		r = utf16.DecodeRune(r, low)
	case utf16.IsSurrogate(r):
		l.fail(end, unpaired)
	}
	l.decoded = utf8.AppendRune(l.decoded, r)
	return end
}

// codeUnit returns the value of the \uXXXX at i.
func (l *lexer) codeUnit(i int) (unit rune) {
	for at := i + 2; at < i+6; at++ {
		if at == len(l.input) {
			l.invalidToken(at)
			return 0
		}
		digit, err := strconv.ParseUint(l.input[at:at+1], 16, 8)
		if err != nil {
			l.fail(l.afterCharacter(at), `"\u" must be followed by four hexadecimal digits.`)
			return 0
		}
		unit = unit<<4 | rune(digit)
	}
	return unit
}

func (l *lexer) afterCharacter(i int) int {
	_, size := utf8.DecodeRuneInString(l.input[i:])
	return i + size
}

func (l *lexer) invalidToken(end int) { l.fail(end, `Token "%s" is invalid.`, l.input[l.start:end]) }

func (l *lexer) fail(end int, detail string, args ...any) {
	l.failWith(end, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...))
}

// failWith records err, with the part of the current line that leads up to end as its context.
func (l *lexer) failWith(end int, err *pgerr.Error) {
	const excerptBytes, ellipsis = 49, "..."
	if l.err != nil {
		return
	}
	lineStart := strings.LastIndexByte(l.input[:l.start], '\n') + 1
	from, before, after := max(lineStart, end-excerptBytes), ellipsis, ""
	for from < end && !utf8.RuneStart(l.input[from]) {
		from++
	}
	if from-lineStart <= len(ellipsis) {
		from, before = lineStart, ""
	}
	if end < len(l.input) && l.input[end] != '\n' && l.input[end] != '\r' {
		after = ellipsis
	}
	err.Where = fmt.Sprintf("JSON data, line %d: %s%s%s", 1+strings.Count(l.input[:lineStart], "\n"), before, l.input[from:end], after)
	l.token, l.err = failed, err
}
