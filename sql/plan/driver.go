package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// The driver of a bounded sort is a table beneath it whose first rows, in the sort's order, give all
// the first rows of the sort.

// leftSide returns the input of a join or filter whose rows come out in its own order, or nil.
func leftSide(n Node) *Node {
	switch n := n.(type) {
	case *Filter:
		if _, isScan := n.Input.(*Scan); !isScan {
			return &n.Input
		}
	case *Apply:
		return &n.Left
	case *Join:
		if _, keepsLeft := mirrored[n.Kind]; keepsLeft && n.Kind != expr.FullJoin {
			return &n.Left
		}
	}
	return nil
}

func yieldsAll(n Node, keys []expr.SortKey) bool {
	columns := columnsOf(n)
	return !slices.ContainsFunc(keys, func(key expr.SortKey) bool { return !columns.has(key.Expr) })
}

// groupedInput returns the input of a node that makes a row of each group, and the same keys on that
// input, if all the rows of a group have the same keys; or nil.
func groupedInput(n Node, keys []expr.SortKey) (*Node, []expr.SortKey) {
	var input *Node
	grouping := substitution{}
	switch n := n.(type) {
	case *Distinct:
		input, grouping = &n.Input, substitute(n.Keys, n.Keys)
	case *Aggregate:
		for i := 0; n.Sets == nil && i < len(n.Keys); i++ {
			input, grouping[n.Keys[i].Var.ID] = &n.Input, n.Keys[i].Expr
		}
	}
	below := slices.Clone(keys)
	for i, key := range keys {
		if below[i].Expr = grouping[key.Expr.ID]; below[i].Expr == nil || below[i].Expr.Kind != expr.Var {
			return nil, nil
		}
	}
	return input, below
}

// driverOf returns where a sort's driver would hang, the sort's keys there, and whether rows are grouped between.
func driverOf(sort *Sort) (slot *Node, keys []expr.SortKey, grouped bool) {
	for slot, keys = &sort.Input, sort.Keys; ; {
		_, below := belowProjects(slot)
		if input, same := groupedInput(*below, keys); input != nil {
			slot, keys, grouped = input, same, true
		} else if left := leftSide(*below); left != nil && yieldsAll(*left, keys) {
			slot = left
		} else {
			return slot, keys, grouped
		}
	}
}

// expectFew makes the joins beneath a bounded sort count on few rows from a driver.
func (p *planner) expectFew(sort *Sort) {
	if _, direct := pipelineAt(&sort.Input); sort.Limit != nil && !direct {
		p.expect(limited(math.Inf(1), sort.Limit), &sort.Input, sort.Keys)
	}
}

// expect notes that only so many rows are wanted of a slot, and reports whether an index can find those.
func (p *planner) expect(rows float64, slot *Node, keys []expr.SortKey) (found bool) {
	_, below := belowProjects(slot)
	input, same := groupedInput(*below, keys)
	join, isJoin := (*below).(*Join)
	switch _, isPipeline := pipelineAt(slot); {
	case !yieldsAll(*slot, keys):
	case isPipeline:
		found = p.hasOrder(*slot, keys)
	case input != nil:
		found = p.expect(rows, input, same)
	case isJoin && yieldsAll(join.Left, keys):
		found = join.Kind != expr.FullJoin && p.expectThrough(rows, join, &join.Left, join.Right, keys)
	case isJoin && join.Kind == expr.InnerJoin:
		if found = p.expectThrough(rows, join, &join.Right, join.Left, keys); found {
			join.Left, join.Right = join.Right, join.Left
		}
	}
	if h := (*slot).Info(); found {
		h.Rows = min(h.Rows, rows)
	}
	return found
}

// expectThrough is expect for one side of a join. If the other side is filtered, it takes a sample to
// tell how many rows it takes to get one through.
func (p *planner) expectThrough(rows float64, join *Join, side *Node, other Node, keys []expr.SortKey) bool {
	if _, isTable := other.(*Scan); join.Kind == expr.LeftJoin || isTable && join.Kind != expr.AntiJoin {
		return p.expect(rows, side, keys)
	}
	if join.Kind == expr.AntiJoin || !p.isSampled(other) {
		return false
	}
	all := (*side).Info().Rows
	rows *= max(1, all/join.Rows)
	return rows*probeCost <= all && p.expect(rows, side, keys)
}

// isSampled reports whether n is a table of which it is no mere guess how many rows pass its filter.
func (p *planner) isSampled(n Node) bool {
	line, ok := pipelineAt(&n)
	return ok && !slices.ContainsFunc(line.conditions(), func(c *expr.Expr) bool { return p.sampledRows(c, line.scan) == nil })
}
