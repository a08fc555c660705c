package parse

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/lists"
)

// literalReader reads the literals and parameters in the forms that drivers write, and gives up on all others.
type literalReader struct {
	lexer
	types map[string]*pg.TypeName

	integers   lists.Slab[constant[pg.A_Const_Ival, pg.Integer]]
	texts      lists.Slab[constant[pg.A_Const_Sval, pg.String]]
	parameters lists.Slab[parameterNodes]
	casts      lists.Slab[castNodes]
	lists      lists.Slab[listNodes]
}

func next[T any](s *lists.Slab[T]) *T { return &s.Take(1, 128)[0] }

type parameterNodes struct {
	node    pg.Node
	wrapper pg.Node_ParamRef
	ref     pg.ParamRef
}

type castNodes struct {
	node    pg.Node
	wrapper pg.Node_TypeCast
	cast    pg.TypeCast
	name    pg.TypeName
}

type listNodes struct {
	node    pg.Node
	wrapper pg.Node_List
	list    pg.List
}

func (r *literalReader) listNode(items []*pg.Node) *pg.Node {
	l := next(&r.lists)
	l.node.Node, l.wrapper.List, l.list.Items = &l.wrapper, &l.list, items
	return &l.node
}

func (r *literalReader) peek() byte {
	if r.skipWhile(ctype.IsASCIISpace); r.at < len(r.text) {
		return r.text[r.at]
	}
	return 0
}

func (r *literalReader) punctuation(mark byte) bool {
	found := r.peek() == mark
	if found {
		r.at++
	}
	return found
}

// item reads a literal with its cast, if any, or returns nil.
func (r *literalReader) item() *pg.Node {
	item := r.literal()
	if item != nil && r.peek() == ':' {
		return r.cast(item)
	}
	return item
}

// constant holds the nodes of one literal, so that they take one allocation.
type constant[Choice, Value any] struct {
	node    pg.Node
	wrapper pg.Node_AConst
	aConst  pg.A_Const
	choice  Choice
	value   Value
}

func (c *constant[_, _]) at(location int) *pg.Node {
	c.node.Node, c.wrapper.AConst, c.aConst.Location = &c.wrapper, &c.aConst, int32(location)
	return &c.node
}

func (r *literalReader) literal() *pg.Node {
	first := r.peek()
	start := r.at
	switch {
	case first == '\'':
		return r.quoted()
	case first == '$':
		return r.parameter()
	case first == '-' || ctype.IsDigit(first):
		return r.number()
	}
	c := new(constant[pg.A_Const_Boolval, pg.Boolean])
	switch word := r.word(); {
	case strings.EqualFold(word, "null"):
		c.aConst.Isnull = true
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		c.aConst.Val, c.choice.Boolval, c.value.Boolval = &c.choice, &c.value, len(word) == len("true")
	case strings.EqualFold(word, "default"):
		return &pg.Node{Node: &pg.Node_SetToDefault{SetToDefault: &pg.SetToDefault{Location: int32(start)}}}
	default:
		return nil
	}
	return c.at(start)
}

// word reads ASCII only, in which case folds as it does for keywords.
func (r *literalReader) word() string {
	start := r.at
	r.skipWhile(func(c byte) bool { return c < 0x80 && isLetter(c) || ctype.IsDigit(c) })
	return r.text[start:r.at]
}

func (r *literalReader) quoted() *pg.Node {
	start := r.at
	r.skipQuoted()
	if r.at == len(r.text) {
		return nil
	}
	c := next(&r.texts)
	c.aConst.Val, c.choice.Sval = &c.choice, &c.value
	c.value.Sval = unquoted(r.text[start:r.at])
	return c.at(start)
}

func (r *literalReader) number() *pg.Node {
	start := r.at
	negative := r.accept("-")
	digits := r.at
	if r.skipWhile(ctype.IsDigit); r.at == digits {
		return nil
	}
	whole := !r.accept(".")
	if r.skipWhile(ctype.IsDigit); negative && strings.HasPrefix(strings.TrimLeft(r.text[r.at:], " \t\n\r\f\v"), ":") {
		return nil // the cast would bind tighter than the sign
	}
	if whole {
		if n, err := strconv.ParseInt(r.text[digits:r.at], 10, 32); err == nil {
			c := next(&r.integers)
			if c.aConst.Val, c.choice.Ival, c.value.Ival = &c.choice, &c.value, int32(n); negative {
				c.value.Ival = -c.value.Ival
			}
			return c.at(start)
		}
	}
	c := new(constant[pg.A_Const_Fval, pg.Float])
	c.aConst.Val, c.choice.Fval, c.value.Fval = &c.choice, &c.value, r.text[start:r.at]
	return c.at(start)
}

func (r *literalReader) parameter() *pg.Node {
	start := r.at
	r.at++
	r.skipWhile(ctype.IsDigit)
	number, err := strconv.ParseInt(r.text[start+1:r.at], 10, 32)
	if err != nil {
		return nil
	}
	p := next(&r.parameters)
	p.node.Node, p.wrapper.ParamRef, p.ref.Number, p.ref.Location = &p.wrapper, &p.ref, int32(number), int32(start)
	return &p.node
}

// cast reads a cast to a type whose name is one word.
func (r *literalReader) cast(arg *pg.Node) *pg.Node {
	const maxTypes = 64 // each costs a call of the grammar
	start := r.at
	if !r.accept("::") {
		return nil
	}
	word := r.word()
	name, known := r.types[word]
	if !known && len(r.types) < maxTypes {
		if name, _ = TypeName(word); r.types == nil {
			r.types = map[string]*pg.TypeName{}
		}
		r.types[word] = name
	}
	if name == nil || len(name.Typmods) > 0 {
		return nil
	}
	c := next(&r.casts)
	c.name.Names, c.name.Typemod, c.name.Location = name.Names, name.Typemod, int32(start+len("::"))
	c.node.Node, c.wrapper.TypeCast, c.cast.Arg, c.cast.TypeName, c.cast.Location = &c.wrapper, &c.cast, arg, &c.name, int32(start)
	return &c.node
}
