package regex

import "unicode/utf8"

// Start returns text with which everything starts that a pattern matches under the default options.
// It may be empty, and is for a pattern that does not compile.
func Start(pattern string) string {
	p := parser{rest: pattern}
	root := p.parse()
	if p.err != nil || !root.anchored() {
		return ""
	}
	start, _ := root.appendStart(nil)
	return string(start)
}

// appendStart adds what every match of n starts with, and reports whether that is all of the match.
func (n *node) appendStart(start []byte) (_ []byte, whole bool) {
	switch n.kind {
	case assertion:
		return start, true
	case character:
		if s := n.set; len(s.chars) == 1 && s.classes == nil && !s.negated && s.chars[0] > 0 && utf8.ValidRune(s.chars[0]) {
			return utf8.AppendRune(start, s.chars[0]), true
		}
	case sequence, capture:
		for _, child := range n.children {
			if start, whole = child.appendStart(start); !whole {
				return start, false
			}
		}
		return start, true
	}
	return start, false
}
