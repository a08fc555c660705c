package textsearch

import (
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	maxNodes    = 1 << 18
	maxDistance = 1 << 14
	usualBytes  = 128 // is room on the stack for most queries
)

// Operator says what a Node is. The values are those of the binary form.
type Operator uint8

// The kinds of node.
const (
	Term Operator = iota
	Not
	And
	Or
	Phrase
)

var precedence = [...]int{Or: 1, And: 2, Phrase: 3, Not: 4, Term: 5}

// Node is a query as a tree; nil is the empty query.
type Node struct {
	Operator    Operator
	Left, Right *Node // Not has only Right
	Distance    int16 // of a Phrase

	Lexeme  string // of a Term; never empty
	Weights uint8  // the set of weights that a Term accepts; 0 for any
	Prefix  bool

	index int // a Term's number in its Matcher
}

// Names reports whether a lexeme is, or starts with, the one that a term asks for.
func (n *Node) Names(lexeme string) bool {
	return lexeme == n.Lexeme || n.Prefix && strings.HasPrefix(lexeme, n.Lexeme)
}

func (n *Node) accepts(p Position) bool { return n.Weights == 0 || n.Weights>>p.Weight()&1 != 0 }

// Terms returns the leaves, from right to left.
func (n *Node) Terms() (terms []*Node) {
	n.walk(func(n *Node) {
		if n.Operator == Term {
			terms = append(terms, n)
		}
	})
	return terms
}

// Size returns the number of nodes.
func (n *Node) Size() (size int) {
	n.walk(func(*Node) { size++ })
	return size
}

// walk visits an operator, then its right operand, then its left one.
func (n *Node) walk(visit func(*Node)) {
	for ; n != nil; n = n.Left {
		visit(n)
		n.Right.walk(visit)
	}
}

// fits reports whether n is no deeper than depth, and counts its nodes off room until that is negative.
func (n *Node) fits(depth int, room *int) bool {
	if n == nil {
		return true
	}
	*room--
	return depth > 0 && *room >= 0 && n.Left.fits(depth-1, room) && n.Right.fits(depth-1, room)
}

// CheckTerms fails for more terms than a query can have, before a tree of them is built.
func CheckTerms(count int) error {
	if count > maxNodes {
		return errTooManyNodes()
	}
	return nil
}

func errTooManyNodes() error { return pgerr.New(pgerr.ProgramLimitExceeded, "tsquery is too large") }

// Join applies a binary operator, or returns one operand if the other is empty.
func Join(op Operator, distance int16, left, right *Node) *Node {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	return &Node{Operator: op, Left: left, Right: right, Distance: distance}
}

// Negate applies Not, unless n is empty.
func Negate(n *Node) *Node {
	if n == nil {
		return nil
	}
	return &Node{Operator: Not, Right: n}
}

// CheckDistance fails unless a Phrase may span the distance.
func CheckDistance(distance int) error {
	if distance < 0 || distance > maxDistance {
		return pgerr.New(pgerr.InvalidParameterValue, "distance in phrase operator must be an integer value between zero and %d inclusive", maxDistance)
	}
	return nil
}

// Query is a tsquery: its nodes in the order of walk, each as in PostgreSQL's binary form.
type Query string

const (
	termTag     = 1 // then the weights, the prefix flag, and the lexeme with a zero byte
	operatorTag = 2 // then the operator, and a Phrase's distance
)

// Encode returns the query whose tree is n.
func (n *Node) Encode() (Query, error) {
	if room := maxNodes; !n.fits(limit.TSQueryDepth.Get(), &room) {
		if room < 0 {
			return "", errTooManyNodes()
		}
		return "", pgerr.TooDeep()
	}
	data := make([]byte, 0, usualBytes)
	n.walk(func(n *Node) {
		switch n.Operator {
		case Term:
			var prefix byte
			if n.Prefix {
				prefix = 1
			}
			data = append(append(append(data, termTag, n.Weights, prefix), n.Lexeme...), 0)
		case Phrase:
			data = binary.BigEndian.AppendUint16(append(data, operatorTag, byte(Phrase)), uint16(n.Distance))
		default:
			data = append(data, operatorTag, byte(n.Operator))
		}
	})
	return Query(data), nil
}

// Tree returns a new tree for q.
func (q Query) Tree() *Node {
	n, _ := DecodeQuery(string(q))
	return n
}

// DecodeQuery returns the tree of a Query that may be malformed, and whether it is sound.
func DecodeQuery(data string) (root *Node, ok bool) {
	if data == "" {
		return nil, true
	}
	var nodes lists.Slab[Node]
	for pending := make([]**Node, 1, 16); len(pending) > 0; {
		n := &nodes.Take(1, 16)[0]
		if root == nil {
			root = n
		} else {
			*pending[len(pending)-1] = n
		}
		pending = pending[:len(pending)-1]
		switch {
		case len(data) > 3 && data[0] == termTag && data[1] < 1<<len(weightLetters):
			n.Weights, n.Prefix = data[1], data[2] != 0
			if n.Lexeme, data, ok = strings.Cut(data[3:], "\x00"); !ok || n.Lexeme == "" || len(n.Lexeme) > MaxLexemeBytes {
				return nil, false
			}
		case len(data) < 4 || data[0] != operatorTag || Operator(data[1]) == Term || Operator(data[1]) > Phrase:
			return nil, false
		default:
			if n.Operator, data = Operator(data[1]), data[2:]; n.Operator == Phrase {
				n.Distance, data = int16(data[0])<<8|int16(data[1]), data[2:]
			}
			if n.Operator != Not {
				pending = append(pending, &n.Left)
			}
			pending = append(pending, &n.Right)
		}
	}
	return root, data == ""
}

// AppendText appends the text form of n.
func (n *Node) AppendText(dst []byte) []byte {
	if n == nil {
		return dst
	}
	switch n.Operator {
	case Term:
		return n.appendTerm(dst)
	case Not:
		return n.Right.appendOperand(append(dst, '!'), precedence[Not])
	}
	least := precedence[n.Operator]
	dst = n.Left.appendOperand(dst, least)
	switch {
	case n.Operator == And:
		return n.Right.appendOperand(append(dst, " & "...), least)
	case n.Operator == Or:
		return n.Right.appendOperand(append(dst, " | "...), least)
	case n.Distance == 1:
		dst = append(dst, " <-> "...)
	default:
		dst = append(strconv.AppendInt(append(dst, " <"...), int64(n.Distance), 10), "> "...)
	}
	return n.Right.appendOperand(dst, least+1) // Phrase is not associative
}

func (n *Node) appendOperand(dst []byte, leastPrecedence int) []byte {
	if precedence[n.Operator] >= leastPrecedence {
		return n.AppendText(dst)
	}
	return append(n.AppendText(append(dst, "( "...)), " )"...)
}

func (n *Node) appendTerm(dst []byte) []byte {
	if dst = appendQuoted(dst, n.Lexeme); n.Prefix || n.Weights != 0 {
		dst = append(dst, ':')
	}
	if n.Prefix {
		dst = append(dst, '*')
	}
	for w := len(weightLetters) - 1; w >= 0; w-- {
		if n.Weights>>w&1 != 0 {
			dst = append(dst, weightLetters[w])
		}
	}
	return dst
}

// AppendKey appends bytes that sort as PostgreSQL sorts queries: by size first, and without regard
// to weights and prefixes.
func (q Query) AppendKey(dst []byte) []byte {
	root, lexemeBytes := q.Tree(), 0
	for _, term := range root.Terms() {
		lexemeBytes += len(term.Lexeme) + 1
	}
	dst = binary.BigEndian.AppendUint64(dst, uint64(root.Size())<<32|uint64(lexemeBytes))
	if root == nil {
		return dst
	}
	return newGroup(root, false).appendKey(dst)
}

// checksum is the value by which PostgreSQL orders terms: CRC-32's table, applied high byte first.
func checksum(lexeme string) int32 {
	sum := ^uint32(0)
	for _, c := range []byte(lexeme) {
		sum = crc32.IEEETable[byte(sum>>24)^c] ^ sum<<8
	}
	return int32(^sum)
}
