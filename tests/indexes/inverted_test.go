package indexes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
	"github.com/pgflat/pgflat/wire/embedded"
)

// documents gives rows of every kind of value that an inverted index takes, numbered from %[1]d to %[2]d.
const documents = `SELECT n, body, to_tsvector('simple', body), CASE n %% 9
		WHEN 0 THEN NULL WHEN 1 THEN to_jsonb('w' || n %% 97) WHEN 2 THEN jsonb_build_array('w' || n %% 97, n %% 89 * 1.0, jsonb_build_array(n %% 83))
		ELSE jsonb_build_object('w' || n %% 97, n %% 5, 'a', jsonb_build_object('b', jsonb_build_array(n %% 89 * 1.00, jsonb_build_object('c', n %% 83))), 'e', '[]'::jsonb) END,
	CASE WHEN n %% 11 > 0 THEN ARRAY[n %% 89 * 1.0, n %% 83, nullif(n %% 7, 0)] WHEN n %% 2 = 0 THEN '{}' END
	FROM generate_series(%[1]d, %[2]d) n, concat('w', n %% 97, ' x', n %% 89, ' été', n %% 83) body`

func (d dice) textQuery(depth int) string {
	if depth == 0 {
		return d.pick("w", "x", "été") + d.pick(fmt.Sprint(d.IntN(100)), fmt.Sprint(d.IntN(100)), fmt.Sprint(d.IntN(10), ":*"), fmt.Sprint(d.IntN(100), ":D"))
	}
	return d.pick("", "", "!") + "(" + d.textQuery(depth-1) + d.pick("|", "|", "&", "<->") + d.textQuery(d.IntN(depth)) + ")"
}

func (d dice) termCondition() string {
	a, b := fmt.Sprint(d.IntN(100)), fmt.Sprint(d.IntN(100))
	return strings.NewReplacer("#a", a, "#b", b, "#q", "'"+d.textQuery(d.IntN(3))+"'::tsquery").Replace(d.pick(
		"words @@ #q", "#q @@ words", "to_tsvector('simple', reverse(reverse(body))) @@ #q", "words @@ NULL::tsquery",
		`doc @> '{"a": {"b": [#a]}}'`, `'{"a": {"b": [{"c": #a.0}]}}' <@ doc`, `doc @> '"w#a"'`, `doc @> '[[#a]]'`, `doc @> '{"e": []}'`, `doc @> '#a'`,
		"doc ? 'w#a'", "doc ?| '{w#a,NULL,w#b}'", "doc ?& '{w#a,NULL,a}'", "doc ?& '{}'",
		"list @> '{#a}'", "list && '{#a.00,NULL,#b}'", "'{#a,3}' <@ list", "list @> '{}'", "list @> '{NULL}'", "list @> '{#a,NULL}'", "list <@ '{#a}'",
		`doc @> ANY (ARRAY['{"a": {"b": [#a]}}', NULL, '[[#b]]']::jsonb[])`, "doc ? ANY ('{w#a,w#b}')", "doc @> ANY ('{}')",
		"list @> '{#a}' AND id > 100", "list <@ '{#a,#b,1,2,3,4}'", "list = '{}'", "list = '{#a,#a,NULL}'", "'{#a,#a,1}' = list",
		"doc @@ '$.a.b == #a'", "doc @@ 'strict #a == $.a.b[0]'", "doc @@ '$.a.b.c == #a || $.w#b == 3'", `doc @@ '$ == "w#a" && $.size() > 0'`,
		"doc @? '$.a.b[*] ? (@.c == #a)'", "doc @? '$.a ? (exists(@.b ? (@ == #a)) || @.b == #b).b'", "doc @? '$.* ? (@.b == #a)'",
		"doc @? '$.a.b == #a'", "doc @@ '!($.a.b == #a)'", "doc @@ '($.a.b == #a) is unknown'", "doc @@ '$.a.b.size() == 2'", "doc @? '$.a ? ($.w#a == 3)'",
	))
}

func (d dice) agreeOnTerms(t *testing.T, c client) {
	for range 24 {
		sql := "SELECT count(*), sum(id) FROM $t WHERE " + d.termCondition() + d.pick("", "", " OR "+d.termCondition(), " AND "+d.termCondition(), " AND id % 2 = 0")
		if d.IntN(4) == 0 {
			sql = "SELECT id FROM $t WHERE " + d.termCondition() + " ORDER BY id DESC LIMIT " + d.pick("1", "30")
		}
		require.Equal(t, c.run(strings.ReplaceAll(sql, "$t", "plain")), c.run(strings.ReplaceAll(sql, "$t", "indexed")), sql)
	}
}

func TestInvertedIndexesChangeNoAnswer(t *testing.T) {
	d, url := dice{rand.New(rand.NewPCG(6, 1))}, pgflattest.Database(t)
	c, earlier := connect(t, url), connect(t, url)
	both := func(sql string) {
		c.run(strings.ReplaceAll(sql, "$t", "indexed") + ";" + strings.ReplaceAll(sql, "$t", "plain"))
	}
	agree := func(c client) { d.agreeOnTerms(t, c) }
	both("CREATE TABLE $t (id int, body text, words tsvector, doc jsonb, list numeric[]); INSERT INTO $t " + fmt.Sprintf(documents, 1, 1500))
	c.run(`CREATE INDEX ON indexed USING gin (words, doc); CREATE INDEX ON indexed USING gin (list) WHERE id > 100;
		CREATE INDEX ON indexed USING gist (to_tsvector('simple', reverse(reverse(body)))); CREATE INDEX ON indexed (id)`)
	require.Contains(t, c.run("EXPLAIN SELECT FROM indexed WHERE doc ? 'a'"), "Index Scan")
	earlier.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
	both("DELETE FROM $t WHERE id % 5 = 0")
	for range 12 {
		first := d.IntN(5000)
		c.run("BEGIN")
		both(d.pick("INSERT INTO $t "+fmt.Sprintf(documents, first, first+d.IntN(3)*d.IntN(300)), fmt.Sprint("UPDATE $t SET id = id + 1 WHERE id % 50 = ", d.IntN(50))))
		agree(c)
		c.run(d.pick("COMMIT", "COMMIT", "ROLLBACK"))
		agree(c)
	}
	agree(earlier)
}

// A function that counts its calls shows that few keys are computed again.
func TestIndexesOutlastARestart(t *testing.T) {
	d, folder := dice{rand.New(rand.NewPCG(7, 1))}, t.TempDir()
	session := func(use func(c client)) {
		server, err := embedded.StartIn(folder)
		require.NoError(t, err)
		defer server.Close()
		use(connect(t, server.URL))
	}
	session(func(c client) {
		c.run("CREATE TABLE plain (id int, body text, words tsvector, doc jsonb, list numeric[]); INSERT INTO plain " + fmt.Sprintf(documents, 1, 10500))
		c.run(`CREATE TABLE indexed AS TABLE plain; CREATE SEQUENCE calls;
			CREATE FUNCTION counted(t text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''calls''); RETURN t; END';
			CREATE INDEX ON indexed USING gin (words, doc); CREATE INDEX ON indexed USING gin (list) WHERE id > 100;
			CREATE INDEX ON indexed USING gin (to_tsvector('simple', counted(body))); CREATE INDEX ON indexed (counted(repeat(body, 2)))`)
		c.run("DELETE FROM plain WHERE id % 5 = 0; DELETE FROM indexed WHERE id % 5 = 0; SELECT setval('calls', 1)")
	})
	session(func(c client) {
		for _, condition := range []string{"to_tsvector('simple', counted(body)) @@ 'w7 & !x7'", "counted(repeat(body, 2)) = repeat('w7 x7 été7', 2)"} {
			sql := "SELECT count(*), sum(id) FROM %s WHERE %s"
			require.Equal(t, c.run(fmt.Sprintf(sql, "plain", strings.ReplaceAll(condition, "counted", ""))), c.run(fmt.Sprintf(sql, "indexed", condition)))
		}
		require.Equal(t, c.run("SELECT true"), c.run("SELECT nextval('calls') < 50"))
		d.agreeOnTerms(t, c)
	})
}
