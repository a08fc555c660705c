package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/pgflat/pgflat/internal/branchless"
)

// maxStateBytes bounds the states that one Regexp remembers. Past it, all are forgotten.
const maxStateBytes = 8 << 20

// trialSteps is how many steps a Regexp takes before it remembers where they lead. A state costs more to
// build than a dozen steps, and a pattern that comes with its row is used only once.
const trialSteps = 200

// automaton runs a fragment deterministically, building states as the text leads to them.
type automaton struct {
	fragment
	direction direction
	floating  bool // a match may begin anywhere, not only where the scan does
	start     *state
	states    map[string]*state
}

// state is a set of instructions. While it has a pending constraint, it consumes nothing: it leads
// to one of two states at the same position, according to whether that holds.
type state struct {
	ascii         [utf8.RuneSelf]*state
	notable       bool // it is pending, accepts or is dead
	accepts, dead bool
	pending       *constraint
	settled       [2]*state
	others        map[rune]*state
	members       []int32 // an assertion that has been tested is complemented
}

// automata is what a Regexp's automata share.
type automata struct {
	active     []*automaton // those that have states
	stateBytes int
	steps      int   // up to trialSteps
	passing    state // stands for each state on trial in turn, so no step leads to it or from it

	seen    []uint32 // the round in which each instruction was last reached
	round   uint32
	stack   []int32
	members []int32
	key     []byte
}

func (re *Regexp) automaton(n *node, d direction, floating bool) *automaton {
	slot := &n.automata[d][branchless.OneIf(floating)]
	if *slot == nil {
		if re.programs[d] == nil {
			re.compile(d, len(re.programs[forward]))
		}
		*slot = &automaton{fragment: n.code[d], direction: d, floating: floating}
	}
	return *slot
}

// scan reads the text from one offset to another, and calls accept wherever a match ends, until it
// returns false.
func (re *Regexp) scan(a *automaton, from, to int, accept func(offset int) bool) {
	step, ahead := 1, 0
	if a.direction == backward {
		step, ahead = -1, -1
	}
	text, offset, s := re.text, from, a.start
	if s == nil {
		s = re.intern(a, re.close(a, nil, append(re.stack[:0], a.entry)))
		a.start = s
	}
	for {
		// A pending state has a step of its own only where the outcome does not matter.
		for offset != to && (!s.notable || s.pending != nil) {
			c := text[offset+ahead]
			if c >= utf8.RuneSelf || s.ascii[c] == nil {
				break
			}
			s, offset = s.ascii[c], offset+step
		}
		if s.notable {
			if s = re.settle(a, s, offset); s.dead || s.accepts && !accept(offset) {
				break
			}
		}
		if offset == to {
			break
		}
		if c := text[offset+ahead]; c < utf8.RuneSelf && s.ascii[c] != nil {
			s, offset = s.ascii[c], offset+step
		} else if s, offset = re.advance(a, s, offset); re.err != nil {
			break
		}
	}
	re.spend((offset-from)*step + 1)
}

// settle tests the constraints that are pending at an offset.
func (re *Regexp) settle(a *automaton, s *state, offset int) *state {
	for s.pending != nil {
		if s.settled[0] == nil {
			re.split(a, s)
		}
		s = s.settled[branchless.OneIf(re.holds(s.pending, offset))]
	}
	return s
}

// split builds both outcomes of a pending constraint. A character that nothing after the constraint
// consumes leads to the same state either way, so s gets a step that spares the test.
func (re *Regexp) split(a *automaton, s *state) {
	failed, held := re.assume(a, s, false), re.assume(a, s, true)
	if s.settled = [2]*state{failed, held}; failed.notable || held.notable {
		return
	}
	code, gained := re.programs[a.direction], slices.Clone(held.members)
	gained = slices.DeleteFunc(gained, func(pc int32) bool {
		_, shared := slices.BinarySearch(failed.members, pc)
		return shared || pc < 0
	})
	next := failed
	for c := range rune(utf8.RuneSelf) {
		if re.spend(len(gained)) && !slices.ContainsFunc(gained, func(pc int32) bool { return code[pc].set.contains(c) }) {
			if members := re.consume(a, failed, c); !slices.Equal(members, next.members) { // most lead where the last did
				next = re.intern(a, members)
			}
			s.ascii[c] = next
		}
	}
}

// assume builds the state that follows from the outcome of the pending constraint.
func (re *Regexp) assume(a *automaton, s *state, holds bool) *state {
	code, kept, reached := re.programs[a.direction], slices.Clone(s.members), re.stack[:0]
	for i, pc := range kept {
		if pc >= 0 && pc != a.exit && code[pc].check == s.pending {
			if kept[i] = ^pc; holds {
				reached = append(reached, code[pc].next)
			}
		}
	}
	return re.intern(a, re.close(a, kept, reached))
}

// advance consumes the character at an offset.
func (re *Regexp) advance(a *automaton, s *state, offset int) (*state, int) {
	var r rune
	var size int
	if a.direction == forward {
		r, size = utf8.DecodeRuneInString(re.text[offset:])
	} else {
		r, size = utf8.DecodeLastRuneInString(re.text[:offset])
		size = -size
	}
	next := s.others[r]
	if next != nil {
		return next, offset + size
	}
	members := re.consume(a, s, r)
	if re.steps < trialSteps {
		re.steps++
		if re.passing.set(a, re.programs[a.direction], members); re.passing.pending == nil {
			return &re.passing, offset + size
		}
	}
	switch next = re.intern(a, members); {
	case s == &re.passing:
	case r < utf8.RuneSelf:
		s.ascii[r] = next
	case s.others == nil:
		s.others = map[rune]*state{r: next}
	default:
		const entryBytes = 32
		s.others[r] = next
		re.stateBytes += entryBytes
	}
	return next, offset + size
}

// consume returns the members of the state to which r leads.
func (re *Regexp) consume(a *automaton, s *state, r rune) []int32 {
	code, reached := re.programs[a.direction], re.stack[:0]
	for _, pc := range s.members {
		if pc >= 0 && pc != a.exit && code[pc].set != nil && code[pc].set.contains(r) {
			reached = append(reached, code[pc].next)
		}
	}
	if a.floating {
		reached = append(reached, a.entry)
	}
	re.spend(len(s.members))
	return re.close(a, nil, reached)
}

// close returns kept and all that reached leads to without a test. The result lasts until the next call.
func (re *Regexp) close(a *automaton, kept, reached []int32) []int32 {
	code := re.programs[a.direction]
	if re.round++; re.round == 0 || len(re.seen) < len(code) {
		re.seen, re.round = make([]uint32, len(code)), 1
	}
	members := append(re.members[:0], kept...)
	for _, pc := range kept {
		re.seen[max(pc, ^pc)] = re.round
	}
	for len(reached) > 0 {
		pc := reached[len(reached)-1]
		reached = reached[:len(reached)-1]
		if re.seen[pc] == re.round {
			continue
		}
		re.seen[pc] = re.round
		re.work++
		if in := &code[pc]; pc == a.exit || in.set != nil || in.check != nil {
			members = append(members, pc)
		} else {
			reached = append(reached, in.next, in.other)
		}
	}
	slices.Sort(members)
	re.members, re.stack = members, reached
	return members
}

func (re *Regexp) intern(a *automaton, members []int32) *state {
	if re.stateBytes > maxStateBytes {
		for _, full := range re.active {
			full.start, full.states = nil, nil
		}
		re.active, re.stateBytes = nil, 0
	}
	re.key = re.key[:0]
	for _, pc := range members {
		re.key = binary.LittleEndian.AppendUint32(re.key, uint32(pc))
	}
	if s := a.states[string(re.key)]; s != nil {
		return s
	}
	if a.states == nil {
		a.states, re.active = map[string]*state{}, append(re.active, a)
	}
	s := &state{}
	s.set(a, re.programs[a.direction], members)
	a.states[string(re.key)] = s
	re.stateBytes += int(unsafe.Sizeof(*s)) + 2*len(re.key)
	return s
}

func (s *state) set(a *automaton, code program, members []int32) {
	s.members, s.dead, s.accepts, s.pending = append(s.members[:0], members...), !a.floating, false, nil
	for _, pc := range members {
		if pc < 0 {
			continue
		}
		if s.dead = false; pc == a.exit {
			s.accepts = true
		} else if s.pending == nil {
			s.pending = code[pc].check
		}
	}
	s.notable = s.accepts || s.dead || s.pending != nil
}
