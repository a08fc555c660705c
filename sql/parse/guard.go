package parse

import (
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	// maxDepth bounds nested brackets and chained operators, which the C parser follows by recursion.
	maxDepth = 1000
	// maxTokens bounds the parser's memory, at a few hundred bytes for each. Punctuation is free.
	maxTokens = 4 << 20
)

// checkSize refuses text whose tree might be too deep or too large.
func checkSize(text string) error {
	if len(text) <= maxDepth { // each level takes at least a byte
		return nil
	}
	depth, tokens := measure(text)
	if depth > maxDepth {
		return pgerr.TooDeep().WithDetail("Expressions and queries may nest at most %d deep.", maxDepth)
	}
	if tokens > maxTokens {
		return pgerr.New(pgerr.StatementTooComplex, "statement is too long").
			WithDetail("A query string may hold at most %d names, values and operators.", maxTokens)
	}
	return nil
}

// measure counts tokens and bounds the depth of the tree from above. It stops once past maxDepth.
func measure(text string) (depth, tokens int) {
	n := nesting{levels: make([]level, 1, 16)}
	l := lexer{text: text}
	afterDot := false
	for kind, token := l.next(); kind != endToken && len(n.levels) <= maxDepth; kind, token = l.next() {
		switch {
		case kind == punctuationToken:
			n.punctuation(token[0])
			tokens--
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
