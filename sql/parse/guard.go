package parse

import (
	"strings"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The memory that parsing and binding take, in C and in Go.
const bytesPerToken, bytesPerByte = 600, 6

// checkSize refuses text whose tree might be too deep or too large, and estimates its memory.
func checkSize(text string) (bytes int, err error) {
	maxDepth, maxTokens := limit.SQLDepth.Get(), limit.Tokens.Get()
	if len(text) <= min(maxDepth, maxTokens) { // each level takes at least a byte
		return 0, nil
	}
	depth, tokens := measure(text, maxDepth)
	if depth > maxDepth {
		return 0, pgerr.TooDeep().WithDetail("Expressions and queries may nest at most %d deep.", maxDepth)
	}
	if tokens > maxTokens {
		return 0, pgerr.New(pgerr.StatementTooComplex, "statement is too long").
			WithDetail("A query string may hold at most %d names, values and operators.", maxTokens)
	}
	if !fitsParser(text, tokens) {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "statement is too long")
	}
	return bytesPerToken*tokens + bytesPerByte*len(text), nil
}

// fitsParser reports whether the tree fits the buffer in which the C parser writes it as JSON. If it
// did not, that would end the process.
func fitsParser(text string, tokens int) bool {
	const buffer, writtenPerToken, longestEscape = 1 << 30, 200, len(`\u0000`)
	written := writtenPerToken*tokens + len(text)
	if written+longestEscape*len(text) < buffer {
		return true
	}
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte(`"\<>`, c) >= 0 {
			written += longestEscape
		}
	}
	return written < buffer
}

// measure counts tokens and bounds the depth of the tree from above. It stops once past maxDepth.
func measure(text string, maxDepth int) (depth, tokens int) {
	n := nesting{levels: make([]level, 1, 16)}
	l := lexer{text: text}
	afterDot := false
	for kind, token := l.next(); kind != endToken && len(n.levels) <= maxDepth; kind, token = l.next() {
		switch {
		case kind == punctuationToken:
			if n.punctuation(token[0]); token != "(" && token != "[" {
				tokens--
			}
		case kind == operatorToken:
			n.top().operators++
		case kind == wordToken && !afterDot && len(token) <= len("intersect"):
			n.word(strings.ToLower(token))
		}
		tokens++
		afterDot = token == "."
	}
	for len(n.levels) > 1 {
		n.close()
	}
	return n.bodies + max(n.finished, n.top().depth()), tokens
}

// level is the text between a pair of brackets, or between CASE and END. Commas, AND and OR split
// it into items that lie side by side in the tree, so only the deepest counts.
type level struct {
	isCase      bool
	combinators int // set operators and joins, which chain across commas
	deepestItem int

	// The rest describes the current item.
	operators    int
	deepestChild int
	betweens     int // that still wait for their AND
}

func (l *level) endItem() {
	l.deepestItem = max(l.deepestItem, l.operators+l.deepestChild)
	l.operators, l.deepestChild, l.betweens = 0, 0, 0
}

func (l *level) depth() int {
	l.endItem()
	return 1 + l.combinators + l.deepestItem
}

type nesting struct {
	levels   []level
	finished int // the depth of the statements before the last semicolon
	bodies   int
}

func (n *nesting) top() *level { return &n.levels[len(n.levels)-1] }

func (n *nesting) close() {
	depth := n.top().depth()
	n.levels = n.levels[:len(n.levels)-1]
	n.top().deepestChild = max(n.top().deepestChild, depth)
}

// leaveCases is for a token that cannot stand inside CASE, which shows that the word was a label.
func (n *nesting) leaveCases() {
	for n.top().isCase {
		n.close()
	}
}

func (n *nesting) punctuation(c byte) {
	switch c {
	case '(', '[':
		n.levels = append(n.levels, level{})
	case ')', ']':
		if n.leaveCases(); len(n.levels) > 1 {
			n.close()
		}
	case ',':
		n.leaveCases()
		n.top().endItem()
	case ';':
		if n.leaveCases(); len(n.levels) == 1 {
			n.finished, n.levels[0] = max(n.finished, n.top().depth()), level{}
		}
	}
}

func (n *nesting) word(word string) {
	top := n.top()
	switch word {
	case "case":
		n.levels = append(n.levels, level{isCase: true})
	case "end":
		if top.isCase {
			n.close()
		}
	case "union", "intersect", "except", "join":
		n.leaveCases()
		n.top().endItem()
		n.top().combinators++
	case "atomic": // function bodies nest, with semicolons inside
		n.bodies++
	case "between":
		top.operators++
		top.betweens++
	case "and":
		if top.betweens--; top.betweens < 0 {
			top.endItem()
		}
	case "or", "when", "then", "else":
		top.endItem()
	case "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "collate", "at", "overlaps", "operator":
		top.operators++
	}
}
