package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// key is a key of an index, as an expression on a scan.
type key struct {
	*expr.Expr
	def *catalog.IndexKey
}

// is reports whether e sorts as the key does.
func (k key) is(e *expr.Expr) bool { return uncast(e).Equal(uncast(k.Expr)) }

// matcher finds what conditions on the columns of a scan say of the keys of an index.
type matcher struct {
	*inspector
	columns    varSet
	conditions []*expr.Expr
}

func (m matcher) isFixed(e *expr.Expr) bool { return !m.columns.usedBy(e) && !m.isVolatile(e) }

// compares returns a fixed value, and the outcomes of comparing a key with it for which c may be true.
func (m matcher) compares(c *expr.Expr, k key) (value *expr.Expr, outcomes expr.Comparison) {
	if c.Kind == expr.Not {
		c, outcomes = c.Args[0], expr.Less|expr.Equal|expr.Greater
	}
	if c.Kind != expr.Call || c.Func.Comparison == 0 {
		return nil, 0
	}
	outcomes ^= c.Func.Comparison
	for side, operand := range c.Args {
		switch value = c.Args[1-side]; {
		case k.is(operand) && m.isFixed(value):
			return value, outcomes
		case unwidened(operand) != operand && k.is(operand.Args[0]) && m.isFixed(value):
			return convertedBack(value, outcomes, k.Type.Underlying())
		}
		outcomes = reversed(outcomes)
	}
	return nil, 0
}

// fixes reports whether e is equal in all the rows that meet the conditions.
func (m matcher) fixes(e *expr.Expr) bool {
	return slices.ContainsFunc(m.conditions, func(c *expr.Expr) bool {
		_, outcomes := m.compares(c, key{Expr: e})
		return outcomes == expr.Equal
	})
}

// reversed exchanges Less and Greater.
func reversed(c expr.Comparison) expr.Comparison {
	if sides := expr.Less | expr.Greater; c&sides == expr.Less || c&sides == expr.Greater {
		return c ^ sides
	}
	return c
}

// restrict narrows r as far as the conditions allow.
func (m matcher) restrict(r *IndexRange, keys []key) {
	for m.conditions = m.withConsequences(); len(keys) > 0; keys = keys[1:] {
		probe, c := m.probeFor(keys[0], !r.HasList())
		if c == nil {
			break
		}
		r.Probes, r.used = append(r.Probes, probe), append(r.used, c)
	}
	if len(keys) == 0 {
		return
	}
	for _, c := range m.conditions {
		if len(r.Edges)+len(r.Starts) == mostEdges {
			return
		}
		edge := m.edge(c, keys, expr.Greater)
		if edge.Values == nil {
			edge = m.edge(c, keys, expr.Less)
		}
		if edge.Values != nil && !slices.ContainsFunc(r.Edges, edge.equal) {
			r.Edges, r.used = append(r.Edges, edge), append(r.used, c)
		} else if start := m.start(c, keys[0]); start != nil {
			r.Starts, r.used, r.loose = append(r.Starts, start), append(r.used, c), r.loose || !mostlyTestsStart(c)
		}
	}
}

// mostEdges bounds those of a range, which are compared with each other.
const mostEdges = 16

// withConsequences adds to the conditions the plainer ones that they hide, as does a BETWEEN on an expression.
func (m matcher) withConsequences() []*expr.Expr {
	all := slices.Clip(m.conditions)
	for _, c := range m.conditions {
		if plain := m.spelledOut(c); plain != c {
			all = append(all, plain.Conjuncts()...)
		}
		all = append(all, networkEnds(c)...)
		if c.Kind == expr.Not && c.Args[0].Kind == expr.AllOf && c.Args[0].Func.Comparison == expr.Less|expr.Greater {
			listed := *c.Args[0]
			listed.Kind, listed.Func = expr.AnyOf, &expr.Routine{Comparison: expr.Equal}
			all = append(all, &listed)
		}
	}
	return all
}

// probeFor returns the values that a condition gives to a key, and that condition, or nil. Lists
// would multiply, so only one may be used.
func (m matcher) probeFor(k key, mayList bool) (list Probe, listed *expr.Expr) {
	t := k.Type.Underlying()
	for _, c := range m.conditions {
		switch value, outcomes := m.compares(c, k); {
		case outcomes == expr.Equal:
			return Probe{Value: narrowed(value, t)}, c
		case c.Kind == expr.IsNull && k.is(c.Args[0]):
			return Probe{}, c
		case soleMatch(c, k) != nil:
			return Probe{Value: soleMatch(c, k)}, c
		case k.is(c), c.Kind == expr.Not && k.is(c.Args[0]):
			return Probe{Value: expr.NewBool(k.is(c))}, c
		case mayList && c.Kind == expr.AnyOf && c.Func.Comparison == expr.Equal && k.is(c.Args[0]) && m.isFixed(c.Args[1]):
			list, listed = Probe{Value: narrowedElements(c.Args[1], t), Any: true}, c
		}
	}
	return list, listed
}

// edge returns the position in an index on whose given side lie the rows that meet c. Besides a
// comparison it knows a > x OR a = x AND b > y, which is also what (a, b) > (x, y) is bound as.
func (m matcher) edge(c *expr.Expr, keys []key, side expr.Comparison) Edge {
	if c = m.withoutLets(c); len(keys) == 0 {
		return Edge{}
	}
	k, want := keys[0], side
	if k.def.Descending {
		want = reversed(side)
	}
	beyond, tied := c, []*expr.Expr(nil)
	if c.Kind == expr.Or && len(c.Args) == 2 {
		if beyond, tied = c.Args[0], c.Args[1].Conjuncts(); beyond.Kind == expr.And {
			beyond, tied = c.Args[1], c.Args[0].Conjuncts()
		}
	}
	value, outcomes := m.compares(beyond, k)
	isTie := func(e *expr.Expr) bool {
		v, outcomes := m.compares(e, k)
		return outcomes == expr.Equal && v.Equal(value)
	}
	if outcomes&^expr.Equal != want || tied != nil && (outcomes != want || !slices.ContainsFunc(tied, isTie)) {
		return Edge{}
	}
	edge := Edge{Values: []*expr.Expr{narrowed(value, k.Type.Underlying())}, IsEnd: side == expr.Less}
	if edge.Values[0] != value {
		return edge // a value that was clamped is no longer beyond the rows that equal it
	}
	for _, rest := range tied {
		if further := m.edge(rest, keys[1:], side); further.Values != nil {
			return Edge{append(edge.Values, further.Values...), edge.IsEnd, further.Strict}
		}
	}
	edge.Strict = tied == nil && outcomes == want
	return edge
}

// spelledOut returns a condition that is true just when c is, with its AND or OR on top.
func (m matcher) spelledOut(c *expr.Expr) *expr.Expr {
	if c = m.withoutLets(plainTest(c)); c.Kind != expr.Not {
		return c
	}
	negated := m.withoutLets(c.Args[0])
	if dual, ok := duals[negated.Kind]; ok {
		return expr.New(dual, c.Type, lists.Map(negated.Args, expr.NewNot)...)
	}
	return c
}

var duals = map[expr.Kind]expr.Kind{expr.And: expr.Or, expr.Or: expr.And}

// withoutLets spells out the values that a condition shares, if they are small.
func (m matcher) withoutLets(c *expr.Expr) *expr.Expr {
	isLet := func(e *expr.Expr) bool { return e.Kind == expr.Let }
	for isLet(c) && !c.Args[0].Contains(isLet) && !m.isVolatile(c.Args[0]) {
		c = substitution{c.ID: c.Args[0]}.apply(c.Args[1])
	}
	return c
}

func isInteger(t *types.Type) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }

// uncast strips conversions that keep distinct values distinct and in order, and cannot fail.
func uncast(e *expr.Expr) *expr.Expr {
	if len(e.Args) != 1 {
		return e
	}
	from, to := e.Args[0].Type.Underlying(), e.Type.Underlying()
	switch {
	case e.Kind == expr.Relabel && (from.Is(to) || from.Is(types.Varchar) && to.Is(types.Text) || from.Is(types.Cidr) && to.Is(types.Inet)),
		e.Kind == expr.Call && isInteger(from) && isInteger(to) && from.Len < to.Len && builtin.Of(e.Func).CastContext != 0:
		return uncast(e.Args[0])
	}
	return e
}

// narrowed converts an integer to the type of a key, by clamping it if that is smaller. What the clamp
// finds by mistake fails the condition that it came from.
func narrowed(value *expr.Expr, to *types.Type) *expr.Expr {
	from := value.Type.Underlying()
	if !isInteger(to) || from.Is(to) {
		return value
	}
	if from.Len < to.Len { // the key is itself a conversion
		return cast(value, to)
	}
	bound := func(v int64) *expr.Expr {
		if from.Is(types.Int4) {
			return expr.NewConst(types.Int4.Column(int32(v)))
		}
		return expr.NewConst(types.Int8.Column(v))
	}
	highest := int64(math.MaxInt64) >> (64 - 8*to.Len)
	clamped := expr.New(expr.Greatest, from, expr.New(expr.Least, from, value, bound(highest)), bound(-highest-1))
	return cast(clamped, to)
}

// narrowedElements is narrowed for each element of an array.
func narrowedElements(array *expr.Expr, to *types.Type) *expr.Expr {
	element := expr.NewVar("", array.Type.Underlying().Elem, types.NoTypmod)
	converted := narrowed(element, to)
	if converted == element {
		return array
	}
	e := expr.New(expr.MapArray, to.Array, array, converted)
	e.ID = element.ID
	return e
}
