package main

import (
	"context"
	"os"
	"time"
)

// A sweep is the cosine top 10 on tables that differ in one measure.
type sweep struct {
	title, unit string
	sizes       []int
	times       map[string][]time.Duration // by engine, for each size
}

// exactEngines are in the order of the columns.
var exactEngines = []string{"pgflat", "pgvector", "FAISS flat", "DuckDB"}

// sizesSuite times every exact engine on few and many rows, and on short and long vectors.
func sizesSuite(ctx context.Context, b *bench) error {
	const fixedDim, fixedRows = 128, 100_000
	byRows := sweep{title: "128 dimensions", unit: "rows", times: map[string][]time.Duration{}}
	byDim := sweep{title: abbreviated(float64(b.scaled(fixedRows))) + " rows", unit: "dimensions", times: map[string][]time.Duration{}}
	b.heading("Cosine top 10 by size", append([]string{"Data"}, exactEngines...)...)
	for _, rows := range []int{1000, 10_000, 100_000, 1_000_000, 4_000_000} {
		if err := b.measure(ctx, &byRows, b.scaled(rows), clustered.draw(b.scaled(rows), fixedDim)); err != nil {
			return err
		}
	}
	for _, dim := range []int{3, 32, 384, 1536, 3072} {
		if err := b.measure(ctx, &byDim, dim, clustered.draw(b.scaled(fixedRows), dim)); err != nil {
			return err
		}
	}
	if b.chartPath == "" {
		return nil
	}
	return os.WriteFile(b.chartPath, chart(byRows, byDim), 0o644)
}

func (b *bench) measure(ctx context.Context, s *sweep, size int, d *dataset) error {
	if err := b.load(ctx, d); err != nil {
		return err
	}
	servers, _, err := b.ask(ctx, cosineTopTen, d)
	if err != nil {
		return err
	}
	libraries, err := b.timePeers(ctx, d, "faiss", "duckdb")
	if err != nil {
		return err
	}
	times, cells := make([]time.Duration, len(exactEngines)), make([]string, len(exactEngines))
	copy(times, servers)
	copy(times[2:], libraries)
	for i, name := range exactEngines {
		if times[i] > 0 {
			cells[i], s.times[name] = milliseconds(times[i]), append(s.times[name], times[i])
		}
	}
	s.sizes = append(s.sizes, size)
	b.row(append([]string{d.String()}, cells...)...)
	return nil
}
