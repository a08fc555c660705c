package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pgflat/pgflat/internal/raw"
)

//go:embed peers.py
var peersScript string

// timePeers returns the time for a query in each of the named libraries, or nothing without --python.
func (b *bench) timePeers(ctx context.Context, d *dataset, names ...string) (times []time.Duration, err error) {
	if b.python == "" {
		return nil, nil
	}
	args := strings.Fields(fmt.Sprint(d.rows, queryCount, d.dim, peerRounds+1))
	cmd := exec.CommandContext(ctx, b.python, slices.Concat([]string{"-c", peersScript}, args, names)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(raw.Bytes(d.values)), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.python, err)
	}
	for line := range strings.FieldsSeq(string(out)) {
		seconds, err := strconv.ParseFloat(line, 64)
		if err != nil {
			return nil, err
		}
		times = append(times, time.Duration(seconds*float64(time.Second)))
	}
	return times, nil
}

// hnswSuite sets exact search beside pgvector's approximate index, on real vectors if there are any.
func hnswSuite(ctx context.Context, b *bench) (err error) {
	d := clustered.draw(b.scaled(250_000), 384)
	if b.npyPath != "" {
		if d, err = readNPY(b.npyPath); err != nil {
			return err
		}
	}
	if err := b.load(ctx, d); err != nil {
		return err
	}
	b.heading("Cosine top 10 of "+d.String()+", with an HNSW index", "Engine", "Build", "Query", "Recall")
	for _, e := range b.engines {
		start := time.Now()
		if e.peer {
			if _, err := e.Exec(ctx, "SET maintenance_work_mem = '2GB'; CREATE INDEX ON items USING hnsw (embedding vector_cosine_ops)"); err != nil {
				return err
			}
		}
		build := time.Since(start)
		each, recall, err := e.recall(ctx, d, b.rounds)
		if err != nil {
			return err
		}
		b.row(e.name, fmt.Sprintf("%.0f s", build.Seconds()), milliseconds(each), fmt.Sprintf("%.0f%%", 100*recall))
	}
	return nil
}

// recall returns the time of a query, and the share of the true top 10 that it finds.
func (e *engine) recall(ctx context.Context, d *dataset, rounds int) (each time.Duration, share float64, err error) {
	answers := make([][]int, queryCount)
	elapsed, err := bestOf(rounds, func() (err error) {
		for i := 0; i < queryCount && err == nil; i++ {
			answers[i], _, err = e.search(ctx, cosineTopTen.sql, d.query(i))
		}
		return err
	})
	found, wanted := 0, 0
	for i, ids := range answers[:timedQueries] {
		truth, distances := cosineTopTen.bruteForce(d, i), d.distances(&cosine, i)
		wanted += len(truth)
		found += len(slices.DeleteFunc(ids, func(id int) bool { return len(truth) == 0 || !(distances[id] <= truth[len(truth)-1]+1e-6) }))
	}
	return elapsed / queryCount, float64(found) / float64(wanted), err
}
