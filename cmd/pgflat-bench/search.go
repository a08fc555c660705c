package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/simd"
)

// searchSuite times the textbook query on data of every kind.
func searchSuite(ctx context.Context, b *bench) error {
	b.heading("Cosine top 10", "Data", "Read column", "pgflat", "pgvector", "× pgvector", "× read", "Memory")
	for _, table := range []struct {
		mixture
		rows, dim int
	}{
		{clustered, 1000, 384},
		{clustered, b.scaled(2_000_000), 128},
		{clustered, b.scaled(1_000_000), 384},
		{noise, b.scaled(1_000_000), 384},
		{clustered, b.scaled(250_000), 1536},
		{crowded, b.scaled(250_000), 1536},
		{noise, b.scaled(250_000), 1536},
	} {
		if err := b.searchRow(ctx, table.draw(table.rows, table.dim)); err != nil {
			return err
		}
	}
	if b.npyPath == "" {
		return nil
	}
	d, err := readNPY(b.npyPath)
	if err != nil {
		return err
	}
	return b.searchRow(ctx, d)
}

func (b *bench) searchRow(ctx context.Context, d *dataset) error {
	if err := b.engines[0].createItems(ctx, d.dim); err != nil {
		return err
	}
	before := liveHeap()
	if err := b.load(ctx, d); err != nil {
		return err
	}
	memory := float64(liveHeap()-before) / float64(4*len(d.column()))
	times, read, err := b.ask(ctx, cosineTopTen, d)
	if err != nil {
		return err
	}
	b.row(slices.Concat([]string{d.String(), milliseconds(read)}, compared(times),
		[]string{ratio(read, times[0]), fmt.Sprintf("%.2f×", memory)})...)
	return nil
}

func (b *bench) load(ctx context.Context, d *dataset) error {
	for _, e := range b.engines {
		if err := e.loadItems(ctx, d); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	return nil
}

// liveHeap also returns free memory to the system, so that this does not go on while a search is timed.
func liveHeap() int {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// readTime is the least time in which all cores load every value: the limit of any float32 scan.
func readTime(values []float32) time.Duration {
	const piece, rounds = 1 << 20, 3
	best, _ := bestOf(rounds, func() error {
		var next atomic.Int64
		inParallel(len(values), func(int, int) {
			for at := next.Add(piece) - piece; at < int64(len(values)); at = next.Add(piece) - piece {
				simd.Best.Read(values[at:min(at+piece, int64(len(values)))])
			}
		})
		return nil
	})
	return best
}
