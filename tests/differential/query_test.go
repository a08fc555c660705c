package differential_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// generator makes queries and writes over the tables of its schema.
type generator struct {
	dice
	relations []relation // the small tables, the views, and the CTEs in scope
	names     int
	budget    int // how many more joins and subqueries the statement may have

	// A fault in a rewrite shows only if its feature meets a condition that keeps some rows and drops
	// others. So each statement dwells on one feature, and half of them have plain conditions.
	focus feature
	plain bool
}

type feature int

const (
	ctes feature = iota
	setOperations
	limits
	distinctOn
	groups
	windows
	laterals
	subqueries
	featureCount
)

// wants is oneIn, but favours the feature in focus.
func (g *generator) wants(f feature, n int) bool { return f == g.focus && g.oneIn(2) || g.oneIn(n) }

func (g *generator) spend() bool {
	g.budget--
	return g.budget >= 0
}

func (g *generator) statement() statement {
	g.budget, g.focus, g.plain = g.between(1, 6), feature(g.IntN(int(featureCount))), g.oneIn(2)
	if g.oneIn(8) {
		return statement{sql: g.write()}
	}
	if g.oneIn(3) {
		return statement{sql: g.restricted(nil)}
	}
	result := g.newRelation("").kinds()
	if g.oneIn(4) {
		return statement{sql: "(" + g.selection(nil, result) + ")" + g.totalOrder(len(result)), ordered: true}
	}
	if g.oneIn(6) {
		return statement{sql: g.prepared(result)}
	}
	return statement{sql: g.query(nil, result)}
}

// restricted filters a query's outputs, which invites pushdown, or runs it for each row of a table,
// which invites decorrelation.
func (g *generator) restricted(outer []column) string {
	r := g.newRelation("t")
	if outer == nil && g.oneIn(3) {
		table := pick(g.dice, smallTables)
		inner := g.restricted(table.as(r.name))
		return fmt.Sprintf("SELECT * FROM %s %s "+g.oneOf("WHERE EXISTS (%s)", "WHERE NOT EXISTS (%s)", "LEFT JOIN LATERAL (%s) l ON true"), table.name, r.name, inner)
	}
	r.columns = append(r.columns, column{"first", integer}, column{"second", integer})
	s := scope{r.as(r.name), outer}
	from := fmt.Sprintf("(%s) %s (%s)", g.query(outer, r.kinds()), r.name, r.names())
	if g.oneIn(3) {
		from, s.local = g.join(from, s.local, outer)
	}
	return "SELECT * FROM " + from + " WHERE " + g.comparison(s) + g.further(s)
}

// prepared runs one plan twice, with different parameters.
func (g *generator) prepared(result []kind) string {
	name := g.newName("p")
	execute := func() string {
		return fmt.Sprintf("; EXECUTE %s (%s, %s)", name, g.constant(integer), g.constant(text))
	}
	return "PREPARE " + name + " (int, text) AS " + g.query([]column{{"$1", integer}, {"$2", text}}, result) + execute() + execute()
}

// query returns a query whose columns are of the given kinds.
func (g *generator) query(outer []column, result []kind) string {
	switch {
	case g.wants(ctes, 12) && g.spend():
		return g.with(outer, result)
	case g.wants(setOperations, 12) && g.spend():
		operation := g.oneOf("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
		return fmt.Sprintf("(%s) %s (%s)", g.query(outer, result), operation, g.query(outer, result))
	case g.wants(limits, 12):
		return g.selection(outer, result) + g.totalOrder(len(result)) + g.limit()
	case g.oneIn(25):
		return g.selection(outer, result) + g.totalOrder(len(result)) + g.oneOf(" LIMIT", " OFFSET") + " abs(" + g.leaf(scope{local: outer}, integer) + ")"
	case g.oneIn(20):
		return g.selection(outer, result) + " ORDER BY 1" + g.direction() + " FETCH FIRST 2 ROWS WITH TIES"
	case g.wants(distinctOn, 20):
		from, s := g.fromWhere(outer)
		return "SELECT DISTINCT ON (1) " + g.outputs(s, result) + from + g.totalOrder(len(result))
	}
	return g.selection(outer, result)
}

func (g *generator) totalOrder(columns int) string {
	return " ORDER BY " + list(columns, func(i int) string { return strconv.Itoa(i+1) + g.direction() })
}

func (g *generator) limit() string {
	return g.oneOf(" LIMIT 1", " LIMIT 2", " LIMIT 5", " LIMIT 3 OFFSET 1", " LIMIT 4 OFFSET 2", " LIMIT 9", g.oneOf(" LIMIT 0", " LIMIT 7"))
}

func (g *generator) outputs(s scope, result []kind) string {
	return list(len(result), func(i int) string { return g.scalar(s, result[i]) })
}

func (g *generator) selection(outer []column, result []kind) string {
	if g.oneIn(25) {
		s := scope{local: outer}
		return "SELECT " + g.outputs(s, result) + g.oneOf("", " WHERE "+g.scalar(s, boolean))
	}
	from, s := g.fromWhere(outer)
	if g.wants(groups, 7) {
		var grouping string
		grouping, s = g.grouping(s)
		from += grouping
	}
	windowed := g.wants(windows, 10)
	return g.oneOf("SELECT ", "SELECT ", "SELECT ", "SELECT ", "SELECT DISTINCT ") + list(len(result), func(i int) string {
		switch {
		case windowed && g.oneIn(2):
			return g.window(s, result[i], i == 0)
		case result[i] == integer && g.oneIn(40):
			return "generate_series(1, (" + g.leaf(s, integer) + " % 3)::int)"
		}
		return g.scalar(s, result[i])
	}) + from
}

// grouping returns GROUP BY and HAVING clauses, and the scope of keys and aggregates that follows.
// That scope takes no subqueries, which could not refer to all of it.
func (g *generator) grouping(s scope) (clauses string, grouped scope) {
	grouped.outer = s.outer
	var keys []string
	for range g.IntN(3) {
		key := pick(g.dice, s.local)
		if key.kind == integer && g.oneIn(4) {
			key.sql = "(" + key.sql + " % 2)"
		}
		keys, grouped.local = append(keys, key.sql), append(grouped.local, key)
	}
	if all := strings.Join(keys, ", "); all != "" {
		clauses = " GROUP BY " + g.oneOf(all, all, all, all, "ROLLUP ("+all+")", "CUBE ("+all+")", "GROUPING SETS ("+all+", ())", keys[0]+", ROLLUP ("+all+")")
		if g.oneIn(4) {
			grouped.local = append(grouped.local, column{"GROUPING(" + all + ")", integer})
		}
	}
	for _, k := range []kind{integer, pick(g.dice, kinds)} {
		grouped.local = append(grouped.local, column{g.aggregate(s, k), k})
	}
	g.budget = 0
	if g.oneIn(3) {
		clauses += " HAVING " + g.scalar(grouped, boolean)
	}
	return clauses, grouped
}

func (g *generator) with(outer []column, result []kind) string {
	cte, visible := g.newRelation("w"), g.relations
	defer func() { g.relations = visible }()
	start, body := "WITH", g.query(outer, cte.kinds())
	if g.oneIn(3) {
		cte.columns = []column{{"c0", integer}, {"depth", integer}}
		start, body = "WITH RECURSIVE", g.recursion(outer, cte)
	}
	g.relations = slices.Concat(visible, slices.Repeat([]relation{cte}, len(visible)))
	return fmt.Sprintf("%s %s (%s) AS %s(%s) %s", start, cte.name, cte.names(),
		g.oneOf("", "", "MATERIALIZED ", "NOT MATERIALIZED "), body, g.selection(outer, result))
}

func (g *generator) recursion(outer []column, cte relation) string {
	from, initial := g.fromWhere(outer)
	previous := cte.as(cte.name)
	source, joined := g.source(outer, previous)
	step := scope{slices.Concat(previous, joined), outer}
	return fmt.Sprintf("SELECT (%s)::bigint, 0%s %s SELECT (%s)::bigint, %s + 1 FROM %s %s %s ON %s WHERE %[5]s < 2%[10]s",
		g.scalar(initial, integer), from, g.oneOf("UNION", "UNION ALL"), g.scalar(step, integer), previous[1].sql,
		cte.name, g.oneOf("JOIN", "LEFT JOIN"), source, g.link(previous, joined), g.further(step))
}

// write changes a table in a transaction that is left open, and then reads it.
func (g *generator) write() string {
	table, alias := pick(g.dice, smallTables), g.newName("t")
	target := scope{local: table.as(alias)}
	var sql string
	switch g.IntN(5) {
	case 3:
		table, target = keyed, scope{local: keyed.as(alias)}
		both := scope{local: slices.Concat(target.local, keyed.as("excluded"))}
		sql = fmt.Sprintf("INSERT INTO keyed AS %s (id, a) SELECT * FROM %s ON CONFLICT (id) DO %s", alias, g.uniqueRows(),
			g.oneOf("NOTHING", "UPDATE SET b = "+g.scalar(both, integer)+g.where(both)))
	case 4:
		table, target = heap, scope{local: heap.as(alias)}
		source := scope{local: []column{{"u.k", integer}, {"u.v", integer}}}
		both := scope{local: slices.Concat(target.local, source.local)}
		sql = fmt.Sprintf("MERGE INTO heap %s USING %s ON %[1]s.a = u.k%[3]s WHEN MATCHED AND %s THEN DELETE WHEN MATCHED THEN UPDATE SET b = %s"+
			" WHEN NOT MATCHED%s THEN INSERT (a, b) VALUES (u.k, u.v)%s", alias, g.uniqueRows(), g.further(both), g.comparison(both), g.scalar(both, integer),
			g.further(source), g.oneOf("", " WHEN NOT MATCHED BY SOURCE"+g.further(target)+" THEN DELETE"))
	case 0:
		table, target = heap, scope{local: heap.as(alias)}
		sql = fmt.Sprintf("INSERT INTO heap AS %s (a, s, f) %s", alias, g.query(nil, []kind{integer, text, boolean}))
	case 1:
		sql = fmt.Sprintf("UPDATE %s %s SET b = %s%s", table.name, alias, g.scalar(target, integer), g.affected(" FROM ", target))
	default:
		sql = fmt.Sprintf("DELETE FROM %s %s%s", table.name, alias, g.affected(" USING ", target))
	}
	if g.oneIn(2) {
		changed := g.newRelation("w")
		sql += " RETURNING " + g.outputs(target, changed.kinds())
		if visible := g.relations; g.oneIn(2) {
			g.relations = []relation{changed, table}
			sql = fmt.Sprintf("WITH %s (%s) AS (%s) %s", changed.name, changed.names(), sql, g.selection(nil, changed.kinds()))
			g.relations = visible
		}
	}
	return fmt.Sprintf("BEGIN; %s; TABLE %s; %s", sql, table.name, g.query(nil, []kind{integer}))
}

// uniqueRows returns the source u (k, v), in which k is a key.
func (g *generator) uniqueRows() string {
	return "(SELECT k * 2, min(v) FROM (" + g.query(nil, []kind{integer, integer}) + ") u (k, v) WHERE k IS NOT NULL GROUP BY k) u (k, v)"
}

// affected chooses the rows of an UPDATE or DELETE, perhaps by a join.
func (g *generator) affected(keyword string, target scope) string {
	if g.oneIn(2) {
		return g.where(target)
	}
	from, columns := g.joinTree(nil)
	return keyword + from + " WHERE " + g.link(target.local, columns) + g.further(scope{local: slices.Concat(target.local, columns)})
}
