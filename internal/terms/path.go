package terms

import (
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/radix"
	"github.com/pgflat/pgflat/internal/types"
)

// A path is true of a document, or finds something in it, only if the document has the leaves that it
// compares with literals. Terms ignore arrays, so that holds in lax mode as in strict.

func pathIn(operand *types.Column) *jsonpath.Node {
	return types.Values[jsonpath.Path](operand)[0].Root
}

func pathExisting(operand *types.Column) Need {
	need, _, _ := ofSteps(pathIn(operand), 0)
	return need
}

func pathMatching(operand *types.Column) Need { return ofPredicate(pathIn(operand), 0) }

// ofSteps returns what it takes for a chain to yield an item, and the hash of the keys that lead to that
// item if they are known. current is that hash for @.
func ofSteps(first *jsonpath.Node, current uint32) (need Need, path uint32, known bool) {
	if first.Op == jsonpath.Current {
		path = current
	} else if first.Op != jsonpath.Root {
		return need, 0, false
	}
	for step := first.Next; step != nil; step = step.Next {
		switch step.Op {
		case jsonpath.Key:
			path = extendedPath(path, appendLexeme(nil, step.Name))
		case jsonpath.Filter:
			need.Parts = append(need.Parts, ofPredicate(step.Args[0], path))
		case jsonpath.AnyElement, jsonpath.Subscripts:
		default:
			return need, 0, false
		}
	}
	return need, path, true
}

// ofPredicate returns what it takes for n to be true.
func ofPredicate(n *jsonpath.Node, current uint32) (need Need) {
	if n.Next != nil {
		return need
	}
	switch n.Op {
	case jsonpath.Or, jsonpath.And:
		for _, arg := range n.Args {
			need.Parts = append(need.Parts, ofPredicate(arg, current))
		}
		if n.Op == jsonpath.Or {
			need.Kind = Any
		}
	case jsonpath.Exists:
		need, _, _ = ofSteps(n.Args[0], current)
	case jsonpath.Equal:
		for side, literal := range n.Args {
			if _, path, known := ofSteps(n.Args[1-side], current); known && literal.Op == jsonpath.Literal && literal.Next == nil {
				return combined(All, func(list *radix.Keys) { appendLeaves(list, literal.Value, path) })
			}
		}
	}
	return need
}
