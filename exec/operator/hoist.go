package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/sql/plan"
)

// hoisted returns an aggregation whose keys and arguments are computed beneath it, if they could be
// spread there. Arguments that a FILTER guards stay where they are.
func (b builder) hoisted(node *plan.Aggregate) *plan.Aggregate {
	if b.draining().spreadable(node.Input) == nil {
		return node
	}
	below := projection{&plan.Project{Header: plan.Header{Rows: node.Input.Info().Rows}, Input: node.Input}}
	moved := *node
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

// projection is a Project that is being put together.
type projection struct{ *plan.Project }

// compute returns a column with the value of e or, if that needs more than the input, supplies e.
func (p projection) compute(e *expr.Expr) *expr.Expr {
	movable := isComputed(e) && !e.Contains(needsSession)
	e.FreeVars(func(v *expr.Expr) { movable = movable && p.reads(v) })
	if !movable {
		return p.supply(e)
	}
	return p.column(e, expr.NewVar("", e.Type, e.Typmod))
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
