package regex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/ctype"
)

// charSet is the characters that one atom matches.
type charSet struct {
	chars   []rune
	classes []func(rune) bool
	negated bool
}

func (s *charSet) contains(r rune) bool {
	in := slices.Contains(s.chars, r) || slices.ContainsFunc(s.classes, func(class func(rune) bool) bool { return class(r) })
	return in != s.negated
}

func (s *charSet) addChar(r rune, ignoreCase bool) {
	if ignoreCase {
		s.chars = append(s.chars, unicode.ToLower(r), unicode.ToUpper(r))
	} else {
		s.chars = append(s.chars, r)
	}
}

func setOf(r rune, ignoreCase bool) *charSet {
	set := &charSet{}
	set.addChar(r, ignoreCase)
	return set
}

// asciiSets holds the results of setOf that all patterns share.
var asciiSets = func() (sets [2][utf8.RuneSelf]*charSet) {
	for r := range rune(utf8.RuneSelf) {
		sets[0][r], sets[1][r] = setOf(r, false), setOf(r, true)
	}
	return sets
}()

// addRange adds lo to hi and, ignoring case, the upper and lower case of each.
func (s *charSet) addRange(lo, hi rune, ignoreCase bool) {
	s.classes = append(s.classes, func(r rune) bool {
		for other := unicode.SimpleFold(r); ignoreCase && other != r; other = unicode.SimpleFold(other) {
			if lo <= other && other <= hi && (unicode.ToLower(other) == r || unicode.ToUpper(other) == r) {
				return true
			}
		}
		return lo <= r && r <= hi
	})
}

func isWord(r rune) bool { return r == '_' || ctype.IsAlnum(r) }

var namedClasses = map[string]func(rune) bool{
	"alnum": ctype.IsAlnum, "alpha": ctype.IsAlpha, "cntrl": unicode.IsControl, "digit": ctype.IsDigit[rune],
	"graph": ctype.IsGraph, "lower": ctype.IsLower, "print": ctype.IsPrint, "punct": ctype.IsPunct,
	"space": ctype.IsSpace, "upper": ctype.IsUpper, "word": isWord,
	"ascii":  func(r rune) bool { return r <= unicode.MaxASCII },
	"blank":  func(r rune) bool { return r == ' ' || r == '\t' },
	"xdigit": func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) },
}

// characterNames holds POSIX's names for runs of characters, each from the first of the run.
var characterNames = map[rune]string{
	0: `NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab FF/form-feed
		CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS IS3/GS IS2/RS IS1/US
		space exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe
		left-parenthesis right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop
		slash/solidus zero one two three four five six seven eight nine colon semicolon less-than-sign
		equals-sign greater-than-sign question-mark commercial-at`,
	'[': `left-square-bracket backslash/reverse-solidus right-square-bracket circumflex/circumflex-accent
		underscore/low-line grave-accent`,
	'{': `left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL`,
}

func (p *parser) negated(set *charSet) *charSet {
	if set.negated = true; p.StopAtLines {
		set.addChar('\n', false)
	}
	return set
}

// parseBrackets reads what follows an opening bracket.
func (p *parser) parseBrackets() *charSet {
	set, negate := &charSet{}, p.take("^")
	for first := true; p.err == nil && (first || !p.take("]")); first = false {
		if p.count(); !first && p.seesRange() {
			p.fail(badRange)
		}
		p.parseBracketItem(set)
	}
	if negate {
		return p.negated(set)
	}
	return set
}

func (p *parser) seesRange() bool { return p.sees("-") && !p.sees("-]") }

func (p *parser) parseBracketItem(set *charSet) {
	if class := p.parseClass(); class != nil {
		set.classes = append(set.classes, class)
		return
	}
	if p.take("[=") {
		set.addChar(p.parseElement("=]"), p.IgnoreCase)
		return
	}
	lo := p.parseEndpoint()
	if !p.seesRange() {
		set.addChar(lo, p.IgnoreCase)
		return
	}
	if p.read(); p.sees("[=") || p.sees("[:") || p.parseClass() != nil {
		p.fail(badRange)
	}
	hi := p.parseEndpoint()
	if p.rest == "" {
		p.fail(badBrackets)
	} else if lo > hi {
		p.fail(badRange)
	}
	set.addRange(lo, hi, p.IgnoreCase)
}

// parseClass reads a named or escaped class, or returns nil if none follows.
func (p *parser) parseClass() func(rune) bool {
	if p.Syntax == Advanced && len(p.rest) > 1 && p.rest[0] == '\\' && classEscapes[rune(p.rest[1])] != nil {
		p.read()
		return classEscapes[p.read()]
	}
	if !p.take("[:") {
		return nil
	}
	name := p.parseName(":]")
	if p.IgnoreCase && (name == "lower" || name == "upper") {
		name = "alpha"
	}
	if namedClasses[name] == nil {
		p.fail("invalid character class")
	}
	return namedClasses[name]
}

func (p *parser) parseEndpoint() rune {
	switch {
	case p.rest == "":
		p.fail(badBrackets)
	case p.take("[."):
		return p.parseElement(".]")
	case p.Syntax == Advanced && p.take(`\`):
		if _, isGroup := p.takeGroupNumber(); isGroup {
			p.fail(badEscape)
		}
		return p.parseCharacterEscape()
	}
	return p.read()
}

func (p *parser) parseName(closing string) (name string) {
	if name, p.rest, _ = strings.Cut(p.rest, closing); p.rest == "" {
		p.fail(badBrackets)
	}
	return name
}

// parseElement reads a collating element: one character, or the name of one.
func (p *parser) parseElement(closing string) rune {
	name := p.parseName(closing)
	if utf8.RuneCountInString(name) == 1 {
		return firstRune(name)
	}
	for first, run := range characterNames {
		for i, names := range strings.Fields(run) {
			if slices.Contains(strings.Split(names, "/"), name) {
				return first + rune(i)
			}
		}
	}
	p.fail("invalid collating element")
	return 0
}
