package plan

import (
	"math/bits"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// inputSet has a bit for each input of a joinGraph.
type inputSet uint64

const maxInputs = 64

func (s inputSet) within(other inputSet) bool { return s&^other == 0 }
func (s inputSet) isSingle() bool             { return s&(s-1) == 0 }
func (s inputSet) first() int                 { return bits.TrailingZeros64(uint64(s)) }

// joinGraph is a tree of joins, flattened: its rows are those of the product of its plain inputs, joined
// with each dependent input, that meet its conditions.
type joinGraph struct {
	inputs     []*joinInput
	conditions []*expr.Expr
	computed   substitution // the columns of the projections that lay between the joins
	room       int          // for more inputs
}

// joinInput is a plain input, or else a dependent one: the right side of a left, semi, anti or lateral
// join. That join treats each left row by itself, so it may take place wherever the rows have what it needs.
type joinInput struct {
	node    Node
	kind    expr.JoinKind
	lateral bool
	on      []*expr.Expr
	needs   inputSet // none for a plain input
}

// planJoins plans a tree of joins afresh, restricted by conditions. It starts with a Join that is
// neither right nor full, or an Apply.
func (p *planner) planJoins(n Node, conditions []*expr.Expr) Node {
	columns := p.sized(n).Info().Columns
	g := &joinGraph{computed: substitution{}, room: maxInputs - 1}
	p.flattenJoin(g, n, conditions, 1)
	g.add(conditions)
	volatile, movable := partition(g.conditions, p.isVolatile)
	joined := p.filter(p.joinAll(g.inputs, movable), volatile)
	if len(g.computed) == 0 {
		return joined
	}
	return p.sized(&Project{Header: Header{Columns: columns}, Input: joined, Exprs: lists.Map(columns, g.computed.apply)})
}

func (g *joinGraph) add(conditions []*expr.Expr) {
	g.conditions = append(g.conditions, lists.Map(conditions, g.computed.apply)...)
}

func (g *joinGraph) compute(n *Project) {
	for i, e := range n.Exprs {
		if v := n.Columns[i]; !v.Equal(e) {
			g.computed[v.ID] = g.computed.apply(e)
		}
	}
}

// flatten adds n to the graph. Its rows will have to meet the conditions above, and the projections
// above it repeat a column up to copies times.
func (p *planner) flatten(g *joinGraph, n Node, above []*expr.Expr, copies int) {
	if g.room > 0 && p.wrapsJoin(n) {
		switch n = p.simplified(n, above); n := n.(type) {
		case *Join, *Apply:
			if p.wrapsJoin(n) {
				p.flattenJoin(g, n, above, copies)
				return
			}
		case *Filter:
			own := p.factored(n.Condition)
			p.flatten(g, n.Input, slices.Concat(above, own), copies)
			g.add(own)
			return
		case *Project:
			if copies *= mostUses(n.Exprs); copies <= maxGrowth && p.wrapsJoin(n) {
				p.flatten(g, n.Input, lists.Map(above, substitute(n.Columns, n.Exprs).apply), copies)
				g.compute(n)
				return
			}
		}
	}
	g.inputs = append(g.inputs, &joinInput{node: n})
}

func (p *planner) flattenJoin(g *joinGraph, n Node, above []*expr.Expr, copies int) {
	g.room--
	first, sides := len(g.inputs), Inputs(n)
	dependent := &joinInput{node: sides[1]}
	switch n := n.(type) {
	case *Apply:
		// Its right side cannot be rewritten, so the columns that it uses must stay.
		dependent.kind, dependent.lateral, copies = n.Kind, true, maxGrowth+1
	case *Join:
		dependent.kind, dependent.on = n.Kind, p.factored(n.Condition)
		if n.Kind == expr.InnerJoin || n.Kind == expr.SemiJoin {
			above = slices.Concat(above, dependent.on)
		}
		if n.Kind == expr.InnerJoin {
			p.flattenProduct(g, sides, above, copies)
			g.add(dependent.on)
			return
		}
	}
	if p.staysPut(n) {
		g.inputs = append(g.inputs, &joinInput{node: sides[0]})
	} else {
		p.flatten(g, sides[0], above, copies)
	}
	dependent.on = lists.Map(dependent.on, g.computed.apply)
	for i := first; i < len(g.inputs); i++ {
		// A lateral input is not run for rows that the query has dropped before it, on which it may fail.
		if dependent.lateral || slices.ContainsFunc(dependent.on, columnsOf(g.inputs[i].node).usedBy) {
			dependent.needs |= 1 << i
		}
	}
	if dependent.needs == 0 {
		dependent.needs = 1 << first
	}
	g.inputs = append(g.inputs, dependent)
}

// flattenProduct flattens the sides of an inner join. One row of fixed values takes no join.
func (p *planner) flattenProduct(g *joinGraph, sides []Node, above []*expr.Expr, copies int) {
	if i := slices.IndexFunc(sides, isFixedRow); i >= 0 && copies <= maxGrowth {
		g.compute(sides[i].(*Project))
		sides = slices.Delete(sides, i, i+1)
	}
	for _, side := range sides {
		p.flatten(g, side, above, copies)
	}
}

func isFixedRow(n Node) bool {
	project, ok := n.(*Project)
	return ok && !project.barrier && isOneRow(project.Input) &&
		!slices.ContainsFunc(project.Exprs, func(e *expr.Expr) bool { return !isRepeatable(e) })
}

// isRepeatable reports whether nobody can tell how often e is computed.
func isRepeatable(e *expr.Expr) bool {
	return !e.Contains(func(e *expr.Expr) bool {
		return e.Kind == expr.Subplan || e.Func != nil && (e.Func.OID != 0 || e.Func.Volatility == expr.Volatile)
	})
}

// mostUses returns the most uses of variables that any of exprs makes, and at least 1.
func mostUses(exprs []*expr.Expr) int {
	most := 1
	for _, e := range exprs {
		uses := 0
		e.FreeVars(func(*expr.Expr) { uses++ })
		most = max(most, uses)
	}
	return most
}

// staysPut reports whether a join computes something volatile for each of its left rows.
func (p *planner) staysPut(n Node) bool {
	if apply, ok := n.(*Apply); ok {
		return p.hasVolatile(apply.Right)
	}
	return p.isVolatile(n.(*Join).Condition)
}

// wrapsJoin reports whether n is a join that may move, beneath filters and projections that may too.
func (p *planner) wrapsJoin(n Node) bool {
	switch n := n.(type) {
	case *Join:
		return n.Kind != expr.FullJoin && !p.staysPut(n)
	case *Apply:
		return !p.staysPut(n)
	case *Filter:
		return !p.isVolatile(n.Condition) && p.wrapsJoin(n.Input)
	case *Project:
		return !n.barrier && p.wrapsJoin(n.Input) && len(p.passage(n)) == len(n.Columns)
	}
	return false
}
