package patheval

import (
	"strings"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/regex"
)

// truth is ordered so that AND is the minimum and OR the maximum.
type truth uint8

const (
	isFalse truth = iota
	isUnknown
	isTrue
)

var truthValues = [...]jsonb.Value{jsonb.False, jsonb.Null, jsonb.True}

func truthOf(b bool) truth {
	if b {
		return isTrue
	}
	return isFalse
}

// unknownIfSuppressible is the outcome of a predicate whose operand failed.
func unknownIfSuppressible(err error) (truth, error) {
	if isSuppressible(err) {
		return isUnknown, nil
	}
	return isUnknown, err
}

// test evaluates a predicate, within which evaluation is always silent.
func (e *Evaluator) test(n *jsonpath.Node, it Item) (truth, error) {
	silent := e.Silent
	e.Silent = true
	t, err := e.decide(n, it)
	e.Silent = silent
	return t, err
}

func (e *Evaluator) decide(n *jsonpath.Node, it Item) (truth, error) {
	switch n.Op {
	case jsonpath.And, jsonpath.Or:
		left, err := e.decide(n.Args[0], it)
		if err != nil || left == truthOf(n.Op == jsonpath.Or) {
			return left, err
		}
		right, err := e.decide(n.Args[1], it)
		if n.Op == jsonpath.Or {
			return max(left, right), err
		}
		return min(left, right), err
	case jsonpath.Not:
		t, err := e.decide(n.Args[0], it)
		return isTrue - t, err
	case jsonpath.IsUnknown:
		t, err := e.decide(n.Args[0], it)
		return truthOf(t == isUnknown), err
	case jsonpath.Exists:
		found, err := e.exists(n.Args[0], it)
		if err != nil {
			return unknownIfSuppressible(err)
		}
		return truthOf(found), nil
	}
	return e.testOperands(n, it)
}

// noOperand stands in for the right side of a predicate that has none.
var noOperand = sequence{{}}

func (e *Evaluator) testOperands(n *jsonpath.Node, it Item) (truth, error) {
	if a, ok := e.scalarAt(n.Args[0]); ok && len(n.Args) > 1 {
		if b, ok := e.scalarAt(n.Args[1]); ok {
			return e.testPair(n, a, b)
		}
	}
	left, err := e.collect(n.Args[0], it, true)
	defer e.release(left)
	right := &noOperand
	if err == nil && len(n.Args) > 1 {
		right, err = e.collect(n.Args[1], it, n.Op != jsonpath.StartsWith)
		defer e.release(right)
	}
	if err != nil {
		return unknownIfSuppressible(err)
	}
	return e.testPairs(n, *left, *right)
}

// scalarAt is the short way to the usual operand: a scalar, found by keys alone.
func (e *Evaluator) scalarAt(n *jsonpath.Node) (it Item, ok bool) {
	switch n.Op {
	case jsonpath.Literal:
		it, ok = Item{Value: n.Value}, true
	case jsonpath.Current:
		it, ok = e.current, true
	case jsonpath.Root:
		it, ok = Item{Value: e.root}, true
	case jsonpath.Variable:
		it, ok = e.Variables.Lookup(n.Name)
	}
	for n = n.Next; ok && n != nil && n.Op == jsonpath.Key; n = n.Next {
		it.Value, ok = it.Value.Field(n.Name)
	}
	return it, ok && n == nil && it.Value.Kind().IsScalar()
}

// testPairs is true if some pair passes. A pair that cannot be tested spoils that in strict mode only.
func (e *Evaluator) testPairs(n *jsonpath.Node, left, right sequence) (result truth, err error) {
	decisive := isUnknown
	if e.lax {
		decisive = isTrue
	}
	for _, a := range left {
		for _, b := range right {
			t, err := e.testPair(n, a, b)
			if err == nil {
				err = e.poll()
			}
			if err != nil || t == decisive {
				return t, err
			}
			result = max(result, t)
		}
	}
	return result, nil
}

func (e *Evaluator) testPair(n *jsonpath.Node, a, b Item) (truth, error) {
	switch x := a.kind(); {
	case n.Op == jsonpath.LikeRegex && x == jsontext.String:
		return e.matches(n, a.Value.Text())
	case n.Op == jsonpath.StartsWith && x == jsontext.String && b.kind() == x:
		return truthOf(strings.HasPrefix(a.Value.Text(), b.Value.Text())), nil
	case n.Op == jsonpath.LikeRegex || n.Op == jsonpath.StartsWith:
		return isUnknown, nil
	case x != b.kind() && (x == jsontext.Null || b.kind() == jsontext.Null):
		return truthOf(n.Op == jsonpath.NotEqual), nil
	case x != b.kind() || !a.Value.Kind().IsScalar():
		return isUnknown, nil
	case x == momentKind:
		return e.compareMoments(n.Op, *a.moment, *b.moment)
	}
	return holds(n.Op, jsonb.Compare(a.Value, b.Value)), nil
}

func holds(op jsonpath.Op, order int) truth {
	switch {
	case order < 0:
		return truthOf(op == jsonpath.NotEqual || op == jsonpath.Less || op == jsonpath.LessOrEqual)
	case order > 0:
		return truthOf(op == jsonpath.NotEqual || op == jsonpath.Greater || op == jsonpath.GreaterOrEqual)
	}
	return truthOf(op == jsonpath.Equal || op == jsonpath.LessOrEqual || op == jsonpath.GreaterOrEqual)
}

func (e *Evaluator) matches(n *jsonpath.Node, text string) (_ truth, err error) {
	if e.patterns == nil {
		e.patterns = map[*jsonpath.Node]*regex.Regexp{}
	}
	re := e.patterns[n]
	if re == nil {
		if re, err = n.CompilePattern(e.Env.Interrupted); err != nil {
			return isUnknown, err
		}
		e.patterns[n] = re
	}
	found, err := re.Match(text)
	return truthOf(found), err
}
