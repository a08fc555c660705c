package parse

import (
	"math"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/types"
)

// Literal is a plain number or string in a text.
type Literal struct {
	Start int
	Text  string // as written
	// Type is the one that its spelling gives it, whether or not a minus sign comes before.
	Type *types.Type
}

// End returns the offset after the literal.
func (l Literal) End() int { return l.Start + len(l.Text) }

// Value returns the text that the literal stands for.
func (l Literal) Value() string {
	if l.Text[0] != '\'' {
		return l.Text
	}
	return unquoted(l.Text)
}

// Literals yields what looks like a plain literal in a text. Only the grammar can tell whether each
// is one, rather than a part of 1e3 or of b'01'.
func Literals(text string) func(yield func(Literal) bool) {
	return func(yield func(Literal) bool) {
		l := lexer{text: text}
		for kind, token := l.next(); kind != endToken; kind, token = l.next() {
			literal := Literal{Start: l.at - len(token)}
			switch {
			case token[0] == '\'':
				l.skipQuoted()
				if literal.Text = text[literal.Start:l.at]; strings.Count(literal.Text, "'")%2 == 0 {
					literal.Type = types.Unknown.Type
				}
			case ctype.IsDigit(token[0]):
				l.skipWhile(ctype.IsDigit)
				literal.Text = text[literal.Start:l.at]
				literal.Type = numberType(literal.Text)
			}
			if literal.Type != nil && !yield(literal) {
				return
			}
		}
	}
}

// numberType returns nil for a number whose type might depend on its sign.
func numberType(digits string) *types.Type {
	if strings.Contains(digits, ".") {
		return types.Numeric.Type
	}
	switch n, err := strconv.ParseInt(digits, 10, 64); {
	case err != nil || n == -math.MinInt32:
		return nil
	case n <= math.MaxInt32:
		return types.Int4.Type
	}
	return types.Int8.Type
}
