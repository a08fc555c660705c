package indexes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

const twoTables = `CREATE TABLE a (id int PRIMARY KEY, k int); CREATE TABLE b (id int PRIMARY KEY, a int); CREATE INDEX ON a (k);
	INSERT INTO a SELECT n * 7919 % 40009, nullif(n % 4000, 0) FROM generate_series(1, 40000) n;
	INSERT INTO b SELECT n, n * 3 FROM generate_series(1, 10000) n`

func TestFirstRowsComeFromAnIndex(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(twoTables)
	for _, sql := range []string{
		"SELECT * FROM b JOIN a ON a.id = b.a LIMIT 10",
		"SELECT EXISTS (SELECT FROM b JOIN a ON a.id = b.a)",
		"SELECT id FROM a UNION ALL SELECT id FROM b ORDER BY id LIMIT 10",
		"SELECT lag(k) OVER (ORDER BY id) FROM a ORDER BY id LIMIT 10",
		"SELECT lead(k, 3) OVER (ORDER BY id) FROM a ORDER BY id LIMIT 10 OFFSET 5",
		"SELECT sum(k) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING), sum(k) OVER (ORDER BY id) FROM a ORDER BY id LIMIT 10",
		"SELECT count(*) OVER (PARTITION BY id) FROM a ORDER BY id LIMIT 10",
		"SELECT * FROM (SELECT k, row_number() OVER (ORDER BY id) AS r FROM a) s WHERE r BETWEEN 21 AND 40",
	} {
		plan := c.run("EXPLAIN " + sql)
		require.Contains(t, plan, "Index Scan using a_pkey", sql)
		require.NotContains(t, plan, "Hash", sql)
	}
	// These read, or may well read, too much for lookups.
	for _, sql := range []string{
		"SELECT * FROM b JOIN a ON a.id = b.a LIMIT 10 OFFSET 5000",
		"SELECT * FROM b JOIN a ON a.id = b.a WHERE a.k + b.id < 0 LIMIT 10",
		"SELECT * FROM b LEFT JOIN a ON a.id = b.a WHERE a.k IS NULL LIMIT 10",
		"SELECT * FROM b WHERE NOT EXISTS (SELECT FROM a WHERE a.id = b.a) LIMIT 1",
	} {
		require.Contains(t, c.run("EXPLAIN "+sql), "Hash", sql)
	}
}

func TestConditionsNarrowTheReadingBeneathThem(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(twoTables)
	for sql, want := range map[string]string{
		"SELECT * FROM a WHERE k = 5 OR id IN (SELECT a FROM b WHERE id < 9)":                 "a_pkey",
		"SELECT * FROM a FULL JOIN b USING (id) WHERE id BETWEEN 5 AND 9":                     "a_pkey",
		"SELECT * FROM (SELECT * FROM a ORDER BY id OFFSET 0) s WHERE k > 3 LIMIT 5":          "First Pages By: a_pkey",
		"SELECT * FROM (SELECT id, sum(k) OVER (ORDER BY id) FROM a) s WHERE sum > 9 LIMIT 5": "First Pages By: a_pkey",
		"SELECT DISTINCT k FROM a WHERE k = 5":                                                "Limit",
		"SELECT * FROM (SELECT k, row_number() OVER () AS r FROM a) s WHERE r <= 5":           "Limit",
	} {
		require.Contains(t, c.run("EXPLAIN "+sql), want, sql)
	}
}

func TestCursorReadsPagesOfTheWholeSort(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(twoTables)
	c.run("BEGIN")
	for _, sql := range []string{
		"SELECT * FROM a ORDER BY k", "SELECT * FROM a ORDER BY k DESC", "SELECT id FROM a WHERE k > 100 ORDER BY k, id DESC",
		"SELECT k + 1 FROM a WHERE k < 2000 ORDER BY id", "SELECT id FROM a WHERE id % 100 <> 0 ORDER BY k",
	} {
		c.run("DECLARE c CURSOR FOR " + sql)
		c.run("MOVE 1 IN c")
		require.Equal(t, c.run(sql+" OFFSET 1"), c.run("FETCH ALL FROM c"), sql)
		c.run("CLOSE c")
	}
	// The first page does not reach the row on which the condition fails.
	c.run("DECLARE c CURSOR FOR SELECT id FROM a WHERE 1 / (id - 30000) <> 7 ORDER BY id")
	require.Equal(t, c.run("SELECT min(id) FROM a"), c.run("FETCH 1 FROM c"))
}

func TestConditionReachesIntoSQLFunction(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(twoTables)
	for options, want := range map[string]string{
		"STABLE": "Index Scan using a_pkey", "IMMUTABLE": "Index Scan using a_pkey", "VOLATILE": "Function Call",
		"STABLE STRICT": "Function Call", "STABLE SECURITY DEFINER": "Function Call", "STABLE SET search_path = public": "Function Call",
	} {
		c.run("CREATE OR REPLACE FUNCTION above(n int) RETURNS SETOF a LANGUAGE sql " + options + " AS 'SELECT * FROM a WHERE k + 0 > n'")
		require.Contains(t, c.run("EXPLAIN SELECT * FROM above(3) WHERE id = 5"), want, options)
	}
	c.run(`CREATE FUNCTION down(n int) RETURNS SETOF int LANGUAGE sql IMMUTABLE
		AS 'SELECT n UNION ALL SELECT d FROM (SELECT n - 1 WHERE n > 0 OFFSET 0) s (m), down(m) d'`)
	require.Equal(t, c.run("SELECT generate_series(3, 0, -1)"), c.run("SELECT * FROM down(3)"))
}
