package json

import (
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/raw"
)

func stripBinary(v jsonb.Value, inArrays bool) (jsonb.Value, error) {
	return jsonb.Build(func(b *jsonb.Builder) error {
		v.Walk(&nullStripper{next: b, inArrays: inArrays})
		return nil
	})
}

func stripText(v jsontext.Value, inArrays bool) (jsontext.Value, error) {
	w := textWriter{out: make([]byte, 0, len(v)), open: make([]*spacing, 0, 4)}
	err := jsontext.Parse(string(v), &nullStripper{next: &w, inArrays: inArrays})
	return jsontext.Value(w.out), err
}

// nullStripper passes on a document without its null members and, if asked, its null elements.
type nullStripper struct {
	next     jsontext.Handler
	inArrays bool
	depth    int
	key      []byte // held back until its value is known
	hasKey   bool
}

func (s *nullStripper) Key(key string) { s.key, s.hasKey = append(s.key[:0], key...), true }

func (s *nullStripper) releaseKey() {
	if s.hasKey {
		s.next.Key(raw.String(s.key)) // which only borrows it
	}
	s.hasKey = false
}

func (s *nullStripper) Scalar(kind jsontext.Kind, text string) {
	if kind == jsontext.Null && (s.hasKey || s.inArrays && s.depth > 0) {
		s.hasKey = false
		return
	}
	s.releaseKey()
	s.next.Scalar(kind, text)
}

func (s *nullStripper) Open(kind jsontext.Kind) {
	s.releaseKey()
	s.depth++
	s.next.Open(kind)
}

func (s *nullStripper) Close() {
	s.depth--
	s.next.Close()
}
