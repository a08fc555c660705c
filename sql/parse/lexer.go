package parse

import (
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
)

// lexer splits text where PostgreSQL's scanner would, as far as nesting depends on it. Unlike the
// library's scanner it allocates nothing, and it passes over a literal at the speed of a search.
type lexer struct {
	text string
	at   int

	inComment bool // the text has ended within one
}

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	valueToken // a literal, parameter or quoted name
	operatorToken
	punctuationToken
)

const operatorCharacters = "+-*/<>=~!@#%^&|`?:"

func (l *lexer) next() (tokenKind, string) {
	l.skipBlanks()
	if l.at == len(l.text) {
		return endToken, ""
	}
	start := l.at
	kind := l.skipToken()
	return kind, l.text[start:l.at]
}

func (l *lexer) skipToken() tokenKind {
	c := l.text[l.at]
	l.at++
	switch {
	case c == '\'' || c == '"':
		l.skipPast(l.text[l.at-1 : l.at]) // a doubled quote starts another token, which does no harm
	case c|0x20 == 'e' && l.accept("'"):
		l.skipEscapedString()
	case c == '$':
		l.skipDollar()
	case ctype.IsDigit(c):
		l.skipWhile(func(c byte) bool { return ctype.IsDigit(c) || c == '_' })
		l.accept(".")
	case isLetter(c):
		l.skipWhile(func(c byte) bool { return isLetter(c) || ctype.IsDigit(c) || c == '$' })
		return wordToken
	case strings.IndexByte(operatorCharacters, c) >= 0:
		// Signs may each be an operator, and they and the slash may start a comment.
		l.skipWhile(func(c byte) bool { return strings.IndexByte("<>=~!@#%^&|`?:", c) >= 0 })
		return operatorToken
	default:
		return punctuationToken
	}
	return valueToken
}

func (l *lexer) skipBlanks() {
	for l.skipSpacesAndLineComments(); l.accept("/*"); l.skipSpacesAndLineComments() {
		for open := 1; open > 0 && !l.inComment; {
			switch {
			case l.at == len(l.text):
				l.inComment = true
			case l.accept("/*"):
				open++
			case l.accept("*/"):
				open--
			default:
				l.at++
			}
		}
	}
}

func (l *lexer) skipSpacesAndLineComments() {
	for l.skipWhile(ctype.IsASCIISpace); l.accept("--"); l.skipWhile(ctype.IsASCIISpace) {
		l.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
	}
}

// skipEscapedString also skips the quoted parts that continue the string, since backslashes keep
// their meaning there.
func (l *lexer) skipEscapedString() {
	for {
		i := strings.IndexAny(l.text[l.at:], `\'`)
		if i < 0 {
			l.at = len(l.text)
			return
		}
		if l.at += i + 1; l.text[l.at-1] == '\\' {
			l.at = min(l.at+1, len(l.text))
			continue
		}
		if l.skipSpacesAndLineComments(); !l.accept("'") {
			return
		}
	}
}

func (l *lexer) skipDollar() {
	start := l.at - 1
	if l.skipWhile(ctype.IsDigit); l.at > start+1 {
		return
	}
	l.skipWhile(func(c byte) bool { return isLetter(c) || ctype.IsDigit(c) })
	if l.accept("$") {
		l.skipPast(l.text[start:l.at])
	}
}

// skipQuoted passes a plain string, or the rest of one, whose quotes may be doubled.
func (l *lexer) skipQuoted() {
	for l.accept("'") {
		l.skipPast("'")
	}
}

// unquoted returns the text that a plain string stands for.
func unquoted(literal string) string {
	return strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")
}

func (l *lexer) skipPast(delimiter string) {
	_, rest, _ := strings.Cut(l.text[l.at:], delimiter)
	l.at = len(l.text) - len(rest)
}

func (l *lexer) skipWhile(match func(byte) bool) {
	for l.at < len(l.text) && match(l.text[l.at]) {
		l.at++
	}
}

func (l *lexer) accept(prefix string) bool {
	found := strings.HasPrefix(l.text[l.at:], prefix)
	if found {
		l.at += len(prefix)
	}
	return found
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
