// Package regex matches PostgreSQL's regular expressions: advanced, extended and basic.
//
// Go's regexp cannot stand in. In PostgreSQL a whole expression prefers its longest or its shortest
// match, groups share that match out by POSIX's rules, word boundaries know Unicode, and there are
// lookaround and back-references.
//
// A pattern becomes a tree, and the tree two programs: one reads forwards and one backwards. Any
// node's part of either runs as a deterministic automaton that is built as it is used. A backward
// pass over the text marks where matches start, a forward pass from a mark finds the end, and only
// then, if groups are wanted, is the match divided among the nodes.
//
// Invariants:
//   - Without back-references, whether there is a match is decided in time linear in the text.
//   - Nesting, program size and the automata's memory are bounded, and all work can be interrupted.
package regex

import (
	"slices"
	"unsafe"
)

// Regexp is a compiled pattern. It learns as it matches, so it is not safe for concurrent use.
type Regexp struct {
	root        *node
	groups      int
	anchored    bool // every match starts where the text does
	fold        bool
	programs    [2]program // by direction; the backward one is compiled when it is first needed
	lookarounds []*node
	automata

	text    string
	looks   map[*constraint]positions // where each lookaround's operand matches in text
	arena   []uint64                  // backs the positions in use
	offsets []int

	interrupted func() error
	work        int
	err         error
}

// Compile parses pattern. Matching stops with the error that interrupted returns, unless it is nil.
func Compile(pattern string, options Options, interrupted func() error) (*Regexp, error) {
	p := parser{rest: pattern, Options: options}
	root := p.parse()
	if p.err != nil {
		return nil, p.err
	}
	re := &Regexp{root: root, groups: len(p.groups), anchored: root.anchored(), fold: p.IgnoreCase, lookarounds: p.lookarounds, interrupted: interrupted}
	if re.compile(forward, p.atoms+8); len(re.programs[forward]) > maxInstructions {
		return nil, invalid(tooComplex)
	}
	re.offsets = slices.Repeat([]int{-1}, 2*(re.groups+1))
	return re, nil
}

// Size returns about how many bytes re holds.
func (re *Regexp) Size() int {
	const perInstruction = 256 // with its share of the tree
	return int(unsafe.Sizeof(*re)) + re.stateBytes + perInstruction*len(re.programs[forward]) + 8*cap(re.arena)
}

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Match reports whether text holds a match.
func (re *Regexp) Match(text string) (found bool, err error) {
	if re.root.has(backReferences) {
		err = re.Each(text, 0, false, func([]int) bool { found = true; return false })
		return found, err
	}
	re.begin(text)
	re.scan(re.automaton(re.root, forward, !re.anchored), 0, len(text), func(int) bool { found = true; return false })
	return found, re.err
}

// Each calls visit with each match that starts at byte offset from or later, until it returns false.
// Matches do not overlap. visit borrows the start and end of the match, followed, if withGroups is
// set, by those of each group, or -1 for a group that took no part.
func (re *Regexp) Each(text string, from int, withGroups bool, visit func(offsets []int) bool) error {
	re.begin(text)
	starts := re.newPositions(0, len(text))
	if re.anchored {
		starts.add(0)
	} else if from <= len(text) {
		re.scan(re.automaton(re.root, backward, true), len(text), from, starts.add)
	}
	for start := starts.next(from); start >= 0 && re.err == nil; start = starts.next(from) {
		end := re.matchAt(start, withGroups)
		if end >= 0 && re.err == nil && !visit(re.offsets) {
			break
		}
		from = max(end, start+1)
	}
	return re.err
}

func (re *Regexp) begin(text string) {
	re.text, re.arena, re.err = text, re.arena[:0], nil
	if len(re.looks) > 0 {
		clear(re.looks)
	}
}

// matchAt returns the end of the match that starts at start, or -1.
func (re *Regexp) matchAt(start int, withGroups bool) int {
	ends := candidates{node: re.root, start: start, lo: start, hi: len(re.text)}
	for end := re.next(&ends); end >= 0; end = re.next(&ends) {
		re.offsets[0], re.offsets[1] = start, end
		re.clearGroups(re.root)
		if !withGroups && !re.root.has(backReferences) || re.divide(re.root, start, end) {
			return end
		}
	}
	return -1
}

// spend counts work, and reports whether matching may go on.
func (re *Regexp) spend(work int) bool {
	const pollInterval = 1 << 16
	if re.work += work; re.work > pollInterval && re.err == nil && re.interrupted != nil {
		re.work, re.err = 0, re.interrupted()
	}
	return re.err == nil
}
