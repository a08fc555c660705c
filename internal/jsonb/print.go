package jsonb

import (
	"github.com/pgflat/pgflat/internal/jsontext"
)

// AppendText appends v as JSON text on one line.
func (v Value) AppendText(dst []byte) []byte {
	return new(printer).value(dst, v, 0)
}

// Pretty returns v as indented JSON text, unless checkSize refuses the size to which that grows.
func (v Value) Pretty(checkSize func(int) error) (string, error) {
	p := printer{indent: true, checkSize: checkSize}
	text := p.value(make([]byte, 0, len(v)+min(2*len(v), 4096)), v, 0)
	if p.err != nil {
		return "", p.err
	}
	return string(text), nil
}

type printer struct {
	indent    bool
	checkSize func(int) error
	err       error // after which lines are no longer indented
}

func (p *printer) value(dst []byte, v Value, level int) []byte {
	switch v.Kind() {
	case jsontext.String:
		return jsontext.AppendQuoted(dst, string(v[1:]))
	case jsontext.Array:
		return append(p.members(append(dst, '['), v, level), ']')
	case jsontext.Object:
		return append(p.members(append(dst, '{'), v, level), '}')
	}
	return append(dst, v[1:]...)
}

func (p *printer) members(dst []byte, v Value, level int) []byte {
	for i := range v.Len() {
		switch {
		case i > 0 && p.indent:
			dst = append(dst, ',')
		case i > 0:
			dst = append(dst, ", "...)
		}
		if p.indent {
			dst = p.newLine(dst, level+1)
		}
		if v.Kind() == jsontext.Object {
			dst = append(jsontext.AppendQuoted(dst, v.keyAt(i)), ": "...)
		}
		dst = p.value(dst, v.At(i), level+1)
	}
	if p.indent {
		return p.newLine(dst, level)
	}
	return dst
}

func (p *printer) newLine(dst []byte, level int) []byte {
	if p.err != nil {
		return dst
	}
	p.err, dst = p.checkSize(len(dst)), append(dst, '\n')
	for range level {
		dst = append(dst, "    "...)
	}
	return dst
}
