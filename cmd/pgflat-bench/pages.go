package main

const eventSchema = `
DROP TABLE IF EXISTS events;
CREATE TABLE events AS SELECT g AS id, CASE WHEN g %% 2 = 0 THEN 1 ELSE g %% 200 END AS tenant, timestamp '2024-01-01' + g * interval '30 s' AS at,
  (ARRAY['new', 'paid', 'sent'])[1 + g %% 3] AS status, g::bigint * 7919 %% 100003 AS amount, 'item_' || g AS slug,
  jsonb_build_object('ref', 'r' || g %% 5000) AS doc FROM generate_series(1, %[1]d) g;
ALTER TABLE events ADD PRIMARY KEY (id); CREATE INDEX ON events (tenant, at); CREATE INDEX ON events (at); CREATE INDEX ON events (slug text_pattern_ops);
CREATE INDEX ON events (amount) WHERE status = 'new'; CREATE INDEX ON events (amount) WHERE status = 'paid'; CREATE INDEX ON events ((doc ->> 'ref'));
PREPARE optional (int, timestamp) AS SELECT id FROM events WHERE ($1 IS NULL OR tenant = $1) AND ($2 IS NULL OR at < $2) ORDER BY at DESC LIMIT 20;
PREPARE by_status (text) AS SELECT id FROM events WHERE status = $1 ORDER BY amount, id LIMIT 20;
PREPARE by_field (text, text) AS SELECT id FROM events WHERE doc ->> $1 = $2 ORDER BY id`

// pages is queries of one table that need few of its rows, in the forms that ORMs and query generators give them.
var pages = workload{"Pages", eventSchema, 500_000, []query{
	{"optional filters", `EXECUTE optional (7, NULL); EXECUTE optional (1, '2024-03-01'); EXECUTE optional (NULL, '2024-03-01')`},
	{"a cursor within a range", `SELECT id FROM events WHERE at >= '2024-01-01' AND at > '2024-05-01' ORDER BY at LIMIT 20`},
	{"one of two partial indexes", `EXECUTE by_status ('paid')`},
	{"JSON key as a parameter", `EXECUTE by_field ('ref', 'r77')`},
	{"escaped prefix", `SELECT id FROM events WHERE slug LIKE 'item\_1234%' ORDER BY slug`},
	{"order by a fixed column", `SELECT id FROM events WHERE status = 'sent' ORDER BY status, at DESC LIMIT 20`},
	{"running total", `SELECT id FROM (SELECT id, sum(amount) OVER (ORDER BY id) AS total FROM events) s WHERE total > 1e6 ORDER BY id LIMIT 1`},
	{"any group twice", `SELECT EXISTS (SELECT FROM events GROUP BY doc ->> 'ref' HAVING count(*) > 1)`},
}}
