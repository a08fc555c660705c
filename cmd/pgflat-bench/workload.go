package main

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/jackc/pgx/v5/pgconn"
)

// A workload is statements to time on generated tables.
type workload struct {
	title   string
	schema  string // makes the tables anew, given their size
	rows    int
	queries []query
}

// A query may be several statements. It leaves the tables as they were.
type query struct{ name, sql string }

func (w workload) run(ctx context.Context, b *bench) error {
	if err := w.begin(ctx, b); err != nil {
		return err
	}
	for _, q := range w.queries {
		if err := b.time(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

// time prints the time of a query on each engine, and fails unless they give the same rows.
func (b *bench) time(ctx context.Context, q query) error {
	return b.compare(q.name, func(e *engine, _ int) (int64, error) { return digestAll(e.PgConn().Exec(ctx, q.sql), inOrder) })
}

// begin makes the tables and prints the heading.
func (w workload) begin(ctx context.Context, b *bench) error {
	rows := max(b.scaled(w.rows), 10)
	for _, e := range b.engines {
		_, err := e.Exec(ctx, fmt.Sprintf(w.schema, rows))
		if err == nil {
			err = e.settle(ctx, "")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	b.heading(fmt.Sprintf("%s on %d rows", w.title, rows), "Statement", "pgflat", "PostgreSQL", "× PostgreSQL")
	return nil
}

var digestSeed = maphash.MakeSeed()

// An order is the factor by which a digest weighs a row against the next.
type order uint64

const anyOrder, inOrder order = 1, 31

// digest reads a result, and hashes its rows and its command tag.
func digest(result *pgconn.ResultReader, o order) (int64, error) {
	var sum uint64
	for result.NextRow() {
		var row uint64
		for _, value := range result.Values() {
			row = row*uint64(inOrder) + maphash.Bytes(digestSeed, value)
		}
		sum = sum*uint64(o) + row
	}
	tag, err := result.Close()
	return int64(sum + maphash.String(digestSeed, tag.String())), err
}

func digestAll(results *pgconn.MultiResultReader, o order) (sum int64, err error) {
	for results.NextResult() {
		one, _ := digest(results.ResultReader(), o) // Close reports the failure too
		sum += one
	}
	return sum, results.Close()
}
