package plan

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// maxRoutes bounds the tables that are made of a join's right rows.
const maxRoutes = 16

// Shortcut is another form of the condition of a join, for when that proves to test many pairs. It
// computes values for rows on which the join might not, so if it fails, the join must go on without it.
type Shortcut struct {
	// Left and Right are what the condition needs of each side, computed for a row rather than for a pair.
	Left, Right SideValues
	// Condition uses their variables in place of the inputs' columns.
	Condition *expr.Expr
	// Routes, if set, lead from a left row to all the right rows that it can match, and perhaps others.
	Routes []Route
}

// Route is a KeyRoute or a RangeRoute.
type Route interface{ isRoute() }

// KeyRoute leads to the rows with equal keys.
type KeyRoute struct{ Left, Right RouteKeys }

// RouteKeys are positions among the values of a side. With Elements, there is one, each of whose elements is a key.
type RouteKeys struct {
	At       []int
	Elements bool
}

// RangeRoute leads to the rows that are within its limits, of which one may be nil.
type RangeRoute struct{ AtMost, AtLeast *RouteLimit }

// RouteLimit is the positions of a value of the right, and of the value of the left that limits it.
type RouteLimit struct{ Right, Left int }

func (KeyRoute) isRoute()   {}
func (RangeRoute) isRoute() {}

// SideValues are expressions on one input of a join, and the variables that stand for them.
type SideValues struct {
	Vars, Exprs []*expr.Expr
	input       varSet
}

// owns reports whether e depends on this side's row alone.
func (s *SideValues) owns(e *expr.Expr) bool { return s.input.usedBy(e) && s.input.covers(e) }

// position returns where e is among the values, to which it is added if need be.
func (s *SideValues) position(e *expr.Expr) int {
	if i := slices.IndexFunc(s.Exprs, e.Equal); i >= 0 {
		return i
	}
	s.Vars, s.Exprs = append(s.Vars, newVarFor(e)), append(s.Exprs, e)
	return len(s.Exprs) - 1
}

func (s *SideValues) keys(elements bool, exprs ...*expr.Expr) RouteKeys {
	return RouteKeys{lists.Map(exprs, s.position), elements}
}

// Shortcut returns nil if there is none that saves work.
func (n *Join) Shortcut() *Shortcut {
	nodes := 0
	if n.Condition.Contains(func(*expr.Expr) bool { nodes++; return nodes > maxGrowth }) || !isRepeatable(n.Condition) {
		return nil
	}
	s := &Shortcut{Left: SideValues{input: columnsOf(n.Left)}, Right: SideValues{input: columnsOf(n.Right)}}
	computes := false
	s.Condition = n.Condition.Replace(func(e *expr.Expr) *expr.Expr {
		for _, side := range []*SideValues{&s.Left, &s.Right} {
			if side.owns(e) {
				at := side.position(e)
				computes = computes || e.Kind != expr.Var
				return side.Vars[at]
			}
		}
		return nil
	})
	if len(n.LeftKeys) == 0 {
		s.Routes = s.routes(n.Condition)
	}
	if !computes && s.Routes == nil {
		return nil
	}
	return s
}

// routes returns routes to all the pairs that meet a condition, or nil. It takes the kind that is likely to find fewest.
func (s *Shortcut) routes(condition *expr.Expr) []Route {
	conjuncts := condition.Conjuncts()
	if left, right, _ := splitEqualities(conjuncts, s.Left.owns, s.Right.owns); left != nil {
		return []Route{KeyRoute{s.Left.keys(false, left...), s.Right.keys(false, right...)}}
	}
	first := func(routesOf func(*expr.Expr) []Route) []Route {
		for _, c := range conjuncts {
			if routes := routesOf(c); routes != nil {
				return routes
			}
		}
		return nil
	}
	if routes := first(s.byElements); routes != nil {
		return routes
	}
	if routes := first(s.byArms); routes != nil {
		return routes
	}
	if r := s.byRange(slices.Concat(conjuncts, slices.Concat(lists.Map(conjuncts, inequalities)...))); r != (RangeRoute{}) {
		return []Route{r}
	}
	return first(s.byOneSide)
}

// byArms serves an OR.
func (s *Shortcut) byArms(c *expr.Expr) (all []Route) {
	if c.Kind != expr.Or || s.Left.owns(c) || s.Right.owns(c) {
		return nil
	}
	for _, arm := range c.Args {
		routes := s.routes(arm)
		if all = append(all, routes...); routes == nil || len(all) > maxRoutes {
			return nil
		}
	}
	return all
}

// byOneSide serves a condition on one side, as a key that must equal true.
func (s *Shortcut) byOneSide(c *expr.Expr) []Route {
	left, right := c, expr.NewConst(types.Bool.Column(true))
	if s.Right.owns(c) {
		left, right = right, left
	} else if !s.Left.owns(c) {
		return nil
	}
	return []Route{KeyRoute{s.Left.keys(false, left), s.Right.keys(false, right)}}
}

// sides returns which of the two operands of c is of the left and which of the right, if that is so.
func (s *Shortcut) sides(c *expr.Expr) (left, right int, ok bool) {
	if len(c.Args) != 2 || c.Func == nil || c.Kind != expr.Call && c.Kind != expr.AnyOf {
		return 0, 0, false
	}
	if s.Right.owns(c.Args[0]) {
		left = 1
	}
	return left, 1 - left, s.Left.owns(c.Args[left]) && s.Right.owns(c.Args[1-left])
}

// byElements serves = ANY, && and the containment of arrays.
func (s *Shortcut) byElements(c *expr.Expr) []Route {
	left, right, ok := s.sides(c)
	if !ok {
		return nil
	}
	isAny := c.Kind == expr.AnyOf && c.Func.Comparison == expr.Equal
	container := slices.Index([]string{"arraycontains", "arraycontained"}, c.Func.Name)
	onArrays := c.Kind == expr.Call && (container >= 0 || c.Func.Name == "arrayoverlap")
	if !isAny && !onArrays || !hasOneOrder(c.Args[1].Type.Underlying().Elem) {
		return nil
	}
	routes := []Route{KeyRoute{s.Left.keys(onArrays || left == 1, c.Args[left]), s.Right.keys(onArrays || right == 1, c.Args[right])}}
	if onArrays && container >= 0 { // an empty array is contained in one with which it shares nothing
		args, array := slices.Clone(c.Args), c.Args[container].Type
		empty := array.NewColumn(1)
		types.Append(empty, types.NewArray(array.Underlying().Elem.NewColumn(0)))
		args[container] = expr.NewConst(empty)
		routes = append(routes, s.byOneSide(expr.NewCall(c.Func, c.Type, args...))...)
	}
	return routes
}

// hasOneOrder reports whether any two values of t compare, which rows of unknown types may not.
func hasOneOrder(t *types.Type) bool {
	return t != nil && t.Ordered() && t.Category != types.PseudoCategory
}

// byRange serves inequalities. It prefers two limits on the same value, between which nothing else lies.
func (s *Shortcut) byRange(conjuncts []*expr.Expr) (r RangeRoute) {
	var atMost, atLeast []*RouteLimit
	for _, c := range conjuncts {
		left, right, ok := s.sides(c)
		if !ok || c.Kind != expr.Call || !hasOneOrder(c.Args[0].Type) {
			continue
		}
		if order := c.Func.Comparison &^ expr.Equal; order == expr.Less || order == expr.Greater {
			limit := &RouteLimit{s.Right.position(c.Args[right]), s.Left.position(c.Args[left])}
			if (order == expr.Less) == (right == 0) {
				atMost, r.AtMost = append(atMost, limit), cmp.Or(r.AtMost, limit)
			} else {
				atLeast, r.AtLeast = append(atLeast, limit), cmp.Or(r.AtLeast, limit)
			}
		}
	}
	for _, high := range atMost {
		if i := slices.IndexFunc(atLeast, func(low *RouteLimit) bool { return low.Right == high.Right }); i >= 0 {
			return RangeRoute{high, atLeast[i]}
		}
	}
	return r
}
