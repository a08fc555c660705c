package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// traversal adds to a recursive CTE the columns that its SEARCH and CYCLE clauses ask for. Each is
// computed from the row's own columns and from the same added columns of the row that led to it.
type traversal struct {
	*Binder
	search *pg.CTESearchClause
	cycle  *pg.CTECycleClause
	// The values of the mark column for a row that closes a cycle, and for others.
	marked, unmarked      *expr.Expr
	searchKeys, cycleKeys []int

	// parent holds the added columns of the working table, once the step has read it at level.
	parent []*expr.Expr
	level  *scope
}

// newTraversal checks the clauses of c against the columns of its anchor.
func (b *Binder) newTraversal(c *cte) *traversal {
	t := &traversal{Binder: b, search: c.node.SearchClause, cycle: c.node.CycleClause}
	names := lists.Map(c.outputs(), func(out expr.Output) string { return out.Name })
	add := func(role, name string, at int32) {
		if slices.Contains(names, name) {
			panic(errorAt(at, pgerr.SyntaxError, `%s column name "%s" already used in WITH query column list`, role, name))
		}
		names = append(names, name)
	}
	t.searchKeys = keyColumns("search", t.search.GetSearchColList(), names, t.search.GetLocation())
	t.cycleKeys = keyColumns("cycle", t.cycle.GetCycleColList(), names, t.cycle.GetLocation())
	if t.search != nil {
		add("search sequence", t.search.SearchSeqColumn, t.search.Location)
	}
	if t.cycle != nil {
		add("cycle mark", t.cycle.CycleMarkColumn, t.cycle.Location)
		add("cycle path", t.cycle.CyclePathColumn, t.cycle.Location)
		marks := []*expr.Expr{b.expr(t.cycle.CycleMarkValue), b.expr(t.cycle.CycleMarkDefault)}
		b.unify("CYCLE", marks)
		t.marked, t.unmarked = b.groupable(marks[0]), marks[1]
	}
	return t
}

func keyColumns(clause string, nodes []*pg.Node, names []string, at int32) (keys []int) {
	for _, name := range words(nodes) {
		i := slices.Index(names, name)
		if i < 0 {
			panic(errorAt(at, pgerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name))
		}
		if slices.Contains(keys, i) {
			panic(errorAt(at, pgerr.DuplicateColumn, `%s column "%s" specified more than once`, clause, name))
		}
		keys = append(keys, i)
	}
	return keys
}

// added returns the added columns for a row, given those of its parent; nil in the anchor.
func (t *traversal) added(row []expr.Output, parent []*expr.Expr) (added []expr.Output) {
	values := func(keys []int) []*expr.Expr { return lists.Map(keys, func(i int) *expr.Expr { return row[i].Expr }) }
	path := func(keys []int) *expr.Expr {
		visit := rowOf(values(keys))
		if parent == nil {
			return expr.New(expr.ArrayOf, visit.Type.Array, visit)
		}
		return t.callBuiltin("array_append", nowhere, parent[len(added)], visit)
	}
	if t.search.GetSearchBreadthFirst() {
		depth := t.implicitly(integer(0), types.Int8.Type)
		if parent != nil {
			depth = t.operate(symbol("+", nowhere), fieldAt(parent[0], 0), integer(1))
		}
		added = append(added, expr.Output{Name: t.search.SearchSeqColumn, Expr: rowOf(append([]*expr.Expr{depth}, values(t.searchKeys)...))})
	} else if t.search != nil {
		added = append(added, expr.Output{Name: t.search.SearchSeqColumn, Expr: path(t.searchKeys)})
	}
	if t.cycle != nil {
		mark := t.unmarked
		if parent != nil {
			seen := t.quantified(expr.AnyOf, symbol("=", nowhere), rowOf(values(t.cycleKeys)), parent[len(added)+1])
			mark = expr.New(expr.Case, mark.Type, seen, t.marked, t.unmarked)
		}
		added = append(added, expr.Output{Name: t.cycle.CycleMarkColumn, Expr: mark})
		added = append(added, expr.Output{Name: t.cycle.CyclePathColumn, Expr: path(t.cycleKeys)})
	}
	return added
}

// extendWorkingTable gives the step's reference the added columns, which * leaves out.
func (t *traversal) extendWorkingTable(ref *expr.CTERef, it *item, anchor *expr.Query) {
	t.parent, t.level = variablesFor(t.added(anchor.Outputs, nil)), t.scope
	ref.Columns = append(ref.Columns, t.parent...)
	for _, v := range t.parent {
		it.columns = append(it.columns, column{name: v.Name, value: v, item: it, hidden: true})
	}
}

// check fails unless step, whose UNION is bound at the current level, can yield each row's parent.
func (t *traversal) check(c *cte, step *expr.Query) {
	if t.level.parent != t.scope {
		panic(pgerr.New(pgerr.FeatureNotSupported, "with a SEARCH or CYCLE clause, the recursive reference to WITH query "+
			`"%s" must be at the top level of its right-hand SELECT`, c.Name))
	}
	if step.Grouping != nil || isSortedOrDistinct(step) {
		panic(pgerr.Unsupported("a grouped, sorted or DISTINCT recursive term with SEARCH or CYCLE"))
	}
}

// extend adds the columns to both terms of c.
func (t *traversal) extend(c *cte) {
	width := len(c.Query.Outputs)
	c.Query = wrap(c.Query)
	c.Query.Outputs = append(c.Query.Outputs, t.added(c.Query.Outputs, nil)...)

	for _, v := range t.parent {
		c.Step.Outputs = append(c.Step.Outputs, expr.Output{Name: v.Name, Expr: v})
	}
	c.Step = wrap(c.Step)
	row, parent := c.Step.Outputs[:width], expressions(c.Step.Outputs[width:])
	c.Step.Outputs = append(row, t.added(row, parent)...)
	if t.cycle != nil {
		c.Step.Where = t.operate(symbol("<>", nowhere), parent[len(parent)-2], t.marked)
	}
}
