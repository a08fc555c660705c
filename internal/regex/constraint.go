package regex

import "unicode/utf8"

// constraint is a condition on a position in the text: on the characters around it or, with an
// operand, a lookaround.
type constraint struct {
	between         [neighbours][neighbours]bool // by what comes before and after
	operand         *node
	behind, negated bool
}

// neighbour is what lies on one side of a position.
type neighbour uint8

const (
	other neighbour = iota
	word
	newline
	edge
	neighbours
)

var (
	textStart       = between(func(before, _ neighbour) bool { return before == edge })
	textEnd         = between(func(_, after neighbour) bool { return after == edge })
	lineStart       = between(func(before, _ neighbour) bool { return before == edge || before == newline })
	lineEnd         = between(func(_, after neighbour) bool { return after == edge || after == newline })
	wordStart       = between(func(before, after neighbour) bool { return before != word && after == word })
	wordEnd         = between(func(before, after neighbour) bool { return before == word && after != word })
	wordBoundary    = between(func(before, after neighbour) bool { return (before == word) != (after == word) })
	notWordBoundary = between(func(before, after neighbour) bool { return (before == word) == (after == word) })
)

func between(holds func(before, after neighbour) bool) *constraint {
	c := &constraint{}
	for before := range neighbours {
		for after := range neighbours {
			c.between[before][after] = holds(before, after)
		}
	}
	return c
}

var asciiNeighbours = func() (table [utf8.RuneSelf]neighbour) {
	for r := range table {
		if isWord(rune(r)) {
			table[r] = word
		}
	}
	table['\n'] = newline
	return table
}()

func (re *Regexp) holds(c *constraint, offset int) bool {
	if c.operand != nil {
		return re.look(c).has(offset) != c.negated
	}
	if text := re.text; 0 < offset && offset < len(text) && text[offset-1]|text[offset] < utf8.RuneSelf {
		return c.between[asciiNeighbours[text[offset-1]]][asciiNeighbours[text[offset]]]
	}
	return c.between[classify(utf8.DecodeLastRuneInString(re.text[:offset]))][classify(utf8.DecodeRuneInString(re.text[offset:]))]
}

func classify(r rune, size int) neighbour {
	switch {
	case size == 0:
		return edge
	case r < utf8.RuneSelf:
		return asciiNeighbours[r]
	case isWord(r):
		return word
	}
	return other
}

// look returns where matches of a lookahead's operand start, or those of a lookbehind's end. One
// pass finds them for the whole text.
func (re *Regexp) look(c *constraint) positions {
	found, ok := re.looks[c]
	if ok {
		return found
	}
	found = positions{words: make([]uint64, len(re.text)/64+1)}
	if c.behind {
		re.scan(re.automaton(c.operand, forward, true), 0, len(re.text), found.add)
	} else {
		re.scan(re.automaton(c.operand, backward, true), len(re.text), 0, found.add)
	}
	if re.looks == nil {
		re.looks = map[*constraint]positions{}
	}
	re.looks[c] = found
	return found
}
