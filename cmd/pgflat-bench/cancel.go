package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// cancelSuite stops long statements at several points, and reports how long each ran on at worst. It
// takes the lesser of the time on the clock and on the processor, so that other load does not count.
func cancelSuite(ctx context.Context, b *bench) error {
	e := b.engines[0]
	if _, err := e.Exec(ctx, fmt.Sprintf(cancelTables, b.scaled(2_000_000))); err != nil {
		return err
	}
	idle := runtime.NumGoroutine()
	b.heading("Time from statement_timeout to the error", "Statement", "Stopped", "Worst")
	for _, s := range longStatements() {
		if !strings.Contains(s.name, b.only) {
			continue
		}
		var worst time.Duration
		stops := 0
		for timeout := 30 * time.Millisecond; stops < b.rounds; timeout *= 2 {
			settle(idle)
			late, stopped, err := overshoot(ctx, e.PgConn(), s.sql, timeout)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			if worst = max(worst, late); !stopped {
				break
			}
			stops++
		}
		b.row(s.name, fmt.Sprint(stops), fmt.Sprintf("%.1f ms", inMilliseconds(worst)))
	}
	_, err := e.Exec(ctx, "DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE EXTENSION vector")
	return err
}

// settle waits for work that the last statement has abandoned, which would count against the next.
func settle(idleGoroutines int) {
	for start := time.Now(); runtime.NumGoroutine() > idleGoroutines && time.Since(start) < time.Minute; {
		time.Sleep(10 * time.Millisecond)
	}
	runtime.GC()
}

// overshoot runs a statement in a transaction that it rolls back, and returns how long it outlasted the timeout.
func overshoot(ctx context.Context, conn *pgconn.PgConn, sql string, timeout time.Duration) (late time.Duration, stopped bool, err error) {
	if err := conn.Exec(ctx, fmt.Sprintf("BEGIN; SET LOCAL statement_timeout = %d", timeout.Milliseconds())).Close(); err != nil {
		return 0, false, err
	}
	atTimeout, deadline := make(chan time.Duration, 1), time.Now().Add(timeout)
	timer := time.AfterFunc(timeout, func() { atTimeout <- ownProcessorTime() })
	switch {
	case strings.HasSuffix(sql, "STDIN"):
		_, err = conn.CopyFrom(ctx, &endlessRows{until: deadline.Add(time.Second)}, sql)
	case strings.HasSuffix(sql, "STDOUT"):
		_, err = conn.CopyTo(ctx, io.Discard, sql)
	default:
		err = conn.Exec(ctx, sql).Close()
	}
	if !timer.Stop() {
		late = min(time.Since(deadline), max(0, ownProcessorTime()-<-atTimeout))
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == string(pgerr.QueryCanceled) {
		stopped, err = true, nil
	}
	return late, stopped, errors.Join(err, conn.Exec(ctx, "ROLLBACK").Close())
}

// endlessRows is COPY data.
type endlessRows struct{ until time.Time }

func (r *endlessRows) Read(p []byte) (n int, err error) {
	const row = "1\tsome words\n"
	if time.Now().After(r.until) {
		return 0, io.EOF
	}
	for n+len(row) <= len(p) {
		n += copy(p[n:], row)
	}
	return n, nil
}
