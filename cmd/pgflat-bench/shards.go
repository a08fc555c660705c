package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/examples/sharding"
	"github.com/pgflat/pgflat/wire/embedded"
)

// shardsSuite measures what postgres_fdw adds. The shards share this machine's cores, so together they
// search as fast as one server with all the rows, and the rest is overhead.
func shardsSuite(ctx context.Context, b *bench) error {
	b.heading("Cosine top 10 on one server, and through postgres_fdw",
		"Data", "Shards", "One server", "In turn", "At once", "LIMIT 100", "FETCH 100", "COPY, one", "COPY, shards")
	if b.peerURL == "" {
		fmt.Fprintln(b.out, "The shards suite needs --pgvector, on this host, as its coordinator.")
		return nil
	}
	for _, table := range []struct{ rows, dim, shards int }{
		{1000, 384, 2}, {1000, 1024, 2}, {1000, 1024, 8}, {b.scaled(500_000), 384, 2}, {b.scaled(250_000), 1024, 2},
	} {
		if err := b.shardsRow(ctx, clustered.draw(table.rows, table.dim), table.shards); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) shardsRow(ctx context.Context, d *dataset, shards int) error {
	cluster, single := &bench{}, b.engines[0]
	defer cluster.close()
	coordinator, err := cluster.shard(ctx, b.peerURL, d.dim, shards)
	if err == nil {
		err = single.createItems(ctx, d.dim)
	}
	if err != nil {
		return err
	}
	var loads []string
	for _, e := range []*engine{single, coordinator} {
		elapsed, err := bestOf(1, func() error { return e.copyItems(ctx, d) })
		if err != nil {
			return err
		}
		loads = append(loads, fmt.Sprintf("%.0f rows/s", float64(d.rows)/elapsed.Seconds()))
	}
	const unlimited = "SELECT id FROM items ORDER BY embedding <=> " + literal
	cells := []string{d.String(), fmt.Sprint(shards)}
	for _, way := range []struct {
		*engine
		question
	}{
		{single, cosineTopTen},
		{coordinator, cosineTopTen},
		{coordinator, topTen("at once", "SELECT id FROM nearest($1, 10)")},
		{single, question{sql: unlimited + " LIMIT 100", distance: &cosine, k: 100}},
		{single, question{sql: "BEGIN; DECLARE c CURSOR FOR " + unlimited + "; FETCH 100 FROM c; COMMIT", distance: &cosine, k: 100}},
	} {
		t, err := way.ask(ctx, way.question, d, b.rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", way.sql, err)
		}
		cells = append(cells, milliseconds(t.query))
	}
	b.row(append(cells, loads...)...)
	return nil
}

// shard starts some servers, and returns their coordinator: a new database on a PostgreSQL server.
func (b *bench) shard(ctx context.Context, postgresURL string, dim, count int) (*engine, error) {
	var shards []*pgx.Conn
	for range count {
		server, err := embedded.Start()
		if err != nil {
			return nil, err
		}
		b.cleanups = append(b.cleanups, server.Close)
		e := &engine{}
		if err := b.connect(ctx, e, server.URL); err != nil {
			return nil, err
		}
		shards = append(shards, e.Conn)
	}
	coordinator := &engine{}
	if err := b.connect(ctx, coordinator, postgresURL); err != nil {
		return nil, err
	}
	return coordinator, sharding.SetUp(ctx, dim, coordinator.Conn, shards...)
}
