package textsearch

import (
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Matcher tests and ranks documents against one query. It reuses its memory, so it allocates
// nothing for a typical document and is not safe for concurrent use.
type Matcher struct {
	interrupted func() error
	steps       int // since the last poll

	root *Node
	// Terms are the query's leaves.
	Terms []*Node

	// The document is a vector, unless places is set.
	vector Vector
	places [][]int32 // where each of Terms occurs, in ascending order

	arena []int32 // the places computed for the present document
	ranking
}

// NewMatcher prepares a query. Its work is the product of the query's size and the document's, so its
// methods poll interrupted, and panic with a *pgerr.Error once that fails.
func NewMatcher(q Query, interrupted func() error) *Matcher {
	m := &Matcher{root: q.Tree(), interrupted: interrupted}
	m.Terms = m.root.Terms()
	for i, term := range m.Terms {
		term.index = i
	}
	return m
}

// spend counts steps of work.
func (m *Matcher) spend(steps int) {
	if m.steps += steps; m.steps >= stepsPerPoll {
		m.poll()
	}
}

const stepsPerPoll = 1 << 14

func (m *Matcher) poll() {
	m.steps = 0
	if err := m.interrupted(); err != nil {
		panic(pgerr.From(err))
	}
}

// Matches is the @@ operator.
func (m *Matcher) Matches(v Vector) bool {
	m.vector, m.places, m.arena = v, nil, m.arena[:0]
	return m.root != nil && m.holds(m.root)
}

// MatchesPlaces is Matches for a document in which Terms[i] occurs at places[i].
func (m *Matcher) MatchesPlaces(places [][]int32) bool {
	m.places, m.arena = places, m.arena[:0]
	return m.root != nil && m.holds(m.root)
}

func (m *Matcher) holds(n *Node) bool {
	switch n.Operator {
	case Term:
		return m.occurs(n)
	case Not:
		return !m.holds(n.Right)
	case And:
		return m.holds(n.Left) && m.holds(n.Right)
	case Or:
		return m.holds(n.Left) || m.holds(n.Right)
	}
	return m.locate(n).found()
}

// occurs lets a lexeme without positions stand for every weight.
func (m *Matcher) occurs(term *Node) bool {
	m.spend(1)
	if m.places != nil {
		return len(m.places[term.index]) > 0
	}
	first, end := m.vector.find(term)
	if term.Weights == 0 {
		return first < end
	}
	m.spend(end - first)
	for i := first; i < end; i++ {
		positions := m.vector.positions(i)
		if positions == "" {
			return true
		}
		for j := range positions.Len() {
			if term.accepts(positions.At(j)) {
				return true
			}
		}
	}
	return false
}

// Span says where part of a query matches.
type Span struct {
	Ends  []int32 // the last place of each match, in ascending order
	Width int32   // how far before its end a match starts

	negated bool // it matches everywhere but at Ends
	unknown bool // a lexeme lacks positions
}

func (s Span) found() bool { return !s.unknown && (s.negated || len(s.Ends) > 0) }

func (s Span) absent() bool { return !s.unknown && !s.found() }

// locate evaluates a node within a phrase, where the operators apply place by place.
func (m *Matcher) locate(n *Node) Span {
	switch n.Operator {
	case Term:
		return m.locateTerm(n)
	case Not:
		s := m.locate(n.Right)
		s.negated = !s.negated
		return s
	}
	left := m.locate(n.Left)
	if left.absent() && n.Operator != Or {
		return Span{}
	}
	right := m.locate(n.Right)
	switch {
	case right.absent() && (n.Operator != Or || left.absent()):
		return Span{}
	case left.unknown || right.unknown:
		return Span{unknown: true}
	case n.Operator == Phrase:
		shift := int32(n.Distance) + right.Width
		return m.merge(left, shift, right, 0, shift+left.Width, true)
	case left.absent():
		return right
	case right.absent():
		return left
	}
	width := max(left.Width, right.Width) // operands of different widths start together
	return m.merge(left, width-left.Width, right, width-right.Width, width, n.Operator == And)
}

func (m *Matcher) locateTerm(term *Node) Span {
	if m.places != nil {
		m.spend(1 + len(m.places[term.index]))
		return Span{Ends: m.places[term.index]}
	}
	start := len(m.arena)
	first, end := m.vector.find(term)
	for i := first; i < end; i++ {
		positions := m.vector.positions(i)
		if positions == "" {
			return Span{unknown: true}
		}
		for j := range positions.Len() {
			if p := positions.At(j); term.accepts(p) {
				m.arena = append(m.arena, int32(p.Place()))
			}
		}
	}
	places := m.arena[start:]
	m.spend(1 + len(places))
	if end-first > 1 {
		slices.Sort(places)
		places = slices.Compact(places)
	}
	return Span{Ends: places}
}

// merge returns the places at which both spans match, or either, once each is shifted.
func (m *Matcher) merge(left Span, leftShift int32, right Span, rightShift, width int32, both bool) Span {
	matches := func(inLeft, inRight bool) bool {
		if both {
			return inLeft != left.negated && inRight != right.negated
		}
		return inLeft != left.negated || inRight != right.negated
	}
	negated, start := matches(false, false), len(m.arena)
	for l, r := left.Ends, right.Ends; len(l) > 0 || len(r) > 0; {
		inLeft := len(r) == 0 || len(l) > 0 && l[0]+leftShift <= r[0]+rightShift
		inRight := len(l) == 0 || len(r) > 0 && r[0]+rightShift <= l[0]+leftShift
		var place int32
		if inLeft {
			place, l = l[0]+leftShift, l[1:]
		}
		if inRight {
			place, r = r[0]+rightShift, r[1:]
		}
		if matches(inLeft, inRight) != negated {
			m.arena = append(m.arena, place)
		}
	}
	return Span{Ends: m.arena[start:], Width: width, negated: negated}
}

// Required returns spans such that a passage which matches the query holds one match of each. It
// returns none if the document does not match. They stay valid as the Matcher is used again.
func (m *Matcher) Required(places [][]int32) []Span {
	if !m.MatchesPlaces(places) {
		return nil
	}
	spans := m.required(m.root)
	m.arena = nil
	return spans
}

// maxRequired bounds the product of alternatives. Dropping a span only makes passages shorter, and
// callers test those.
const maxRequired = 1024

// required takes a node that holds.
func (m *Matcher) required(n *Node) []Span {
	switch n.Operator {
	case Not:
		return nil
	case And:
		return append(m.required(n.Left), m.required(n.Right)...)
	case Or:
		var left, right []Span
		if m.holds(n.Left) {
			left = m.required(n.Left)
		}
		if m.holds(n.Right) {
			right = m.required(n.Right)
		}
		if len(left) == 0 || len(right) == 0 {
			return append(left, right...)
		}
		either := make([]Span, min(len(left)*len(right), maxRequired))
		for i := range either {
			l, r := left[i/len(right)], right[i%len(right)]
			either[i] = m.merge(l, 0, r, 0, max(l.Width, r.Width), false)
		}
		return either
	}
	if s := m.locate(n); !s.negated {
		return []Span{s}
	}
	return nil
}
