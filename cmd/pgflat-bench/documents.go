package main

// articlesSchema draws words from a few common ones and many rare ones.
const articlesSchema = `
DROP TABLE IF EXISTS articles;
CREATE TABLE articles (id bigint PRIMARY KEY, body text, tags text[], meta jsonb, published timestamptz, words tsvector);
INSERT INTO articles
SELECT g, body, ARRAY[common[1 + h %% 16], 'tag' || h / 5 %% 2000],
  jsonb_build_object('kind', common[1 + h / 3 %% 16], 'price', h / 7 %% 10000 * 0.01, 'author', jsonb_build_object('id', h / 11 %% 5000, 'city', 'city ' || h / 13 %% 90),
    'parts', jsonb_build_array(jsonb_build_object('sku', h / 17 %% 300, 'count', g %% 7), jsonb_build_object('sku', h / 19 %% 300, 'count', g %% 5))),
  timestamptz '2023-01-01 00:00+00' + h %% 60000000 * interval '1 second', to_tsvector('english', body)
FROM (SELECT g, g * 48271 %% 2147483647 * (g + 16807) %% 2147483647 AS h FROM generate_series(1::bigint, %[1]d) g) s,
  string_to_array('The quick foxes were Searching for lazy dogs and vectors in a café near running Rivers', ' ') common,
  LATERAL (SELECT string_agg(CASE WHEN k %% 4 = 0 THEN 'term' || h / k %% 9973 ELSE common[1 + h / (k * k) %% 16] END, ' ' ORDER BY k) AS body
    FROM generate_series(1, 24) k) b;
CREATE INDEX ON articles USING gin (words);
CREATE INDEX ON articles USING gin (to_tsvector('simple', body));
CREATE INDEX ON articles USING gin (meta);
CREATE INDEX ON articles USING gin (tags)`

// documents is the queries of an application on text, jsonb and arrays.
var documents = workload{"Text and documents", articlesSchema, 100_000, []query{
	{"ILIKE", `SELECT count(*) FROM articles WHERE body ILIKE '%rivers%CAF_ lazy%'`},
	{"regular expression", `SELECT count(*) FROM articles WHERE body ~* 'term\d{3} (lazy|quick)'`},
	{"regexp_replace", `SELECT sum(length(regexp_replace(body, '\d+', '#', 'g'))) FROM articles`},
	{"concatenation", `SELECT max(id || ': ' || left(body, 20) || ' (' || tags[2] || ')') FROM articles`},
	{"to_char", `SELECT to_char(published AT TIME ZONE 'UTC', 'YYYY-MM'), count(*) FROM articles GROUP BY 1 ORDER BY 1`},
	{"jsonb grouping", `SELECT meta -> 'author' ->> 'city' COLLATE "C", count(*), avg((meta ->> 'price')::numeric) FROM articles GROUP BY 1 ORDER BY 1`},
	{"jsonb elements", `SELECT sum((part ->> 'count')::int) FROM articles, jsonb_array_elements(meta -> 'parts') part`},
	{"JSON_TABLE", `SELECT sum(count) FROM articles, JSON_TABLE(meta, '$.parts[*]' COLUMNS (sku int, count int)) j WHERE sku < 100`},
	{"json_agg", `SELECT length(json_agg(json_build_object('id', id, 'tags', tags, 'body', body))::text) FROM articles`},
	{"jsonb @>, rare", `SELECT count(*) FROM articles WHERE meta @> '{"author": {"id": 77}}'`},
	{"unnest", `SELECT tag, count(*) FROM articles, unnest(tags) tag GROUP BY 1 ORDER BY 2 DESC, tag COLLATE "C" LIMIT 10`},
	{"array &&, rare", `SELECT count(*) FROM articles WHERE tags && ARRAY['tag7', 'tag77']`},
	{"to_tsvector", `SELECT sum(length(to_tsvector('english', body))) FROM articles WHERE id % 4 = 0`},
	{"ts_rank, common", `SELECT id FROM articles, websearch_to_tsquery('english', 'dogs vector') q WHERE words @@ q ORDER BY ts_rank(words, q) DESC, id LIMIT 10`},
	{"ts_rank_cd, rare", `SELECT id FROM articles WHERE words @@ to_tsquery('english', 'term77 | term99')
		ORDER BY ts_rank_cd(words, to_tsquery('english', 'term77 | term99')) DESC, id LIMIT 10`},
	{"@@ on an expression, rare", `SELECT count(*) FROM articles WHERE to_tsvector('simple', body) @@ plainto_tsquery('simple', 'term77')`},
	{"@@ on an expression, common", `SELECT count(*) FROM articles WHERE to_tsvector('simple', body) @@ websearch_to_tsquery('simple', 'lazy dogs -rivers')`},
}}
