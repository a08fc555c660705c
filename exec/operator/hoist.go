package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/sql/plan"
)

// mostHoisted bounds the aggregates that are compared with each other, and whose arguments a wave holds.
const mostHoisted = 256

// hoisted returns an aggregation whose keys and arguments are computed beneath it, if they could be
// spread there. Arguments that a FILTER guards stay where they are.
func (b builder) hoisted(node *plan.Aggregate) *plan.Aggregate {
	if len(node.Aggregates) > mostHoisted || b.draining().spreadable(node.Input) == nil {
		return node
	}
	below, moved := projectionOf(node.Input), *node
	moved.Input, moved.Keys, moved.Aggregates = below.Project, slices.Clone(node.Keys), nil
	for i, key := range node.Keys {
		moved.Keys[i].Expr = below.compute(key.Expr)
	}
	for _, original := range node.Aggregates {
		call, argument := *original, below.compute
		if call.Filter != nil {
			call.Filter, argument = below.compute(call.Filter), below.supply
		}
		call.Args, call.OrderBy = lists.Map(call.Args, argument), slices.Clone(call.OrderBy)
		for i, key := range call.OrderBy {
			call.OrderBy[i].Expr = argument(key.Expr)
		}
		moved.Aggregates = append(moved.Aggregates, &call)
	}
	return &moved
}

// hoistedSort is hoisted for the keys of a sort, if the first can move.
func (b builder) hoistedSort(node *plan.Sort) *plan.Sort {
	if node.Driver != nil || len(node.Keys) == 0 || !isComputed(node.Keys[0].Expr) || b.draining().spreadable(node.Input) == nil {
		return node
	}
	below, moved := projectionOf(node.Input), *node
	if !below.canCompute(node.Keys[0].Expr) {
		return node
	}
	moved.Input, moved.Keys = below.Project, slices.Clone(node.Keys)
	for _, column := range node.Columns {
		below.supply(column)
	}
	for i, key := range node.Keys {
		moved.Keys[i].Expr = below.compute(key.Expr)
	}
	return &moved
}

// projection is a Project that is being put together.
type projection struct{ *plan.Project }

func projectionOf(input plan.Node) projection {
	return projection{&plan.Project{Header: plan.Header{Rows: input.Info().Rows}, Input: input}}
}

// compute returns a column with the value of e or, if that needs more than the input, supplies e.
func (p projection) compute(e *expr.Expr) *expr.Expr {
	if !p.canCompute(e) {
		return p.supply(e)
	}
	return p.column(e, expr.NewVar("", e.Type, e.Typmod))
}

func (p projection) canCompute(e *expr.Expr) bool {
	can := isComputed(e) && !e.Contains(needsSession)
	e.FreeVars(func(v *expr.Expr) { can = can && p.reads(v) })
	return can
}

// supply passes on the columns that e uses, and returns e.
func (p projection) supply(e *expr.Expr) *expr.Expr {
	e.FreeVars(func(v *expr.Expr) {
		if p.reads(v) {
			p.column(v, v)
		}
	})
	return e
}

func (p projection) reads(v *expr.Expr) bool { return eval.Position(layoutOf(p.Input), v) >= 0 }

// column returns the column for e, which is v if there was none.
func (p projection) column(e, v *expr.Expr) *expr.Expr {
	if i := slices.IndexFunc(p.Exprs, e.Equal); i >= 0 {
		return p.Columns[i]
	}
	p.Exprs, p.Columns = append(p.Exprs, e), append(p.Columns, v)
	return v
}
