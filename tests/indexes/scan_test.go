// Package indexes_test checks over the wire that indexes change no answer, and that unique keys,
// upserts and merges stay right among concurrent writers.
package indexes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

type client struct {
	*pgx.Conn
	t *testing.T
}

func connect(t *testing.T, url string) client {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return client{conn, t}
}

// try returns the rows of the last statement, one to a line.
func (c client) try(sql string) (string, error) {
	results, err := c.PgConn().Exec(c.t.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, fmt.Sprintf("%s", row))
	}
	return strings.Join(lines, "\n"), nil
}

func (c client) run(sql string) string {
	c.t.Helper()
	rows, err := c.try(sql)
	require.NoError(c.t, err, sql)
	return rows
}

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) value(column string) string {
	if d.IntN(25) == 0 {
		return "NULL"
	}
	switch column {
	case "s", "lower(s)":
		return fmt.Sprintf("'%s%d'", d.pick("k", "K"), d.IntN(900))
	case "id":
		return fmt.Sprint(d.IntN(6000))
	case "a":
		return d.pick(fmt.Sprint(d.IntN(200)), fmt.Sprint(d.IntN(200), "::int2"), "40000", "-40000")
	}
	return d.pick(fmt.Sprint(d.IntN(700)), fmt.Sprint(d.IntN(700), "::int8"), fmt.Sprint(d.IntN(20)))
}

func (d dice) column() string { return d.pick("id", "a", "a", "b", "b", "s", "lower(s)") }

func (d dice) condition() string {
	c, other, op := d.column(), d.column(), d.pick("<", "<=", ">", ">=")
	return d.pick(
		c+" = "+d.value(c), d.value(c)+" = "+c, c+" "+op+" "+d.value(c), d.value(c)+" "+op+" "+c, c+" <> "+d.value(c),
		fmt.Sprintf("%s BETWEEN %s AND %s", c, d.value(c), d.value(c)),
		fmt.Sprintf("%s %s %s AND %[1]s %[2]s %[4]s AND %[1]s %[5]s %[6]s", c, op, d.value(c), d.value(c), d.pick("<", ">="), d.value(c)),
		fmt.Sprintf("a %s %s AND (a, b) %[1]s (%[3]s, %[4]s)", op, d.value("a"), d.value("a"), d.value("b")),
		fmt.Sprintf(`s LIKE 'k%d%%' AND s LIKE '\k%s%%' AND s %s %s`, d.IntN(9), d.pick("", "1", `\2`, "34"), op, d.value("s")),
		fmt.Sprintf("(%s = pg_backend_pid() OR %s = %s)", d.pick("NULL + pg_backend_pid()", "0", "pg_backend_pid()"), c, d.value(c)),
		fmt.Sprintf("%s IN (%s, %s, %s)", c, d.value(c), d.value(c), d.value(c)),
		fmt.Sprintf("(%s, %s) %s (%s, %s)", c, other, op, d.value(c), d.value(other)),
		fmt.Sprintf("(a, b) %s (%s, %s)", op, d.value("a"), d.value("b")),
		fmt.Sprintf("(b < %s OR b = %[1]s AND id > %s)", d.value("b"), d.value("id")),
		fmt.Sprintf("(%s = %s OR %s = %s)", c, d.value(c), other, d.value(other)),
		fmt.Sprintf("%s LIKE 'k%d%s'", d.pick("s", "lower(s)"), d.IntN(99), d.pick("%", "_", "", `\%`)),
		c+" IS NULL", c+" IS NOT NULL", "flag", "NOT flag", "flag IS "+d.pick("TRUE", "FALSE", "NOT TRUE"), "flag <> "+d.pick("true", "false"),
		fmt.Sprintf("NOT (%s > %s %s %s <> %s)", c, d.value(c), d.pick("AND", "OR"), other, d.value(other)),
		"("+c+" "+op+" "+d.value(c)+") "+d.pick("= true", "= false", "IS TRUE", "IS NOT FALSE", "<> true"),
		"NOT ("+c+" "+d.pick(op, "<>", "=")+" "+d.value(c)+")",
		fmt.Sprintf("b BETWEEN SYMMETRIC abs(%s) + pg_backend_pid() * 0 AND %d", d.value("b"), d.IntN(700)),
		fmt.Sprintf("s ~ '%sk%d%s'", d.pick("^", "^", "", "(?i)^", "^x|", "^(K)?"), d.IntN(99), d.pick("", "$", "*", "|K", "[1-3]", "(1)2", "{0}")),
		fmt.Sprintf("s ILIKE '%s'", d.pick("k1%", "K2_", "1%", "1_K%", "12")),
		fmt.Sprintf("s SIMILAR TO 'k%d%s'", d.IntN(99), d.pick("%", "_", "|K%", "?1")),
	)
}

func (d dice) query() string {
	where := d.pick("true", d.condition(), d.condition(), d.condition()+" AND "+d.condition())
	direction := func() string { return d.pick("", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST") }
	page := fmt.Sprintf(" LIMIT %d OFFSET %d", d.IntN(12), d.IntN(3))
	c := d.column()
	return d.pick(
		"SELECT count(*), sum(id) FROM $t WHERE "+where,
		"SELECT count(*) FROM (SELECT FROM $t WHERE "+where+" LIMIT 40) s",
		fmt.Sprintf("SELECT %s FROM $t WHERE %s", d.pick("min("+c+")", "max("+c+")", "max("+c+"), min("+c+")", "bool_or(flag), bool_and(flag)"), where),
		"SELECT id FROM $t WHERE "+where+" ORDER BY "+c+direction()+", id"+d.pick("", " DESC")+page,
		fmt.Sprintf("SELECT %s, b FROM $t WHERE %[1]s IN (%s, %s, %s) ORDER BY 1%s, b%s", c, d.value(c), d.value(c), d.value(c), direction(), direction()+page),
		fmt.Sprintf("SELECT id, n FROM (SELECT id, sum(b) OVER (ORDER BY %s%s, id) n FROM $t WHERE %s) s WHERE n %% 211 = 0%s", c, direction(), where, page),
		fmt.Sprintf("SELECT id FROM $t WHERE b = %s AND %s ORDER BY b%s, %s%s, id%s", d.value("b"), where, direction(), c, direction(), page),
		fmt.Sprintf("SELECT %s IN (SELECT %s FROM $t WHERE %s) WHERE %s IN (SELECT a FROM $t)", d.value(c), c, where, d.value("a")),
		"SELECT a, b FROM $t WHERE "+where+" ORDER BY a"+direction()+", b"+direction()+page,
		"SELECT count(*) FROM (SELECT FROM $t WHERE "+where+" ORDER BY "+c+direction()+" FETCH FIRST 3 ROWS WITH TIES) s",
		fmt.Sprintf("SELECT count(*), sum(id) FROM (VALUES (3), (7), (NULL), (150)) v(n) LEFT JOIN $t ON %s = n AND %s", d.pick("a", "b", "id"), where),
		"SELECT n, (SELECT id FROM $t WHERE a = n AND "+where+" ORDER BY b DESC, id LIMIT 1) FROM generate_series(1, 4) n ORDER BY 1",
		"SELECT x.id FROM $t x JOIN $t y ON y.id = x.b * 9 WHERE "+d.pick("true", "y.flag", "x.a > 50")+" ORDER BY x."+d.pick("id", "id DESC", "b DESC, x.id")+page,
		"SELECT id FROM $t WHERE "+where+" ORDER BY "+c+direction()+page+d.pick("", " FOR UPDATE SKIP LOCKED"),
		"SELECT x.id FROM (SELECT * FROM $t WHERE "+where+") x LEFT JOIN $t y ON y.b = x.a ORDER BY x.id DESC"+page,
	)
}

func (d dice) change(round int) string {
	return d.pick(
		fmt.Sprintf("DELETE FROM $t WHERE id %% 7 = %d AND %s", d.IntN(7), d.condition()),
		"UPDATE $t SET a = (a + 3) % 200, flag = NOT flag WHERE "+d.condition(),
		"UPDATE $t SET b = b + 1, s = upper(s) WHERE "+d.condition(),
	) + fmt.Sprintf(`; INSERT INTO $t SELECT n, nullif(n * 37 %% 200, 5), nullif(n * n %% 700, 9), 'k' || nullif(n * 11 %% 900, 22), n %% 40 = 0
		FROM generate_series(%d, %[1]d + %s) n`, round*1500, d.pick("0", "30", "1499", "1499"))
}

var definitions = []string{
	"(a)", "(a, b)", "(a DESC, b)", "(a, b DESC NULLS LAST)", "(b DESC, id)", "(b NULLS FIRST)", "(s)", "(s DESC)", "(lower(s), a)",
	"(flag, b)", "(b) WHERE flag", "(a) WHERE b > 10", "(s) WHERE a IS NOT NULL", "(id) WHERE a IN (3, 7)",
	"(id) WHERE b = 4 OR b > 600", "(a) WHERE b < 15",
	"USING brin (b, s)", "USING spgist (s)",
}

// Two tables go through the same changes, and only one has indexes.
func TestIndexesChangeNoAnswer(t *testing.T) {
	for seed := range uint64(4) {
		d, c := dice{rand.New(rand.NewPCG(seed, 1))}, connect(t, pgflattest.Database(t))
		both := func(sql string) {
			want := c.run(strings.ReplaceAll(sql, "$t", "plain"))
			require.Equal(t, want, c.run(strings.ReplaceAll(sql, "$t", "indexed")), "seed %d: %s", seed, sql)
		}
		both("CREATE TABLE $t (id int NOT NULL, a int2, b int, s varchar, flag bool)")
		c.run("CREATE UNIQUE INDEX ON indexed (id)")
		for round := range 6 {
			c.run("BEGIN")
			both(d.change(2 * round))
			c.run("CREATE INDEX ON indexed " + d.pick(definitions...) + "; SAVEPOINT s")
			both(d.change(2*round + 1))
			c.run(d.pick("RELEASE s", "ROLLBACK TO s", "COMMIT; BEGIN", "COMMIT; BEGIN"))
			for range 60 {
				both(d.query())
			}
			c.run(d.pick("COMMIT", "COMMIT", "COMMIT", "ROLLBACK"))
		}
	}
}

func TestSkippingAFirstKeyChangesNoAnswer(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(3, 2))}, connect(t, pgflattest.Database(t))
	both := func(sql string) {
		require.Equal(t, c.run(strings.ReplaceAll(sql, "$t", "plain")), c.run(strings.ReplaceAll(sql, "$t", "indexed")), sql)
	}
	both(`CREATE TABLE $t AS SELECT n AS id, nullif(n % 4 * 60, 60)::int2 AS a, nullif(n * n % 700, 9) AS b,
		(CASE WHEN n % 5 = 0 THEN n % 30 || 'k' ELSE 'k' || n * 11 % 900 END)::varchar AS s, n % 3 = 0 AS flag FROM generate_series(1, 16000) n`)
	c.run("CREATE INDEX ON indexed (a DESC, b, id); CREATE INDEX ON indexed (flag, s)")
	require.Contains(t, c.run("EXPLAIN SELECT FROM indexed WHERE b = 4"), "Index Scan")
	for _, change := range []string{"SELECT", "DELETE FROM $t WHERE a = 120", "UPDATE $t SET a = id % 2 + 7 WHERE id % 50 = 0", "UPDATE $t SET a = id % 200"} {
		c.run("BEGIN")
		both(change)
		for range 40 {
			both(d.query())
		}
		c.run("COMMIT")
	}
}

func TestNetworksChangeNoAnswer(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(4, 2))}, connect(t, pgflattest.Database(t))
	c.run(`CREATE TABLE plain AS SELECT n AS id, host, host::cidr AS net FROM generate_series(1, 3000) n,
		set_masklen(CASE WHEN n % 9 = 0 THEN inet '::a00:0' ELSE '10.0.0.0' END + n * n % 60000, CASE WHEN n % 2 = 0 THEN -1 ELSE 16 + n % 17 END) host;
		CREATE TABLE indexed AS TABLE plain; CREATE INDEX ON indexed (host DESC); CREATE INDEX ON indexed USING spgist (net)`)
	require.Contains(t, c.run("EXPLAIN SELECT FROM indexed WHERE net << '10.0.1.0/24'"), "Index Scan")
	for range 200 {
		column, network := d.pick("host", "net"), fmt.Sprintf("'10.0.%d.%d/%d'::inet", d.IntN(235), d.IntN(256), 18+d.IntN(15))
		if d.IntN(5) == 0 {
			network = d.pick("'::a00:1234/118'::inet", "'0.0.0.0/0'::cidr", "(SELECT host FROM plain WHERE id = 77)", "NULL::inet")
		}
		sql := "SELECT count(*), sum(id) FROM $t WHERE " + d.pick(column+d.pick(" << ", " <<= ", " >>= ", " < ")+network, network+d.pick(" >> ", " >>= ")+column)
		require.Equal(t, c.run(strings.ReplaceAll(sql, "$t", "plain")), c.run(strings.ReplaceAll(sql, "$t", "indexed")), sql)
	}
	for _, op := range []string{"<<", "<<=", ">>", ">>="} {
		const pairs = "SELECT count(*), sum(a.id * b.id) FROM plain a JOIN plain b ON b.id < 900 AND "
		require.Equal(t, c.run(pairs+"(a.host "+op+" b.net)::int = 1"), c.run(pairs+"a.host "+op+" b.net"), op)
	}
}

func TestRangesOfTIDsChangeNoAnswer(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(5, 2))}, connect(t, pgflattest.Database(t))
	c.run("CREATE TABLE t AS SELECT generate_series(1, 64000) id")
	tid := func() string {
		return d.pick(fmt.Sprintf("'(0,%d)'", 63000+d.IntN(2536)), fmt.Sprintf("'(1,%d)'", d.IntN(3000)), "'(1,0)'", "'(0,9)'", "'(4294967295,65535)'", "NULL")
	}
	for range 4 {
		c.run(fmt.Sprintf("BEGIN; UPDATE t SET id = -id WHERE id %% 50 = %d; DELETE FROM t WHERE id %% 90 = %[1]d", d.IntN(50)))
		for range 20 {
			where := d.pick("$c "+d.pick("< ", "<= ", "> ", ">= ")+tid(), "$c BETWEEN "+tid()+" AND "+tid(), "$c > "+tid()+" AND $c < "+tid())
			sql := "SELECT count(*), sum(id) FROM t WHERE " + where
			require.Equal(t, c.run(strings.ReplaceAll(sql, "$c", "coalesce(ctid, ctid)")), c.run(strings.ReplaceAll(sql, "$c", "ctid")), sql)
		}
		c.run("COMMIT")
	}
}

func TestRealsAndPaddedTextChangeNoAnswer(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(6, 2))}, connect(t, pgflattest.Database(t))
	c.run(`CREATE TABLE plain AS SELECT n AS id, (n % 900 / 10.0)::real AS f, (n % 40 || repeat(' ', n % 3) || nullif(n % 7, 0))::char(6) AS s
		FROM generate_series(1, 5000) n UNION ALL VALUES (0, 'NaN'::real, '1'::char(6)), (0, 'Infinity', '12'), (0, '-Infinity', '');
		CREATE TABLE indexed AS TABLE plain; CREATE INDEX ON indexed (f); CREATE INDEX ON indexed (s); CREATE INDEX ON indexed (id) WHERE f > 80::real`)
	for range 300 {
		number := d.pick(fmt.Sprintf("%d.%d", d.IntN(3), d.IntN(10)), fmt.Sprintf("89.%d", d.IntN(10)), "0.3::real::float8", "1e300", "-1e-300", "'NaN'::float8", "'-inf'::float8")
		sql := "SELECT count(*), sum(id) FROM $t WHERE " + d.pick(
			"f "+d.pick("= ", "< ", "<= ", "> ", ">= ", "<> ")+number, fmt.Sprintf("s LIKE '%d%s'", d.IntN(14), d.pick("%", " %", "  _%", "     ", "    ")))
		require.Equal(t, c.run(strings.ReplaceAll(sql, "$t", "plain")), c.run(strings.ReplaceAll(sql, "$t", "indexed")), sql)
	}
}

func TestSmallJobsDoNotScan(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(`CREATE TABLE t AS SELECT n AS id, 'K' || n AS s, n::real AS f FROM generate_series(1, 50000) n;
		CREATE INDEX ON t (lower(s)); CREATE INDEX ON t USING brin (id); CREATE INDEX ON t (f); CREATE INDEX ON t (id) WHERE s = 'K1' OR s = 'K2'`)
	for query, want := range map[string]string{
		"SELECT count(*) FROM t WHERE lower(s) BETWEEN 'k777' AND 'k778'":                     "[12]",
		"SELECT count(*) FROM t WHERE ctid IN (SELECT ctid FROM t WHERE id > 9000 LIMIT 300)": "[300]",
		"SELECT count(*) FROM t WHERE ctid > '(0,49990)'":                                     "[10]",
		"SELECT count(*) FROM t WHERE f < 20.5":                                               "[20]",
		"SELECT count(*) FROM t WHERE s IN ('K2', 'K1')":                                      "[2]",
		"SELECT count(*) FROM t WHERE NOT (id > 5 AND id < 49990)":                            "[16]",
		"SELECT count(*) FROM t WHERE id > 49900":                                             "[100]",
	} {
		require.Equal(t, want, c.run(query), query)
		require.NotRegexp(t, `Removed by Filter: \d{3}`, c.run("EXPLAIN ANALYZE "+query), query)
	}
	require.Contains(t, c.run("EXPLAIN ANALYZE SELECT FROM t WHERE id % 5 = 0"), "Rows Removed by Filter: 40000")
}

func TestIndexesServeWhatBoundsAndParametersAskFor(t *testing.T) {
	c := connect(t, pgflattest.Database(t))
	c.run(`CREATE TABLE t AS SELECT n AS id, 'k_' || n AS s, n % 3 AS state, -n AS at FROM generate_series(1, 50000) n;
		CREATE INDEX ON t (id); CREATE INDEX ON t (s);
		CREATE INDEX ON t (at) WHERE state = 0; CREATE INDEX ON t (at) WHERE state = 1; CREATE INDEX ON t (at);
		PREPARE oldest (int) AS SELECT id FROM t WHERE state = $1 ORDER BY at LIMIT 1;
		CREATE INDEX ON t (right(s, 5)); PREPARE ending (int2, text) AS SELECT min(id) FROM t WHERE right(s, $1) = $2;
		PREPARE ahead (int) AS SELECT lead(id, $1) OVER (ORDER BY id) FROM t ORDER BY id LIMIT 1;
		PREPARE page (int) AS SELECT id FROM t WHERE $1 IS NULL OR id > $1 ORDER BY id LIMIT 1`)
	for _, test := range [][2]string{
		{"SELECT id FROM t WHERE id > 0 AND id > 40000 ORDER BY id LIMIT 1", "[40001]"},
		{"SELECT id FROM t WHERE id < 9000 AND id <= 100 AND id < 200 ORDER BY id DESC LIMIT 1", "[100]"},
		{"SELECT id FROM t WHERE s LIKE 'k%' AND s > 'k_77' ORDER BY s LIMIT 1", "[770]"},
		{`SELECT count(*) FROM t WHERE s LIKE 'k\_4321%'`, "[11]"},
		{"SELECT id FROM t WHERE nullif(true, now() > 'epoch') OR id = 7", "[7]"},
		{"SELECT id FROM t WHERE state IN (1, 2) ORDER BY at LIMIT 1", "[50000]"},
		{"EXECUTE oldest (0)", "[49998]"}, {"EXECUTE oldest (1)", "[49999]"}, {"EXECUTE oldest (2)", "[50000]"},
		{"EXECUTE ending (5, '43210')", "[43210]"}, {"EXECUTE ahead (2)", "[3]"}, {"EXECUTE ahead (9)", "[10]"},
		{"EXECUTE page (NULL)", "[1]"}, {"EXECUTE page (30000)", "[30001]"}, {"EXECUTE page (NULL)", "[1]"},
	} {
		require.Equal(t, test[1], c.run(test[0]), test[0])
		require.NotRegexp(t, readsHundreds, c.run("EXPLAIN ANALYZE "+test[0]), test[0])
	}
}

// Workers that skip each other's jobs read the queue again and again, and must come to every job that ties.
func TestWorkersTakeEachTyingJobOnce(t *testing.T) {
	url := pgflattest.Database(t)
	connect(t, url).run("CREATE TABLE jobs AS SELECT n AS id, n / 20000 AS rank FROM generate_series(1, 70000) n; CREATE INDEX ON jobs (rank)")
	for _, direction := range []string{"ASC", "DESC"} {
		var workers []client
		taken := map[string]bool{}
		for _, limit := range []int{3000, 1, 5000, 40} {
			c := connect(t, url)
			c.run("BEGIN")
			page := fmt.Sprintf("SELECT id FROM jobs ORDER BY rank %s LIMIT %d FOR UPDATE SKIP LOCKED", direction, limit)
			had := len(taken)
			for _, id := range strings.Split(strings.Trim(c.run("SELECT string_agg(id::text, ',') FROM ("+page+") s"), "[]"), ",") {
				taken[id] = true
			}
			require.Equal(t, had+limit, len(taken), page)
			workers = append(workers, c)
		}
		for _, c := range workers {
			c.run("ROLLBACK")
		}
	}
}
