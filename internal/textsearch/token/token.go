// Package token splits text as PostgreSQL's default text search parser does.
//
// Invariant: the tokens spell the text in order, except that a compound one, a URL or hyphenated word,
// is followed by its parts.
package token

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/ctype"
)

// Kind is the type of a token, numbered as by ts_token_type.
type Kind uint8

// The kinds of token.
const (
	ASCIIWord Kind = iota + 1
	Word
	NumWord
	Email
	URL
	Host
	Scientific
	Version
	NumPart
	Part
	ASCIIPart
	Blank
	Tag
	Protocol
	NumHyphenated
	ASCIIHyphenated
	Hyphenated
	URLPath
	File
	Decimal
	Signed
	Unsigned
	Entity
)

// Names holds the alias and description of each Kind.
var Names = [...]struct{ Alias, Description string }{
	ASCIIWord:       {"asciiword", "Word, all ASCII"},
	Word:            {"word", "Word, all letters"},
	NumWord:         {"numword", "Word, letters and digits"},
	Email:           {"email", "Email address"},
	URL:             {"url", "URL"},
	Host:            {"host", "Host"},
	Scientific:      {"sfloat", "Scientific notation"},
	Version:         {"version", "Version number"},
	NumPart:         {"hword_numpart", "Hyphenated word part, letters and digits"},
	Part:            {"hword_part", "Hyphenated word part, all letters"},
	ASCIIPart:       {"hword_asciipart", "Hyphenated word part, all ASCII"},
	Blank:           {"blank", "Space symbols"},
	Tag:             {"tag", "XML tag"},
	Protocol:        {"protocol", "Protocol head"},
	NumHyphenated:   {"numhword", "Hyphenated word, letters and digits"},
	ASCIIHyphenated: {"asciihword", "Hyphenated word, all ASCII"},
	Hyphenated:      {"hword", "Hyphenated word, all letters"},
	URLPath:         {"url_path", "URL path"},
	File:            {"file", "File or path name"},
	Decimal:         {"float", "Decimal notation"},
	Signed:          {"int", "Signed integer"},
	Unsigned:        {"uint", "Unsigned integer"},
	Entity:          {"entity", "XML entity"},
}

// IsCompound reports whether the token's parts follow it.
func (k Kind) IsCompound() bool {
	return k == URL || k == NumHyphenated || k == ASCIIHyphenated || k == Hyphenated
}

// IsIndexed reports whether the token takes up a position in a document.
func (k Kind) IsIndexed() bool { return k != Blank && k != Tag && k != Protocol && k != Entity }

// IsNumber reports whether the token is made of numerals.
func (k Kind) IsNumber() bool {
	return k == Scientific || k == Version || k == Decimal || k == Signed || k == Unsigned
}

// IsAlphabetic reports whether the token is a word of a language.
func (k Kind) IsAlphabetic() bool {
	return k == ASCIIWord || k == Word || k == ASCIIPart || k == Part || k == ASCIIHyphenated || k == Hyphenated
}

// All yields the tokens of a text.
func All(text string) iter.Seq2[Kind, string] {
	return func(yield func(Kind, string) bool) {
		s := scanner{text: text}
		for start := 0; start < len(text); {
			kind, end := s.token(start)
			more := yield(kind, text[start:end])
			switch {
			case more && kind == URL:
				slash := start + strings.IndexByte(text[start:end], '/')
				more = yield(Host, text[start:slash]) && yield(URLPath, text[slash:end])
			case more && kind.IsCompound():
				end, more = s.parts(start, yield)
			}
			if start = end; !more {
				return
			}
		}
	}
}

// scanner's methods take the offset at which something may start, and return where it ends, or 0.
type scanner struct {
	text     string
	inScript bool // within <script> or <style>, where all but tags is blank
	nesting  int  // of e-mail addresses being tried
	// No host name starts before this offset. Knowing so keeps a_b_c_… linear.
	hostless int
}

// at returns 0 beyond the end of the text.
func (s *scanner) at(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) runeAt(i int) (rune, int) { return utf8.DecodeRuneInString(s.text[i:]) }

func (s *scanner) skip(i int, class func(byte) bool) int {
	for class(s.at(i)) {
		i++
	}
	return i
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isAlnum(c byte) bool  { return isLetter(c) || ctype.IsDigit(c) }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// isMark reports whether r may continue a word, though it is no letter.
func isMark(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.Cf) }

func (s *scanner) token(start int) (kind Kind, end int) {
	switch r, _ := s.runeAt(start); {
	case r == '<':
		kind, end = Tag, s.tag(start)
	case s.inScript:
	case ctype.IsAlnum(r):
		return s.wordlike(start)
	case (r == '-' || r == '+') && ctype.IsDigit(s.at(start+1)):
		if kind, end = s.number(start+1, Signed); kind == Version {
			return Blank, start + 1
		}
	case r == '&':
		kind, end = Entity, s.entity(start)
	case r == '/':
		kind, end = File, s.path(start+1)
	case r == '~' || r == '.' && !startsFileName(s.at(start+1)):
		kind, end = File, s.path(start)
	}
	if end == 0 {
		return Blank, s.blank(start)
	}
	return kind, end
}

func (s *scanner) blank(start int) int {
	for i, r := range s.text[start:] {
		if i > 0 && (r == '<' || !s.inScript && (ctype.IsAlnum(r) || r == '-' || r == '+' || r == '&' || r == '/')) {
			return start + i
		}
	}
	return len(s.text)
}
