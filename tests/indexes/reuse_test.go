package indexes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

// A prepared statement keeps its operators. Whatever has changed since, it must answer as a new one does.
func TestRepeatedStatementsAnswerAfresh(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(5, 1))}, connect(t, pgflattest.Database(t))
	both := func(sql string) {
		c.run(strings.ReplaceAll(sql, "$t", "kept") + ";" + strings.ReplaceAll(sql, "$t", "fresh"))
	}
	both("CREATE TABLE $t (id int PRIMARY KEY, a int2, b int, s varchar, flag bool); CREATE INDEX ON $t (a, b); CREATE INDEX ON $t (b DESC, id)")
	statements := []string{
		"SELECT id, $1 + 1, now() = transaction_timestamp() FROM $t WHERE id = $1 * 2",
		"SELECT count(*) FROM $t WHERE a = ANY (ARRAY[$1, $1 + 1])",
		"SELECT id FROM $t WHERE (b, id) < ($1, 3000) ORDER BY b DESC, id DESC LIMIT $1 % 7",
		"SELECT sum(y.id) FROM $t x JOIN $t y ON y.a = x.a WHERE x.id = $1",
		"UPDATE $t SET b = b + $1 % 3 WHERE id = $1 RETURNING b",
		"INSERT INTO $t AS t (id, b) VALUES (-$1 % 9, $1) ON CONFLICT (id) DO UPDATE SET b = t.b + 1 RETURNING old.b, b",
	}
	for range 25 {
		statements = append(statements, "SELECT $1, * FROM ("+d.query()+") q")
	}
	for i, sql := range statements {
		c.run(fmt.Sprintf("PREPARE s%d (int) AS %s", i, strings.ReplaceAll(sql, "$t", "kept")))
	}
	for round := range 12 {
		c.run("BEGIN")
		both(d.change(round))
		c.run(d.pick("COMMIT; BEGIN", "SELECT"))
		for i, sql := range statements {
			argument := fmt.Sprint(d.IntN(200))
			want := c.run(strings.NewReplacer("$t", "fresh", "$1", argument).Replace(sql) + fmt.Sprint(" -- ", round))
			require.Equal(t, want, c.run(fmt.Sprintf("EXECUTE s%d (%s)", i, argument)), sql)
		}
		c.run(d.pick("COMMIT", "COMMIT", "ROLLBACK"))
	}
}

// optional returns a condition of which the parameters switch parts on and off.
func (d dice) optional(depth int) string {
	param := d.pick("$1", "$2", "$3")
	if depth == 0 {
		return d.pick(param+" IS NULL", param+" > 100", "a = "+param, "id < "+param, "b >= coalesce("+param+", $3, b)",
			"b + "+param+" = 160", "coalesce(a, "+param+") < $1", "a = CASE WHEN "+param+" < 50 THEN a ELSE $2 END", "id IN (SELECT b FROM t WHERE id = "+param+")", d.condition())
	}
	x, y := d.optional(d.IntN(depth)), d.optional(depth-1)
	return "(" + d.pick(x+" AND "+y, x+" OR "+y, param+" IS NULL OR "+y, "NOT "+y, "("+y+") IS NULL",
		"CASE WHEN "+param+" > 70 THEN "+x+" ELSE "+y+" END", "CASE "+param+" WHEN 0 THEN "+x+" WHEN 60 THEN "+y+" END",
		"coalesce("+param+" > 70, "+y+")") + ")"
}

// A FILTER clause is computed as it is written, whatever the parameters are.
func TestPlansFollowOptionalFilters(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(6, 1))}, connect(t, pgflattest.Database(t))
	c.run(`CREATE TABLE t AS SELECT n AS id, nullif(n * 37 % 200, 5)::int2 AS a, nullif(n * n % 700, 9) AS b, 'k' || n % 900 AS s, n % 40 = 0 AS flag
		FROM generate_series(1, 5000) n; CREATE INDEX ON t (id); CREATE INDEX ON t (a, id); CREATE INDEX ON t (id) WHERE a > 100;
		CREATE INDEX ON t ((b + 60)); CREATE INDEX ON t (coalesce(a, 0)) WHERE b + 150 = 160; CREATE TABLE unindexed AS TABLE t`)
	for range 60 {
		where := d.optional(3)
		c.run(fmt.Sprintf(`DEALLOCATE ALL;
			PREPARE plain (int, int, int) AS SELECT count(*) FILTER (WHERE %s), max(id) FILTER (WHERE %[1]s) FROM unindexed;
			PREPARE chosen (int, int, int) AS SELECT (SELECT count(id) FROM (SELECT) o LEFT JOIN t ON %[1]s), (SELECT max(id) FROM t WHERE %[1]s)`, where))
		for range 16 {
			argument := func() string { return d.pick("NULL", "0", "60", "150") }
			arguments := fmt.Sprintf(" (%s, %s, %s)", argument(), argument(), argument())
			require.Equal(t, c.run("EXECUTE plain"+arguments), c.run("EXECUTE chosen"+arguments), where+arguments)
		}
	}
}
