package textsearch

import (
	"strconv"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// ParseVector reads the text form of a vector.
func ParseVector(text string) (Vector, error) {
	s := scanner{whole: text, rest: text, typeName: "tsvector"}
	all := make([]Occurrence, 0, min(len(text)/8, 1<<10))
	for s.skipSpace(); s.rest != ""; s.skipSpace() {
		lexeme, err := s.lexeme(":")
		if err != nil {
			return "", err
		}
		if !s.at(":") {
			all = append(all, Occurrence{Lexeme: lexeme})
		}
		for more := s.take(":"); more; more = s.take(",") {
			position, err := s.position()
			if err != nil {
				return "", err
			}
			all = append(all, Occurrence{lexeme, position})
		}
	}
	return NewVector(all)
}

func (s *scanner) position() (Position, error) {
	place, found := s.number()
	if !found {
		return 0, s.syntaxError()
	}
	if place == 0 {
		return 0, pgerr.New(pgerr.SyntaxError, `wrong position info in tsvector: "%s"`, s.whole)
	}
	var weight Weight
	for ; !s.atDelimiter(","); s.rest = s.rest[1:] {
		w, isWeight := WeightOf(s.rest[0])
		if s.rest[0] == '*' {
			w, isWeight = WeightOf('A')
		}
		if isWeight && weight == 0 {
			weight = w
		} else if !ctype.IsDigit(s.rest[0]) {
			return 0, s.syntaxError()
		}
	}
	return PositionAt(place, weight), nil
}

// AppendText appends the text form of v.
func (v Vector) AppendText(dst []byte) []byte {
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = appendQuoted(dst, v.lexeme(i))
		positions, separator := v.positions(i), byte(':')
		for j := range positions.Len() {
			p := positions.At(j)
			dst, separator = strconv.AppendInt(append(dst, separator), int64(p.Place()), 10), ','
			if p.Weight() != 0 {
				dst = append(dst, p.Weight().letter())
			}
		}
	}
	return dst
}
