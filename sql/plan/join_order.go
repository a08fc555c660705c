package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// joinGraph is a tree of inner joins, flattened.
type joinGraph struct {
	inputs     []Node
	conditions []*expr.Expr
	computed   substitution // the columns of the projections that lay between the joins
}

// orderJoins plans a tree of inner joins afresh, restricted by conditions.
func (p *planner) orderJoins(n *Join, conditions []*expr.Expr) Node {
	columns := slices.Concat(n.Left.Info().Columns, n.Right.Info().Columns)
	g := &joinGraph{computed: substitution{}}
	p.flatten(g, n, 1)
	g.add(conditions)
	volatile, movable := partition(g.conditions, p.isVolatile)
	var joined Node
	if postponed := p.leftJoinsLast(g); postponed != nil {
		joined = p.push(postponed, movable)
	} else {
		joined = p.joinGreedily(g.inputs, movable)
	}
	joined = p.filter(joined, volatile)
	if len(g.computed) == 0 {
		return joined
	}
	return p.sized(&Project{Header: Header{Columns: columns}, Input: joined, Exprs: lists.Map(columns, g.computed.apply)})
}

// leftJoinsLast returns the inputs of a graph joined without conditions, and above them those of their
// left joins on which no condition depends; or nil if there are none. Inner joins mostly drop rows.
func (p *planner) leftJoinsLast(g *joinGraph) (joined Node) {
	isFree := func(n Node) bool {
		join, ok := n.(*Join)
		return ok && join.Kind == expr.LeftJoin && !p.hasVolatile(join) && !slices.ContainsFunc(g.conditions, columnsOf(join.Right).usedBy)
	}
	if !slices.ContainsFunc(g.inputs, isFree) {
		return nil
	}
	var postponed []*Join
	for _, input := range g.inputs {
		for ; isFree(input); input = input.(*Join).Left {
			postponed = append(postponed, input.(*Join))
		}
		if joined != nil {
			input = p.sized(&Join{Kind: expr.InnerJoin, Left: joined, Right: input})
		}
		joined = input
	}
	for _, join := range slices.Backward(postponed) {
		join.Left = joined
		joined = p.sized(join)
	}
	return joined
}

func (g *joinGraph) add(conditions []*expr.Expr) {
	g.conditions = append(g.conditions, lists.Map(conditions, g.computed.apply)...)
}

// flatten adds n to the graph. The projections above n repeat a column of it up to copies times.
func (p *planner) flatten(g *joinGraph, n Node, copies int) {
	if join, ok := n.(*Join); ok && join.Kind == expr.InnerJoin {
		p.flatten(g, join.Left, copies)
		p.flatten(g, join.Right, copies)
		g.add(p.factored(join.Condition))
		return
	}
	if project, ok := n.(*Project); ok {
		copies *= mostUses(project.Exprs)
	}
	if copies > maxGrowth || !p.wrapsInnerJoin(n) {
		g.inputs = append(g.inputs, n)
		return
	}
	p.flatten(g, *inputSlots(n)[0], copies)
	switch n := n.(type) {
	case *Filter:
		g.add(p.factored(n.Condition))
	case *Project:
		for i, e := range n.Exprs {
			if v := n.Columns[i]; !v.Equal(e) {
				g.computed[v.ID] = g.computed.apply(e)
			}
		}
	}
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

// wrapsInnerJoin reports whether n is an inner join beneath filters and projections that may move.
func (p *planner) wrapsInnerJoin(n Node) bool {
	switch n := n.(type) {
	case *Join:
		return n.Kind == expr.InnerJoin
	case *Filter:
		return !p.isVolatile(n.Condition) && p.wrapsInnerJoin(n.Input)
	case *Project:
		return !n.barrier && len(p.passage(n)) == len(n.Columns) && p.wrapsInnerJoin(n.Input)
	}
	return false
}

// edge is a condition and the inputs whose columns it uses, in ascending order.
type edge struct {
	condition *expr.Expr
	inputs    []int
}

// joinGreedily joins the two inputs that give the fewest rows until one is left.
func (p *planner) joinGreedily(inputs []Node, conditions []*expr.Expr) Node {
	owner, scope := map[expr.VarID]int{}, varSet{}
	for i, input := range inputs {
		scope.add(input.Info().Columns...)
		for _, v := range input.Info().Columns {
			owner[v.ID] = i
		}
	}
	var edges []edge
	local := make([][]*expr.Expr, len(inputs))
	for _, c := range append(conditions, implied(conditions, conditions, scope)...) {
		var used []int
		c.FreeVars(func(v *expr.Expr) {
			if scope.has(v) {
				used = append(used, owner[v.ID])
			}
		})
		slices.Sort(used)
		if used = slices.Compact(used); len(used) > 1 {
			edges = append(edges, edge{c, used})
			for k := 0; c.Kind == expr.Or && k < len(used); k++ {
				local[used[k]] = append(local[used[k]], restrictions(c, inputs[used[k]])...)
			}
		} else {
			only := append(used, 0)[0]
			local[only] = append(local[only], c)
		}
	}
	for i := range inputs {
		inputs[i] = p.push(inputs[i], local[i])
	}
	for range len(inputs) - 1 {
		a, b := p.cheapestPair(inputs, edges)
		var on []*expr.Expr
		on, edges = contract(edges, a, b)
		inputs[a] = p.sized(&Join{Kind: expr.InnerJoin, Left: inputs[a], Right: inputs[b], Condition: expr.Conjoin(on...)})
		inputs[b] = nil
	}
	return inputs[0]
}

// cheapestPair returns a < b. It prefers a pair that can be hashed to any that cannot, whatever the
// estimates, because those may be far off.
func (p *planner) cheapestPair(inputs []Node, edges []edge) (a, b int) {
	links := map[[2]int][]*expr.Expr{}
	for _, e := range edges {
		if len(e.inputs) == 2 {
			links[[2]int(e.inputs)] = append(links[[2]int(e.inputs)], e.condition)
		}
	}
	bestRank, bestRows := math.MaxInt, 0.0
	for i, left := range inputs {
		p.poll()
		for j := i + 1; left != nil && j < len(inputs); j++ {
			if inputs[j] == nil {
				continue
			}
			on, rank := links[[2]int{i, j}], 2
			if slices.ContainsFunc(on, isHashable) {
				rank = 0
			} else if len(on) > 0 {
				rank = 1
			}
			if rows := p.matches(left, inputs[j], on); cmp.Or(cmp.Compare(rank, bestRank), cmp.Compare(rows, bestRows)) < 0 {
				a, b, bestRank, bestRows = i, j, rank, rows
			}
		}
	}
	return a, b
}

// contract merges input b into a, and separates the conditions that then use a alone.
func contract(edges []edge, a, b int) (inside []*expr.Expr, remaining []edge) {
	for _, e := range edges {
		if i := slices.Index(e.inputs, b); i >= 0 {
			e.inputs[i] = a
			slices.Sort(e.inputs)
			e.inputs = slices.Compact(e.inputs)
		}
		if len(e.inputs) == 1 {
			inside = append(inside, e.condition)
		} else {
			remaining = append(remaining, e)
		}
	}
	return inside, remaining
}
