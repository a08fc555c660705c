package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const busyClients = 90

// apartLikePeer is apart for a pgflat that syncs unless the peer does not, and asks for a password if the peer's URL has one.
func (b *bench) apartLikePeer(ctx context.Context) (*bench, setup, error) {
	o := setup{Folder: b.scratch, Trust: true}
	for _, peer := range b.engines[1:] {
		syncs, err := peer.syncs(ctx)
		if err != nil {
			return nil, o, err
		}
		if o.Trust = peer.Config().Password == ""; !syncs {
			o.Folder = ""
		}
	}
	separate, _, err := b.apart(ctx, o)
	return separate, o, err
}

// connectionsSuite measures many busy connections, and the cost of a new one.
func connectionsSuite(ctx context.Context, inProcess *bench) error {
	b, o, err := inProcess.apartLikePeer(ctx)
	if err != nil {
		return err
	}
	defer b.close()

	d := clustered.draw(max(b.scaled(20_000), 10), crowdDim)
	b.heading(fmt.Sprintf("%d busy connections, %s (commits synced: %t, password: %t)", busyClients, d, o.Folder != "", !o.Trust),
		"Measure", "pgflat", "pgvector", "× pgvector")
	return errors.Join(
		b.compareCrowds(ctx, d, "reads and writes", readsAndWrites),
		b.compareCrowds(ctx, d, "with searches", slices.Concat(readsAndWrites, searches)),
		b.compareVisits(ctx))
}

func (b *bench) compareCrowds(ctx context.Context, d *dataset, name string, mix []action) error {
	length := time.Duration(b.scaled(10_000)) * time.Millisecond
	rates, rateCells := make([]float64, len(b.engines)), []string{name + ", a second", "", "", ""}
	var medians, tails []time.Duration
	for i, e := range b.engines {
		all, err := e.gather(ctx, d, busyClients)
		if err != nil {
			return err
		}
		var times latencies
		if _, _, err = all.work(ctx, mix, length/5); err == nil { // prepares the statements
			times, rates[i], err = all.work(ctx, mix, length)
		}
		if err := errors.Join(err, all.disperse(ctx)); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		rateCells[1+i] = fmt.Sprintf("%.0f", rates[i])
		medians, tails = append(medians, times.percentile(50)), append(tails, times.percentile(99))
	}
	if len(rates) > 1 {
		rateCells[3] = fmt.Sprintf("%.1f×", rates[0]/rates[1])
	}
	b.row(rateCells...)
	b.timesRow(name+", median", medians)
	b.timesRow(name+", p99", tails)
	return nil
}

func (b *bench) compareVisits(ctx context.Context) error {
	return b.timeEach("connect, query, disconnect", func(e *engine) (_ time.Duration, err error) {
		config := e.Config().Config
		config.TLSConfig, config.Fallbacks = nil, nil
		times := make(latencies, b.scaled(1000))
		for i := 0; i < len(times) && err == nil; i++ {
			times[i], err = bestOf(1, func() error { return visit(ctx, &config) })
		}
		slices.Sort(times)
		return times.percentile(50), err
	})
}

func visit(ctx context.Context, config *pgconn.Config) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	result := conn.ExecParams(ctx, "SELECT body FROM docs WHERE id = $1", [][]byte{[]byte("1")}, nil, nil, nil).Read()
	if result.Err == nil && len(result.Rows) != 1 {
		result.Err = errors.New("a lookup missed its row")
	}
	return errors.Join(result.Err, conn.Close(ctx))
}
