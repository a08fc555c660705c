package differential_test

import (
	"fmt"
	"slices"
)

// fromWhere returns FROM and WHERE clauses, and the scope that they open.
func (g *generator) fromWhere(outer []column) (string, scope) {
	from, columns := g.joinTree(outer)
	if g.oneIn(5) && g.spend() {
		second, more := g.source(outer, columns)
		from, columns = from+", "+second, slices.Concat(columns, more)
	}
	s := scope{columns, outer}
	return " FROM " + from + g.where(s), s
}

func (g *generator) where(s scope) string {
	switch {
	case len(s.outer) > 0 && g.oneIn(2):
		return " WHERE " + g.link(s.local, s.outer) + g.further(s)
	case g.oneIn(12):
		return " WHERE " + g.link(s.local, s.local) + g.further(s)
	case g.wants(subqueries, 4) && g.spend():
		return " WHERE " + g.subquery(s, boolean) + g.further(s)
	case g.oneIn(3):
		return ""
	}
	return " WHERE " + g.scalar(s, boolean)
}

// link compares something of each side, mostly by equality, as joins and correlations do.
func (g *generator) link(left, right []column) string {
	k := pick(g.dice, left).kind
	if !slices.ContainsFunc(right, func(c column) bool { return c.kind == k }) {
		k = integer
	}
	form := "%s = %s"
	if g.oneIn(6) {
		form = g.oneOf("(%s IS NOT DISTINCT FROM %s)", "(%s = %s OR %[1]s IS NULL AND %[2]s IS NULL)", "%s <= %s")
	}
	return fmt.Sprintf(form, g.nested(scope{local: left}, k, g.IntN(2)), g.leaf(scope{local: right}, k))
}

func (g *generator) further(s scope) string {
	if !g.oneIn(3) {
		return ""
	}
	return " AND " + g.scalar(s, boolean)
}

func (g *generator) joinTree(outer []column) (string, []column) {
	from, columns := g.source(outer, nil)
	for g.oneIn(2) && g.spend() {
		from, columns = g.join(from, columns, outer)
	}
	return from, columns
}

func (g *generator) join(from string, left, outer []column) (string, []column) {
	how := g.oneOf("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	preservesRight := how == "RIGHT JOIN" || how == "FULL JOIN"
	var (
		source, on string
		right      []column
	)
	switch {
	case !preservesRight && g.oneIn(6):
		alias := g.newName("t")
		source, right, on = "items "+alias, items.as(alias), alias+".id = "+g.nested(scope{left, outer}, integer, 1)
	case g.oneIn(5):
		source, right = g.source(outer, nil)
		source, right = g.join(source, right, outer)
	case preservesRight:
		source, right = g.source(outer, nil)
	default:
		source, right = g.source(outer, left)
	}
	s := scope{slices.Concat(left, right), outer}
	switch {
	case on != "":
		on += g.further(s)
	case how == "FULL JOIN": // PostgreSQL needs a hashable condition here
		on = left[0].sql + " = " + right[0].sql + g.further(s)
	case g.oneIn(4):
		on = g.scalar(s, boolean)
	default:
		on = g.link(left, right) + g.further(s)
	}
	return fmt.Sprintf("(%s %s %s ON %s)", from, how, source, on), s.local
}

// source returns one item of FROM, which may be lateral to the columns of its siblings.
func (g *generator) source(outer, siblings []column) (string, []column) {
	r, lateral := g.newRelation("t"), ""
	if siblings != nil && g.wants(laterals, 3) {
		lateral, outer = "LATERAL ", slices.Concat(outer, siblings)
	}
	s := scope{local: outer}
	var body string
	switch {
	case len(outer) > 0 && g.oneIn(4): // simple enough for its condition to rise through the joins that allow it
		table := pick(g.dice, g.relations)
		columns := table.as(r.name)
		return fmt.Sprintf("%s(SELECT * FROM %s %s WHERE %s) %[3]s", lateral, table.name, r.name, g.link(columns, outer)), columns
	case (g.oneIn(2) || lateral != "") && g.spend():
		body = "(" + g.query(outer, r.kinds()) + ")"
	case g.oneIn(15):
		body = "(VALUES " + list(g.between(1, 3), func(int) string { return "(" + g.outputs(s, r.kinds()) + ")" }) + ")"
	case g.oneIn(15):
		r.columns = []column{{"c0", integer}, {"c1", integer}}
		body = g.form(s, g.oneOf("generate_series(1, ({int} % 4)::int)", "unnest(ARRAY[{int}, {int}])"), integer, 0) + " WITH ORDINALITY"
	case g.oneIn(12):
		r.columns = items.columns
		body = g.search(outer)
	case g.oneIn(20):
		r.columns = []column{{"c0", integer}, {"c1", integer}}
		body = g.summary(outer)
	case g.oneIn(15):
		r.columns = []column{{"a", integer}, {"s", text}}
		how := g.oneOf("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		return fmt.Sprintf("(%s %s pairs USING (a, s)) %s", g.oneOf("keyed", "heap"), how, r.name), r.as(r.name)
	default:
		table := pick(g.dice, g.relations)
		return table.name + " " + r.name, g.withWholeRow(table.as(r.name), r.name)
	}
	return fmt.Sprintf("%s%s %s (%s)", lateral, body, r.name, r.names()), g.withWholeRow(r.as(r.name), r.name)
}

// withWholeRow sometimes adds a use of the whole row, which an outer join makes NULL.
func (g *generator) withWholeRow(columns []column, alias string) []column {
	if g.oneIn(8) {
		return append(columns, column{"(" + alias + "::text)", text})
	}
	return columns
}

// search returns a query for a few rows of items, by distance or by key.
func (g *generator) search(outer []column) string {
	alias := g.newName("t")
	s := scope{items.as(alias), outer}
	start := "(SELECT id, a, s FROM items " + alias
	if g.oneIn(3) {
		key := g.form(scope{local: outer}, g.oneOf("= {int}", "IN ({int}, {int}, 7)", "= ANY (ARRAY[{int}, 3, 3])"), integer, 1)
		return start + " WHERE id " + key + g.further(s) + ")"
	}
	target := g.form(scope{local: outer}, g.oneOf("'[3,4]'", "ARRAY[coalesce({int}, 0)::int, 2]::vector"), integer, 0)
	return fmt.Sprintf("%s%s ORDER BY v %s %s%s, id%s)", start, g.where(s), g.oneOf("<->", "<#>", "<+>"), target, g.direction(), g.limit())
}

// summary returns a query that condenses more rows than fit a batch, or the best scores of a search.
func (g *generator) summary(outer []column) string {
	alias := g.newName("t")
	from, columns := "items "+alias, items.as(alias)
	if g.oneIn(2) {
		from, columns = g.join(from, columns, outer)
	}
	s := scope{columns, outer}
	if from += g.where(s); g.oneIn(2) {
		return fmt.Sprintf("(SELECT %s.a, %s FROM %s GROUP BY 1)", alias, g.aggregate(s, integer), from)
	}
	distance := alias + ".v <+> '[3,4]'"
	return fmt.Sprintf("(SELECT (%s)::int, 1 FROM %s ORDER BY %[1]s%[3]s%[4]s)", distance, from, g.direction(), g.limit())
}
