package main

import (
	"fmt"
	"strings"
)

const cancelTables = `
CREATE TABLE many AS SELECT i, (i * 7919::int8 %% 1000003)::int AS k, md5(i::text) AS s FROM generate_series(1, %d) i;
CREATE TABLE keyed (i int PRIMARY KEY, k int);
INSERT INTO keyed SELECT i, k FROM many;
CREATE TABLE sink (i int, s text);
CREATE TABLE child (i int REFERENCES keyed);
CREATE TABLE points AS SELECT i, array_fill(i %% 97 + 1, ARRAY[64])::vector(64) AS v FROM many WHERE i %% 10 = 0;
CREATE TABLE huge AS SELECT repeat('Lorém ipsum, dolor ', 3000000) AS t, repeat('7', 130000)::numeric AS n,
	(SELECT array_agg(k) FROM many) AS a, (SELECT array_agg(s) FROM many) AS w, (SELECT jsonb_agg(many) FROM many WHERE i %% 2 = 0) AS j;
CREATE TABLE wide AS SELECT i, repeat('Lorém ipsum, dolor ', 2000) || i AS t FROM generate_series(1, 2000) i;
CREATE FUNCTION fibonacci(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN CASE WHEN n < 2 THEN n ELSE fibonacci(n - 1) + fibonacci(n - 2) END; END';
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TABLE watched (i int);
CREATE TRIGGER later AFTER INSERT ON watched FOR EACH ROW EXECUTE FUNCTION pass()`

type longStatement struct{ name, sql string }

func longStatements() (all []longStatement) {
	for line := range strings.Lines(strings.TrimSpace(longQueries)) {
		name, sql, _ := strings.Cut(strings.TrimSpace(line), ": ")
		all = append(all, longStatement{name, sql})
	}
	return append(all,
		longStatement{"long IN list", "SELECT count(*) FROM many WHERE k IN (" + series(500_000, "%d", ",") + ")"},
		longStatement{"long OR", "SELECT count(*) FROM many WHERE " + series(100_000, "k + %d = i", " OR ")},
		longStatement{"long AND", "SELECT count(*) FROM many WHERE " + series(100_000, "k <> -%d", " AND ")},
		longStatement{"long CASE", "SELECT sum(CASE " + series(50_000, "WHEN k = -%d THEN 1", " ") + " END) FROM many"},
		longStatement{"long VALUES", "INSERT INTO sink VALUES " + series(200_000, "(%d + 1, 'a')", ",")},
		longStatement{"long joins", "SELECT count(*) FROM keyed t0 " + series(400, "JOIN keyed t%[1]d ON t%[1]d.i = t0.k", " ")},
		longStatement{"long FROM list", "SELECT count(*) FROM " + series(2000, "keyed t%d", ",")},
		longStatement{"long CTEs", "WITH " + series(1300, "c%d AS (SELECT * FROM many)", ",") + " SELECT count(*) FROM " + series(1300, "c%d", ",")},
		longStatement{"long subqueries", "SELECT count(*) FROM many WHERE " + series(1500, "EXISTS (SELECT FROM keyed WHERE keyed.i = many.k + %d)", " AND ")},
		longStatement{"long UNION", series(900, "SELECT k + %d FROM many", " UNION ")},
		longStatement{"long aggregates", "SELECT ARRAY[" + series(20_000, "sum(k + %d)", ",") + "] FROM many"},
		longStatement{"long windows", "SELECT " + series(1000, "sum(k) OVER (ORDER BY k + %d)", ",") + " FROM many WHERE i < 1000"},
	)
}

// series joins n copies of a format, which is given the numbers from 1.
func series(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(items, separator)
}

const longQueries = `
series: SELECT count(*) FROM generate_series(1, 1e15::int8)
series in the select list: SELECT count(*) FROM (SELECT generate_series(1, 1e15::int8)) s
offset: SELECT * FROM many a, many b OFFSET 1e12
rows to the client: SELECT * FROM many a, many b
cross join: SELECT count(*) FROM many a, many b WHERE a.k + b.k < 0
hash join: SELECT count(*) FROM many a JOIN many b USING (s)
hash join on one key: SELECT count(*) FROM many a JOIN many b ON a.k % 1 = b.k % 1 AND a.i + b.i < 0
full join: SELECT count(*) FROM many a FULL JOIN many b ON a.s = b.s || 'x'
anti join: SELECT count(*) FROM many a WHERE NOT EXISTS (SELECT FROM many b WHERE a.i + b.k < 0)
lateral: SELECT count(*) FROM many a, LATERAL (SELECT k FROM keyed WHERE i > a.k ORDER BY i LIMIT 50) b
subquery: SELECT sum((SELECT max(b.k + a.i) FROM many b)) FROM many a
NOT IN on rows: SELECT count(*) FROM many WHERE (nullif(i, i), k) NOT IN (SELECT i, -k - 1 FROM many)
sort of numbers: SELECT * FROM many, generate_series(1, 3) g ORDER BY k, g OFFSET 1e9
sort of text: SELECT * FROM many ORDER BY repeat('x', 150) || s OFFSET 1e9
top rows: SELECT * FROM many ORDER BY s LIMIT 1 OFFSET 500000
grouping: SELECT count(*) FROM (SELECT s, avg(k) FROM many, generate_series(1, 3) g GROUP BY s, g) s
cube: SELECT count(*) FROM (SELECT FROM many GROUP BY CUBE (i % 2, i % 3, i % 4, i % 5, i % 6, i % 7, i % 8, i % 9, i % 10, i % 11)) s
distinct: SELECT count(DISTINCT s), count(DISTINCT i * 1000003::int8) FROM many
EXCEPT ALL: SELECT s FROM many EXCEPT ALL SELECT s FROM many
ordered aggregate: SELECT length(string_agg(s, ',' ORDER BY s)) FROM many
percentile: SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY s), mode() WITHIN GROUP (ORDER BY s) FROM many
jsonb_object_agg: SELECT jsonb_object_agg(s, k) IS NULL FROM many
window, ranks: SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY k % 3 ORDER BY s) r FROM many) s
window, sliding: SELECT max(r) FROM (SELECT max(s) OVER (ROWS 100000 PRECEDING EXCLUDE CURRENT ROW) r FROM many) s
window, ranges: SELECT max(r) FROM (SELECT sum(k::float8) OVER (ORDER BY k RANGE BETWEEN 9000 PRECEDING AND 9000 FOLLOWING) r FROM many) s
recursion: WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT count(*) FROM r
cursor: DECLARE c SCROLL CURSOR FOR SELECT * FROM many a, many b; MOVE ALL c
search with a filter: SELECT i FROM points WHERE md5(repeat(i::text, 3000)) < '8' ORDER BY v <-> array_fill(1, ARRAY[64])::vector LIMIT 5
search for each row: SELECT count(*) FROM points a, LATERAL (SELECT FROM points b ORDER BY a.v <=> b.v LIMIT 5) s
search for most rows: SELECT i FROM points ORDER BY v <-> array_fill(1, ARRAY[64])::vector LIMIT 1 OFFSET 90000
INSERT: INSERT INTO sink SELECT a.i, b.s FROM many a, many b
INSERT with a key: INSERT INTO keyed SELECT -i, k FROM many ORDER BY k
ON CONFLICT: INSERT INTO keyed SELECT i, k FROM many ON CONFLICT (i) DO UPDATE SET k = 1
UPDATE: UPDATE keyed SET i = -i
DELETE: DELETE FROM keyed
MERGE: MERGE INTO keyed USING many ON keyed.i = many.i WHEN MATCHED THEN UPDATE SET k = 0
FOR UPDATE: SELECT count(*) FROM (SELECT FROM many FOR UPDATE) s
foreign key: INSERT INTO child SELECT i FROM many
trigger queue: INSERT INTO watched SELECT i FROM many
COPY in: COPY sink FROM STDIN
COPY out: COPY (SELECT * FROM many a, many b) TO STDOUT
CREATE TABLE AS: CREATE TABLE copied AS SELECT s, g FROM many, generate_series(1, 5) g
index on text: CREATE UNIQUE INDEX ON many (s)
index on numbers: CREATE UNIQUE INDEX ON many (k, i)
index on an expression: CREATE UNIQUE INDEX ON many (md5(s))
ALTER TYPE: ALTER TABLE many ALTER k TYPE text
ADD COLUMN: ALTER TABLE many ADD u uuid DEFAULT gen_random_uuid()
ADD CHECK: ALTER TABLE many ADD CHECK (md5(s) <> '')
ADD FOREIGN KEY: ALTER TABLE many ADD FOREIGN KEY (i) REFERENCES keyed
sleep: SELECT pg_sleep(100)
PL/pgSQL loop: DO 'BEGIN LOOP END LOOP; END'
PL/pgSQL handler: DO 'BEGIN LOOP BEGIN PERFORM pg_sleep(1); EXCEPTION WHEN OTHERS THEN END; END LOOP; END'
PL/pgSQL recursion: SELECT fibonacci(50)
batch of upper: SELECT max(length(upper(t))) FROM wide, generate_series(1, 100)
batch of to_tsvector: SELECT max(length(to_tsvector(t))) FROM wide
batch of casts: SELECT max(length(ARRAY[t, t]::text)) FROM wide, generate_series(1, 100)
batch of factorials: SELECT max(factorial(i + 20000)) FROM wide
batch of sums: SELECT sum(n), variance(n / 1e70000) FROM huge, wide
batch of arrays: SELECT max(a), count(DISTINCT a) FROM huge, generate_series(1, 100)
batch of ANY: SELECT count(*) FROM huge, wide WHERE -i = ANY (a)
batch to the client: SELECT n FROM huge, wide
one regexp: SELECT t ~ '(l|o|r)+.{200}z' FROM huge
one back-references: SELECT repeat('a', 301) ~ '^(a*)(a*)(a*)(a*)\1\2\3\4$'
one regexp_replace: SELECT length(regexp_replace(t, '(o)(.)', '\2\1', 'g')) FROM huge
one regexp_split: SELECT cardinality(regexp_split_to_array(t, ',')) FROM huge
one LIKE: SELECT repeat('a', 10000000) LIKE '%' || repeat('a_', 5000) || 'b%'
one ILIKE: SELECT t ILIKE '%z%' FROM huge
one upper: SELECT length(upper(t)) FROM huge
one initcap: SELECT length(initcap(t)) FROM huge
one translate: SELECT length(translate(t, 'éo', 'xy')) FROM huge
one replace: SELECT length(replace(t, 'o', 'xx')) FROM huge
one normalize: SELECT length(normalize(t, NFD)) FROM huge
one hashes: SELECT md5(t), sha512(t::bytea) FROM huge
one string_to_array: SELECT cardinality(string_to_array(t, ' ')) FROM huge
one to_tsvector: SELECT length(to_tsvector(t)) FROM huge
one ts_headline: SELECT length(ts_headline(left(t, 2000000), 'ipsum & dolor')) FROM huge
one ts_rank: SELECT ts_rank(v, q), ts_rank_cd(v, q) FROM (SELECT to_tsvector('simple', string_agg('w' || i % 3000, ' ')) v, to_tsquery('simple', string_agg('w' || i || ':*', '&') FILTER (WHERE i < 3000)) q FROM generate_series(1, 16000) i) s
one phrase: SELECT to_tsvector('simple', string_agg('w' || i, ' ')) @@ to_tsquery('simple', string_agg('(w:* | x)', '<0>')) FROM generate_series(1, 16000) i
one power: SELECT length(power(1.0000001, 9999999999.5)::text), ln(n), sqrt(n), log(n, n + 1) FROM huge
one gcd: SELECT gcd(n, trunc(sqrt(n)) * trunc(sqrt(n / 3))) > 0 FROM huge
one array as text: SELECT length(w::text::text[]::text) FROM huge
one array_sort: SELECT cardinality(array_sort(w)) FROM huge
one array containment: SELECT w @> w, a <@ a FROM huge
one unnest: SELECT count(*) FROM huge, unnest(w), generate_series(1, 100)
one jsonb as text: SELECT jsonb_typeof(j::text::jsonb) FROM huge
one to_jsonb: SELECT jsonb_typeof(to_jsonb(w)), length(jsonb_pretty(j)) FROM huge
one jsonb containment: SELECT j @> (SELECT jsonb_agg(e - 'k') FROM jsonb_array_elements(j) e) FROM huge
one jsonb_to_recordset: SELECT count(*) FROM huge, jsonb_to_recordset(j) AS r (i int, s text)
one jsonpath: SELECT jsonb_path_exists(j, '$[*] ? (@.s == $[*].k)') FROM huge
`
