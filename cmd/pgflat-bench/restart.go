package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/pgflattest"
)

// restartSuite loads a table, stops the server, and times a start up to its first search. The files
// are still in the system's cache.
func restartSuite(ctx context.Context, b *bench) error {
	folder, err := os.MkdirTemp("", "pgflat-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	d := clustered.draw(b.scaled(1_000_000), durableDim)
	var loading, answering time.Duration
	err = withServerIn(ctx, folder, func(e *engine) error {
		if _, err := e.Exec(ctx, "CREATE EXTENSION vector"); err != nil {
			return err
		}
		loading, err = bestOf(1, func() error { return e.loadItems(ctx, d) })
		return err
	})
	if err != nil {
		return err
	}
	q, query := cosineTopTen, d.query(0)
	truth, heap, start := q.bruteForce(d, query), -liveHeap(), time.Now()
	err = withServerIn(ctx, folder, func(e *engine) error {
		binary := []int16{pgx.BinaryFormatCode}
		result := e.PgConn().ExecParams(ctx, q.sql(), [][]byte{appendVector(nil, query)}, nil, binary, binary).Read()
		if answering, heap = time.Since(start), heap+liveHeap(); result.Err != nil {
			return result.Err
		}
		return q.check(d, query, result.Rows, truth)
	})
	if err != nil {
		return err
	}
	b.heading("Restart", "Data", "load", "first search", "× sooner", "vectors", "heap")
	b.row(d.String(), milliseconds(loading), milliseconds(answering), ratio(loading, answering), megabytes(4*len(d.column())), megabytes(max(0, heap)))
	return nil
}

func withServerIn(ctx context.Context, folder string, use func(*engine) error) error {
	server, err := pgflattest.StartIn(folder)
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
