package explain

import (
	"fmt"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/sql/plan"
)

const (
	// rowCost is what a step is charged for each row that it handles: PostgreSQL's cpu_tuple_cost.
	rowCost = 0.01
	// assumedWidth is PostgreSQL's guess at a value of variable length.
	assumedWidth = 32
)

// describer turns a plan into entries.
type describer struct {
	Options
	Subject
	deparse.Printer

	names     map[expr.VarID]func() string // how to spell each variable
	relations int
	shown     map[plan.Node]bool // the roots of subplans and CTEs
	ctes      []*entry
}

func describePlan(o Options, s Subject) *entry {
	d := &describer{Options: o, Subject: s, names: map[expr.VarID]func() string{}, shown: map[plan.Node]bool{}}
	d.Printer = deparse.Printer{Env: bind.Env{Context: s.Context}, Leaf: d.spell}
	d.nameVariables(s.Plan.Root)
	for _, write := range s.Plan.Writes {
		d.nameVariables(write.Root)
	}
	clear(d.shown)
	for _, write := range s.Plan.Writes {
		d.showCTE(write)
	}
	root := d.tree(s.Plan.Root)
	root.children = append(d.ctes, root.children...)
	return root
}

// firstVisit reports whether the root of a subplan or CTE is new.
func (d *describer) firstVisit(root plan.Node) bool {
	first := !d.shown[root]
	d.shown[root] = true
	return first
}

func (d *describer) showCTE(cte *plan.Shared) {
	if d.firstVisit(cte.Root) {
		e := d.tree(cte.Root)
		e.role, d.ctes = "CTE "+cte.Name, append(d.ctes, e)
	}
}

// subplansOf returns the Subplan expressions of a node.
func subplansOf(n plan.Node) (found []*expr.Expr) {
	for _, e := range plan.Expressions(n) {
		e.Contains(func(e *expr.Expr) bool {
			if e.Kind == expr.Subplan {
				found = append(found, e)
			}
			return false
		})
	}
	return found
}

func (d *describer) subplanName(e *expr.Expr) string {
	if len(e.Args) == 0 && d.Plan.Subplans[e.Index].Kind != expr.AnySub {
		return fmt.Sprintf("InitPlan %d", e.Index+1)
	}
	return fmt.Sprintf("SubPlan %d", e.Index+1)
}

// tree describes n and what is below it. Filters and projections are shown as part of their input.
func (d *describer) tree(n plan.Node) (e *entry) {
	if sort, ok := n.(*plan.Sort); ok && sort.Presorted == len(sort.Keys) {
		return d.tree(sort.Input)
	}
	switch n := n.(type) {
	case *plan.Project:
		e = d.tree(n.Input)
	case *plan.Filter:
		e = d.tree(n.Input)
		if n.Gate == n.Condition {
			e.details = append(e.details, text("One-Time Filter", d.Expr(n.Condition)))
		} else {
			e.details = append(append(e.details, text("Filter", d.Expr(n.Condition))), d.removedBy(n)...)
		}
	default:
		e = d.step(n)
		d.addInputs(e, n)
	}
	for _, call := range subplansOf(n) {
		if root := d.Plan.Subplans[call.Index].Root; d.firstVisit(root) {
			sub := d.tree(root)
			sub.role, e.children, e.cost = d.subplanName(call), append(e.children, sub), e.cost+sub.cost
		}
	}
	e.rows, e.width = n.Info().Rows, 0
	for _, column := range n.Info().Columns {
		if e.width += int(column.Type.Len); column.Type.Len < 0 {
			e.width += assumedWidth - int(column.Type.Len)
		}
	}
	if d.Execution != nil {
		e.stats = d.Execution.Stats(n)
	}
	if d.verbose && len(n.Info().Columns) > 0 {
		if len(e.details) > 0 && e.details[0].name == "Output" {
			e.details = e.details[1:]
		}
		e.details = append([]property{d.exprs("Output", n.Info().Columns)}, e.details...)
	}
	return e
}

// removedBy returns how many rows have failed a filter in each loop, if any have.
func (d *describer) removedBy(n *plan.Filter) []property {
	if d.Execution == nil {
		return nil
	}
	in, out := d.Execution.Stats(n.Input), d.Execution.Stats(n)
	if removed := in.Removed + in.Rows - out.Rows; removed > 0 {
		return []property{number("Rows Removed by Filter", float64(removed)/float64(out.Loops), 0)}
	}
	return nil
}

func (d *describer) addInputs(e *entry, n plan.Node) {
	for _, input := range plan.Inputs(n) {
		child := d.tree(input)
		e.children, e.cost = append(e.children, child), e.cost+child.cost+rowCost*child.rows
	}
	if sort, ok := n.(*plan.Sort); ok && sort.Fallback != nil && d.Execution != nil && d.Execution.Stats(sort.Fallback).Loops > 0 {
		fallback := d.tree(sort.Fallback)
		fallback.role, e.children = "Fallback", append(e.children, fallback)
	}
	input := e.cost
	e.cost += rowCost * n.Info().Rows
	switch n.(type) {
	case *plan.Sort, *plan.Aggregate:
		e.startup = input
	case *plan.Search: // a limit makes even its first row cheaper, which postgres_fdw must see to send one
		e.startup = e.cost
	}
}
