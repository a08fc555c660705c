package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const maxRepetition = 255

// The faults that more than one place reports.
const (
	badBackReference = "invalid backreference number"
	badBrackets      = "brackets [] not balanced"
	badCount         = "invalid repetition count(s)"
	badEscape        = `invalid escape \ sequence`
	badParentheses   = "parentheses () not balanced"
	badQuantifier    = "quantifier operand invalid"
	badRange         = "invalid character range"
	tooComplex       = "regular expression is too complex"
)

func invalid(fault string) error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", fault)
}

// parser builds a tree. After a fault it sees the end of the pattern, and err holds the first one.
type parser struct {
	Options
	rest string
	err  error

	groups       []*node // nil while open
	lookarounds  []*node
	inLookaround bool
	depth, atoms int
	literals     lists.Slab[node]
}

func (p *parser) fail(fault string) {
	if p.err == nil {
		p.err, p.rest = invalid(fault), ""
	}
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func (p *parser) read() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) sees(token string) bool { return strings.HasPrefix(p.rest, token) }

func (p *parser) take(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

// spelled returns a parenthesis or brace as the syntax writes it.
func (p *parser) spelled(token string) string {
	if p.Syntax == Basic {
		return `\` + token
	}
	return token
}

// skipSpace passes what means nothing in the expanded syntax.
func (p *parser) skipSpace() {
	for p.Expanded && p.Syntax != Literal {
		if p.rest = strings.TrimLeftFunc(p.rest, ctype.IsSpace); !p.sees("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

// skip passes what means nothing between tokens.
func (p *parser) skip() {
	for p.skipSpace(); p.Syntax == Advanced && p.take("(?#"); p.skipSpace() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) parse() *node {
	p.parseOptions()
	return p.parseChoice()
}

func (p *parser) parseChoice() *node {
	branch := p.parseBranch()
	if !p.sees("|") {
		return branch
	}
	branches := (&node{kind: choice, prefers: longest}).add(branch)
	for p.count(); p.take("|"); p.count() {
		branches.add(p.parseBranch())
	}
	return branches
}

// count bounds the size of the tree.
func (p *parser) count() {
	if p.atoms++; p.atoms > maxInstructions {
		p.fail(tooComplex)
	}
}

func (p *parser) parseBranch() *node {
	atoms := make([]*node, 0, 16)
	for p.skip(); !p.endsBranch(); p.skip() {
		p.count()
		switch p.Syntax {
		case Literal:
			atoms = append(atoms, p.literal(p.read()))
		case Basic:
			atoms = append(atoms, p.parseBasicAtom(atoms))
		default:
			atoms = append(atoms, p.parseAtom())
		}
	}
	return newBranch(atoms)
}

func (p *parser) endsBranch() bool {
	return p.rest == "" || p.depth > 0 && p.sees(p.spelled(")")) || p.Syntax <= Extended && p.sees("|")
}

// parseAtom reads a constraint, or an atom and its quantifier.
func (p *parser) parseAtom() *node {
	if p.sees("*") || p.sees("+") || p.sees("?") || p.seesBound() {
		p.fail(badQuantifier)
	}
	switch r := p.read(); {
	case r == '(' && p.Syntax == Advanced && p.take("?"):
		return p.parseSpecialGroup()
	case r == '(':
		return p.quantified(p.parseGroup())
	case r == ')' && p.Syntax == Advanced:
		p.fail(badParentheses)
		return p.literal(r)
	case r == '^' || r == '$':
		return p.anchor(r)
	case r == '\\' && p.Syntax == Advanced:
		return p.parseEscape()
	default:
		return p.parseCommonAtom(r)
	}
}

// parseBasicAtom is parseAtom for the basic syntax, in which place decides what *, ^ and $ mean.
func (p *parser) parseBasicAtom(earlier []*node) *node {
	afterCaret := len(earlier) == 1 && (earlier[0].check == textStart || earlier[0].check == lineStart)
	switch {
	case p.sees("*") && len(earlier) > 0 && !afterCaret, p.seesBound():
		p.fail(badQuantifier)
	case p.take(`\(`):
		return p.quantified(p.parseGroup())
	case p.take(`\)`):
		p.fail(badParentheses)
	case p.take(`\<`):
		return asserting(wordStart)
	case p.take(`\>`):
		return asserting(wordEnd)
	case len(earlier) == 0 && p.take("^"):
		return p.anchor('^')
	case len(p.rest) > 1 && p.rest[0] == '\\' && '1' <= p.rest[1] && p.rest[1] <= '9':
		p.read()
		return p.parseBackReference(int(p.read() - '0'))
	}
	r := p.read()
	if r == '$' {
		if p.skipSpace(); p.rest == "" || p.sees(`\)`) {
			return p.anchor(r)
		}
	}
	return p.parseCommonAtom(r)
}

// parseCommonAtom reads the atom that r begins, of those that every syntax has.
func (p *parser) parseCommonAtom(r rune) *node {
	switch {
	case r == '[' && p.take("[:<:]]"):
		return asserting(wordStart)
	case r == '[' && p.take("[:>:]]"):
		return asserting(wordEnd)
	case r == '[':
		return p.quantified(matching(p.parseBrackets()))
	case r == '.':
		return p.quantified(matching(p.negated(&charSet{})))
	case r == '\\' && p.rest == "":
		p.fail(badEscape)
	case r == '\\':
		r = p.read()
	}
	return p.quantified(p.literal(r))
}

func matching(set *charSet) *node { return &node{kind: character, set: set} }

func asserting(check *constraint) *node { return &node{kind: assertion, check: check} }

func (p *parser) literal(r rune) *node {
	n := &p.literals.Take(1, min(8+len(p.rest), 64))[0]
	if n.kind = character; r < utf8.RuneSelf {
		n.set = asciiSets[branchless.OneIf(p.IgnoreCase)][r]
	} else {
		n.set = setOf(r, p.IgnoreCase)
	}
	return n
}

func (p *parser) anchor(r rune) *node {
	switch {
	case r == '^' && p.AnchorToLine:
		return asserting(lineStart)
	case r == '^':
		return asserting(textStart)
	case p.AnchorToLine:
		return asserting(lineEnd)
	}
	return asserting(textEnd)
}

// parseEnclosed reads up to and including a closing parenthesis.
func (p *parser) parseEnclosed() *node {
	if p.depth++; p.depth > limit.RegexpDepth.Get() {
		p.fail(tooComplex)
	}
	inner := p.parseChoice()
	if p.depth--; !p.take(p.spelled(")")) {
		p.fail(badParentheses)
	}
	return inner
}

func (p *parser) parseGroup() *node {
	if p.inLookaround {
		return p.parseEnclosed()
	}
	p.groups = append(p.groups, nil)
	n := len(p.groups)
	group := (&node{kind: capture, traits: captures, group: n, firstGroup: n, lastGroup: n}).add(p.parseEnclosed())
	p.groups[n-1] = group
	return group
}

// parseSpecialGroup reads what follows "(?".
func (p *parser) parseSpecialGroup() *node {
	if p.take(":") {
		return p.quantified(p.parseEnclosed())
	}
	look := &constraint{behind: p.take("<"), negated: p.take("!")}
	if !look.negated && !p.take("=") {
		p.fail(badQuantifier)
	}
	outer := p.inLookaround
	p.inLookaround = true
	look.operand = p.parseEnclosed()
	p.inLookaround = outer
	p.lookarounds = append(p.lookarounds, look.operand)
	return asserting(look)
}

func (p *parser) parseBackReference(group int) *node {
	if p.inLookaround || group > len(p.groups) || p.groups[group-1] == nil {
		p.fail(badBackReference)
		return &node{kind: sequence}
	}
	q, _ := p.parseQuantifier()
	if q.max == 0 {
		return &node{kind: sequence}
	}
	return &node{
		kind: backReference, traits: backReferences, children: []*node{p.groups[group-1]},
		group: group, min: q.min, max: q.max, prefers: q.prefers,
	}
}

func (p *parser) quantified(atom *node) *node {
	if q, ok := p.parseQuantifier(); ok {
		return q.apply(atom)
	}
	return atom
}

// parseQuantifier returns exactly once, and false, if no quantifier follows.
func (p *parser) parseQuantifier() (q quantifier, ok bool) {
	switch p.skip(); {
	case p.take("*"):
		q = quantifier{0, unbounded, longest}
	case p.Syntax != Basic && p.take("+"):
		q = quantifier{1, unbounded, longest}
	case p.Syntax != Basic && p.take("?"):
		q = quantifier{0, 1, longest}
	case p.seesBound():
		q = p.parseBound()
	default:
		return quantifier{min: 1, max: 1}, false
	}
	if p.Syntax == Advanced && p.take("?") && q.prefers == longest {
		q.prefers = shortest
	}
	return q, q != quantifier{min: 1, max: 1}
}

// seesBound tells a bound from an ordinary brace, which no digit follows.
func (p *parser) seesBound() bool {
	ahead := parser{Options: p.Options, rest: p.rest}
	if !ahead.take(p.spelled("{")) {
		return false
	}
	ahead.skipSpace()
	return p.Syntax == Basic || ctype.IsDigit(ahead.read())
}

func (p *parser) parseBound() (q quantifier) {
	p.take(p.spelled("{"))
	q.min = max(p.parseCount(), 0)
	q.max = q.min
	if p.take(",") {
		q.max, q.prefers = p.parseCount(), longest
	}
	switch {
	case p.rest == "":
		p.fail("braces {} not balanced")
	case !p.take(p.spelled("}")), q.min > maxRepetition, q.max > maxRepetition, q.max != unbounded && q.min > q.max:
		p.fail(badCount)
	}
	return q
}

// parseCount returns unbounded if there are no digits.
func (p *parser) parseCount() int {
	n := unbounded
	for p.skipSpace(); n <= maxRepetition && ctype.IsDigit(firstRune(p.rest)); p.skipSpace() {
		n = 10*max(n, 0) + int(p.read()-'0')
	}
	return n
}
