package jsonpath

import (
	"strings"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Parse reads a path.
func Parse(text string) (Path, error) {
	p := parser{lexer: lexer{rest: text}}
	if p.next(); p.kind == endOfInput && p.err == nil {
		return Path{}, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	var path Path
	if path.Strict = p.accept("strict"); !path.Strict {
		p.accept("lax")
	}
	path.Root = p.disjunction()
	if p.require(p.kind == endOfInput); p.err != nil {
		return Path{}, p.err
	}
	return path, path.Root.check(scope{})
}

// scope is what surrounds a node.
type scope struct {
	depth                 int
	inFilter, inSubscript bool
}

func (n *Node) check(s scope) error {
	for ; n != nil; n = n.Next {
		switch s.depth++; {
		case s.depth > limit.JSONPathDepth.Get():
			return pgerr.TooDeep()
		case n.Op == Current && !s.inFilter:
			return pgerr.New(pgerr.SyntaxError, "@ is not allowed in root expressions")
		case n.Op == Last && !s.inSubscript:
			return pgerr.New(pgerr.SyntaxError, "LAST is allowed only in array subscripts")
		}
		for _, arg := range n.Args {
			if err := arg.check(scope{s.depth, s.inFilter || n.Op == Filter, s.inSubscript || n.Op == Subscripts}); err != nil {
				return err
			}
		}
	}
	return nil
}

// parser descends recursively. Only what follows a parenthesis shows whether it held a predicate or
// a value, so each level may return either, and its caller requires the one that it needs.
type parser struct {
	lexer
	depth int
}

func node(op Op, args ...*Node) *Node { return &Node{Op: op, Args: args} }

// isCondition is false for a predicate with steps after it, which is a value.
func (n *Node) isCondition() bool { return n.Op.IsPredicate() && n.Next == nil }

// at reports whether the token is the given symbol or keyword.
func (p *parser) at(text string) bool {
	return p.kind == symbol && p.text == text || p.kind == word && text[0] >= 'a' && text[0] <= 'z' && strings.EqualFold(p.text, text)
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) require(ok bool) {
	if !ok {
		p.failNear("syntax error", p.near)
	}
}

func (p *parser) expect(text string) { p.require(p.accept(text)) }

func (p *parser) expectKind(kind tokenKind) string {
	text := p.text
	p.require(p.kind == kind)
	p.next()
	return text
}

func (p *parser) condition(n *Node) *Node {
	p.require(n.isCondition())
	return n
}

func (p *parser) value(n *Node) *Node {
	p.require(!n.isCondition())
	return n
}

// leftAssociative reads operands joined by the operators first to last, each vetted by check.
func (p *parser) leftAssociative(first, last Op, operand func() *Node, check func(*Node) *Node) *Node {
	left := operand()
	for op := first; op <= last; op++ {
		if p.at(op.String()) {
			check(left)
			p.next()
			left, op = node(op, left, check(operand())), first-1
		}
	}
	return left
}

func (p *parser) disjunction() *Node { return p.leftAssociative(Or, Or, p.conjunction, p.condition) }
func (p *parser) conjunction() *Node { return p.leftAssociative(And, And, p.predicate, p.condition) }
func (p *parser) sum() *Node         { return p.leftAssociative(Add, Subtract, p.product, p.value) }
func (p *parser) product() *Node     { return p.leftAssociative(Multiply, Modulo, p.signed, p.value) }

func (p *parser) predicate() *Node {
	switch {
	case p.at("exists"):
		return p.delimited()
	case p.accept("!"):
		return node(Not, p.delimited())
	}
	left := p.sum()
	if left.isCondition() {
		return left
	}
	for op := Equal; op <= GreaterOrEqual; op++ {
		if p.accept(op.String()) || op == NotEqual && p.accept("<>") {
			return node(op, left, p.value(p.sum()))
		}
	}
	switch {
	case p.accept("starts"):
		p.expect("with")
		p.require(p.kind == quoted || p.kind == variable)
		return node(StartsWith, left, p.primary())
	case p.accept("like_regex"):
		return p.likeRegex(left)
	}
	return left
}

func (p *parser) delimited() (n *Node) {
	exists := p.accept("exists")
	if p.expect("("); exists {
		n = node(Exists, p.value(p.nested(p.sum)))
	} else {
		n = p.condition(p.nested(p.disjunction))
	}
	p.expect(")")
	return n
}

// nested bounds the recursion through parse.
func (p *parser) nested(parse func() *Node) *Node {
	if p.depth >= limit.JSONPathDepth.Get() {
		p.fail(pgerr.TooDeep())
	}
	if p.err != nil {
		return node(Root)
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser) likeRegex(operand *Node) *Node {
	const known = "ismxq"
	n, flags := node(LikeRegex, operand), ""
	if n.Name = p.expectKind(quoted); p.accept("flag") {
		flags = p.expectKind(quoted)
	}
	for _, flag := range known {
		if strings.ContainsRune(flags, flag) {
			n.Flags += string(flag)
		}
	}
	if unknown := []rune(strings.TrimLeft(flags, known)); len(unknown) > 0 {
		p.fail(pgerr.New(pgerr.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail(`Unrecognized flag character "%c" in LIKE_REGEX predicate.`, unknown[0]))
	} else if strings.HasSuffix(n.Flags, "x") {
		p.fail(pgerr.New(pgerr.FeatureNotSupported, `XQuery "x" flag (expanded regular expressions) is not implemented`))
	} else if _, err := n.CompilePattern(nil); err != nil {
		p.fail(err)
	}
	return n
}

func (p *parser) signed() *Node {
	op := Plus
	if p.accept("-") {
		op = Minus
	} else if !p.accept("+") {
		return p.chain()
	}
	operand := p.value(p.nested(p.signed))
	if !operand.isNumber() || operand.Next != nil {
		return node(op, operand)
	}
	return p.number(operand.Value.Text(), op == Minus)
}

func (n *Node) isNumber() bool { return n.Op == Literal && n.Value.Kind() == jsontext.Number }

func (p *parser) number(text string, negate bool) *Node {
	d, err := decimal.Parse([]byte(text))
	if err != nil {
		p.fail(err)
	}
	if negate {
		d = d.Neg()
	}
	return &Node{Op: Literal, Value: jsonb.Number(d.String())}
}

// chain reads a primary or a parenthesis, and the steps after it.
func (p *parser) chain() (head *Node) {
	if p.accept("(") {
		head = p.nested(p.disjunction)
		if p.expect(")"); head.isCondition() && p.accept("is") {
			p.expect("unknown")
			return node(IsUnknown, head)
		}
	} else {
		head = p.primary()
	}
	for tail := head; tail != nil; tail = tail.Next {
		if tail.Next == nil {
			tail.Next = p.step()
		}
	}
	return head
}

var wordLiterals = map[string]jsonb.Value{"null": jsonb.Null, "true": jsonb.True, "false": jsonb.False}

func (p *parser) primary() *Node {
	n := node(Root)
	switch {
	case p.kind == quoted:
		n = &Node{Op: Literal, Value: jsonb.String(p.text)}
	case p.kind == variable:
		n = &Node{Op: Variable, Name: p.text}
	case p.kind == integer || p.kind == fraction:
		n = p.number(p.text, false)
	case p.kind == word && wordLiterals[p.text] != "":
		n = &Node{Op: Literal, Value: wordLiterals[p.text]}
	case p.at("@"):
		n.Op = Current
	case p.at("last"):
		n.Op = Last
	default:
		p.require(p.at("$"))
	}
	p.next()
	return n
}
