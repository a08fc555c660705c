package jsonpath

import (
	"strconv"

	"github.com/pgflat/pgflat/internal/jsontext"
)

// AppendText appends the canonical form of the path.
func (path Path) AppendText(dst []byte) []byte {
	p := printer{dst}
	if path.Strict {
		p.write("strict ")
	}
	p.chain(path.Root, true)
	return p.out
}

type printer struct{ out []byte }

func (p *printer) write(s string) { p.out = append(p.out, s...) }

func (p *printer) quote(prefix, s string) { p.out = jsontext.AppendQuoted(append(p.out, prefix...), s) }

// precedence is higher for operators that bind more tightly.
func (op Op) precedence() int {
	switch op {
	case Or:
		return 0
	case And:
		return 1
	case Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, StartsWith:
		return 2
	case Add, Subtract:
		return 3
	case Multiply, Divide, Modulo:
		return 4
	case Plus, Minus:
		return 5
	}
	return 6
}

// chain prints a node and its steps. If asked, it puts an operator in parentheses.
func (p *printer) chain(n *Node, bracketOperator bool) {
	isOperator := n.Op <= LikeRegex || n.Op >= Add && n.Op <= Minus
	bracket := isOperator && bracketOperator || n.Next != nil && (n.Op <= Minus || n.isNumber())
	if bracket {
		p.write("(")
	}
	if p.head(n); bracket {
		p.write(")")
	}
	for step := n.Next; step != nil; step = step.Next {
		p.step(step)
	}
}

func (p *printer) operand(n *Node, i int) {
	p.chain(n.Args[i], n.Args[i].Op.precedence() <= n.Op.precedence())
}

func (p *printer) enclosed(before string, n *Node, after string) {
	p.write(before)
	p.chain(n, false)
	p.write(after)
}

func (p *printer) head(n *Node) {
	switch n.Op {
	case Literal:
		p.out = n.Value.AppendText(p.out)
	case Variable:
		p.quote("$", n.Name)
	case Root, Current, Last:
		p.write(n.Op.String())
	case Not:
		p.enclosed("!(", n.Args[0], ")")
	case IsUnknown:
		p.enclosed("(", n.Args[0], ") is unknown")
	case Exists:
		p.enclosed("exists (", n.Args[0], ")")
	case Plus, Minus:
		p.write(n.Op.String())
		p.operand(n, 0)
	case LikeRegex:
		p.operand(n, 0)
		if p.quote(" like_regex ", n.Name); n.Flags != "" {
			p.quote(" flag ", n.Flags)
		}
	default:
		p.operand(n, 0)
		p.write(" " + n.Op.String() + " ")
		p.operand(n, 1)
	}
}

func (p *printer) step(n *Node) {
	switch n.Op {
	case Key:
		p.quote(".", n.Name)
	case AnyKey, AnyElement:
		p.write(n.Op.String())
	case Filter:
		p.enclosed("?(", n.Args[0], ")")
	case Descendants:
		p.descendants(n)
	case Subscripts:
		for i, before := 0, "["; i < len(n.Args); i, before = i+2, "," {
			if p.enclosed(before, n.Args[i], ""); n.Args[i+1] != nil {
				p.enclosed(" to ", n.Args[i+1], "")
			}
		}
		p.write("]")
	default:
		p.write("." + n.Op.String() + "(")
		for i, arg := range n.Args {
			p.enclosed(","[:i], arg, "")
		}
		p.write(")")
	}
}

func (p *printer) descendants(n *Node) {
	level := func(l int) string {
		if l == LastLevel {
			return "last"
		}
		return strconv.Itoa(l)
	}
	switch p.write(".**"); {
	case n.From == n.To:
		p.write("{" + level(n.From) + "}")
	case n.From != 0 || n.To != LastLevel:
		p.write("{" + level(n.From) + " to " + level(n.To) + "}")
	}
}
