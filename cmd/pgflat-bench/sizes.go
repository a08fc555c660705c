package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/pgflat/pgflat/cmd/internal/chart"
)

// exactEngines are in the order of the columns.
var exactEngines = []string{"pgflat", "pgvector", "FAISS flat", "DuckDB"}

// sizesSuite times every exact engine on few and many rows, and on short and long vectors.
func sizesSuite(ctx context.Context, b *bench) error {
	const fixedDim, fixedRows = 128, 100_000
	byRows := chart.Panel{Title: "128 dimensions", Unit: "rows", Lines: map[string][]float64{}}
	byDim := chart.Panel{Title: chart.Abbreviated(float64(b.scaled(fixedRows))) + " rows", Unit: "dimensions", Lines: map[string][]float64{}}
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
	times := slices.AppendSeq(slices.Collect(maps.Values(byRows.Lines)), maps.Values(byDim.Lines))
	byRows.Y = chart.LogAxis(" ms", slices.Concat(times...)...)
	byDim.Y = byRows.Y
	drawing := chart.Chart{Title: "Time for an exact cosine top 10; lower is better", Series: exactEngines, Panels: []chart.Panel{byRows, byDim}}
	return os.WriteFile(b.chartPath, drawing.SVG(), 0o644)
}

func (b *bench) measure(ctx context.Context, panel *chart.Panel, size int, d *dataset) error {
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
			cells[i], panel.Lines[name] = milliseconds(times[i]), append(panel.Lines[name], inMilliseconds(times[i]))
		}
	}
	panel.X = append(panel.X, float64(size))
	b.row(append([]string{d.String()}, cells...)...)
	return nil
}
