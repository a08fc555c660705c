package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// pipeline is a scan beneath an optional filter and any projections.
type pipeline struct {
	projects []*Project // outermost first
	source   *Node      // where the filter or else the scan hangs
	filter   *Filter
	scan     *Scan
}

func belowProjects(slot *Node) (projects []*Project, below *Node) {
	for {
		project, ok := (*slot).(*Project)
		if !ok {
			return projects, slot
		}
		projects, slot = append(projects, project), &project.Input
	}
}

// belowFilter returns the input of n if that is a filter, and otherwise n.
func belowFilter(n Node) Node {
	if filter, ok := n.(*Filter); ok {
		return filter.Input
	}
	return n
}

func pipelineAt(slot *Node) (line pipeline, ok bool) {
	line.projects, line.source = belowProjects(slot)
	copies := 1 // of a column, that resolve may make
	for _, project := range line.projects {
		if copies *= mostUses(project.Exprs); copies > maxGrowth {
			return line, false
		}
	}
	source := *line.source
	if line.filter, ok = source.(*Filter); ok {
		source = line.filter.Input
	}
	line.scan, ok = source.(*Scan)
	return line, ok
}

func isPipeline(n Node) bool {
	_, ok := pipelineAt(&n)
	return ok
}

// resolve returns an expression on the pipeline's output in terms of the scan's columns.
func (line pipeline) resolve(e *expr.Expr) *expr.Expr {
	for _, project := range line.projects {
		e = substitute(project.Columns, project.Exprs).apply(e)
	}
	return e
}

// A spine is the nodes through which the rows of a scan can rise without changing their order.
type spine struct {
	pipeline         // at the bottom, without projections
	nodes    []Node  // outermost first
	slots    []*Node // where each of them hangs
	swapped  []*Join

	// These are in terms of the scan's columns.
	key        *expr.Expr
	conditions []*expr.Expr // of the filters among nodes
}

// spineTo descends from a slot to the one scan whose columns decide key.
func (p *planner) spineTo(slot *Node, key *expr.Expr) (s spine, ok bool) {
	for s.key = key; ; {
		if line, ok := pipelineAt(slot); ok && line.projects == nil {
			s.pipeline = line
			return s, line.scan.Sample == nil
		}
		n := *slot
		s.slots = append(s.slots, slot)
		if slot = s.descend(n); slot == nil || slices.ContainsFunc(Expressions(n), p.isVolatile) {
			return s, false
		}
		if other := otherSide(n, *slot); other != nil {
			if p.hasVolatile(other) {
				return s, false
			}
			s.conditions = slices.DeleteFunc(s.conditions, columnsOf(other).usedBy)
		}
		s.nodes = append(s.nodes, n)
	}
}

// descend returns the input of n whose order n keeps and whose columns decide the key, or nil.
func (s *spine) descend(n Node) *Node {
	switch n := n.(type) {
	case *Project:
		below := substitute(n.Columns, n.Exprs)
		outgrows := func(e *expr.Expr) bool { return below.growth(e) > maxGrowth }
		if !outgrows(s.key) {
			s.key, s.conditions = below.apply(s.key), lists.Map(slices.DeleteFunc(s.conditions, outgrows), below.apply)
			return &n.Input
		}
	case *Filter:
		s.conditions = append(s.conditions, n.Condition.Conjuncts()...)
		return &n.Input
	case *Distinct:
		if s.conditions = nil; setOf(n.Keys).covers(s.key) {
			return &n.Input
		}
	case *Apply:
		if !columnsOf(n.Right).usedBy(s.key) {
			return &n.Left
		}
	case *Join:
		switch {
		case n.Kind != expr.FullJoin && !columnsOf(n.Right).usedBy(s.key):
			return &n.Left
		case n.Kind == expr.InnerJoin && !columnsOf(n.Left).usedBy(s.key):
			s.swapped = append(s.swapped, n)
			return &n.Right
		}
	}
	return nil
}

// otherSide returns the input of n that is not the given one, or nil.
func otherSide(n, input Node) Node {
	for _, other := range Inputs(n) {
		if other != input {
			return other
		}
	}
	return nil
}

// carry makes the spine's projections pass on a column of its scan.
func (s *spine) carry(column *expr.Expr) {
	for _, n := range s.nodes {
		if project, ok := n.(*Project); ok {
			project.Columns, project.Exprs = append(slices.Clip(project.Columns), column), append(slices.Clip(project.Exprs), column)
		}
	}
}
