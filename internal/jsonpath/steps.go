package jsonpath

import (
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// step reads an accessor, filter or method, and returns nil if none follows.
func (p *parser) step() *Node {
	switch {
	case p.accept("["):
		return p.subscripts()
	case p.accept("?"):
		p.require(p.at("("))
		return node(Filter, p.delimited())
	case !p.accept("."):
		return nil
	case p.accept("*"):
		return node(AnyKey)
	case p.accept("**"):
		return p.descendants()
	case p.kind == quoted:
		return &Node{Op: Key, Name: p.expectKind(quoted)}
	}
	name := p.expectKind(word)
	for op := Type; op <= TimestampTZ; op++ {
		if strings.EqualFold(name, op.String()) && p.accept("(") {
			return p.method(op)
		}
	}
	return &Node{Op: Key, Name: name}
}

func (p *parser) subscripts() *Node {
	n := node(AnyElement)
	for more := !p.accept("*"); more; more = p.accept(",") {
		var to *Node
		from := p.value(p.nested(p.sum))
		if p.accept("to") {
			to = p.value(p.nested(p.sum))
		}
		n.Op, n.Args = Subscripts, append(n.Args, from, to)
	}
	p.expect("]")
	return n
}

func (p *parser) descendants() *Node {
	n := &Node{Op: Descendants, To: LastLevel}
	if p.accept("{") {
		n.From = p.level()
		if n.To = n.From; p.accept("to") {
			n.To = p.level()
		}
		p.expect("}")
	}
	return n
}

func (p *parser) level() int {
	if p.accept("last") {
		return LastLevel
	}
	text := p.expectKind(integer)
	level, err := strconv.ParseInt(text, 0, 32)
	if err != nil {
		p.fail(pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type integer`, text))
	}
	return int(level)
}

// method reads the arguments of a method and its closing parenthesis.
func (p *parser) method(op Op) *Node {
	n := node(op)
	switch {
	case op == Datetime && p.kind == quoted:
		n.Args = []*Node{{Op: Literal, Value: jsonb.String(p.expectKind(quoted))}}
	case op >= Time && p.kind == integer:
		n.Args = []*Node{p.primary()}
	case op == Decimal:
		for more := !p.at(")"); more; more = p.accept(",") {
			negate := !p.accept("+") && p.accept("-")
			n.Args = append(n.Args, p.number(p.expectKind(integer), negate))
		}
	}
	if p.expect(")"); len(n.Args) > 2 {
		p.fail(pgerr.New(pgerr.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail(".decimal() can only have an optional precision[,scale]."))
	}
	return n
}
