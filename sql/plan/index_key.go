package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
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
		case unzoned(operand) != operand && k.is(operand.Args[0]) && m.isFixed(value):
			return convertedBack(value, outcomes, k.Type.Underlying())
		}
		outcomes = reversed(outcomes)
	}
	return nil, 0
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
		from, to := m.edge(c, keys, expr.Greater), m.edge(c, keys, expr.Less)
		switch {
		case len(from.Values) > len(r.From.Values):
			r.From = from
		case len(to.Values) > len(r.To.Values):
			r.To = to
		case r.Pattern == nil && m.pattern(c, keys[0]) != nil:
			r.Pattern = m.pattern(c, keys[0])
		default:
			continue
		}
		r.used = append(r.used, c)
	}
}

// withConsequences adds to the conditions the plainer ones that they hide, as does a BETWEEN on an expression.
func (m matcher) withConsequences() []*expr.Expr {
	all := slices.Clip(m.conditions)
	for _, c := range m.conditions {
		if plain := m.withoutLets(c); plain != c {
			all = append(all, plain.Conjuncts()...)
		}
		all = append(all, networkEnds(c)...)
	}
	return all
}

// probeFor returns the values that a condition gives to a key, and that condition, or nil. Lists
// would multiply, so only one may be used.
func (m matcher) probeFor(k key, mayList bool) (list Probe, listed *expr.Expr) {
	t := k.Type.Underlying()
	for _, c := range m.conditions {
		test := plainTest(c)
		switch value, outcomes := m.compares(c, k); {
		case outcomes == expr.Equal:
			return Probe{Value: narrowed(value, t)}, c
		case c.Kind == expr.IsNull && k.is(c.Args[0]):
			return Probe{}, c
		case soleMatch(c, k) != nil:
			return Probe{Value: soleMatch(c, k)}, c
		case k.is(c):
			return Probe{Value: expr.NewBool(true)}, c
		case k.is(test), test.Kind == expr.Not && k.is(test.Args[0]):
			return Probe{Value: expr.NewBool(k.is(test))}, c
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
	edge := Edge{Values: []*expr.Expr{narrowed(value, k.Type.Underlying())}}
	if edge.Values[0] != value {
		return edge // a value that was clamped is no longer beyond the rows that equal it
	}
	for _, rest := range tied {
		if further := m.edge(rest, keys[1:], side); further.Values != nil {
			return Edge{append(edge.Values, further.Values...), further.Strict}
		}
	}
	edge.Strict = tied == nil && outcomes == want
	return edge
}

// withoutLets spells out the values that a condition shares, if they are small.
func (m matcher) withoutLets(c *expr.Expr) *expr.Expr {
	isLet := func(e *expr.Expr) bool { return e.Kind == expr.Let }
	for isLet(c) && !c.Args[0].Contains(isLet) && !m.isVolatile(c.Args[0]) {
		c = substitution{c.ID: c.Args[0]}.apply(c.Args[1])
	}
	return c
}

// implies reports whether the conditions imply the predicate of a partial index, given r's Guard.
func (m matcher) implies(r *IndexRange, predicate *expr.Expr) bool {
	for _, needed := range predicate.Conjuncts() {
		i := slices.IndexFunc(m.conditions, func(c *expr.Expr) bool { return entails(c, needed) })
		for k := 0; i < 0 && k < len(m.conditions); k++ {
			if guard := m.guard(m.conditions[k], needed); guard != nil && !isBool(guard, false) {
				if i = k; !isBool(guard, true) {
					r.Guard = expr.Conjoin(append(r.Guard.Conjuncts(), guard)...)
				}
			}
		}
		if i < 0 {
			return false
		}
		r.used = append(r.used, m.conditions[i])
	}
	return true
}

// entails reports whether needed is true whatever makes c true.
func entails(c, needed *expr.Expr) bool {
	switch {
	case needed.Kind == expr.Or && !c.Equal(needed):
		return slices.ContainsFunc(needed.Args, func(arm *expr.Expr) bool { return entails(c, arm) })
	case needed.Kind == expr.Not && needed.Args[0].Kind == expr.IsNull && needed.Args[0].Args[0].Kind == expr.Var:
		return rejectsNulls(c, setOf(needed.Args[0].Args))
	}
	return plainTest(c).Equal(plainTest(needed))
}

// plainTest returns b or NOT b for a condition that is true just when that is, such as b = true or b IS FALSE.
func plainTest(c *expr.Expr) *expr.Expr {
	switch {
	case len(c.Args) != 2 || !c.Args[1].Type.Is(types.Bool) || !isConst(c.Args[1]) || isNull(c.Args[1]):
	case c.Kind == expr.Coalesce && isBool(c.Args[1], false):
		return c.Args[0]
	case c.Kind == expr.Call && (c.Func.Comparison == expr.Equal || c.Func.Comparison == expr.Less|expr.Greater):
		if isBool(c.Args[1], c.Func.Comparison == expr.Equal) {
			return c.Args[0]
		}
		return expr.NewNot(c.Args[0])
	}
	return c
}

// guard returns a fixed condition under which c implies needed, both being comparisons; or nil.
// x > v implies x > 0 if v > 0, and x = v implies whatever holds of v.
func (m matcher) guard(c, needed *expr.Expr) *expr.Expr {
	if needed.Func == nil || needed.Func.Comparison == 0 || !m.isFixed(needed.Args[1]) {
		return nil
	}
	value, outcomes := m.compares(c, key{Expr: needed.Args[0]})
	side := outcomes &^ expr.Equal
	if value == nil || !value.Type.Is(needed.Args[0].Type) ||
		side != 0 && (side != needed.Func.Comparison&^expr.Equal || side == reversed(side) || needed.Kind != expr.Call) {
		return nil
	}
	guard := *needed
	guard.Args = []*expr.Expr{value, needed.Args[1]}
	return m.fold(&guard)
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
