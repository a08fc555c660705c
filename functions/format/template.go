package format

import (
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// maxTemplateBytes bounds the memory of a compiled template.
const maxTemplateBytes = 1 << 20

const spaces = " \t\n\r\v\f"

func checkTemplateSize(template string) error {
	if len(template) > maxTemplateBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "format template is too long")
	}
	return nil
}

// cutLiteral takes one character, or a run in double quotes, from a template that is not empty.
func cutLiteral(template string) (literal, rest string, quoted bool) {
	if template[0] != '"' {
		if strings.HasPrefix(template, `\"`) {
			template = template[1:]
		}
		literal, rest = cutCharacter(template)
		return literal, rest, false
	}
	var text []byte
	for rest = template[1:]; rest != "" && rest[0] != '"'; rest = rest[1:] {
		if rest[0] == '\\' && len(rest) > 1 {
			rest = rest[1:]
		}
		text = append(text, rest[0])
	}
	return string(text), strings.TrimPrefix(rest, `"`), true
}

func cutCharacter(s string) (character, rest string) {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size], s[size:]
}

// cutAny removes the first of the prefixes with which s begins.
func cutAny(s string, prefixes ...string) (prefix, rest string) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			return prefix, rest
		}
	}
	return "", s
}

// startsWithAny is for a set of a few bytes, which an inlined loop searches sooner than a call does.
func startsWithAny(s, set string) bool {
	for i := 0; s != "" && i < len(set); i++ {
		if set[i] == s[0] {
			return true
		}
	}
	return false
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

// letterCase is how a pattern was spelled, which its output follows.
type letterCase uint8

const (
	upperCase letterCase = iota
	lowerCase
	unchangedCase
)

func (c letterCase) append(dst []byte, word string) []byte {
	for _, b := range []byte(word) {
		switch {
		case c == upperCase && 'a' <= b && b <= 'z':
			b -= 'a' - 'A'
		case c == lowerCase && 'A' <= b && b <= 'Z':
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}

func caseOf(spelling string) letterCase {
	switch spelling {
	case strings.ToUpper(spelling):
		return upperCase
	case strings.ToLower(spelling):
		return lowerCase
	}
	return unchangedCase
}

func appendSpaces(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, ' ')
	}
	return dst
}

// ordinalSuffix returns what follows a number that ends in a digit, as in 21st.
func ordinalSuffix(number []byte) string {
	last := len(number) - 1
	if digit := number[last]; '1' <= digit && digit <= '3' && (last == 0 || number[last-1] != '1') {
		return [...]string{"st", "nd", "rd"}[digit-'1']
	}
	return "th"
}
