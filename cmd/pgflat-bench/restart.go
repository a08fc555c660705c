package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/wire/embedded"
)

// restartSuite loads a table, stops the server, and times a start up to its first search, and then
// searches of the mapped files. Those are still in the system's cache.
func restartSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(1_000_000), durableDim)
	var loading, answering time.Duration
	err := withServerIn(ctx, b.scratch, func(e *engine) (err error) {
		if _, err := e.Exec(ctx, "CREATE EXTENSION vector"); err != nil {
			return err
		}
		loading, err = bestOf(1, func() error { return e.loadItems(ctx, d) })
		return err
	})
	if err != nil {
		return err
	}
	var later timing
	heap, start := -liveHeap(), time.Now()
	err = withServerIn(ctx, b.scratch, func(e *engine) error {
		ids, _, err := e.search(ctx, cosineTopTen.sql, d.query(0))
		if answering, heap = time.Since(start), heap+liveHeap(); err != nil {
			return err
		}
		later, err = e.ask(ctx, cosineTopTen, d, b.rounds)
		return cmp.Or(err, cosineTopTen.check(d, 0, ids))
	})
	if err != nil {
		return err
	}
	lookup, err := b.firstLookup(ctx)
	if err != nil {
		return err
	}
	b.heading("Restart", "Data", "load", "first search", "× sooner", "later searches", "× read", "vectors", "heap", "first key lookup")
	b.row(d.String(), milliseconds(loading), milliseconds(answering), ratio(loading, answering),
		milliseconds(later.query), ratio(later.read, later.query), megabytes(4*len(d.column())), megabytes(max(0, heap)),
		milliseconds(lookup))
	return nil
}

// firstLookup times the first use of an index of two million rows after a start.
func (b *bench) firstLookup(ctx context.Context) (first time.Duration, err error) {
	err = withServerIn(ctx, b.scratch, func(e *engine) error {
		return e.do(ctx, fmt.Sprintf(`CREATE TABLE keyed AS SELECT n * 7919 %% %[1]d AS id FROM generate_series(1::bigint, %[1]d) n;
			CREATE INDEX ON keyed (id)`, b.scaled(2_000_000)))
	})
	if err != nil {
		return 0, err
	}
	err = withServerIn(ctx, b.scratch, func(e *engine) (err error) {
		first, err = bestOf(1, func() error { return e.QueryRow(ctx, "SELECT id FROM keyed WHERE id = 0").Scan(new(int64)) })
		return err
	})
	return first, err
}

func withServerIn(ctx context.Context, folder string, use func(*engine) error) error {
	server, err := embedded.StartIn(folder)
	if err != nil {
		return err
	}
	defer server.Close()
	conn, err := pgx.Connect(ctx, server.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return use(&engine{Conn: conn, name: "pgflat"})
}

func megabytes(bytes int) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
