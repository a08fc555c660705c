package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
)

// columns reads as many outputs as are plain columns, and stops before the comma or FROM after the last.
func (r *literalReader) columns() run {
	r.peek()
	found := run{start: r.at, end: r.at, kind: ofColumns}
	for more := true; more; more = r.punctuation(',') {
		column := r.column()
		if ahead := r.lexer; column == nil || r.peek() != ',' && r.peek() != 0 && !ahead.acceptTokens("from") {
			break
		}
		found.end, found.nodes = r.at, append(found.nodes, column)
	}
	r.at = found.end
	return found
}

// column reads a dotted name, and AS with another if that follows. It returns nil for anything else.
func (r *literalReader) column() *pg.Node {
	quoted, at := r.peek() == '"', int32(r.at)
	name := r.name()
	if name == "" || !quoted && ident.Quote(name) != name { // a keyword
		return nil
	}
	c := new(struct {
		node, value pg.Node
		wrapper     pg.Node_ResTarget
		target      pg.ResTarget
		refWrapper  pg.Node_ColumnRef
		ref         pg.ColumnRef
		fields      [2]*pg.Node
	})
	c.node.Node, c.wrapper.ResTarget, c.target.Val, c.target.Location = &c.wrapper, &c.target, &c.value, at
	c.value.Node, c.refWrapper.ColumnRef, c.ref.Fields, c.ref.Location = &c.refWrapper, &c.ref, append(c.fields[:0], nameNode(name)), at
	for r.accept(".") {
		if name = r.name(); name == "" {
			return nil
		}
		c.ref.Fields = append(c.ref.Fields, nameNode(name))
	}
	if r.peek() != ',' && r.acceptTokens("as") {
		r.peek()
		if c.target.Name = strings.Clone(r.name()); c.target.Name == "" {
			return nil
		}
	}
	return &c.node
}

// name reads a word or a quoted name that needs no more than folding, or returns "".
func (r *literalReader) name() (name string) {
	if r.accept(`"`) {
		start := r.at
		if r.skipWhile(func(c byte) bool { return c != '"' }); r.accept(`"`) {
			name = r.text[start : r.at-1]
		}
	} else if word := r.word(); word != "" && !ctype.IsDigit(word[0]) {
		name = strings.ToLower(word)
	}
	return types.TruncateName(name)
}
