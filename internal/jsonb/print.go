package jsonb

import (
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// AppendText appends v as JSON text on one line.
func (v Value) AppendText(dst []byte) []byte {
	p := printer{out: dst}
	p.value(v, 0)
	return p.out
}

// Pretty returns v as indented JSON text, unless that is longer than limit.
func (v Value) Pretty(limit int) (string, error) {
	p := printer{indent: "    ", limit: limit}
	if p.value(v, 0); len(p.out) > limit {
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "string buffer exceeds maximum allowed length (%d bytes)", limit)
	}
	return string(p.out), nil
}

type printer struct {
	out    []byte
	indent string // empty for one line
	limit  int    // past which lines are no longer indented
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
	if p.indent == "" || len(p.out) > p.limit {
		return
	}
	p.out = append(p.out, '\n')
	for range level {
		p.out = append(p.out, p.indent...)
	}
}
