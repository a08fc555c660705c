package textsearch

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// Indexable returns n without its negations, or nil if it can match a vector that has none of its terms.
func (n *Node) Indexable() *Node {
	switch n.Operator {
	case Term:
		return n
	case Not:
		return nil
	}
	left, right := n.Left.Indexable(), n.Right.Indexable()
	if n.Operator == Or && (left == nil || right == nil) {
		return nil
	}
	return Join(n.Operator, n.Distance, left, right)
}

// group is a node with any number of operands, from right to left.
type group struct {
	*Node
	operands    []*group
	substituted bool
}

// newGroup converts a tree. If flatten is set, each run of And or of Or becomes one group.
func newGroup(n *Node, flatten bool) *group {
	g := &group{Node: n}
	if n.Operator == Term {
		return g
	}
	g.operands = make([]*group, 0, 2)
	var add func(operand *Node)
	add = func(operand *Node) {
		switch {
		case operand == nil:
		case flatten && operand.Operator == n.Operator && (n.Operator == And || n.Operator == Or):
			add(operand.Right)
			add(operand.Left)
		default:
			g.operands = append(g.operands, newGroup(operand, flatten))
		}
	}
	add(n.Right)
	add(n.Left)
	return g
}

func (g *group) appendKey(dst []byte) []byte {
	if dst = append(dst, ^byte(g.Operator)); g.Operator == Term {
		dst = binary.BigEndian.AppendUint32(dst, uint32(math.MaxInt32-int64(checksum(g.Lexeme))))
		return append(append(dst, g.Lexeme...), 0)
	}
	dst = binary.BigEndian.AppendUint32(dst, ^uint32(len(g.operands)))
	for _, operand := range g.operands {
		dst = operand.appendKey(dst)
	}
	return binary.BigEndian.AppendUint16(dst, ^uint16(g.Distance))
}

func compareGroups(a, b *group) int {
	if a.Operator != b.Operator {
		return int(b.Operator) - int(a.Operator)
	}
	return bytes.Compare(a.appendKey(make([]byte, 0, usualBytes)), b.appendKey(make([]byte, 0, usualBytes)))
}

// sorted puts the operands of the commutative operators in order.
func (g *group) sorted() *group {
	for _, operand := range g.operands {
		operand.sorted()
	}
	if g.Operator != Phrase {
		slices.SortStableFunc(g.operands, compareGroups)
	}
	return g
}

// Rewrite returns n with substitute, which may be empty, wherever target occurs. The order and
// nesting of a run of And or of Or do not matter.
func (n *Node) Rewrite(target, substitute *Node) *Node {
	if n == nil || target == nil {
		return n
	}
	return newGroup(n, true).sorted().rewrite(newGroup(target, true).sorted(), substitute)
}

func (g *group) rewrite(target *group, substitute *Node) *Node {
	switch {
	case g.substituted:
	case compareGroups(g, target) == 0:
		return substitute
	case g.Operator == target.Operator && len(g.operands) > len(target.operands):
		g.replaceOperands(target, substitute)
	}
	if g.Operator == Term {
		return g.Node
	}
	var operands []*Node
	for _, operand := range g.operands {
		operand.substituted = operand.substituted || g.substituted
		if n := operand.rewrite(target, substitute); n != nil {
			operands = append(operands, n)
		}
	}
	switch {
	case len(operands) == 0:
		return nil
	case g.Operator == Not:
		return Negate(operands[0])
	case len(operands) > 2: // PostgreSQL nests the first two innermost, then the others from the last
		slices.Reverse(operands[2:])
	}
	result := operands[0]
	for _, operand := range operands[1:] {
		result = Join(g.Operator, g.Distance, operand, result)
	}
	return result
}

// replaceOperands puts substitute in the place of target's operands, if g has them all.
func (g *group) replaceOperands(target *group, substitute *Node) {
	var others []*group
	wanted := target.operands
	for _, operand := range g.operands {
		if len(wanted) > 0 && compareGroups(operand, wanted[0]) == 0 {
			wanted = wanted[1:]
		} else {
			others = append(others, operand)
		}
	}
	if len(wanted) > 0 {
		return
	}
	if g.operands = others; substitute != nil {
		added := newGroup(substitute, false)
		added.substituted, g.operands = true, append(others, added)
	}
	g.sorted()
}
