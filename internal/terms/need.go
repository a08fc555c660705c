package terms

import (
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/radix"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/types"
)

// Need is a condition on the terms of a value. Every value meets the zero Need.
type Need struct {
	Kind  Kind
	Parts []Need
	Start []byte
	// Exact is set if the operator is true of every value that meets it.
	Exact bool
}

// Kind says how a Need is met.
type Kind uint8

// The kinds of Need.
const (
	All      Kind = iota // of Parts are met
	Any                  // of Parts is met
	None                 // of Parts is met
	Starting             // a term starts with Start
)

// Never is met by no value.
var Never = Need{Kind: Any, Exact: true}

// A Test returns the Need of an operator, given its other operand in row 0 and not NULL.
type Test func(operand *types.Column) Need

// use is the function of an operator, and which of its arguments is the indexed one.
type use struct {
	function string
	argument int
}

var tests = map[use]Test{
	{"ts_match_vq", 0}:           matching,
	{"ts_match_qv", 1}:           matching,
	{"jsonb_contains", 0}:        containing,
	{"jsonb_contained", 1}:       containing,
	{"jsonb_exists", 0}:          func(key *types.Column) Need { return keys(All, key.Slice(0, 1)) },
	{"jsonb_exists_all", 0}:      func(list *types.Column) Need { return keys(All, arrayIn(list).Elements()) },
	{"jsonb_exists_any", 0}:      func(list *types.Column) Need { return keys(Any, arrayIn(list).Elements()) },
	{"jsonb_path_exists_opr", 0}: pathExisting,
	{"jsonb_path_match_opr", 0}:  pathMatching,
	{"array_eq", 0}:              equalling,
	{"array_eq", 1}:              equalling,
	{"arraycontains", 1}:         within,
	{"arraycontained", 0}:        within,
	{"arraycontains", 0}:         elements(All),
	{"arraycontained", 1}:        elements(All),
	{"arrayoverlap", 0}:          elements(Any),
	{"arrayoverlap", 1}:          elements(Any),
}

// TestFor returns the Test for a built-in function of which the given argument is indexed, or nil.
func TestFor(function string, argument int) Test { return tests[use{function, argument}] }

func arrayIn(c *types.Column) types.Array { return types.Values[types.Array](c)[0] }

// combined returns a Need of the terms that fill adds.
func combined(kind Kind, fill func(*radix.Keys)) Need {
	var list radix.Keys
	list.Reset()
	fill(&list)
	need := Need{Kind: kind, Parts: make([]Need, len(list.Ends)-1)}
	for i := range need.Parts {
		need.Parts[i] = Need{Kind: Starting, Start: list.Of(int32(i))}
	}
	return need
}

func ofElements(kind Kind, operand *types.Column) Need {
	return combined(kind, func(list *radix.Keys) { appendElements(list, arrayIn(operand)) })
}

func elements(kind Kind) Test {
	return func(operand *types.Column) Need {
		need := ofElements(kind, operand)
		if need.Exact = true; kind == All && len(need.Parts) < arrayIn(operand).Len() { // no array contains a NULL
			return Never
		}
		return need
	}
}

func equalling(operand *types.Column) Need { return ofElements(All, operand) }

// within is met by an array that shares an element with the operand, or has none.
func within(operand *types.Column) Need {
	need := ofElements(Any, operand)
	need.Parts = append(need.Parts, Need{Kind: None, Parts: []Need{{Kind: Starting}}})
	return need
}

func containing(part *types.Column) Need {
	return combined(All, func(list *radix.Keys) { appendLeaves(list, types.Values[jsonb.Value](part)[0], 0) })
}

func keys(kind Kind, wanted *types.Column) Need {
	return combined(kind, func(list *radix.Keys) {
		for i, key := range types.Values[string](wanted) {
			if !wanted.IsNull(i) {
				appendKey(list, key)
			}
		}
	})
}

func matching(query *types.Column) Need {
	if tree := types.Values[textsearch.Query](query)[0].Tree(); tree != nil {
		return ofQuery(tree, false)
	}
	return Never
}

// ofQuery is not exact for what depends on positions or weights. In a phrase, a negation is about one position.
func ofQuery(n *textsearch.Node, inPhrase bool) Need {
	switch n.Operator {
	case textsearch.Term:
		need := Need{Kind: Starting, Start: appendLexeme(nil, n.Lexeme), Exact: n.Weights == 0 && !inPhrase}
		if n.Prefix {
			need.Start = need.Start[:len(n.Lexeme)]
		}
		return need
	case textsearch.Not:
		if negated := ofQuery(n.Right, inPhrase); negated.Exact {
			return Need{Kind: None, Parts: []Need{negated}, Exact: true}
		}
		return Need{}
	}
	inPhrase = inPhrase || n.Operator == textsearch.Phrase
	left, right := ofQuery(n.Left, inPhrase), ofQuery(n.Right, inPhrase)
	need := Need{Kind: All, Parts: []Need{left, right}, Exact: left.Exact && right.Exact}
	if n.Operator == textsearch.Or {
		need.Kind = Any
	}
	return need
}

// OfAny returns the test of the same operator with ANY of an array of operands.
func (t Test) OfAny() Test {
	return func(array *types.Column) Need {
		need, operands := Never, arrayIn(array).Elements()
		for i := range operands.Len() {
			if !operands.IsNull(i) {
				part := t(operands.Slice(i, i+1))
				need.Parts, need.Exact = append(need.Parts, part), need.Exact && part.Exact
			}
		}
		return need
	}
}
