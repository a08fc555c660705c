package explain

import (
	"cmp"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/sql/plan"
)

func (d *describer) spell(e *expr.Expr) string {
	if e.Kind == expr.Subplan {
		return "(" + d.subplanName(e) + ")"
	}
	name := d.names[e.ID]
	if name == nil {
		return ident.Quote(cmp.Or(e.Name, "?column?"))
	}
	// A definition is spelled once, however many others use it.
	text := name()
	d.names[e.ID] = func() string { return text }
	return text
}

// nameVariables notes what defines each variable below n. A computed one is spelled as its definition.
func (d *describer) nameVariables(n plan.Node) {
	for _, input := range plan.Inputs(n) {
		d.nameVariables(input)
	}
	for _, call := range subplansOf(n) {
		if root := d.Plan.Subplans[call.Index].Root; d.firstVisit(root) {
			d.nameVariables(root)
		}
	}
	switch n := n.(type) {
	case *plan.Scan:
		d.nameColumns(n)
		d.relations++
	case *plan.Search:
		d.nameVariables(n.Scan)
	case *plan.Write:
		if n.Choice != nil && n.Kind == expr.Insert {
			d.nameVariables(n.Target)
			d.nameColumns(&plan.Scan{Header: plan.Header{Columns: n.Choice.Excluded}, Table: n.Table, Alias: "excluded"})
			d.relations++
		}
	case *plan.SharedScan:
		if d.relations++; d.firstVisit(n.Shared.Root) {
			d.nameVariables(n.Shared.Root)
		}
	case *plan.Project:
		for i, e := range n.Exprs {
			d.define(n.Columns[i], e)
		}
	case *plan.Aggregate:
		for _, key := range n.Keys {
			d.define(key.Var, key.Expr)
		}
		for _, call := range n.Aggregates {
			d.names[call.Var.ID] = func() string { return d.routine(call.Func, call.Distinct, call.Args) }
		}
	case *plan.Window:
		for _, call := range n.Calls {
			d.names[call.Var.ID] = func() string { return d.routine(call.Func, false, call.Args) + " OVER (?)" }
		}
	}
}

func (d *describer) define(v, definition *expr.Expr) {
	if !v.Equal(definition) {
		d.names[v.ID] = func() string { return d.Expr(definition) }
	}
}

func (d *describer) nameColumns(scan *plan.Scan) {
	for _, column := range scan.Columns {
		d.names[column.ID] = func() string {
			if d.relations == 1 {
				return ident.Quote(column.Name)
			}
			return ident.Quote(cmp.Or(scan.Alias, scan.Table.Name.Name)) + "." + ident.Quote(column.Name)
		}
	}
}

func (d *describer) routine(f *expr.Routine, distinct bool, args []*expr.Expr) string {
	inside := d.List(args)
	switch {
	case distinct:
		inside = "DISTINCT " + inside
	case len(args) == 0 && f.Class == expr.Aggregate:
		inside = "*"
	}
	return f.Name + "(" + inside + ")"
}

func (d *describer) exprs(name string, exprs []*expr.Expr) property {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = d.Expr(e)
	}
	return list(name, texts)
}

func (d *describer) equalities(name string, left, right []*expr.Expr) property {
	texts := make([]string, len(left))
	for i := range left {
		texts[i] = "(" + d.Expr(left[i]) + " = " + d.Expr(right[i]) + ")"
	}
	return text(name, strings.Join(texts, " AND "))
}
