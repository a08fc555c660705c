package jsontext

import (
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Handler receives the parts of a document in order. It borrows the strings that it is given.
type Handler interface {
	Open(kind Kind)
	Key(key string)
	// Scalar is given the content of a string, or the spelling of another value.
	Scalar(kind Kind, text string)
	Close()
}

// Parse passes the document in text to h.
func Parse(text string, h Handler) error {
	p := parser{lexer{input: text, decode: true}, h}
	return p.document()
}

// Validate fails unless text is one JSON document.
func Validate(text string) error {
	p := parser{lexer{input: text}, discard{}}
	return p.document()
}

type discard struct{}

func (discard) Open(Kind)           {}
func (discard) Key(string)          {}
func (discard) Scalar(Kind, string) {}
func (discard) Close()              {}

type parser struct {
	lexer
	handler Handler
}

func (p *parser) document() error {
	p.next()
	p.value(0)
	p.expect(endOfInput, "end of input")
	return p.err
}

func (p *parser) value(depth int) {
	switch {
	case p.token == scalar:
		p.handler.Scalar(p.kind, p.text)
		p.next()
	case p.token != '[' && p.token != '{':
		p.unexpected("JSON value")
	case depth >= limit.JSONDepth.Get():
		p.token, p.err = failed, pgerr.TooDeep()
	case p.token == '[':
		p.array(depth + 1)
	default:
		p.object(depth + 1)
	}
}

func (p *parser) array(depth int) {
	p.handler.Open(Array)
	p.next()
	for more := p.token != ']'; more; more = p.accept(',') {
		p.value(depth)
	}
	if p.expect(']', `"," or "]"`) {
		p.handler.Close()
	}
}

func (p *parser) object(depth int) {
	p.handler.Open(Object)
	p.next()
	wanted := `string or "}"`
	for more := p.token != '}'; more; more, wanted = p.accept(','), "string" {
		if p.token != scalar || p.kind != String {
			p.unexpected(wanted)
			return
		}
		p.handler.Key(p.text)
		p.next()
		p.expect(':', `":"`)
		p.value(depth)
	}
	if p.expect('}', `"," or "}"`) {
		p.handler.Close()
	}
}

func (p *parser) accept(token byte) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token byte, wanted string) bool {
	found := p.accept(token)
	if !found {
		p.unexpected(wanted)
	}
	return found
}

func (p *parser) unexpected(wanted string) {
	switch p.token {
	case failed:
	case endOfInput:
		p.fail(p.end, "The input string ended unexpectedly.")
	default:
		p.fail(p.end, `Expected %s, but found "%s".`, wanted, p.input[p.start:p.end])
	}
}
