package textsearch

import (
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Normalizer returns the lexemes of a text, in order. Stop words show as gaps between positions.
type Normalizer func(text string) ([]Occurrence, error)

// fragment is part of a query from which stop words have been dropped. Those at its edges still
// widen a phrase around it, by before and after. If nothing is left, the two are equal.
type fragment struct {
	node          *Node
	before, after int
}

func (left fragment) join(op Operator, distance int, right fragment) fragment {
	gap := left.after + distance + right.before
	f := fragment{node: Join(op, 0, left.node, right.node)}
	switch {
	case op == Phrase && f.node == nil:
		f.before, f.after = gap, gap
	case op == Phrase && left.node == nil:
		f.before, f.after = gap, right.after
	case op == Phrase && right.node == nil:
		f.before, f.after = left.before, gap
	case op == Phrase:
		f.node.Distance, f.before, f.after = int16(gap), left.before, right.after
	case f.node == nil:
		f.before, f.after = max(left.before, right.before), max(left.after, right.after)
	case left.node == nil:
		return right
	case right.node == nil:
		return left
	}
	return f
}

// terms joins the lexemes of a text, each with the modifiers of model.
func (normalize Normalizer) terms(text string, op Operator, model Node) (f fragment, err error) {
	words, err := normalize(text)
	for i, word := range words {
		term := model
		term.Lexeme = word.Lexeme
		if i == 0 {
			f.node = &term
		} else {
			f = f.join(op, word.Position.Place()-words[i-1].Position.Place(), fragment{node: &term})
		}
	}
	return f, err
}

// Plain returns the query that joins all the words of a text by And or Phrase.
func (normalize Normalizer) Plain(text string, op Operator) (*Node, error) {
	f, err := normalize.terms(text, op, Node{})
	return f.node, err
}

// ParseQuery reads the text form of a query.
func ParseQuery(text string) (Query, error) {
	terms := 0
	n, err := Normalizer(func(word string) ([]Occurrence, error) {
		terms++
		if len(word) > MaxLexemeBytes {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, `word is too long in tsquery: "%s"`, text)
		}
		return []Occurrence{{Lexeme: word}}, CheckTerms(terms)
	}).Parse(text)
	if err != nil {
		return "", err
	}
	return n.Encode()
}

const operatorCharacters = "!&|()<"

type queryParser struct {
	scanner
	normalize Normalizer
	depth     int
}

// Parse reads the text form of a query, in which each operand stands for the phrase of its lexemes.
func (normalize Normalizer) Parse(text string) (*Node, error) {
	p := queryParser{scanner: scanner{whole: text, rest: text, typeName: "tsquery"}, normalize: normalize}
	if p.skipSpace(); p.rest == "" {
		return nil, nil
	}
	f, err := p.expression(precedence[Or])
	if err == nil && p.rest != "" {
		err = p.syntaxError()
	}
	return f.node, err
}

// expression reads operands joined by operators of at least the given precedence.
func (p *queryParser) expression(least int) (fragment, error) {
	left, err := p.operand()
	for err == nil {
		p.skipSpace()
		start := p.rest
		op, distance := p.operator()
		if op == Term || precedence[op] < least {
			p.rest = start
			break
		}
		if err := CheckDistance(distance); err != nil {
			return left, err
		}
		var right fragment
		right, err = p.expression(precedence[op] + 1)
		left = left.join(op, distance, right)
	}
	return left, err
}

// operator returns Term if no binary operator follows.
func (p *queryParser) operator() (op Operator, distance int) {
	switch {
	case p.take("&"):
		return And, 0
	case p.take("|"):
		return Or, 0
	case p.take("<"):
		distance, found := p.number()
		if !found {
			distance, found = 1, p.take("-")
		}
		if found && p.take(">") && p.rest != "" {
			return Phrase, distance
		}
	}
	return Term, 0
}

func (p *queryParser) operand() (f fragment, err error) {
	if p.depth++; p.depth > limit.TSQueryDepth.Get() {
		return f, pgerr.TooDeep()
	}
	defer func() { p.depth-- }()
	switch p.skipSpace(); {
	case p.rest == "":
		return f, pgerr.New(pgerr.SyntaxError, `no operand in tsquery: "%s"`, p.whole)
	case p.take("!"):
		f, err = p.operand()
		f.node = Negate(f.node)
		return f, err
	case p.take("("):
		if f, err = p.expression(precedence[Or]); err == nil && !p.take(")") {
			err = p.syntaxError()
		}
		return f, err
	case p.at(operatorCharacters + ":"):
		return f, p.syntaxError()
	}
	word, err := p.lexeme(operatorCharacters + ":")
	if err != nil {
		return f, err
	}
	return p.normalize.terms(word, Phrase, p.modifiers())
}

func (p *queryParser) modifiers() (term Node) {
	for marked := p.take(":"); marked && p.at("*abcdABCD"); p.rest = p.rest[1:] {
		if w, isWeight := WeightOf(p.rest[0]); isWeight {
			term.Weights |= 1 << w
		} else {
			term.Prefix = true
		}
	}
	return term
}

// Web reads what people type into a search box: words, "phrases", -negation and or. No text is malformed.
func (normalize Normalizer) Web(text string) (*Node, error) {
	s := scanner{rest: text}
	var alternatives, conjunction *Node
	for s.rest != "" {
		negations := 0
		for ; s.at(spaces + operatorCharacters + "-"); s.rest = s.rest[1:] {
			if s.at("-") {
				negations++
			}
		}
		operand, err := normalize.Plain(s.webOperand(), Phrase)
		if err != nil {
			return nil, err
		}
		for range min(negations, limit.TSQueryDepth.Get()) {
			operand = Negate(operand)
		}
		conjunction = Join(And, 0, conjunction, operand)
		if s.rest = strings.TrimLeft(s.rest, spaces+operatorCharacters); s.takeOr() {
			alternatives, conjunction = Join(Or, 0, alternatives, conjunction), nil
		}
	}
	return Join(Or, 0, alternatives, conjunction), nil
}

func (s *scanner) webOperand() (text string) {
	if s.take(`"`) {
		text, s.rest, _ = strings.Cut(s.rest, `"`)
		return text
	}
	start := s.rest
	for s.take(":"); !s.atDelimiter(operatorCharacters + `:"`); {
		s.rest = s.rest[1:]
	}
	return start[:len(start)-len(s.rest)]
}

// takeOr reads the word or, if it stands alone and something follows.
func (s *scanner) takeOr() bool {
	if len(s.rest) < 3 || !strings.EqualFold(s.rest[:2], "or") {
		return false
	}
	next, size := utf8.DecodeRuneInString(s.rest[2:])
	if next == '-' || next == '_' || ctype.IsAlnum(next) || strings.TrimLeft(s.rest[2+size:], spaces) == "" {
		return false
	}
	s.rest = s.rest[2:]
	return true
}
