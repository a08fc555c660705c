package search_test

import (
	"fmt"
	"regexp"
	"strings"
)

// A shape is a way to write a search. In it, D(x) is a score of the column v against x, ORDER sorts
// by a monotonic function of that, NEAR compares such a function with a threshold, and TIES marks
// where insertion order decides. $1 is a vector and $2 a number.
type shape struct{ name, sql string }

var shapes = []shape{
	{"plain", "SELECT id, D($1) FROM items WHERE ANY ORDER($1) TIES LIMITED"},
	{"further keys", "SELECT id FROM items WHERE ANY ORDER($1), id % 3 DESC TIES LIMITED"},
	{"with ties", "SELECT count(*), sum(id) FROM (SELECT id FROM items WHERE ANY ORDER($1) FETCH FIRST 7 ROWS WITH TIES) s"},
	{"no limit", "SELECT id FROM items WHERE ANY ORDER($1) TIES"},
	{"position", "SELECT D($1), id FROM items ORDER BY 1 TIES LIMITED"},
	{"derived table", "SELECT id, d FROM (SELECT id, part, doc, v, D($1) AS d FROM items) s WHERE ANY ORDER BY 1 - d DESC NULLS LAST TIES LIMITED"},
	{"least", "SELECT min(D($1)) FROM items WHERE ANY"},
	{"greatest", "SELECT max(D($1)) + 1 FROM items WHERE ANY"},
	{"view", "SELECT id FROM thirds ORDER($1) TIES LIMITED"},
	{"CTE", "WITH s AS MATERIALIZED (SELECT id FROM items WHERE ANY ORDER($1) TIES LIMITED) SELECT id FROM s"},
	{"subquery for the vector", "SELECT id FROM items WHERE id <> 5 ORDER((SELECT v FROM items WHERE id = 5)) TIES LIMITED"},
	{"table for the vector", "SELECT id FROM items, (SELECT $1 AS u) q WHERE ANY ORDER(u) TIES LIMITED"},
	{"ranked", "SELECT id, rank() OVER (ORDER BY D($1)) FROM items WHERE ANY ORDER BY D($1) TIES LIMITED"},
	{"ranked, by a subquery", "SELECT id, rank() OVER (ORDER BY D((SELECT $1))) FROM items WHERE ANY ORDER BY D((SELECT $1)) TIES LIMITED"},
	{"locked", "SELECT id FROM items WHERE ANY ORDER($1) TIES LIMITED FOR SHARE"},
	{"join", "SELECT id, label FROM labels JOIN items ON id % 50 = kind WHERE ANY ORDER($1), id, label LIMITED"},
	{"join on a column", "SELECT id, label FROM items JOIN labels ON items.part = kind WHERE label < 3 ORDER($1), id, label LIMITED"},
	{"DISTINCT", "SELECT DISTINCT id, D($1) AS d FROM items JOIN labels ON part = kind ORDER BY d DESC, id LIMITED"},
	{"UNION ALL", "SELECT id FROM (SELECT id, v FROM items WHERE ANY UNION ALL SELECT -id, v FROM thirds) s ORDER($1), id LIMITED"},
	{"left join", "SELECT id, label FROM items LEFT JOIN labels ON items.part = kind ORDER($1), id, label LIMITED"},
	{"EXISTS", "SELECT id FROM items WHERE EXISTS (SELECT FROM labels WHERE kind = part AND label = 1) ORDER($1) TIES LIMITED"},
	{"NOT EXISTS", "SELECT id FROM items WHERE NOT EXISTS (SELECT FROM labels WHERE kind = part) ORDER($1) TIES LIMITED"},
	{"IN", "SELECT id FROM items WHERE part IN (SELECT kind FROM labels) AND ANY ORDER($1) TIES LIMITED"},
	{"radius", "SELECT id FROM items WHERE ANY AND NEAR($1)"},
	{"radius and limit", "SELECT id FROM items WHERE NEAR($1) AND NEAR($1) LIMITED"},
	{"radius and order", "SELECT id FROM items WHERE NEAR($1) AND ANY ORDER($1) TIES LIMITED"},
	{"radius of another vector", "SELECT id FROM items WHERE NEAR((SELECT u FROM queries WHERE n = 1)) ORDER($1) TIES LIMITED"},
	{"lateral", "SELECT n, id FROM queries, LATERAL (SELECT id FROM items WHERE ANY ORDER(u) TIES LIMIT 4) s"},
	{"lateral over an array", "SELECT id FROM unnest(ARRAY[$1, NULL, $1] || (SELECT array_agg(u) FROM queries)) u LEFT JOIN LATERAL (SELECT id FROM items ORDER(u) TIES LIMIT 2) s ON true"},
	{"lateral with conditions", "SELECT n, id FROM queries, LATERAL (SELECT id FROM items WHERE id <> n AND part > n ORDER(u) TIES LIMIT n % 5) s LIMITED"},
	{"lateral by a column", "SELECT n, id FROM queries, LATERAL (SELECT id FROM items WHERE id % 4 = n ORDER(u) TIES LIMIT 3) s"},
	{"lateral for some rows", "SELECT n, id FROM queries, LATERAL (SELECT id FROM items ORDER(u) TIES LIMIT 3) s WHERE id > 9 AND n IN (SELECT kind FROM labels)"},
	{"subquery for each row", "SELECT n, (SELECT id FROM items WHERE ANY ORDER(u) TIES LIMIT 1) FROM queries"},
	{"nearest pairs", "SELECT n, id FROM queries JOIN items ON n <> id ORDER(u), n, id LIMITED"},
	{"near pairs", "SELECT count(*), sum(n * id) FROM queries JOIN items ON n < id AND NEAR(u)"},
	{"has a near row", "SELECT n FROM queries WHERE NOT EXISTS (SELECT FROM items WHERE id <> n AND NEAR(u)) ORDER BY n"},
}

// wrappers are monotonic. Some merge many scores, and $2 may be negative, zero, infinite or NaN.
var wrappers = []string{
	"%s", "%s", "%s", "%s", "1 - %s", "-%s", "%s * 100", "(2 - %s) / -2", "%s + 1e9", "round(%s)", "round((1 - %s)::numeric, 2) * 3",
	"$2 - %s", "%s * $2",
}

var filters = []string{
	"true", "true", "id % 3 = 0", "id % 40 = 0", "v IS NOT NULL", "id BETWEEN 100 AND 130",
	`doc @> '{"a": 1}'`, "doc->>'b' = '7' AND id > 9", "(doc->>'b')::int < 20",
	"id % 5 = (SELECT min(id) % 5 FROM items WHERE id > 0)", `doc @> (SELECT '{"a": 1}'::jsonb)`,
}

// A spelling fills in a shape.
type spelling struct {
	form
	function, column, wrapper, order, filter, limit string
	swapped                                         bool
}

func (tb *table) spelling() spelling {
	s := spelling{
		form: tb.form, function: pick(tb.Rand, tb.metrics...).FunctionOn(tb.operand), swapped: tb.IntN(2) == 0,
		column:  pick(tb.Rand, tb.columns...),
		wrapper: pick(tb.Rand, wrappers...), filter: pick(tb.Rand, filters...),
		order: pick(tb.Rand, "", " DESC") + pick(tb.Rand, "", " NULLS FIRST", " NULLS LAST", " NULLS LAST"),
		limit: fmt.Sprintf("LIMIT %d OFFSET %d", pick(tb.Rand, 1, 10, 10, 50, 1500), pick(tb.Rand, 0, 0, 3)),
	}
	if strings.HasSuffix(s.function, "_distance") && tb.IntN(8) == 0 {
		s.wrapper = "1 / (1 + sqrt(%s))"
	}
	return s
}

func (s spelling) score(query string, hidden bool) string {
	operands := s.column + ", " + query
	if s.swapped {
		operands = query + ", " + s.column
	}
	if hidden {
		return fmt.Sprintf("least(%s(%s), NULL)", s.function, operands)
	}
	return fmt.Sprintf("%s(%s)", s.function, operands)
}

// write returns a shape's SQL. If hidden, the planner does not see the score, and so scores every row
// and sorts. The thresholds of NEAR are used in turn.
func (s spelling) write(sh shape, hidden bool, thresholds []string) string {
	ties := ""
	if hidden {
		ties = ", id"
	}
	sql := strings.NewReplacer("ANY", s.filter, " TIES LIMIT", ties+" LIMIT", "ROWS WITH TIES", "ROWS WITH TIES", " TIES", ties).Replace(sh.sql)
	sql = strings.Replace(sql, "LIMITED", s.limit, 1)
	sql = marker.ReplaceAllStringFunc(sql, func(text string) string {
		parts := marker.FindStringSubmatch(text)
		score := s.score(parts[2], hidden)
		switch wrapped := fmt.Sprintf(s.wrapper, score); parts[1] {
		case "ORDER":
			return "ORDER BY " + wrapped + s.order
		case "NEAR":
			threshold := thresholds[0]
			thresholds = thresholds[1:]
			return wrapped + threshold
		}
		return score
	})
	return s.asText(sql)
}

var marker = regexp.MustCompile(`\b(D|ORDER|NEAR)\((\([^()]*\)|[^()]*)\)`)
