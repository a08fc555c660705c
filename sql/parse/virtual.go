package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The grammar is PostgreSQL 17's, in which a generated column must say STORED. Version 18 also has
// GENERATED ALWAYS AS (expression) [VIRTUAL]. That has the shape of CHECK (expression), so it is
// parsed as one, respelled so that every location stays the same.

const virtualMark = "virtual"

// IsVirtual reports whether a GENERATED clause is that of a virtual column.
func IsVirtual(c *pg.Constraint) bool { return c.GeneratedWhen == virtualMark }

// parseVirtual parses a text that the grammar has refused with the given error, which stands unless
// virtual columns are the cause.
func parseVirtual(text string, refusal error) (*pg.ParseResult, error) {
	respelled, starts := respellVirtual(text)
	if len(starts) == 0 {
		return nil, classify(refusal, text)
	}
	tree, err := rawParse(respelled)
	if err != nil {
		return nil, classify(err, respelled)
	}
	eachLocated(tree.ProtoReflect(), func(message protoreflect.Message, _ protoreflect.FieldDescriptor) {
		column, _ := message.Interface().(*pg.ColumnDef)
		for _, node := range column.GetConstraints() {
			if c := node.GetConstraint(); starts[int(c.Location)] && !c.IsNoInherit {
				c.Contype, c.GeneratedWhen = pg.ConstrType_CONSTR_GENERATED, virtualMark
				delete(starts, int(c.Location))
			}
		}
	})
	if len(starts) > 0 {
		return nil, classify(refusal, text)
	}
	return tree, nil
}

// respellVirtual turns the clauses of virtual columns into checks, and says where each starts.
func respellVirtual(text string) (string, map[int]bool) {
	respelled, starts := []byte(text), map[int]bool{}
	replace := func(start, end int, word string) {
		copy(respelled[start:], word+strings.Repeat(" ", end-start-len(word)))
	}
	l := &lexer{text: text}
	var previous [2]Token
	for {
		kind, word := l.next()
		token := Token{Text: word, Start: l.at - len(word)}
		if kind == endToken {
			return string(respelled), starts
		}
		if token.Is("generated") && l.acceptTokens("always", "as", "(") {
			open := l.at - 1
			if l.skipToClosingParenthesis(); !l.acceptTokens("stored") {
				replace(token.Start, open, "CHECK")
				if closed := l.at; l.acceptTokens("virtual") {
					replace(closed, l.at, "")
				}
				if previous[0].Is("constraint") {
					token = previous[0]
				}
				starts[token.Start] = true
			}
		}
		previous = [2]Token{previous[1], token}
	}
}

// acceptTokens skips the given keywords and punctuation if all of them come next.
func (l *lexer) acceptTokens(wanted ...string) bool {
	ahead := *l
	for _, want := range wanted {
		if _, token := ahead.next(); !(Token{Text: token}).Is(want) {
			return false
		}
	}
	*l = ahead
	return true
}

func (l *lexer) skipToClosingParenthesis() {
	for open := 1; open > 0 && l.at < len(l.text); {
		switch _, token := l.next(); token {
		case "(":
			open++
		case ")":
			open--
		}
	}
}
