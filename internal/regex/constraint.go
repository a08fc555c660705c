package regex

// constraint is a condition on a position in the text: a test of the characters around it or, with
// an operand, a lookaround.
type constraint struct {
	test            func(before, after rune) bool
	operand         *node
	behind, negated bool
}

var (
	textStart       = &constraint{test: func(before, _ rune) bool { return before < 0 }}
	textEnd         = &constraint{test: func(_, after rune) bool { return after < 0 }}
	lineStart       = &constraint{test: func(before, _ rune) bool { return before < 0 || before == '\n' }}
	lineEnd         = &constraint{test: func(_, after rune) bool { return after < 0 || after == '\n' }}
	wordStart       = &constraint{test: func(before, after rune) bool { return !isWord(before) && isWord(after) }}
	wordEnd         = &constraint{test: func(before, after rune) bool { return isWord(before) && !isWord(after) }}
	wordBoundary    = &constraint{test: func(before, after rune) bool { return isWord(before) != isWord(after) }}
	notWordBoundary = &constraint{test: func(before, after rune) bool { return isWord(before) == isWord(after) }}
)

func (re *Regexp) holds(c *constraint, offset int) bool {
	if c.test != nil {
		return c.test(re.around(offset))
	}
	return re.look(c).has(offset) != c.negated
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
