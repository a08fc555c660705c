package regex

import (
	"unicode"
	"unicode/utf8"
)

// candidates are the offsets between lo and hi at which a match of node from start might end.
type candidates struct {
	node          *node
	start, lo, hi int
	among         positions // if it has words, the only offsets of interest
}

// next takes the candidate that the node prefers, or returns -1.
func (re *Regexp) next(c *candidates) int {
	end := -1
	if c.lo > c.hi || re.err != nil {
		return end
	}
	re.scan(re.automaton(c.node, forward, false), c.start, c.hi, func(offset int) bool {
		if offset < c.lo || c.among.words != nil && !c.among.has(offset) {
			return true
		}
		end = offset
		return c.node.prefers != shortest
	})
	re.pass(c, end)
	return end
}

// pass drops the candidates up to and including end, in order of preference.
func (re *Regexp) pass(c *candidates, end int) {
	if c.node.prefers == shortest {
		c.lo = end + 1
		return
	}
	c.hi = end - 1
	for c.hi > 0 && !utf8.RuneStart(re.text[c.hi]) {
		c.hi--
	}
}

// divide sets the groups within n, whose automaton accepts the text from start to end. It fails,
// leaving them unset, only if a back-reference does not hold.
func (re *Regexp) divide(n *node, start, end int) bool {
	if !n.has(captures | backReferences) {
		return true
	}
	switch n.kind {
	case sequence:
		return re.dividePair(n, start, end)
	case choice:
		for _, child := range n.children {
			if re.next(&candidates{node: child, start: start, lo: end, hi: end}) >= 0 && re.divide(child, start, end) {
				return true
			}
		}
		return false
	case repetition:
		return re.divideRounds(n, start, end)
	case backReference:
		return re.repeatsGroup(n, re.text[start:end])
	default:
		if !re.divide(n.children[0], start, end) {
			return false
		}
		re.offsets[2*n.group], re.offsets[2*n.group+1] = start, end
		return true
	}
}

func (re *Regexp) clearGroups(n *node) {
	for group := max(n.firstGroup, 1); group <= n.lastGroup; group++ {
		re.offsets[2*group], re.offsets[2*group+1] = -1, -1
	}
}

func (re *Regexp) dividePair(n *node, start, end int) bool {
	defer func(mark int) { re.arena = re.arena[:mark] }(len(re.arena))
	first, second := n.children[0], n.children[1]
	middles := candidates{node: first, start: start, lo: start, hi: end, among: re.newPositions(start, end)}
	re.scan(re.automaton(second, backward, false), end, start, middles.among.add)
	for middle := re.next(&middles); middle >= 0; middle = re.next(&middles) {
		if re.divide(first, start, middle) && re.divide(second, middle, end) {
			return true
		}
		re.clearGroups(n)
	}
	return false
}

// divideRounds splits a repetition into rounds, each as its child prefers, backing up as needed.
func (re *Regexp) divideRounds(n *node, start, end int) bool {
	child := n.children[0]
	if start == end && n.min == 0 {
		if child.prefers != shortest && re.next(&candidates{node: child, start: start, lo: end, hi: end}) >= 0 {
			re.divide(child, start, end)
		}
		return true
	}
	deadEnds := map[[2]int]bool{}
	stage := func(offset, rounds int) [2]int {
		if n.max == unbounded {
			rounds = min(rounds, n.min)
		}
		return [2]int{offset, rounds}
	}
	for bounds, tried := []int{start}, -1; len(bounds) > 0; {
		round, from := len(bounds), bounds[len(bounds)-1]
		to := re.nextRound(child, from, tried, end)
		switch tried = to; {
		case to < 0:
			deadEnds[stage(from, round-1)] = true
			bounds, tried = bounds[:round-1], from
		case !n.allowsRound(round, from, to, end) || to < end && deadEnds[stage(to, round)]:
		case to == end:
			if re.clearGroups(child); re.divide(child, from, to) {
				return true
			}
		case re.roundHolds(child, from, to):
			bounds, tried = append(bounds, to), -1
		}
	}
	re.clearGroups(child)
	return false
}

// nextRound returns the end of a round that child prefers next after tried, which may be -1.
func (re *Regexp) nextRound(child *node, from, tried, end int) int {
	ends := candidates{node: child, start: from, lo: from, hi: end}
	if tried >= 0 {
		re.pass(&ends, tried)
	}
	return re.next(&ends)
}

// allowsRound admits an empty round only where the text left is too short for the minimum.
func (n *node) allowsRound(round, from, to, end int) bool {
	if to == end {
		return round >= n.min
	}
	return round != n.max && (from < to || round < n.min && n.min-round >= end-to)
}

func (re *Regexp) roundHolds(child *node, from, to int) bool {
	re.clearGroups(child)
	return !child.has(backReferences) || re.divide(child, from, to)
}

// repeatsGroup reports whether text is the group's match, as often as the back-reference allows.
func (re *Regexp) repeatsGroup(n *node, text string) bool {
	start, end := re.offsets[2*n.group], re.offsets[2*n.group+1]
	if start < 0 || start == end {
		return start >= 0 && text == ""
	}
	rounds := 0
	for ; text != ""; rounds++ {
		for _, want := range re.text[start:end] {
			r, size := utf8.DecodeRuneInString(text)
			if size == 0 || r != want && (!re.fold || unicode.ToLower(r) != unicode.ToLower(want)) {
				return false
			}
			text = text[size:]
		}
	}
	return n.min <= rounds && (n.max == unbounded || rounds <= n.max)
}
