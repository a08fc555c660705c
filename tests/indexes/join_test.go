package indexes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

// joinedRows are the sizes of the tables t0, t1, ..., of which the schema plain has copies without indexes.
var joinedRows = []int{9000, 6000, 4500, 60}

func makeJoinedTables(c client) {
	c.run("CREATE SCHEMA plain")
	for i, rows := range joinedRows {
		c.run(fmt.Sprintf(`CREATE TABLE t%d AS SELECT n AS id, nullif(n * %d %% 5003, 7) AS a, n * 31 %% 97 AS b,
				CASE WHEN n %% 9 > 0 THEN (n / 2)::int8 END AS c FROM generate_series(1, %d) n;
			CREATE TABLE plain.t%[1]d AS TABLE t%[1]d;
			ALTER TABLE t%[1]d ADD PRIMARY KEY (id); CREATE INDEX ON t%[1]d (a); CREATE INDEX ON t%[1]d (b, c)`, i, 3+i*14, rows))
	}
}

// relation returns an item of FROM with the columns idN, aN, bN and cN.
func (d dice) relation(n int) string {
	table := func() string { return fmt.Sprint("t", d.IntN(len(joinedRows))) }
	return fmt.Sprintf("%s r%d (id%[2]d, a%[2]d, b%[2]d, c%[2]d)", d.pick(table(), table(), table(), table(),
		"(SELECT id, a, coalesce(b + 1, 0), c FROM "+table()+" WHERE b < 50)",
		"(TABLE "+table()+" UNION ALL TABLE "+table()+")",
		"(SELECT a, min(id), count(*)::int, max(c) FROM "+table()+" GROUP BY a)",
		"(SELECT id, a, (rank() OVER (PARTITION BY a ORDER BY id))::int, c FROM "+table()+")",
		"(SELECT x.id, y.a, coalesce(y.b, 5), x.c FROM "+table()+" x "+d.pick("", "LEFT", "RIGHT")+" JOIN "+table()+" y ON y.id = x.a)",
		"(SELECT * FROM "+table()+" ORDER BY id DESC LIMIT 3000)",
	), n)
}

// restriction returns a condition on one of the first n relations.
func (d dice) restriction(n int) string {
	r, v := d.IntN(n), d.IntN(4000)
	return strings.NewReplacer("#", fmt.Sprint(r), "?", fmt.Sprint(v)).Replace(d.pick(
		"id# = ?", "a# BETWEEN ? AND ? + 300", "a# < ? / 100", "b# = ? % 97", "b# = ? % 97", "b# > 5", "id# IS NULL", "coalesce(b#, 1) < 9",
		"(a# < 90 OR b0 = 3)", "c# < ?", "(SELECT count(*) FROM t2 WHERE a = id#) <> 1",
		"(b# = 1 OR EXISTS (SELECT FROM t1 x WHERE x.a = a# AND x.b < 50))", "(NOT EXISTS (SELECT FROM t2 x WHERE x.c = c# AND x.id = id0)) IS TRUE"))
}

// match returns a condition between relation n and the first visible ones.
func (d dice) match(n, visible int) string {
	equality := func() string {
		return fmt.Sprintf("%s%d = %s%d", d.pick("id", "id", "a", "c"), n, d.pick("id", "a", "a", "c"), d.IntN(visible))
	}
	return equality() + d.pick("", "", "", "", " AND "+equality(), fmt.Sprintf(" AND b%d < 30", n), fmt.Sprintf(" AND b%d <> b0", n), " AND b0 < 60")
}

// joins returns a query, and the same with a fence around each step, past which the planner moves nothing.
func (d dice) joins() (query, fenced string) {
	query = d.relation(0)
	fenced, n := query, 1+d.IntN(4)
	var keys, conditions []string
	for i := 1; i <= n; i++ {
		step := fmt.Sprintf(" %s JOIN %s ON %s", d.pick("", "", "", "LEFT", "LEFT", "RIGHT", "FULL"), d.relation(i), d.match(i, i))
		if d.IntN(10) == 0 {
			step = fmt.Sprintf(" %s JOIN LATERAL (SELECT * FROM t1 WHERE a = id%d ORDER BY id LIMIT 1) r%d (id%[3]d, a%[3]d, b%[3]d, c%[3]d) ON true",
				d.pick("", "LEFT"), d.IntN(i), i)
		}
		query, fenced = query+step, "(SELECT * FROM "+fenced+step+" OFFSET 0) f"
	}
	for range d.IntN(3) {
		conditions = append(conditions, d.restriction(n+1))
	}
	if d.IntN(3) == 0 {
		conditions = append(conditions, fmt.Sprintf("%s EXISTS (SELECT FROM %s WHERE %s)", d.pick("", "NOT"), d.relation(9), d.match(9, n+1)))
	}
	for i := range n + 1 {
		keys = append(keys, strings.ReplaceAll("id#, a#, b#, c#", "#", fmt.Sprint(i)))
	}
	columns, rest := strings.Join(keys, ", "), " WHERE "+strings.Join(append(conditions, "true"), " AND ")
	if d.IntN(2) == 0 {
		rest += fmt.Sprintf(" ORDER BY %s%d %s, %s LIMIT %d", d.pick("id", "a"), d.IntN(n+1), d.pick("", "DESC"), columns, 1+d.IntN(30))
	} else {
		columns = "count(*), sum(coalesce(id0, 1)::numeric * (" + strings.NewReplacer("id", "coalesce(id", ", a", ", 3) + coalesce(a", ", b", ", 5) + coalesce(b",
			", c", ", 7) + coalesce(c").Replace(keys[n]) + ", 9)))"
	}
	return "SELECT " + columns + " FROM " + query + rest, "SELECT " + columns + " FROM " + fenced + rest
}

func TestOrderAndMethodOfJoinsChangeNoAnswer(t *testing.T) {
	url := pgflattest.Database(t)
	indexed, plain := connect(t, url), connect(t, url)
	makeJoinedTables(indexed)
	plain.run("SET search_path = plain")
	d := dice{rand.New(rand.NewPCG(7, 0))}
	for range 250 {
		query, fenced := d.joins()
		require.Equal(t, plain.run(fenced), indexed.run(query), query)
	}
}

// readsHundreds matches a step of EXPLAIN ANALYZE that yields or drops that many rows.
const readsHundreds = `(actual.* rows=|Removed by Filter: )\d{3}`

func TestJoinsReadOnlyWhatFewRowsMatch(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	makeJoinedTables(c)
	for _, sql := range []string{
		"SELECT * FROM t0 JOIN t1 ON t1.id = t0.a WHERE t0.id IN (SELECT a FROM t2 WHERE id < 4)",
		"SELECT * FROM t0 LEFT JOIN t1 ON t1.id = t0.a JOIN t2 ON t2.a = t0.id WHERE t2.id = 5 AND coalesce(t1.b, 0) < 90",
		"SELECT * FROM t0 LEFT JOIN (t1 JOIN t2 ON t2.id = t1.a) ON t1.id = t0.a WHERE t0.id < 4",
		"SELECT * FROM t0 LEFT JOIN (SELECT a, count(*) FROM t1 GROUP BY a) g ON g.a = t0.id WHERE t0.id < 4",
		"SELECT * FROM t0 JOIN (TABLE t1 UNION ALL TABLE t2) u ON u.id = t0.a WHERE t0.id < 4",
		"SELECT * FROM t0 JOIN t1 ON t1.a = t0.id ORDER BY t0.id, t1.id LIMIT 3",
		"SELECT * FROM (TABLE t1 UNION ALL TABLE t2) u JOIN t0 ON t0.id = u.a ORDER BY u.id LIMIT 3",
		"SELECT t0.id, count(*) FROM t0 LEFT JOIN t1 ON t1.a = t0.id GROUP BY t0.id ORDER BY t0.a LIMIT 3",
		"SELECT * FROM (SELECT t0.id, t0.a, count(*) FROM t0 LEFT JOIN t1 ON t1.a = t0.id GROUP BY t0.id) g WHERE a = 5",
		"SELECT EXISTS (SELECT FROM t1 GROUP BY a HAVING count(*) > 1)",
		"SELECT * FROM (SELECT id, sum(a) OVER (ORDER BY id) total FROM t1) s WHERE total > 100 ORDER BY id LIMIT 1",
		"SELECT * FROM (SELECT * FROM t1 ORDER BY id DESC) s LEFT JOIN t0 ON t0.id = s.a LIMIT 3",
		"SELECT a, b, count(*) FROM t1 GROUP BY a, ROLLUP (b) HAVING a = 5",
		"SELECT * FROM (SELECT a, rank() OVER (PARTITION BY a ORDER BY b), rank() OVER (PARTITION BY a ORDER BY id) FROM t1) s ORDER BY a LIMIT 3",
		"SELECT 1 WHERE 7 IN (SELECT id FROM t1)",
		"SELECT min(id), max(a) FROM (TABLE t1 UNION ALL TABLE t2) u",
	} {
		require.NotRegexp(t, readsHundreds, c.run("EXPLAIN ANALYZE "+sql), sql)
	}
}

func TestJoinsThatAnIndexServesTryNoPairs(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	makeJoinedTables(c)
	for _, on := range []string{"t1.id = ANY (ARRAY[t0.a, t0.b])", "t1.id = t0.a OR t1.id = t0.b"} {
		for _, rest := range []string{" WHERE t1.a IN (SELECT a FROM t2)", " ORDER BY t1.a LIMIT 300"} {
			require.NotContains(t, c.run("EXPLAIN SELECT * FROM t0 JOIN t1 ON "+on+rest), "Join Filter", on+rest)
		}
	}
}

func TestPreparedJoinFollowsItsParameters(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	makeJoinedTables(c)
	c.run("PREPARE q AS SELECT count(*) FROM t0 JOIN t1 ON t1.id = t0.a WHERE t0.id < $1")
	for range 2 {
		require.Contains(t, c.run("EXPLAIN EXECUTE q (5)"), "Nested Loop")
		require.Contains(t, c.run("EXPLAIN EXECUTE q (8000)"), "Hash Join")
	}
}

func TestHashedExistsAgreesWithAJoin(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	makeJoinedTables(c)
	for _, on := range []string{"t1.a = t0.a", "t1.c = t0.c AND t1.b < 40", "t1.c = t0.c AND t1.b = t0.b", "t1.id = t0.c"} {
		exists := "EXISTS (SELECT FROM t1 WHERE " + on + ")"
		require.Equal(t, c.run("SELECT sum(id), 0::int8 FROM t0 WHERE "+exists),
			c.run("SELECT sum(id) FILTER (WHERE "+exists+"), count(*) - count("+exists+") FROM t0"), on)
	}
}

func TestVectorBoundTwiceIsSearchedOnlyWhileItIsTheSame(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(`CREATE EXTENSION vector; CREATE TABLE items AS SELECT n AS id, ARRAY[n, 0]::vector(2) AS v FROM generate_series(1, 5000) n;
		PREPARE q (vector, vector) AS SELECT id, rank() OVER (ORDER BY v <-> $1) FROM items ORDER BY v <-> $2 LIMIT 1`)
	for range 2 {
		require.NotRegexp(t, `WindowAgg.*actual.* rows=5000`, c.run("EXPLAIN ANALYZE EXECUTE q ('[0,0]', '[0,0]')"))
		require.Equal(t, "[5000 5000]", c.run("EXECUTE q ('[0,0]', '[9000,0]')"))
		c.run("ALTER TABLE items ALTER v SET STORAGE PLAIN")
	}
}

func TestIndexesOnSystemTablesChangeNoAnswer(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run("DO $$ BEGIN FOR i IN 1..300 LOOP EXECUTE format('CREATE TABLE m%s (id int PRIMARY KEY, c%1$s text)', i); END LOOP; END $$")
	const columns = "SELECT attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname IN ('m%d', 'none') AND attnum > 0 ORDER BY attnum"
	require.Contains(t, c.run("EXPLAIN "+fmt.Sprintf(columns, 1)), "Index Scan using pg_attribute_attrelid_index")
	for i := 1; i < 40; i++ {
		if i == 20 {
			c.run("DROP TABLE m1")
		}
		require.Equal(t, fmt.Sprintf("[id]\n[c%d]", i), c.run(fmt.Sprintf(columns, i)))
	}
}
