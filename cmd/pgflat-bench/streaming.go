package main

import (
	"context"
	"fmt"
)

// protocols are the ways in which a client asks for rows.
var protocols = []struct {
	name string
	read func(ctx context.Context, e *engine, sql string) (int64, error)
}{
	{"simple", func(ctx context.Context, e *engine, sql string) (int64, error) {
		return digestAll(e.PgConn().Exec(ctx, sql), anyOrder)
	}},
	{"text", func(ctx context.Context, e *engine, sql string) (int64, error) {
		return digest(e.PgConn().ExecParams(ctx, sql, nil, nil, nil, nil), anyOrder)
	}},
	{"binary", func(ctx context.Context, e *engine, sql string) (int64, error) {
		return digest(e.PgConn().ExecParams(ctx, sql, nil, nil, nil, []int16{1}), anyOrder)
	}},
}

// streamingSuite times reading all of a table of plain columns, and of one of vectors.
func streamingSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(50_000), 384)
	if err := b.load(ctx, d); err != nil {
		return err
	}
	if err := (workload{title: "Streaming " + d.String() + ", and sales", schema: salesSchema, rows: 500_000}).begin(ctx, b); err != nil {
		return err
	}
	for _, table := range []string{"sales", "items"} {
		for _, p := range protocols {
			err := b.compare(fmt.Sprintf("%s, %s", table, p.name), func(e *engine, _ int) (int64, error) { return p.read(ctx, e, "SELECT * FROM "+table) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}
