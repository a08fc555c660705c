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
