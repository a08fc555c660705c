package regex

import "cmp"

// node is a part of a pattern.
type node struct {
	kind     kind
	children []*node
	set      *charSet    // of a character
	check    *constraint // of an assertion
	group    int         // of a capture or back-reference, from 1
	min, max int         // of a repetition or back-reference

	prefers               preference
	traits                traits
	firstGroup, lastGroup int // the groups within; none if lastGroup is 0

	code     [2]fragment      // by direction
	automata [2][2]*automaton // by direction, then anchored or floating
}

type kind uint8

const (
	character kind = iota
	assertion
	sequence // of two children, if it has captures or back-references
	choice
	repetition
	capture
	backReference // its child is the group to which it refers
)

const unbounded = -1

// preference is which of its possible matches a node takes.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// traits are what a node or any node below it has.
type traits uint8

const (
	captures traits = 1 << iota
	backReferences
	mixedPreferences
)

func (n *node) has(t traits) bool { return n.traits&t != 0 }

// add appends a child. A node prefers what it first learns of.
func (n *node) add(child *node) *node {
	n.children = append(n.children, child)
	n.traits |= child.traits
	if n.clashes(child) {
		n.traits |= mixedPreferences
	}
	n.prefers = cmp.Or(n.prefers, child.prefers)
	n.firstGroup, n.lastGroup = cmp.Or(n.firstGroup, child.firstGroup), max(n.lastGroup, child.lastGroup)
	return n
}

func (n *node) clashes(other *node) bool {
	return n.prefers != indifferent && other.prefers != indifferent && n.prefers != other.prefers
}

func pair(first, second *node) *node { return (&node{kind: sequence}).add(first).add(second) }

// newBranch joins atoms. Neighbours without traits that agree in preference form one part, whose
// length is chosen as a whole; parts are then chosen from left to right.
func newBranch(atoms []*node) *node {
	var parts []*node
	var run *node
	room := make([]*node, 0, len(atoms)) // for the children of the runs, one after another
	for _, atom := range atoms {
		switch {
		case atom.traits != 0 || run != nil && run.clashes(atom):
			parts, run = append(parts, atom), nil
		case run == nil:
			run = &node{kind: sequence, children: room}
			parts = append(parts, run)
			fallthrough
		default:
			run.add(atom)
			room = room[1:1]
		}
	}
	if len(parts) == 0 {
		return &node{kind: sequence}
	}
	branch := parts[len(parts)-1]
	for i := len(parts) - 2; i >= 0; i-- {
		branch = pair(parts[i], branch)
	}
	return branch
}

// quantifier is how often an atom repeats.
type quantifier struct {
	min, max int
	prefers  preference
}

func (q quantifier) apply(atom *node) *node {
	if q.max == 0 {
		return &node{kind: sequence}
	}
	repeated := (&node{kind: repetition, min: q.min, max: q.max, prefers: q.prefers}).add(atom)
	if q.min == 0 || !atom.has(captures) || atom.has(backReferences) {
		return repeated
	}
	// Only the last round's captures are kept, so the rounds before it need no dividing.
	repeated.traits &^= captures
	repeated.min--
	if q.max != unbounded {
		repeated.max--
	}
	return pair(repeated, atom)
}

// anchored reports whether n plainly matches nowhere but at the start of the text.
func (n *node) anchored() bool {
	if (n.kind == sequence || n.kind == capture) && len(n.children) > 0 {
		return n.children[0].anchored()
	}
	return n.check == textStart
}
