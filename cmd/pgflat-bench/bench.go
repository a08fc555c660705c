package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/wire/embedded"
)

// A bench is what every suite is given.
type bench struct {
	options
	out io.Writer
	// engines has pgflat first, then PostgreSQL if there is one.
	engines  []*engine
	cleanups []func()
	scratch  string // an empty folder that lasts as long as the suite
}

// An engine is a connection to an empty database with the vector extension.
type engine struct {
	*pgx.Conn
	name string
	peer bool
}

func newBench(ctx context.Context, out io.Writer, o options) (*bench, error) {
	server, err := embedded.Start()
	if err != nil {
		return nil, err
	}
	b := &bench{options: o, out: out, cleanups: []func(){server.Close}}
	err = b.connect(ctx, &engine{name: "pgflat"}, server.URL)
	if err == nil && o.peerURL != "" {
		err = b.connect(ctx, &engine{name: "pgvector", peer: true}, o.peerURL)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// connect adds an engine, in a database of its own so that nothing on its server is touched.
func (b *bench) connect(ctx context.Context, e *engine, url string) error {
	admin, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx)
	b.cleanups = append(b.cleanups, func() { _ = admin.Close(lasting) })
	config := admin.Config()
	config.Database = "pgflat_bench_" + strings.ToLower(rand.Text())
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+config.Database); err != nil {
		return err
	}
	b.cleanups = append(b.cleanups, func() { _, _ = admin.Exec(lasting, "DROP DATABASE "+config.Database+" WITH (FORCE)") })
	if e.Conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return err
	}
	b.cleanups = append(b.cleanups, func() { _ = e.Close(lasting) })
	b.engines = append(b.engines, e)
	_, err = e.Exec(ctx, "CREATE EXTENSION IF NOT EXISTS vector")
	return err
}

func (b *bench) close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
}

func inScratchFolder(use func(folder string) error) error {
	folder, err := os.MkdirTemp("", "pgflat-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	return use(folder)
}

func (e *engine) do(ctx context.Context, sql string) error {
	_, err := e.Exec(ctx, sql)
	return err
}

// doEverywhere runs statements on each engine.
func (b *bench) doEverywhere(ctx context.Context, sql string) error {
	for _, e := range b.engines {
		if err := e.do(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	return nil
}

// scaled applies --scale to a number of rows.
func (b *bench) scaled(rows int) int { return max(1, int(float64(rows)*b.scale)) }

// bestOf returns the shortest time that f takes in a number of rounds.
func bestOf(rounds int, f func() error) (time.Duration, error) {
	return bestAfter(rounds, func() error { return nil }, f)
}

// bestAfter is bestOf with a step before each round that is not timed.
func bestAfter(rounds int, prepare, f func() error) (time.Duration, error) {
	best := time.Duration(math.MaxInt64)
	for range max(1, rounds) {
		if err := prepare(); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := f(); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best, nil
}

// timeEach prints a row with the time that measure returns for each engine.
func (b *bench) timeEach(name string, measure func(*engine) (time.Duration, error)) (err error) {
	times := make([]time.Duration, len(b.engines))
	for i, e := range b.engines {
		if times[i], err = measure(e); err != nil {
			return fmt.Errorf("%s, %s: %w", e.name, name, err)
		}
	}
	b.timesRow(name, times)
	return nil
}

// compare prints the time of some work on each engine, and fails unless they compute the same sum.
func (b *bench) compare(name string, work func(e *engine, round int) (int64, error)) error {
	var sums []int64
	return b.timeEach(name, func(e *engine) (time.Duration, error) {
		round, total := 0, int64(0)
		best, err := bestOf(b.rounds, func() error {
			sum, err := work(e, round)
			round, total = round+1, total+sum
			return err
		})
		if sums = append(sums, total); err == nil && total != sums[0] {
			err = fmt.Errorf("the answers differ: %d", sums)
		}
		return best, err
	})
}

// heading starts a Markdown table, whose rows are printed as they are measured.
func (b *bench) heading(title string, columns ...string) {
	fmt.Fprintf(b.out, "\n%s\n\n", title)
	b.row(columns...)
	b.row(slices.Repeat([]string{"---"}, len(columns))...)
}

func (b *bench) row(cells ...string) {
	fmt.Fprintf(b.out, "| %-30s |", cells[0])
	for _, cell := range cells[1:] {
		fmt.Fprintf(b.out, " %11s |", cell)
	}
	fmt.Fprintln(b.out)
}

func (b *bench) timesRow(name string, times []time.Duration) {
	b.row(append([]string{name}, compared(times)...)...)
}

// compared returns the cells for one time from each engine: pgflat's, the peer's, and their ratio.
func compared(times []time.Duration) []string {
	if len(times) == 1 {
		return []string{milliseconds(times[0]), "", ""}
	}
	return []string{milliseconds(times[0]), milliseconds(times[1]), ratio(times[1], times[0])}
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func milliseconds(d time.Duration) string {
	ms := inMilliseconds(d)
	return fmt.Sprintf("%.*f ms", max(0, 2-int(math.Floor(math.Log10(ms)))), ms)
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.1f×", float64(a)/float64(b)) }
