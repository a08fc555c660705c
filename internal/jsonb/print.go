package jsonb

import (
	"github.com/pgflat/pgflat/internal/jsontext"
)

// AppendText appends v as JSON text on one line.
func (v Value) AppendText(dst []byte) []byte {
	p := printer{out: dst}
	p.value(v, 0)
	return p.out
}

// Pretty returns v as indented JSON text, unless checkSize refuses the size to which that grows.
func (v Value) Pretty(checkSize func(int) error) (string, error) {
	p := printer{out: make([]byte, 0, len(v)+min(2*len(v), 4096)), indent: "    ", checkSize: checkSize}
	if p.value(v, 0); p.err != nil {
		return "", p.err
	}
	return string(p.out), nil
}

type printer struct {
	out    []byte
	indent string // empty for one line

	checkSize func(int) error
	err       error // after which lines are no longer indented
}

func (p *printer) value(v Value, level int) {
	switch v.Kind() {
	case jsontext.String:
		p.out = jsontext.AppendQuoted(p.out, string(v[1:]))
	case jsontext.Array:
		p.container(v, level, '[', ']')
	case jsontext.Object:
		p.container(v, level, '{', '}')
	default:
		p.out = append(p.out, v[1:]...)
	}
}

func (p *printer) container(v Value, level int, opening, closing byte) {
	p.out = append(p.out, opening)
	for i := range v.Len() {
		switch {
		case i > 0 && p.indent == "":
			p.out = append(p.out, ", "...)
		case i > 0:
			p.out = append(p.out, ',')
		}
		if p.newLine(level + 1); v.Kind() == jsontext.Object {
			p.out = append(jsontext.AppendQuoted(p.out, v.keyAt(i)), ": "...)
		}
		p.value(v.At(i), level+1)
	}
	p.newLine(level)
	p.out = append(p.out, closing)
}

func (p *printer) newLine(level int) {
	if p.indent == "" || p.err != nil {
		return
	}
	p.err = p.checkSize(len(p.out))
	p.out = append(p.out, '\n')
	for range level {
		p.out = append(p.out, p.indent...)
	}
}
