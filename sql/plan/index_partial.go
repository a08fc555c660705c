package plan

import (
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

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

// guard returns a fixed condition under which c implies needed, or nil.
func (m matcher) guard(c, needed *expr.Expr) *expr.Expr {
	switch {
	case c.Kind == expr.AnyOf && c.Func.Comparison == expr.Equal && m.isFixed(c.Args[1]):
		element := expr.NewVar("", c.Args[1].Type.Underlying().Elem, types.NoTypmod)
		each := m.guard(equality(c.Args[0], element), needed)
		if each == nil {
			return nil
		}
		guards := expr.New(expr.MapArray, types.Bool.Array, c.Args[1], each)
		all := expr.New(expr.AllOf, c.Type, expr.NewBool(true), guards)
		guards.ID, all.Func = element.ID, &builtin.Functions("booleq")[0].Routine
		return all
	case needed.Kind == expr.Or:
		arms := lists.Map(needed.Args, func(arm *expr.Expr) *expr.Expr { return m.guard(c, arm) })
		if arms = slices.DeleteFunc(arms, func(arm *expr.Expr) bool { return arm == nil || isBool(arm, false) }); len(arms) == 0 {
			return nil
		}
		return m.fold(expr.New(expr.Or, c.Type, append(arms, expr.NewBool(false))...))
	}
	return m.comparisonGuard(c, needed)
}

// comparisonGuard is guard for two comparisons: x > v implies x > 0 if v > 0, and x = v implies whatever holds of v.
func (m matcher) comparisonGuard(c, needed *expr.Expr) *expr.Expr {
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
