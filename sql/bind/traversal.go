package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/parse"
)

// traversal adds to a recursive CTE the columns that its SEARCH and CYCLE clauses ask for. Each is
// computed from the row's own columns and from the same added columns of the row that led to it.
type traversal struct {
	*queryBinder
	search *pg.CTESearchClause
	cycle  *pg.CTECycleClause
	// The values of the mark column for a row that closes a cycle, and for others.
	marked, unmarked      *expr.Expr
	searchKeys, cycleKeys []int

	// parent holds the added columns of the working table, once the step has read it at level.
	parent []*expr.Expr
	level  *level
}

// newTraversal checks the clauses of c against the columns of its anchor.
func (b *queryBinder) newTraversal(c *cte) *traversal {
	t := &traversal{queryBinder: b, search: c.node.SearchClause, cycle: c.node.CycleClause}
	names := lists.Map(c.outputs(), func(out expr.Output) string { return out.Name })
	add := func(role, name string, at int32) {
		if slices.Contains(names, name) {
			panic(pgerr.New(pgerr.SyntaxError, `%s column name "%s" already used in WITH query column list`, role, name).At(at))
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
		b.casts.Unify("CYCLE", marks)
		t.marked, t.unmarked = b.groupable(marks[0]), marks[1]
	}
	return t
}

func keyColumns(clause string, nodes []*pg.Node, names []string, at int32) (keys []int) {
	for _, name := range parse.Words(nodes) {
		i := slices.Index(names, name)
		if i < 0 {
			panic(pgerr.New(pgerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name).At(at))
		}
		if slices.Contains(keys, i) {
			panic(pgerr.New(pgerr.DuplicateColumn, `%s column "%s" specified more than once`, clause, name).At(at))
		}
		keys = append(keys, i)
	}
	return keys
}

// added returns the added columns for a row, given those of its parent; nil in the anchor.
func (t *traversal) added(row []expr.Output, parent []*expr.Expr) (added []expr.Output) {
	values := func(keys []int) []*expr.Expr { return lists.Map(keys, func(i int) *expr.Expr { return row[i].Expr }) }
	path := func(keys []int) *expr.Expr {
		visit := build.RowOf(values(keys))
		if parent == nil {
			return expr.New(expr.ArrayOf, visit.Type.Array, visit)
		}
		return t.calls.Builtin("array_append", expr.Nowhere, parent[len(added)], visit)
	}
	if t.search.GetSearchBreadthFirst() {
		depth := t.casts.Implicitly(build.Integer(0), types.Int8.Type)
		if parent != nil {
			depth = t.calls.Operate(typing.Symbol("+", expr.Nowhere), build.FieldAt(parent[0], 0), build.Integer(1))
		}
		added = append(added, expr.Output{Name: t.search.SearchSeqColumn, Expr: build.RowOf(append([]*expr.Expr{depth}, values(t.searchKeys)...))})
	} else if t.search != nil {
		added = append(added, expr.Output{Name: t.search.SearchSeqColumn, Expr: path(t.searchKeys)})
	}
	if t.cycle != nil {
		mark := t.unmarked
		if parent != nil {
			seen := t.calls.Quantified(expr.AnyOf, typing.Symbol("=", expr.Nowhere), build.RowOf(values(t.cycleKeys)), parent[len(added)+1])
			mark = expr.New(expr.Case, mark.Type, seen, t.marked, t.unmarked)
		}
		added = append(added, expr.Output{Name: t.cycle.CycleMarkColumn, Expr: mark})
		added = append(added, expr.Output{Name: t.cycle.CyclePathColumn, Expr: path(t.cycleKeys)})
	}
	return added
}

// extendWorkingTable gives the step's reference the added columns, which * leaves out.
func (t *traversal) extendWorkingTable(ref *expr.CTERef, it *scope.Item, anchor *expr.Query) {
	t.parent, t.level = variablesFor(t.added(anchor.Outputs, nil)), t.scope
	ref.Columns = append(ref.Columns, t.parent...)
	for _, v := range t.parent {
		it.Columns = append(it.Columns, scope.Column{Name: v.Name, Value: v, Item: it, Hidden: true})
	}
}

// check fails unless step, whose UNION is bound at the current level, can yield each row's parent.
func (t *traversal) check(c *cte, step *expr.Query) {
	if t.level.outer != t.scope {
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
	row, parent := c.Step.Outputs[:width], build.ExprsOf(c.Step.Outputs[width:])
	c.Step.Outputs = append(row, t.added(row, parent)...)
	if t.cycle != nil {
		c.Step.Where = t.calls.Operate(typing.Symbol("<>", expr.Nowhere), parent[len(parent)-2], t.marked)
	}
}
