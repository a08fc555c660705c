package main

import (
	"context"
	"fmt"
)

// compactSchema copies items into a table for each of pgvector's other types. A sparse row has 100
// of 30,000 dimensions.
const compactSchema = `
	CREATE %[1]s TABLE halves (id bigint, embedding halfvec(384) %[2]s);
	INSERT INTO halves SELECT * FROM items;
	CREATE %[1]s TABLE codes (id bigint, embedding bit(384));
	INSERT INTO codes SELECT id, binary_quantize(embedding) FROM items;
	CREATE %[1]s TABLE terms (id bigint, embedding sparsevec(30000) %[2]s);
	INSERT INTO terms SELECT id, (
		SELECT '{' || string_agg(300 * j + h %% 300 + 1 || ':' || h %% 17 + 1, ',') || '}/30000'
		FROM generate_series(0, 99) j, LATERAL (SELECT (100 * id + j) * 48271 %% 2147483647 * (j + 16807) / 1000 AS h) s
	)::sparsevec FROM items`

var compactSearches = []struct{ name, table, column, operator string }{
	{"halfvec, cosine", "halves", "embedding", "<=>"},
	{"halfvec, L1", "halves", "embedding", "<+>"},
	{"vector::halfvec, cosine", "items", "embedding::halfvec(384)", "<=>"},
	{"bit, Hamming", "codes", "embedding", "<~>"},
	{"bit, Jaccard", "codes", "embedding", "<%>"},
	{"binary_quantize, Hamming", "items", "binary_quantize(embedding)::bit(384)", "<~>"},
	{"sparsevec, inner product", "terms", "embedding", "<#>"},
	{"sparsevec, cosine", "terms", "embedding", "<=>"},
}

// compactSuite times the top 10 for the first row of a table, in halfvec, bit and sparsevec.
func compactSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(250_000), 384)
	if err := b.load(ctx, d); err != nil {
		return err
	}
	const tables = "halves, codes, terms"
	for _, e := range b.engines {
		unlogged, storage := e.advantages(d.dim)
		if _, err := e.Exec(ctx, fmt.Sprintf(compactSchema, unlogged, storage)); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		if err := e.settle(ctx, tables); err != nil {
			return err
		}
	}
	b.heading("Other types, from "+d.String(), "Search", "pgflat", "pgvector", "× pgvector")
	for _, s := range compactSearches {
		err := b.time(ctx, query{s.name, fmt.Sprintf(
			"SELECT id FROM %[1]s ORDER BY %[2]s %[3]s (SELECT %[2]s FROM %[1]s WHERE id = 0 LIMIT 1), id LIMIT 10", s.table, s.column, s.operator)})
		if err != nil {
			return err
		}
	}
	return b.doEverywhere(ctx, "DROP TABLE "+tables)
}
