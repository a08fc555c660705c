// Package like matches LIKE patterns.
//
// A pattern is cut at each % into segments of fixed length. The first and last are tied to the ends
// of the text, and each of the others takes its leftmost place, so matching never backs up.
//
// Invariant: matching neither recurses nor allocates. Its time is at worst the product of the two
// lengths, and it can be interrupted.
package like

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Unit is what an underscore matches.
type Unit bool

// The units.
const (
	Characters Unit = false
	Bytes      Unit = true
)

// maxParts bounds the segments and pieces of a pattern.
const maxParts = 1 << 20

// Pattern is a compiled pattern. One is set again and again, so that a pattern for each row takes no memory.
type Pattern struct {
	segments    []segment // at least one
	unit        Unit
	dangling    bool // the pattern ends with the escape character
	interrupted func() error

	suffix string // with which every match ends
	infix  string // set if the pattern is %infix%
}

// segment is what stands between two percent signs.
type segment struct {
	pieces []piece
	length int // in units
}

// piece is some underscores and the literal that follows them.
type piece struct {
	skip    int
	literal string
}

// New returns a pattern that must be Set before use. A long match stops with the error that
// interrupted returns.
func New(unit Unit, interrupted func() error) *Pattern {
	return &Pattern{unit: unit, interrupted: interrupted}
}

// Set reads a pattern whose escape character is the backslash.
func (p *Pattern) Set(pattern string) error {
	p.segments, p.dangling, p.suffix, p.infix = p.segments[:0], false, "", ""
	last := p.addSegment()
	for parts := 0; pattern != ""; parts++ {
		if parts == maxParts {
			return pgerr.New(pgerr.ProgramLimitExceeded, "LIKE pattern has too many wildcards")
		}
		if pattern[0] == '%' {
			last, pattern = p.addSegment(), strings.TrimLeft(pattern, "%")
		} else {
			pattern = p.addPiece(last, pattern)
		}
	}
	if !p.dangling {
		p.findShortcuts()
	}
	return nil
}

// addSegment returns a new last segment, in the memory of an earlier pattern's.
func (p *Pattern) addSegment() *segment {
	n := len(p.segments)
	p.segments = slices.Grow(p.segments, 1)[:n+1]
	s := &p.segments[n]
	s.pieces, s.length = s.pieces[:0], 0
	return s
}

// findShortcuts sets suffix or infix, which settle most texts without a walk of the segments.
func (p *Pattern) findShortcuts() {
	first, last := p.segments[0].pieces, p.segments[len(p.segments)-1].pieces
	if len(last) > 0 {
		p.suffix = last[len(last)-1].literal
	} else if len(first) == 0 && len(p.segments) == 3 {
		if inner := p.segments[1].pieces; len(inner) == 1 && inner[0].skip == 0 {
			p.infix = inner[0].literal
		}
	}
}

// addPiece reads one piece and returns the rest of the pattern.
func (p *Pattern) addPiece(s *segment, pattern string) string {
	rest := strings.TrimLeft(pattern, "_")
	skip := len(pattern) - len(rest)
	literal, rest := cutLiteral(rest)
	s.pieces = append(s.pieces, piece{skip, literal})
	if s.length += skip; p.unit == Bytes {
		s.length += len(literal)
	} else {
		s.length += utf8.RuneCountInString(literal)
	}
	if rest == `\` {
		// The fault is reported only for a text that gets as far as it.
		if p.dangling = true; len(p.segments) > 1 && skip > 0 && skip == s.length {
			return "%"
		}
		return "_%"
	}
	return rest
}

// Start returns the text with which every match of a pattern starts.
func Start(pattern string) string {
	literal, _ := cutLiteral(pattern)
	return literal
}

// cutLiteral reads up to a wildcard or a last, lone backslash. It copies only if there is something to unescape.
func cutLiteral(pattern string) (literal, rest string) {
	var unescaped []byte
	start, end := 0, 0
	for ; end < len(pattern); end++ {
		if !isSpecial[pattern[end]] {
			continue
		}
		if pattern[end] != '\\' || end == len(pattern)-1 {
			break
		}
		unescaped = append(unescaped, pattern[start:end]...)
		end++
		start = end
	}
	if start == 0 {
		return pattern[:end], pattern[end:]
	}
	return string(unescaped) + pattern[start:end], pattern[end:]
}

var isSpecial = [256]bool{'%': true, '_': true, '\\': true}

// Match reports whether the whole text matches.
func (p *Pattern) Match(text string) (bool, error) {
	switch {
	case p.infix != "":
		return strings.Contains(text, p.infix), nil
	case !strings.HasSuffix(text, p.suffix):
		return false, nil
	}
	text, ok := p.cut(p.segments[0].pieces, text)
	last := len(p.segments) - 1
	if !ok || last == 0 {
		return ok && text == "", nil
	}
	for _, s := range p.segments[1:last] {
		var err error
		if text, ok, err = p.find(s.pieces, text); !ok {
			return false, err
		}
	}
	if p.dangling {
		return false, pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
	}
	return p.endsWith(&p.segments[last], text), nil
}

// cut returns what follows the pieces, if text starts with them.
func (p *Pattern) cut(pieces []piece, text string) (rest string, ok bool) {
	for _, piece := range pieces {
		if text, ok = p.skip(text, piece.skip); !ok {
			return "", false
		}
		if text, ok = strings.CutPrefix(text, piece.literal); !ok {
			return "", false
		}
	}
	return text, true
}

// skip returns what follows n units, if text has as many.
func (p *Pattern) skip(text string, n int) (rest string, ok bool) {
	for ; n > 0 && text != ""; n-- {
		size := 1
		if text[0] >= utf8.RuneSelf && p.unit == Characters {
			_, size = utf8.DecodeRuneInString(text)
		}
		text = text[size:]
	}
	return text, n == 0
}

// find returns what follows the first place at which the pieces match.
func (p *Pattern) find(pieces []piece, text string) (rest string, ok bool, err error) {
	const pollInterval = 1024
	first := pieces[0]
	text, ok = p.skip(text, first.skip)
	for tries := 1; ok; tries++ {
		i := strings.Index(text, first.literal)
		if i < 0 {
			break
		}
		if rest, ok = p.cut(pieces[1:], text[i+len(first.literal):]); ok {
			return rest, true, nil
		}
		if tries%pollInterval == 0 {
			if err = p.interrupted(); err != nil {
				break
			}
		}
		text, ok = p.skip(text[i:], 1)
	}
	return "", false, err
}

func (p *Pattern) endsWith(s *segment, text string) bool {
	start := len(text)
	for n := s.length; n > 0; {
		if start--; start < 0 {
			return false
		}
		if p.unit == Bytes || utf8.RuneStart(text[start]) {
			n--
		}
	}
	_, ok := p.cut(s.pieces, text[start:])
	return ok
}
