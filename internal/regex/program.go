package regex

import "slices"

const maxInstructions = 100_000

type direction uint8

const (
	forward direction = iota
	backward
)

// program is a nondeterministic automaton.
type program []instruction

// instruction consumes a character in set, or passes if check holds, and goes to next. With
// neither, it goes to both next and other.
type instruction struct {
	set         *charSet
	check       *constraint
	next, other int32
}

// fragment is a node's part of a program: the paths from entry until they first reach exit.
type fragment struct{ entry, exit int32 }

type compiler struct {
	program
	direction direction
	// approximating is set within a back-reference. It stands as a copy of its group without the
	// constraints, which matches at least what it does; dividing the match settles the rest.
	approximating bool
}

// compile makes a program longer than maxInstructions if the pattern needs one. Both directions need the same.
func (re *Regexp) compile(d direction, likelyLength int) {
	c := compiler{program: make(program, 0, likelyLength), direction: d}
	end := c.emit(instruction{})
	for _, n := range re.lookarounds {
		c.compile(n, end)
	}
	c.compile(re.root, end)
	re.programs[d] = c.program
}

func (c *compiler) emit(i instruction) int32 {
	c.program = append(c.program, i)
	return int32(len(c.program) - 1)
}

// compile returns the entry of code that matches n and goes on to next.
func (c *compiler) compile(n *node, next int32) int32 {
	if len(c.program) > maxInstructions {
		return next
	}
	entry := c.compileKind(n, next)
	if entry == next {
		// Even an empty node takes room, so that the limit on size bounds the time to compile.
		entry = c.emit(instruction{next: next, other: next})
	}
	if !c.approximating {
		n.code[c.direction] = fragment{entry, next}
	}
	return entry
}

func (c *compiler) compileKind(n *node, next int32) int32 {
	switch n.kind {
	case character:
		return c.emit(instruction{set: n.set, next: next})
	case assertion:
		if c.approximating {
			return next
		}
		return c.emit(instruction{check: n.check, next: next})
	case choice:
		entry := c.compile(n.children[0], next)
		for _, child := range n.children[1:] {
			entry = c.emit(instruction{next: entry, other: c.compile(child, next)})
		}
		return entry
	case backReference:
		defer func(outer bool) { c.approximating = outer }(c.approximating)
		c.approximating = true
		return c.compileRepetition(n, next)
	case repetition:
		return c.compileRepetition(n, next)
	default:
		lastFirst := slices.Backward(n.children)
		if c.direction == backward {
			lastFirst = slices.All(n.children)
		}
		for _, child := range lastFirst {
			next = c.compile(child, next)
		}
		return next
	}
}

func (c *compiler) compileRepetition(n *node, next int32) int32 {
	child, entry, required := n.children[0], next, n.min
	if n.max == unbounded {
		loop := c.emit(instruction{other: next})
		body := c.compile(child, loop)
		c.program[loop].next, entry = body, loop
		if required > 0 {
			entry, required = body, required-1
		}
	}
	for range n.max - n.min {
		entry = c.emit(instruction{next: c.compile(child, entry), other: next})
	}
	for range required {
		entry = c.compile(child, entry)
	}
	return entry
}
