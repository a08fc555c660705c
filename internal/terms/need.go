package terms

import (
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/types"
)

// Need is a condition on the terms of a value. Every value meets the zero Need.
type Need struct {
	Kind      Kind
	Parts     []Need
	Low, High Term
}

// Kind says how a Need is met.
type Kind uint8

// The kinds of Need.
const (
	All    Kind = iota // of Parts are met
	Any                // of Parts is met
	Within             // a term lies between Low and High, both included
)

// A Test returns the Need of an operator, given its other operand in row 0 and not NULL.
type Test func(operand *types.Column) Need

// use is the function of an operator, and which of its arguments is the indexed one.
type use struct {
	function string
	argument int
}

var tests = map[use]Test{
	{"ts_match_vq", 0}:      matching,
	{"ts_match_qv", 1}:      matching,
	{"jsonb_contains", 0}:   containing,
	{"jsonb_contained", 1}:  containing,
	{"jsonb_exists", 0}:     func(key *types.Column) Need { return keys(All, key.Slice(0, 1)) },
	{"jsonb_exists_all", 0}: func(list *types.Column) Need { return keys(All, arrayIn(list).Elements) },
	{"jsonb_exists_any", 0}: func(list *types.Column) Need { return keys(Any, arrayIn(list).Elements) },
	{"arraycontains", 0}:    elements(All),
	{"arraycontained", 1}:   elements(All),
	{"arrayoverlap", 0}:     elements(Any),
	{"arrayoverlap", 1}:     elements(Any),
}

// TestFor returns the Test for a built-in function of which the given argument is indexed, or nil.
func TestFor(function string, argument int) Test { return tests[use{function, argument}] }

func arrayIn(c *types.Column) types.Array { return types.Values[types.Array](c)[0] }

func exactly(t Term) Need { return Need{Kind: Within, Low: t, High: t} }

func combined(kind Kind, list []Term) Need {
	need := Need{Kind: kind}
	for _, t := range list {
		need.Parts = append(need.Parts, exactly(t))
	}
	return need
}

func elements(kind Kind) Test {
	return func(array *types.Column) Need { return combined(kind, appendElements(nil, arrayIn(array))) }
}

func containing(part *types.Column) Need {
	return combined(All, appendLeaves(nil, types.Values[jsonb.Value](part)[0], 0))
}

func keys(kind Kind, list *types.Column) Need {
	var wanted []Term
	for i, key := range types.Values[string](list) {
		if !list.IsNull(i) {
			wanted = append(wanted, ofKey(key))
		}
	}
	return combined(kind, wanted)
}

func matching(query *types.Column) Need {
	return ofQuery(types.Values[textsearch.Query](query)[0].Tree())
}

func ofQuery(n *textsearch.Node) Need {
	switch {
	case n == nil:
		return Need{Kind: Any}
	case n.Operator == textsearch.Not:
		return Need{}
	case n.Operator == textsearch.Or:
		return Need{Kind: Any, Parts: []Need{ofQuery(n.Left), ofQuery(n.Right)}}
	case n.Operator != textsearch.Term:
		return Need{Kind: All, Parts: []Need{ofQuery(n.Left), ofQuery(n.Right)}}
	case n.Prefix:
		low, high := startingWith(n.Lexeme)
		return Need{Kind: Within, Low: low, High: high}
	}
	return exactly(ofLexeme(n.Lexeme))
}
