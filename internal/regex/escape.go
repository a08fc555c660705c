package regex

import (
	"math"
	"strings"
	"unicode"

	"github.com/pgflat/pgflat/internal/ctype"
)

var (
	constraintEscapes = map[rune]*constraint{
		'A': textStart, 'Z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': wordBoundary, 'Y': notWordBoundary,
	}
	classEscapes = map[rune]func(rune) bool{
		'd': ctype.IsDigit[rune], 's': ctype.IsSpace, 'w': isWord,
		'D': not(ctype.IsDigit[rune]), 'S': not(ctype.IsSpace), 'W': not(isWord),
	}
	characterEscapes = map[rune]rune{
		'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	}
)

func not(class func(rune) bool) func(rune) bool { return func(r rune) bool { return !class(r) } }

// parseEscape reads what follows a backslash outside brackets, and any quantifier.
func (p *parser) parseEscape() *node {
	letter := firstRune(p.rest)
	if check, ok := constraintEscapes[letter]; ok {
		p.read()
		return asserting(check)
	}
	if class, ok := classEscapes[letter]; ok {
		p.read()
		return p.quantified(matching(&charSet{classes: []func(rune) bool{class}}))
	}
	if group, ok := p.takeGroupNumber(); ok {
		return p.parseBackReference(group)
	}
	return p.quantified(p.literal(p.parseCharacterEscape()))
}

// takeGroupNumber reads digits that refer to a group. Several digits that name none are octal.
func (p *parser) takeGroupNumber() (int, bool) {
	digits := p.leading("0123456789", math.MaxUint8)
	group := int(int32(numberOf(digits, 10)))
	if group <= 0 || digits[0] == '0' || len(digits) > 1 && group > len(p.groups) {
		return 0, false
	}
	return group, p.take(digits)
}

// leading returns at most limit of the next characters, as long as they are among chars.
func (p *parser) leading(chars string, limit int) string {
	head := p.rest[:min(limit, len(p.rest))]
	return head[:len(head)-len(strings.TrimLeft(head, chars))]
}

func (p *parser) parseCharacterEscape() rune {
	if digits := p.leading("01234567", 3); digits != "" {
		if len(digits) == 3 && digits[0] > '3' {
			digits = digits[:2]
		}
		return p.takeCode(digits, 8)
	}
	if p.rest == "" {
		p.fail(badEscape)
	}
	letter := p.read()
	switch r, ok := characterEscapes[letter]; {
	case ok:
		return r
	case letter == 'c' && p.rest != "":
		return p.read() & 0x1f
	case letter == 'u':
		return p.parseHexCode(4, 4)
	case letter == 'U':
		return p.parseHexCode(8, 8)
	case letter == 'x':
		return p.parseHexCode(1, math.MaxUint8)
	case letter <= unicode.MaxASCII && ctype.IsAlnum(letter):
		p.fail(badEscape)
	}
	return letter
}

func (p *parser) parseHexCode(fewest, most int) rune {
	digits := p.leading("0123456789abcdefABCDEF", most)
	if len(digits) < fewest {
		p.fail(badEscape)
	}
	return p.takeCode(digits, 16)
}

// numberOf keeps only the low 32 bits, as PostgreSQL does.
func numberOf(digits string, base uint32) (n uint32) {
	for _, digit := range strings.ToLower(digits) {
		n = n*base + uint32(strings.IndexRune("0123456789abcdef", digit))
	}
	return n
}

func (p *parser) takeCode(digits string, base uint32) rune {
	code := numberOf(digits, base)
	if code >= math.MaxInt32 {
		p.fail(badEscape)
		return 0
	}
	p.take(digits)
	return rune(code)
}
