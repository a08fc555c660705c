package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// chunksSchema copies items into a table of the kind that applications search: ten chunks to a document.
const chunksSchema = `
	CREATE %[1]s TABLE chunks (id bigint, document bigint, kind int, meta jsonb, embedding vector(384) %[2]s);
	INSERT INTO chunks SELECT id, id / 10, id %% 1000,
		jsonb_build_object('source', 'crawl', 'shard', id %% 10, 'tenant', id %% 1000, 'tags', jsonb_build_array('a', 'b')), embedding FROM items;
	CREATE INDEX ON chunks (id);
	CREATE %[1]s TABLE documents (id bigint PRIMARY KEY, team int, title text);
	INSERT INTO documents SELECT id / 10, id / 10 %% 200, 'title ' || id FROM items WHERE id %% 10 = 0;
	CREATE %[1]s TABLE loose (id bigint, embedding vector %[2]s);
	INSERT INTO loose SELECT * FROM items;
	CREATE VIEW embedded AS SELECT id, embedding FROM chunks WHERE embedding IS NOT NULL;
	CREATE FUNCTION nearest(query vector, k int) RETURNS TABLE (id bigint) LANGUAGE sql STABLE
		AS 'SELECT id FROM chunks ORDER BY embedding <=> query LIMIT k'`

// chunksPolicies hides rows from the owners of two views. They are roles that every server has.
const chunksPolicies = `
	SET bench.kinds = 50;
	ALTER TABLE chunks ENABLE ROW LEVEL SECURITY;
	CREATE POLICY by_kind ON chunks TO pg_read_all_data USING (kind < current_setting('bench.kinds')::int);
	CREATE POLICY by_team ON chunks TO pg_monitor USING (EXISTS (SELECT FROM documents d WHERE d.id = document AND team < 20));
	GRANT SELECT ON chunks, documents TO pg_monitor;
	CREATE VIEW by_kind AS TABLE chunks;
	CREATE VIEW by_team AS TABLE chunks;
	ALTER VIEW by_kind OWNER TO pg_read_all_data;
	ALTER VIEW by_team OWNER TO pg_monitor`

const dropChunks = "DROP VIEW embedded, by_kind, by_team; DROP TABLE chunks, documents, loose, queries"

// topTen is a spelling of the cosine top 10, and filtered one of those rows that keeps accepts.
func topTen(name, sql string) question {
	return question{name: name, sql: sql, distance: &cosine, k: 10}
}

func filtered(name, clauses string, keeps func(id int) bool) question {
	return among(name, "chunks c "+clauses, keeps)
}

func among(name, from string, keeps func(id int) bool) question {
	q := topTen(name, "SELECT c.id FROM "+from+" ORDER BY embedding <=> $1 LIMIT 10")
	q.keeps = keeps
	return q
}

func kindBelow(n int) func(int) bool { return func(id int) bool { return id%1000 < n } }

func teamBelow(n int) func(int) bool { return func(id int) bool { return id/10%200 < n } }

var shapes = []question{
	topTen("cosine", "SELECT id FROM chunks ORDER BY embedding <=> $1 LIMIT 10"),
	{name: "L2", sql: "SELECT id FROM chunks ORDER BY embedding <-> $1 LIMIT 10", distance: &squaredL2, k: 10},
	{name: "inner product", sql: "SELECT id FROM chunks ORDER BY embedding <#> $1 LIMIT 10", distance: &negativeProduct, k: 10},
	{name: "L1", sql: "SELECT id FROM chunks ORDER BY embedding <+> $1 LIMIT 10", distance: &l1, k: 10},
	topTen("function, swapped, by position", "SELECT id, cosine_distance($1, embedding) FROM chunks ORDER BY 2 LIMIT 10"),
	topTen("1 - d DESC NULLS LAST", "SELECT id, 1 - (embedding <=> $1) AS score FROM chunks ORDER BY score DESC NULLS LAST LIMIT 10"),
	topTen("further key", "SELECT id FROM chunks ORDER BY embedding <=> $1, id DESC LIMIT 10"),
	{name: "OFFSET 20", sql: "SELECT id FROM chunks ORDER BY embedding <=> $1 LIMIT 10 OFFSET 20", distance: &cosine, k: 10, offset: 20},
	topTen("vector as a literal", "SELECT id FROM chunks ORDER BY embedding <=> "+literal+" LIMIT 10"),
	topTen("vector from a subquery", "SELECT id FROM chunks ORDER BY embedding <=> (SELECT v FROM queries WHERE v = $1) LIMIT 10"),
	topTen("vector from a join", "WITH q AS (SELECT $1::vector AS v) SELECT id FROM chunks, q ORDER BY embedding <=> v LIMIT 10"),
	topTen("in a CTE", "WITH s AS (SELECT id, embedding <=> $1 AS d FROM chunks) SELECT id FROM s ORDER BY d LIMIT 10"),
	topTen("in a view", "SELECT id FROM embedded ORDER BY embedding <=> $1 LIMIT 10"),
	topTen("in a function", "SELECT id FROM nearest($1, 10)"),
	topTen("with rank()", "SELECT id, rank() OVER (ORDER BY embedding <=> $1) FROM chunks ORDER BY embedding <=> $1 LIMIT 10"),
	topTen("no dimension, cast", "SELECT id FROM loose ORDER BY embedding::vector(384) <=> $1 LIMIT 10"),
	topTen("cursor, first 10", "BEGIN; DECLARE c CURSOR FOR SELECT id FROM chunks ORDER BY embedding <=> "+literal+"; FETCH 10 FROM c; COMMIT"),
	{name: "top 1000", sql: "SELECT id FROM chunks ORDER BY embedding <=> $1 LIMIT 1000", distance: &cosine, k: 1000},
	filtered("filter, 50%", "WHERE kind < 500", kindBelow(500)),
	filtered("filter, 5%", "WHERE kind < 50", kindBelow(50)),
	filtered("filter, 0.1%", "WHERE kind = 0", kindBelow(1)),
	filtered("50 rows by an index", "WHERE id BETWEEN 100 AND 149", func(id int) bool { return 100 <= id && id <= 149 }),
	filtered("jsonb @>, 10%", `WHERE meta @> '{"shard": 0}'`, func(id int) bool { return id%10 == 0 }),
	filtered("jsonb @>, 0.1%", `WHERE meta @> '{"tenant": 0}'`, kindBelow(1)),
	filtered("jsonb cast, 5%", "WHERE (meta->>'tenant')::int < 50", kindBelow(50)),
	filtered("join", "JOIN documents d ON d.id = document", nil),
	filtered("join, 10%", "JOIN documents d ON d.id = document WHERE team < 20", teamBelow(20)),
	filtered("join, 0.5%", "JOIN documents d ON d.id = document WHERE team = 0", teamBelow(1)),
	filtered("EXISTS, 10%", "WHERE EXISTS (SELECT FROM documents d WHERE d.id = document AND team < 20)", teamBelow(20)),
	among("policy, 5%", "by_kind c", kindBelow(50)),
	among("policy with EXISTS, 10%", "by_team c", teamBelow(20)),
	{name: "radius", sql: "SELECT id FROM chunks WHERE embedding <=> $1 < 0.5", distance: &cosine, radius: 0.5},
	{
		name: "1 - d > t, top 10", sql: "SELECT id FROM chunks WHERE 1 - (embedding <=> $1) > 0.5 ORDER BY embedding <=> $1 LIMIT 10",
		distance: &cosine, k: 10, radius: 0.5,
	},
}

// shapesSuite times the ways of writing a search, on one table.
func shapesSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(250_000), 384)
	if err := b.load(ctx, d); err != nil {
		return err
	}
	for _, e := range b.engines {
		unlogged, storage := e.advantages(d.dim)
		if _, err := e.Exec(ctx, fmt.Sprintf(chunksSchema, unlogged, storage)+";"+chunksPolicies); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		if err := cmp.Or(e.loadQueries(ctx, d), e.settle(ctx, "chunks, documents, loose, queries")); err != nil {
			return err
		}
	}
	b.heading("Searches of "+d.String(), "Search", "pgflat", "pgvector", "× pgvector")
	for _, q := range shapes {
		if !strings.Contains(q.name, b.only) {
			continue
		}
		times, _, err := b.ask(ctx, q, d)
		if err != nil {
			return err
		}
		b.timesRow(q.name, times)
	}
	return b.doEverywhere(ctx, dropChunks)
}
