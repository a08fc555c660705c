package fulltext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

func walkJSON(v jsontext.Value, h jsontext.Handler) error { return jsontext.Parse(string(v), h) }

func walkJSONB(v jsonb.Value, h jsontext.Handler) error {
	v.Walk(h)
	return nil
}

func vectorsOfJSON[T any](t types.Of[T], walk func(T, jsontext.Handler) error) []functions.Builtin {
	start := func() analysis[vector] {
		return func(a *language.Analyzer, r functions.Row) (_ vector, err error) {
			c := collector{analyzer: a}
			if c.wanted, err = wantedKinds(functions.ArgOr(r, 1, stringsOnly)); err != nil {
				return "", err
			}
			if err := walk(functions.Arg[T](r, 0), &c); err != nil || c.err != nil {
				return "", cmp.Or(err, c.err)
			}
			return textsearch.NewDocument(c.words)
		}
	}
	return append(configured("to_tsvector", functions.Args(t), types.TSVector, start),
		configured(t.Name+"_to_tsvector", functions.Args(t, types.JSONB), types.TSVector, start)...)
}

// kindSet says which scalars to index. Object stands for keys.
type kindSet [jsontext.Object + 1]bool

var (
	stringsOnly = jsonb.String("string")
	flagKinds   = map[string][]jsontext.Kind{
		"string": {jsontext.String}, "numeric": {jsontext.Number}, "boolean": {jsontext.Boolean}, "key": {jsontext.Object},
		"all": {jsontext.String, jsontext.Number, jsontext.Boolean, jsontext.Object},
	}
)

func wantedKinds(flags jsonb.Value) (wanted kindSet, err error) {
	const hint = `Possible values are: "string", "numeric", "boolean", "key", and "all".`
	list := []jsonb.Value{flags}
	switch flags.Kind() {
	case jsontext.Object:
		return wanted, pgerr.New(pgerr.InvalidParameterValue, "wrong flag type, only arrays and scalars are allowed")
	case jsontext.Array:
		list = slices.Collect(flags.Elements)
	}
	for _, flag := range list {
		if flag.Kind() != jsontext.String {
			return wanted, pgerr.New(pgerr.InvalidParameterValue, "flag array element is not a string").WithHint(hint)
		}
		kinds := flagKinds[strings.ToLower(flag.Text())]
		if kinds == nil {
			return wanted, pgerr.New(pgerr.InvalidParameterValue, `wrong flag in flag array: "%s"`, flag.Text()).WithHint(hint)
		}
		for _, kind := range kinds {
			wanted[kind] = true
		}
	}
	return wanted, nil
}

// collector gathers the words of a document. It leaves a gap after each text, so no phrase spans two.
type collector struct {
	analyzer *language.Analyzer
	wanted   kindSet
	words    []textsearch.Occurrence
	place    int
	err      error
}

func (*collector) Open(jsontext.Kind) {}
func (*collector) Close()             {}
func (c *collector) Key(key string)   { c.Scalar(jsontext.Object, key) }

func (c *collector) Scalar(kind jsontext.Kind, text string) {
	if !c.wanted[kind] || c.err != nil {
		return
	}
	before := len(c.words)
	if c.words, c.place, c.err = c.analyzer.Append(c.words, strings.Clone(text), c.place); len(c.words) > before {
		c.place++
	}
}

// marking passes on a document with each string replaced by its headline.
type marking struct {
	jsontext.Handler
	mark marker
	err  error
}

func (m *marking) Scalar(kind jsontext.Kind, text string) {
	if kind == jsontext.String && m.err == nil {
		text, m.err = m.mark(text)
	}
	m.Handler.Scalar(kind, text)
}

func markJSONB(v jsonb.Value, mark marker) (jsonb.Value, error) {
	return jsonb.Build(func(b *jsonb.Builder) error {
		m := marking{Handler: b, mark: mark}
		v.Walk(&m)
		return m.err
	})
}

// markJSON also drops white space, as PostgreSQL does.
func markJSON(v jsontext.Value, mark marker) (jsontext.Value, error) {
	if err := v.CheckEscapes(); err != nil {
		return "", err
	}
	out, err := appendMarked(nil, v.Trimmed(), mark)
	return jsontext.Value(out), err
}

func appendMarked(dst []byte, v jsontext.Value, mark marker) (_ []byte, err error) {
	switch kind := v.Kind(); {
	case kind == jsontext.String:
		text, err := mark(v.Text())
		return jsontext.AppendQuoted(dst, text), err
	case kind.IsScalar():
		return append(dst, v...), nil
	}
	dst = append(dst, v[0])
	parts := 0
	for part := range v.Elements {
		if parts > 0 && dst[len(dst)-1] != ':' {
			dst = append(dst, ',')
		}
		if parts++; v.Kind() == jsontext.Object && parts%2 == 1 {
			dst = append(jsontext.AppendQuoted(dst, part.Text()), ':')
		} else if dst, err = appendMarked(dst, part.Trimmed(), mark); err != nil {
			return nil, err
		}
	}
	return append(dst, v[len(v)-1]), nil
}
