package jsonpath

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/pgerr"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	symbol
	word
	quoted
	variable
	integer
	fraction
)

const (
	blanks   = " \t\n\r\f"
	specials = `?%$.[]{}()|&!=<>@#,*:-+/`
	wordEnds = blanks + specials + `\"`
)

var (
	numberPattern = func() *regexp.Regexp {
		const whole, digits = `(0|[1-9](_?\d)*)`, `\d(_?\d)*`
		re := regexp.MustCompile(`^(0[xX][[:xdigit:]](_?[[:xdigit:]])*|0[oO][0-7](_?[0-7])*|0[bB][01](_?[01])*|` +
			`(` + whole + `(\.(` + digits + `)?)?|\.` + digits + `)([eE]([-+]|[-+]?` + digits + `))?)`)
		re.Longest()
		return re
	}()
	unicodeEscape        = regexp.MustCompile(`^\\u([[:xdigit:]]{4}|\{[[:xdigit:]]{1,6}\})`)
	partialUnicodeEscape = regexp.MustCompile(`^\\u(\{[[:xdigit:]]{0,6}|[[:xdigit:]]{0,3})`)
	hexEscape            = regexp.MustCompile(`^\\x[[:xdigit:]]{0,2}`)
)

// lexer holds the current token. After the first fault it is at the end of the input.
type lexer struct {
	rest string
	kind tokenKind
	text string // with escapes decoded
	near string // what PostgreSQL quotes in a syntax error at this token
	err  error
}

func (l *lexer) fail(err error) {
	if l.err == nil {
		l.err = err
	}
	l.rest, l.kind = "", endOfInput
}

func (l *lexer) failNear(message, near string) {
	if near == "" {
		l.fail(pgerr.New(pgerr.SyntaxError, "%s at end of jsonpath input", message))
	} else {
		l.fail(pgerr.New(pgerr.SyntaxError, `%s at or near "%s" of jsonpath input`, message, near))
	}
}

func (l *lexer) take(kind tokenKind, length int) {
	l.kind, l.text, l.near, l.rest = kind, l.rest[:length], l.rest[:length], l.rest[length:]
}

func wordLength(s string) int {
	if end := strings.IndexAny(s, wordEnds); end >= 0 {
		return end
	}
	return len(s)
}

func (l *lexer) next() {
	l.skipBlanks()
	switch s := l.rest; {
	case s == "":
		l.take(endOfInput, 0)
	case s[0] == '"':
		l.scanQuoted(quoted, s[1:])
	case strings.HasPrefix(s, `$"`):
		l.scanQuoted(variable, s[2:])
	case s[0] == '$' && wordLength(s[1:]) > 0:
		l.take(variable, 1+wordLength(s[1:]))
		l.text = l.text[1:]
	case l.scanNumber():
	case strings.IndexByte(specials, s[0]) < 0:
		l.scanWord()
	case len(s) > 1 && strings.Contains(" && || ** <= == <> != >= ", " "+s[:2]+" "):
		l.take(symbol, 2)
	default:
		l.take(symbol, 1)
	}
}

func (l *lexer) skipBlanks() {
	for {
		l.rest = strings.TrimLeft(l.rest, blanks)
		comment, found := strings.CutPrefix(l.rest, "/*")
		if !found {
			return
		}
		if _, l.rest, found = strings.Cut(comment, "*/"); !found {
			l.failNear("unexpected end of comment", "")
		}
	}
}

// scanNumber takes a number, unless the input is better read as a word.
func (l *lexer) scanNumber() bool {
	number := numberPattern.FindString(l.rest)
	if number == "" {
		return false
	}
	prefixed, length := strings.ContainsAny(number, "xXoObB"), len(number)
	junk := wordLength(l.rest[length:]) > 0
	switch {
	case strings.HasSuffix(number, "+") || strings.HasSuffix(number, "-"):
		l.failNear("invalid numeric literal", number)
	case junk && (prefixed || wordLength(l.rest) > length+1):
		return false
	case junk:
		_, size := utf8.DecodeRuneInString(l.rest[length:])
		l.failNear("trailing junk after numeric literal", l.rest[:length+size])
	case !prefixed && strings.ContainsAny(number, ".eE"):
		l.take(fraction, length)
	default:
		l.take(integer, length)
	}
	return true
}

func (l *lexer) scanWord() {
	var text []byte
	for l.kind = word; ; text = l.scanEscape(text) {
		length := wordLength(l.rest)
		text, l.rest = append(text, l.rest[:length]...), l.rest[length:]
		if !strings.HasPrefix(l.rest, `\`) {
			break
		}
	}
	l.text, l.near = string(text), l.rest[:len(l.rest)-len(strings.TrimLeft(l.rest, blanks))]
}

func (l *lexer) scanQuoted(kind tokenKind, body string) {
	var text []byte
	for l.kind, l.rest = kind, body; l.err == nil; text = l.scanEscape(text) {
		end := strings.IndexAny(l.rest, `\"`)
		if end < 0 {
			l.failNear("unterminated quoted string", "")
			return
		}
		if text, l.rest = append(text, l.rest[:end]...), l.rest[end:]; l.rest[0] == '"' {
			l.text, l.near, l.rest = string(text), `"`, l.rest[1:]
			return
		}
	}
}

// scanEscape appends the character for which the next escape stands.
func (l *lexer) scanEscape(text []byte) []byte {
	if len(l.rest) == 1 || l.rest[1] == '\n' {
		l.failNear("unexpected end after backslash", `\`)
		return text
	}
	c := l.rest[1]
	switch c {
	case 'u':
		return l.appendCodePoint(text, l.scanCodePoint())
	case 'x':
		escape := hexEscape.FindString(l.rest)
		if l.rest = l.rest[len(escape):]; len(escape) < len(`\x00`) {
			l.failNear("invalid hexadecimal character sequence", escape)
		}
		return l.appendCodePoint(text, parseHex(escape[2:]))
	}
	if i := strings.IndexByte("bfnrtv", c); i >= 0 {
		c = "\b\f\n\r\t\v"[i]
	}
	l.rest = l.rest[2:]
	return append(text, c)
}

func parseHex(digits string) rune {
	value, _ := strconv.ParseUint(strings.Trim(digits, "{}"), 16, 32)
	return rune(value)
}

func (l *lexer) scanCodeUnit() rune {
	escape := unicodeEscape.FindString(l.rest)
	if escape == "" {
		l.failNear("invalid Unicode escape sequence", partialUnicodeEscape.FindString(l.rest))
		return 0
	}
	l.rest = l.rest[len(escape):]
	return parseHex(escape[2:])
}

func (l *lexer) scanCodePoint() rune {
	const firstLowSurrogate = 0xdc00
	r := l.scanCodeUnit()
	if !utf16.IsSurrogate(r) {
		return r
	}
	detail := "Unicode low surrogate must follow a high surrogate."
	if r < firstLowSurrogate && strings.HasPrefix(l.rest, `\u`) {
		if low := l.scanCodeUnit(); utf16.IsSurrogate(low) && low >= firstLowSurrogate {
			return utf16.DecodeRune(r, low)
		} else if utf16.IsSurrogate(low) {
			detail = "Unicode high surrogate must not follow a high surrogate."
		}
	}
	l.fail(pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type jsonpath").WithDetail("%s", detail))
	return 0
}

func (l *lexer) appendCodePoint(text []byte, r rune) []byte {
	switch {
	case r == 0:
		l.fail(pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").WithDetail(`\u0000 cannot be converted to text.`))
	case r > utf8.MaxRune:
		l.fail(pgerr.New(pgerr.SyntaxError, "invalid Unicode code point"))
	}
	return utf8.AppendRune(text, r)
}
