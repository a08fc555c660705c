package token

import (
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/ctype"
)

// makeup is the set of the classes of character in a word.
type makeup uint8

const (
	asciiLetters makeup = 1 << iota
	otherLetters
	digits
)

func (m makeup) choose(ascii, alphabetic, mixed Kind) Kind {
	switch {
	case m&digits != 0:
		return mixed
	case m&otherLetters != 0:
		return alphabetic
	}
	return ascii
}

// run reads letters, digits and, after the first, marks.
func (s *scanner) run(start int) (m makeup, end int) {
	for end = start; ; {
		c, size := s.at(end), 1
		switch {
		case isLetter(c):
			m |= asciiLetters
		case ctype.IsDigit(c):
			m |= digits
		case c < utf8.RuneSelf:
			return m, end
		default:
			var r rune
			if r, size = s.runeAt(end); !ctype.IsAlpha(r) && (end == start || !isMark(r)) {
				return m, end
			}
			m |= otherLetters
		}
		end += size
	}
}

// wordlike reads a token that starts with a letter or digit.
func (s *scanner) wordlike(start int) (Kind, int) {
	m, end := s.run(start)
	if whole := s.skip(start, ctype.IsDigit); whole > start && s.exponent(whole) > 0 {
		return Scientific, s.exponent(whole)
	}
	kind, next := m.choose(ASCIIWord, Word, NumWord), s.at(end)
	if next != ' ' || m&otherLetters != 0 {
		if kind, end := s.address(start); end > 0 {
			return kind, end
		}
	}
	longer, longerEnd := File, 0
	switch {
	case next == '/' && kind != Word:
		longerEnd = s.path(end + 1)
	case m == digits:
	case next == '-':
		longer, longerEnd = s.hyphenated(m, end)
	case next == '.' && kind != Word && startsFileName(s.at(end+1)):
		longerEnd = s.path(end)
	case next == '@' && kind == NumWord:
		longer, longerEnd = Email, s.mailHost(end+1)
	case kind == ASCIIWord && strings.HasPrefix(s.text[end:], "://"):
		longer, longerEnd = Protocol, end+len("://")
	}
	switch {
	case longerEnd > 0:
		return longer, longerEnd
	case m == digits:
		return s.number(start, Unsigned)
	}
	return kind, end
}

// hyphenated reads the parts that follow a first one of makeup m. A number is no part.
func (s *scanner) hyphenated(m makeup, hyphen int) (kind Kind, end int) {
	for s.at(hyphen) == '-' {
		part, partEnd := s.run(hyphen + 1)
		if part&^digits == 0 {
			break
		}
		m, hyphen, end = m|part, partEnd, partEnd
	}
	return m.choose(ASCIIHyphenated, Hyphenated, NumHyphenated), end
}

// parts yields the parts of a hyphenated word, and the hyphen before a number that follows it.
func (s *scanner) parts(start int, yield func(Kind, string) bool) (end int, more bool) {
	for {
		m, end := s.run(start)
		if m&^digits == 0 {
			return start, true
		}
		if !yield(m.choose(ASCIIPart, Part, NumPart), s.text[start:end]) {
			return end, false
		}
		if s.at(end) != '-' {
			return end, true
		}
		if r, _ := s.runeAt(end + 1); !ctype.IsAlnum(r) && !isMark(r) {
			return end, true
		}
		if start = end + 1; !yield(Blank, "-") {
			return start, false
		}
	}
}

// number reads from the first digit of a number, which is of the given kind if it is whole.
func (s *scanner) number(start int, kind Kind) (Kind, int) {
	end := s.skip(start, ctype.IsDigit)
	for points := 0; s.at(end) == '.' && ctype.IsDigit(s.at(end+1)); points++ {
		if kind, end = Decimal, s.skip(end+1, ctype.IsDigit); points > 0 {
			kind = Version
		}
	}
	if kind != Version && s.exponent(end) > 0 {
		return Scientific, s.exponent(end)
	}
	return kind, end
}

func (s *scanner) exponent(i int) int {
	if s.at(i)|0x20 != 'e' {
		return 0
	}
	if i++; s.at(i) == '+' || s.at(i) == '-' {
		i++
	}
	if !ctype.IsDigit(s.at(i)) {
		return 0
	}
	return s.skip(i, ctype.IsDigit)
}
