package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"
)

// checkedQueries is how many of the queries have their answers checked. It is also how many a
// peer is timed on, whose scan takes the same time for any.
const checkedQueries = 3

// A question is a top-k search of items, with what a brute force needs to answer it.
type question struct {
	name     string
	order    string // in terms of embedding and $1
	distance func(a, b []float32) float64
	k        int
	oneIn    int // keeps the rows whose id is a multiple of this
}

var cosineTopTen = question{"cosine", "embedding <=> $1", cosineDistance, 10, 1}

func cosineDistance(a, b []float32) float64 { return 1 - dot(a, b)/math.Sqrt(dot(a, a)*dot(b, b)) }

func negativeProduct(a, b []float32) float64 { return -dot(a, b) }

func summed(term func(difference float64) float64) func(a, b []float32) float64 {
	return func(a, b []float32) (sum float64) {
		for i, x := range a {
			sum += term(float64(x) - float64(b[i]))
		}
		return sum
	}
}

func (q question) sql() string {
	where := ""
	if q.oneIn > 1 {
		where = fmt.Sprintf("WHERE id %% %d = 0", q.oneIn)
	}
	return fmt.Sprintf("SELECT id FROM items %s ORDER BY %s LIMIT %d", where, q.order, q.k)
}

// timing is the mean time of a query, and the time to read the column. The speed of memory drifts on
// a shared host, so they are measured in turns.
type timing struct{ query, read time.Duration }

// ask returns each engine's time for a query of d, which items holds, and the time to read the
// column as measured beside pgflat.
func (b *bench) ask(ctx context.Context, q question, d *dataset) (times []time.Duration, read time.Duration, err error) {
	var truths [][]float64
	for i := range checkedQueries {
		truths = append(truths, q.bruteForce(d, d.query(i)))
	}
	for _, e := range b.engines {
		t, err := e.ask(ctx, q, d, truths, b.rounds)
		if err != nil {
			return nil, 0, fmt.Errorf("%s, %s on %s: %w", e.name, q.name, d, err)
		}
		times, read = append(times, t.query), cmp.Or(read, t.read)
	}
	return times, read, nil
}

// ask takes the best of some rounds for each query. A round goes through all of the queries, so that
// none finds its own rows in the cache.
func (e *engine) ask(ctx context.Context, q question, d *dataset, truths [][]float64, rounds int) (timing, error) {
	statement, err := e.Prepare(ctx, "", q.sql())
	if err != nil {
		return timing{}, err
	}
	best := slices.Repeat([]time.Duration{math.MaxInt64}, queryCount)
	if e.peer {
		best = best[:checkedQueries]
	}
	inBinary, read := []int16{1}, time.Duration(math.MaxInt64)
	for range max(1, rounds) {
		read = min(read, readTime(d.column()))
		for i := range best {
			params := [][]byte{appendVector(nil, d.query(i))}
			start := time.Now()
			result := e.PgConn().ExecPrepared(ctx, statement.Name, params, inBinary, inBinary).Read()
			best[i] = min(best[i], time.Since(start))
			if result.Err == nil && i < len(truths) {
				result.Err = q.check(d, d.query(i), result.Rows, truths[i])
			}
			if result.Err != nil {
				return timing{}, result.Err
			}
		}
	}
	var total time.Duration
	for _, t := range best {
		total += t
	}
	return timing{total / time.Duration(len(best)), read}, nil
}

// bruteForce returns the k smallest distances, in plain float64 arithmetic.
func (q question) bruteForce(d *dataset, query []float32) []float64 {
	distances := make([]float64, (d.rows+q.oneIn-1)/q.oneIn)
	inParallel(len(distances), func(from, to int) {
		for i := from; i < to; i++ {
			distances[i] = q.distance(d.row(i*q.oneIn), query)
		}
	})
	distances = slices.DeleteFunc(distances, math.IsNaN)
	slices.Sort(distances)
	return slices.Clone(distances[:min(q.k, len(distances))])
}

// check compares distances and not ids, since rows that are equal to float32 precision may swap.
func (q question) check(d *dataset, query []float32, rows [][][]byte, truth []float64) error {
	if len(rows) != len(truth) {
		return fmt.Errorf("got %d rows, want %d", len(rows), len(truth))
	}
	seen := map[int]bool{}
	for place, row := range rows {
		id := int(binary.BigEndian.Uint64(row[0]))
		got, want := q.distance(d.row(id), query), truth[place]
		if right := math.Abs(got-want) <= 1e-6*max(1, math.Abs(want)); !right || seen[id] || id%q.oneIn != 0 {
			return fmt.Errorf("place %d has row %d at %g, want a new row at %g", place+1, id, got, want)
		}
		seen[id] = true
	}
	return nil
}
