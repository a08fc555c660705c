package textsearch

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// scanner reads what the text forms of vectors and queries have in common.
type scanner struct{ whole, rest, typeName string }

const spaces = " \t\n\v\f\r"

func (s *scanner) syntaxError() error {
	return pgerr.New(pgerr.SyntaxError, `syntax error in %s: "%s"`, s.typeName, s.whole)
}

func (s *scanner) skipSpace() {
	for s.atSpace() {
		s.rest = s.rest[1:]
	}
}

func (s *scanner) atSpace() bool { return s.rest != "" && ctype.IsASCIISpace(s.rest[0]) }

func (s *scanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *scanner) at(set string) bool { return s.rest != "" && strings.IndexByte(set, s.rest[0]) >= 0 }

func (s *scanner) atDelimiter(set string) bool { return s.rest == "" || s.atSpace() || s.at(set) }

// number reads digits; a value that is too large stays large.
func (s *scanner) number() (n int, found bool) {
	for ; s.rest != "" && ctype.IsDigit(s.rest[0]); s.rest = s.rest[1:] {
		n, found = min(10*n+int(s.rest[0]-'0'), math.MaxInt32), true
	}
	return n, found
}

// lexeme reads a quoted word, or a bare one up to a space or delimiter. The input must not be empty.
func (s *scanner) lexeme(delimiters string) (string, error) {
	quoted := s.take("'")
	if quoted { // and mostly there is nothing to unescape
		if word, rest, closed := strings.Cut(s.rest, "'"); closed && word != "" && !strings.HasPrefix(rest, "'") && strings.IndexByte(word, '\\') < 0 {
			s.rest = rest
			return word, nil
		}
	}
	var word []byte
	for quoted || len(word) == 0 || !s.atDelimiter(delimiters) {
		switch {
		case s.rest == "":
			return "", s.syntaxError()
		case s.take(`\`):
			if s.rest == "" {
				return "", pgerr.New(pgerr.SyntaxError, `there is no escaped character: "%s"`, s.whole)
			}
		case quoted && s.take("'") && !s.at("'"):
			if len(word) == 0 {
				return "", s.syntaxError()
			}
			return string(word), nil
		}
		_, size := utf8.DecodeRuneInString(s.rest)
		word, s.rest = append(word, s.rest[:size]...), s.rest[size:]
	}
	return string(word), nil
}

func appendQuoted(dst []byte, lexeme string) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(lexeme) {
		if c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '\'')
}
