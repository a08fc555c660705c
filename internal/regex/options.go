package regex

import (
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
)

// Options say how a pattern is read. The zero value is PostgreSQL's default.
type Options struct {
	Syntax       Syntax
	IgnoreCase   bool
	Expanded     bool // white space and comments from # to the end of the line mean nothing
	StopAtLines  bool // neither . nor a negated bracket expression matches a newline
	AnchorToLine bool // ^ and $ match beside a newline too
}

// Syntax is a flavour of pattern.
type Syntax uint8

// The flavours.
const (
	Advanced Syntax = iota
	Extended
	Basic
	Literal
)

// Set applies one of PostgreSQL's option letters, and reports whether it is one.
func (o *Options) Set(letter rune) bool {
	switch letter {
	case 'b':
		o.Syntax = Basic
	case 'e':
		o.Syntax = Extended
	case 'q':
		o.Syntax = Literal
	case 'c', 'i':
		o.IgnoreCase = letter == 'i'
	case 't', 'x':
		o.Expanded = letter == 'x'
	case 'm', 'n', 'p', 's', 'w':
		o.StopAtLines, o.AnchorToLine = letter != 's' && letter != 'w', letter != 's' && letter != 'p'
	default:
		return false
	}
	return true
}

// parseOptions reads the director, such as ***=, and the options, such as (?i), that may open a pattern.
func (p *parser) parseOptions() {
	if p.Syntax == Literal {
		if p.Expanded || p.StopAtLines || p.AnchorToLine {
			p.fail("invalid argument to regex function")
		}
		return
	}
	switch {
	case p.take("***="):
		p.Syntax = Literal
	case p.take("***:"):
		p.Syntax = Advanced
	case p.take("***?"):
		p.fail("invalid regexp (reg version 0.8)")
	case len(p.rest) > 3 && p.take("***"):
		p.fail(badQuantifier)
	}
	if letters, ok := strings.CutPrefix(p.rest, "(?"); ok && p.Syntax == Advanced && ctype.IsAlpha(firstRune(letters)) {
		for p.rest = letters; p.err == nil && !p.take(")"); {
			if !p.Set(p.read()) {
				p.fail("invalid embedded option")
			}
		}
	}
}
