package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// LastWord returns the last of the parts that is a word, or "".
func LastWord(parts []*pg.Node) string {
	for _, part := range slices.Backward(parts) {
		if name := Word(part); name != "" {
			return name
		}
	}
	return ""
}

// Word returns the text of a name's part, or "" for any other node.
func Word(node *pg.Node) string { return node.GetString_().GetSval() }

// Words returns the Word of each node.
func Words(nodes []*pg.Node) []string { return lists.Map(nodes, Word) }

// Dotted spells a name of several parts, as errors do.
func Dotted(nodes []*pg.Node) string {
	return strings.Join(lists.Map(nodes, func(n *pg.Node) string { return cmp.Or(Word(n), "*") }), ".")
}

// BareName returns the identifier that is the whole of an expression, or "".
func BareName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return Word(fields[0])
	}
	return ""
}

var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([^\s."][^\s.]*))\s*(\.|$)`)

// SplitName returns the parts of a dotted name, in which no word is reserved.
func SplitName(text string) (parts []string, err error) {
	if ident.Quote(text) == text { // as most are
		return []string{types.TruncateName(text)}, nil
	}
	for rest, more := text, true; more; {
		match := namePart.FindStringSubmatch(rest)
		if match == nil {
			return nil, pgerr.New(pgerr.InvalidName, "invalid name syntax")
		}
		parts = append(parts, types.TruncateName(strings.ReplaceAll(match[1], `""`, `"`)+strings.Map(ctype.LowerASCII, match[2])))
		rest, more = rest[len(match[0]):], match[3] == "."
	}
	return parts, nil
}
