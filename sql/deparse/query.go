package deparse

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
)

// clauseIndent is how much deeper each level of queries lies.
const clauseIndent = 8

// clause starts a line with a keyword, by which keywords of different lengths line up on the right.
func (p *Printer) clause(offset int, keyword string) string {
	return p.line(offset-clauseIndent) + keyword + " "
}

// query prints q. names are what its outputs must be called, or nil if that does not matter.
func (p *Printer) query(q *expr.Query, names []string) string {
	defer func(indent int, aliases, ctes []string, qualify bool, locks string) {
		p.indent, p.aliases, p.ctes, p.qualify, p.locks = indent, aliases, ctes, qualify, locks
	}(p.indent, p.aliases, p.ctes, p.qualify, p.locks)
	p.qualify, p.locks = p.depth > 0, ""
	p.depth++
	defer func() { p.depth-- }()
	text := p.with(q.With)
	switch from := q.From.(type) {
	case *expr.SetOperation:
		p.nameByPosition(&from.Relation)
		text += p.setOperation(from, names)
		p.indent += clauseIndent
	case *expr.Values:
		p.indent += clauseIndent
		text += p.valuesList(from, names)
	default:
		p.indent += clauseIndent
		text += p.selection(q, names)
	}
	return text + p.ending(q, names)
}

// valuesList prints VALUES, within a selection if its columns are to have other names.
func (p *Printer) valuesList(list *expr.Values, names []string) string {
	value := func(e *expr.Expr) string { return finish(p.item(p.unconverted(e))) }
	text := "VALUES " + commas(list.Rows, func(row []*expr.Expr) string { return "(" + strings.Join(lists.Map(row, value), ",") + ")" })
	const alias = `"*VALUES*"`
	outputs, renamed := make([]string, len(list.Columns)), false
	for i, column := range list.Columns {
		outputs[i] = when(p.qualify || slices.Contains(names, column.Name) && names[i] != column.Name, alias+".") + column.Name
		own := outputs[i]
		set(&p.spelled, column, func() string { return own })
		if names != nil && names[i] != "" && names[i] != column.Name {
			outputs[i], renamed = own+" AS "+ident.Quote(names[i]), true
		}
	}
	if !renamed {
		return " " + text
	}
	return " SELECT " + strings.Join(outputs, ","+p.line(4-clauseIndent)) + p.clause(2, " FROM") + "(" + text + ") " + alias
}

func outputNames(q *expr.Query) []string {
	return lists.Map(q.Outputs, func(out expr.Output) string { return out.Name })
}

func (p *Printer) with(ctes []*expr.CTE) string {
	if len(ctes) == 0 {
		return ""
	}
	recursive := slices.ContainsFunc(ctes, func(cte *expr.CTE) bool { return cte.Step != nil })
	if p.indent += clauseIndent; recursive {
		p.ctes = append(p.ctes, lists.Map(ctes, func(cte *expr.CTE) string { return cte.Name })...)
	}
	text := " WITH " + when(recursive, "RECURSIVE ") + commas(ctes, func(cte *expr.CTE) string {
		term := func(q *expr.Query, names []string) string {
			if _, isSet := q.From.(*expr.SetOperation); cte.Step != nil && (hasOwnClauses(q) || isSet && q == cte.Step) {
				return p.nested(q, names)
			}
			return p.query(q, names)
		}
		body := term(cte.Query, outputNames(cte.Query))
		if cte.Step != nil {
			body += p.line(0) + "UNION" + when(cte.All, " ALL") + p.line(0) + term(cte.Step, nil)
		}
		p.ctes = append(p.ctes, cte.Name)
		return ident.Quote(cte.Name) + when(cte.Columns != nil, "("+commas(cte.Columns, ident.Quote)+")") + " AS " +
			when(cte.Materialized, "MATERIALIZED ") + when(cte.NotMaterialized, "NOT MATERIALIZED ") + "(" + p.line(0) + body + p.line(0) + ")"
	})
	p.indent -= clauseIndent
	return text + p.line(0)
}

func (p *Printer) setOperation(s *expr.SetOperation, names []string) string {
	left, bracketed := p.setOperand(s, s.Left, names)
	right, opensRight := p.setOperand(s, s.Right, names)
	keyword := [...]string{"UNION", "INTERSECT", "EXCEPT"}[s.Kind] + when(s.All, " ALL")
	return left + when(bracketed, " ") + when(!bracketed, p.line(0)) + keyword + when(opensRight, " ") + when(!opensRight, p.line(0)) + right
}

// hasOwnClauses reports whether q has some that a set operation around it would take for its own.
func hasOwnClauses(q *expr.Query) bool {
	return q.With != nil || q.OrderBy != nil || q.Limit != nil || q.Offset != nil
}

func (p *Printer) setOperand(s *expr.SetOperation, q *expr.Query, names []string) (text string, bracketed bool) {
	inner, isSet := q.From.(*expr.SetOperation)
	p.inSet = true
	defer func() { p.inSet = false }()
	switch {
	case hasOwnClauses(q):
		return p.nested(q, names), false
	case !isSet || q == s.Left && inner.Kind == s.Kind && inner.All == s.All:
		return p.query(q, names), false
	}
	p.indent += clauseIndent
	text = "(" + p.line(0) + p.query(q, names)
	p.indent -= clauseIndent
	return text + p.line(0) + ")", true
}

func (p *Printer) selection(q *expr.Query, names []string) string {
	inSet := p.inSet
	p.inSet = false
	if _, isJoin := q.From.(*expr.Join); isJoin {
		p.qualify = true
	}
	from := ""
	if q.From != nil {
		from = p.clause(2, " FROM") + p.source(q.From)
	}
	if q.Where != nil {
		from += p.clause(1, " WHERE") + p.expr(q.Where)
	}
	from += p.grouping(q.Grouping)
	if q.Having != nil {
		from += p.clause(0, " HAVING") + p.expr(q.Having)
	}
	for _, call := range q.Windows {
		set(&p.spelled, call.Var, func() string { return p.window(call) })
	}
	text := " SELECT" + when(q.Distinct && q.DistinctOn == nil, " DISTINCT") +
		when(q.DistinctOn != nil, " DISTINCT ON ("+commas(q.DistinctOn, func(e *expr.Expr) string { return p.key(q, names, e) })+")")
	for i, out := range q.Outputs {
		if inSet { // which implies its conversions
			out.Expr = p.unconverted(out.Expr)
		}
		item := p.item(out.Expr)
		if names != nil && names[i] != "" && !p.isColumnNamed(out.Expr, item, names[i]) {
			item += " AS " + ident.Quote(names[i])
		}
		if text += when(i > 0, ",") + " "; i > 0 && !strings.HasPrefix(item, lineBreak) {
			text += p.line(4 - clauseIndent)
		}
		text += item
	}
	return text + from
}

func (p *Printer) isColumnNamed(e *expr.Expr, text, name string) bool {
	return p.resolve(e).Kind == expr.Var && strings.HasSuffix("."+text, "."+ident.Quote(name))
}

// grouping says what the variables of g stand for, and returns its GROUP BY clause.
func (p *Printer) grouping(g *expr.Grouping) string {
	if g == nil {
		return ""
	}
	keys := lists.Map(g.Keys, func(key expr.Binding) string { return p.term(key.Expr) })
	picked := func(indexes []int) string { return commas(indexes, func(i int) string { return keys[i] }) }
	for _, key := range g.Keys {
		if !key.Var.Equal(key.Expr) {
			set(&p.values, key.Var, key.Expr)
		}
	}
	for _, mask := range g.Masks {
		set(&p.spelled, mask.Var, func() string { return "GROUPING(" + picked(mask.Keys) + ")" })
	}
	for _, call := range g.Aggregates {
		// An aggregate that is bound to its own argument is a column that the keys determine.
		if len(call.Args) != 1 || !call.Var.Equal(call.Args[0]) {
			set(&p.spelled, call.Var, func() string { return p.aggregate(call) })
		}
	}
	if g.Sets != nil {
		return p.clause(1, " GROUP BY") + "GROUPING SETS (" + commas(g.Sets, func(set []int) string { return "(" + picked(set) + ")" }) + ")"
	}
	return when(len(keys) > 0, p.clause(1, " GROUP BY")+strings.Join(keys, ", "))
}

// key prints a term of ORDER BY or DISTINCT ON, where a bare name would mean the output of that name, if there is one.
func (p *Printer) key(q *expr.Query, names []string, e *expr.Expr) string {
	defer func(qualify bool) { p.qualify = qualify }(p.qualify)
	text := p.term(e)
	for i, out := range q.Outputs {
		if !p.qualify && names != nil && text == ident.Quote(names[i]) && !out.Expr.Equal(e) {
			p.qualify = true
			return p.term(e)
		}
	}
	return text
}

func (p *Printer) ending(q *expr.Query, names []string) (text string) {
	if len(q.OrderBy) > 0 {
		text += p.clause(1, " ORDER BY") + commas(q.OrderBy, func(key expr.SortKey) string {
			return p.key(q, names, key.Expr) + direction(key.Descending, key.NullsFirst)
		})
	}
	if q.Offset != nil {
		text += p.clause(0, " OFFSET") + p.Stored(q.Offset)
	}
	switch {
	case q.WithTies:
		text += p.clause(0, " FETCH FIRST") + "(" + p.Stored(q.Limit) + ") ROWS WITH TIES"
	case q.Limit != nil:
		text += p.clause(0, " LIMIT") + p.Stored(q.Limit)
	}
	return text + p.locks
}

// nested prints a query within another.
func (p *Printer) nested(q *expr.Query, names []string) string {
	return "(" + p.query(q, names) + ")"
}

func (p *Printer) subquery(sub *expr.Sub) string {
	switch sub.Kind {
	case expr.ExistsSub:
		return "(EXISTS " + p.inExpression(sub.Query) + ")"
	case expr.ArraySub:
		return "ARRAY" + p.inExpression(sub.Query)
	case expr.AnySub:
		return "(" + when(p.isAll(sub), "NOT ") + p.quantifiedTest(sub) + ")"
	default:
		return p.inExpression(sub.Query)
	}
}

// isAll reports whether sub is what follows the first NOT in NOT ANY NOT, as which ALL is bound.
func (p *Printer) isAll(sub *expr.Sub) bool {
	return sub.Kind == expr.AnySub && p.resolve(sub.Test).Kind == expr.Not
}

// inExpression prints a subquery, whose outputs need no name if they have none.
func (p *Printer) inExpression(q *expr.Query) string {
	return p.nested(q, lists.Map(outputNames(q), func(name string) string { return when(name != "?column?", name) }))
}

// quantifiedTest recovers what is compared with the rows of a query, and how.
func (p *Printer) quantifiedTest(sub *expr.Sub) string {
	test, quantifier := p.resolve(sub.Test), "ANY"
	if p.isAll(sub) {
		test, quantifier = p.resolve(test.Args[0]), "ALL"
	}
	var comparisons []*expr.Expr
	var collect func(e *expr.Expr)
	collect = func(e *expr.Expr) {
		if e = p.resolve(e); isLogic(e) {
			for _, arg := range e.Args {
				collect(arg)
			}
		} else if test.Kind != expr.Or || e.Func.Comparison != expr.Equal { // the ties of an ordered row comparison
			comparisons = append(comparisons, e)
		}
	}
	collect(test)
	left := commas(comparisons, func(e *expr.Expr) string { return p.operand(p.operands(e)[0], e) })
	if len(comparisons) > 1 {
		left = "(" + left + ")"
	} else if p.resolve(p.operands(comparisons[0])[0]).Kind == expr.RowOf { // which alone would be taken apart
		left = "ROW(" + left + ")"
	}
	operator := p.symbol(comparisons[len(comparisons)-1]) + " " + quantifier
	if operator == "= ANY" {
		operator = "IN"
	}
	return left + " " + operator + " " + p.inExpression(sub.Query)
}
