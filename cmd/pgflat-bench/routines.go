package main

// routines is work that goes a row at a time: PL/pgSQL, triggers, recursion and correlated subqueries.
var routines = workload{"Routines", routinesSchema + routinesFunctions, 20_000, []query{
	{"loop, arithmetic", `SELECT checksum(10 * rows) FROM size`},
	{"loop, strings", `SELECT labels(rows) FROM size`},
	{"loop, growing an array", `SELECT squares(5 * rows) FROM size`},
	{"loop, fields of a record", `SELECT drift(5 * rows) FROM size`},
	{"loop, prepending", `SELECT backwards(rows / 4) FROM size`},
	{"loop over rows that exits", `SELECT sum(reached_at(10 * id)) FROM members WHERE id % 20 = 0`},
	{"edit distance", `SELECT sum(distance(name, 'member no. 77')) FROM members WHERE id % 100 = 0`},
	{"RETURN NEXT", `SELECT sum(interest) FROM size, repayments(rows)`},
	{"recursive function", `SELECT sum(fib(8 + id % 3)) FROM members WHERE id % 20 = 0`},
	{"exception block", `SELECT sum(to_integer(CASE WHEN id % 10 = 0 THEN name ELSE id::text END)) FROM members`},
	{"SQL function with a query", `SELECT sum(notes_of(id)) FROM members WHERE id % 4 = 0`},
	{"SELECT INTO, recursive", `SELECT max(lineage(id)) FROM members WHERE id % 20 = 0`},
	{"cursor", `SELECT total_by_cursor()`},
	{"EXECUTE with literals", `SELECT total_by_text(rows / 10) FROM size`},
	undone("UPDATE and INSERT in a loop", `SELECT count(pay(id, id + 1)) FROM members WHERE id % 10 = 0`, `SELECT sum(balance * id) FROM members`),
	undone("trigger that checks", `INSERT INTO claims SELECT id, id % 100 FROM members WHERE id % 4 = 0`, `SELECT sum(amount) FROM claims`),
	{"recursive CTE, a row a round", `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < (SELECT 5 * rows FROM size))
		SELECT sum(i) FROM n`},
	{"ancestors, LATERAL", `SELECT sum(depth) FROM members m, LATERAL (
		WITH RECURSIVE up AS (SELECT m.sponsor AS id UNION ALL SELECT sponsor FROM members JOIN up USING (id)) SELECT count(*) AS depth FROM up
		) counted WHERE m.id % 2 = 0`},
	{"nested json_agg", `SELECT json_build_object('id', id, 'recruits', (
		SELECT json_agg(json_build_object('name', name, 'notes', (SELECT json_agg(body ORDER BY body) FROM notes WHERE member = r.id)) ORDER BY id)
		FROM members r WHERE sponsor = m.id)) FROM members m WHERE id % 10 = 0 ORDER BY id`},
}}

const routinesSchema = `
DROP TABLE IF EXISTS size, members, notes, claims, payments;
CREATE TABLE size AS SELECT %d AS rows;
CREATE TABLE members (id int PRIMARY KEY, sponsor int, name text, balance numeric(12, 2));
INSERT INTO members SELECT i, nullif(i / 3, 0), 'member no. ' || i, 1000 FROM size, generate_series(1, rows) i;
CREATE INDEX ON members (sponsor);
CREATE TABLE notes AS SELECT 1 + mod(i * 7919::bigint, rows)::int AS member, 'note ' || i AS body FROM size, generate_series(1, 3 * rows) i;
CREATE INDEX ON notes (member);
CREATE TABLE claims (member int, amount numeric);
CREATE TABLE payments (id bigserial PRIMARY KEY, payer int, payee int);`

const routinesFunctions = `
CREATE OR REPLACE FUNCTION checksum(n int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE total bigint := 0;
BEGIN
	FOR i IN 1..n LOOP
		IF mod(i, 3) = 0 THEN total := total + i * 2; ELSE total := total - 1; END IF;
	END LOOP;
	RETURN total;
END $$;

CREATE OR REPLACE FUNCTION labels(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE label text; total int := 0;
BEGIN
	FOR i IN 1..n LOOP label := 'page ' || i || ' of ' || n; total := total + length(label); END LOOP;
	RETURN total;
END $$;

CREATE OR REPLACE FUNCTION squares(n int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE list bigint[] := '{0}';
BEGIN
	FOR i IN 1..n LOOP list := array_append(list, list[i] + 2 * i - 1); END LOOP;
	RETURN list[n];
END $$;

CREATE OR REPLACE FUNCTION drift(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
	SELECT 0 AS x, 1 AS y INTO r;
	FOR i IN 1..n LOOP r.x := r.x + r.y; END LOOP;
	RETURN r.x;
END $$;

CREATE OR REPLACE FUNCTION backwards(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE list int[]; path text := '';
BEGIN
	FOR i IN 1..n LOOP list := i || list; path := i || '/' || path; END LOOP;
	RETURN list[1] + octet_length(path);
END $$;

CREATE OR REPLACE FUNCTION reached_at(wanted numeric) RETURNS int LANGUAGE plpgsql STABLE AS $$
DECLARE r record;
BEGIN
	FOR r IN SELECT id, balance FROM members ORDER BY id LOOP wanted := wanted - 4 * r.balance; EXIT WHEN wanted <= 0; END LOOP;
	RETURN r.id;
END $$;

CREATE OR REPLACE FUNCTION distance(a text, b text) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE above int[]; here int[];
BEGIN
	FOR j IN 0..length(b) LOOP above[j] := j; END LOOP;
	FOR i IN 1..length(a) LOOP
		here[0] := i;
		FOR j IN 1..length(b) LOOP
			here[j] := least(above[j] + 1, here[j - 1] + 1, above[j - 1] + CASE WHEN substr(a, i, 1) = substr(b, j, 1) THEN 0 ELSE 1 END);
		END LOOP;
		above := here;
	END LOOP;
	RETURN above[length(b)];
END $$;

CREATE OR REPLACE FUNCTION repayments(n int) RETURNS TABLE (month int, interest numeric, rest numeric) LANGUAGE plpgsql AS $$
BEGIN
	rest := 1000000;
	FOR i IN 1..n LOOP month := i; interest := round(rest * 0.004, 2); rest := rest - 1; RETURN NEXT; END LOOP;
END $$;

CREATE OR REPLACE FUNCTION fib(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN IF n < 2 THEN RETURN n; END IF; RETURN fib(n - 1) + fib(n - 2); END $$;

CREATE OR REPLACE FUNCTION to_integer(t text) RETURNS int LANGUAGE plpgsql AS $$
BEGIN RETURN t::int; EXCEPTION WHEN invalid_text_representation THEN RETURN NULL; END $$;

CREATE OR REPLACE FUNCTION notes_of(m int) RETURNS bigint LANGUAGE sql STABLE AS 'SELECT count(*) FROM notes WHERE member = m';

CREATE OR REPLACE FUNCTION lineage(m int) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE r record;
BEGIN
	SELECT sponsor, name INTO r FROM members WHERE id = m;
	IF r.sponsor IS NULL THEN RETURN r.name; END IF;
	RETURN lineage(r.sponsor) || '/' || r.name;
END $$;

CREATE OR REPLACE FUNCTION total_by_cursor() RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE c CURSOR FOR SELECT balance FROM members; one numeric; total numeric := 0;
BEGIN
	OPEN c;
	LOOP FETCH c INTO one; EXIT WHEN NOT found; total := total + one; END LOOP;
	CLOSE c;
	RETURN total;
END $$;

CREATE OR REPLACE FUNCTION total_by_text(n int) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE one numeric; total numeric := 0;
BEGIN
	FOR i IN 1..n LOOP EXECUTE 'SELECT balance FROM members WHERE id = ' || i INTO one; total := total + one; END LOOP;
	RETURN total;
END $$;

CREATE OR REPLACE FUNCTION pay(a int, b int) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
	UPDATE members SET balance = balance - 5 WHERE id = a AND balance >= 5;
	IF NOT found THEN RETURN false; END IF;
	UPDATE members SET balance = balance + 5 WHERE id = b;
	INSERT INTO payments (payer, payee) VALUES (a, b);
	RETURN true;
END $$;

CREATE OR REPLACE FUNCTION check_claim() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	IF NOT EXISTS (SELECT FROM members WHERE id = NEW.member AND balance >= NEW.amount) THEN RAISE 'not covered'; END IF;
	RETURN NEW;
END $$;
CREATE TRIGGER covered BEFORE INSERT ON claims FOR EACH ROW EXECUTE FUNCTION check_claim()`
