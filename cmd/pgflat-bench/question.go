package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// timedQueries is how many of the queries pgflat is timed on.
	timedQueries = 20
	// checkedQueries is how many have their answers checked. It is also how many a peer is timed on,
	// whose scan takes the same time for any, in at most peerRounds.
	checkedQueries, peerRounds = 3, 2

	// literal stands for the query vector in a statement that is sent as text, and not prepared.
	literal = "'?'"
)

// A question is a search whose first column is ids, with what a brute force needs to answer it.
type question struct {
	name, sql string // in terms of $1 or literal
	distance  *distance
	k, offset int               // k is 0 for all rows, in any order
	radius    float64           // 0 for none
	keeps     func(id int) bool // nil for all
}

var cosineTopTen = topTen("cosine", "SELECT id FROM items ORDER BY embedding <=> $1 LIMIT 10")

// A distance is computed in plain float64 arithmetic.
type distance func(a, b []float32) float64

var (
	cosine          distance = func(a, b []float32) float64 { return 1 - dot(a, b)/math.Sqrt(dot(a, a)*dot(b, b)) }
	negativeProduct distance = func(a, b []float32) float64 { return -dot(a, b) }

	squaredL2 = summed(func(d float64) float64 { return d * d })
	l1        = summed(math.Abs)
)

func summed(term func(difference float64) float64) distance {
	return func(a, b []float32) (sum float64) {
		for i, x := range a {
			sum += term(float64(x) - float64(b[i]))
		}
		return sum
	}
}

// timing is the mean time of a query, and the time to read the column. The speed of memory drifts on
// a shared host, so they are measured in turns.
type timing struct{ query, read time.Duration }

// ask returns each engine's time for a query of d, which it has loaded, and the time to read the
// column as measured beside pgflat.
func (b *bench) ask(ctx context.Context, q question, d *dataset) (times []time.Duration, read time.Duration, err error) {
	for _, e := range b.engines {
		t, err := e.ask(ctx, q, d, b.rounds)
		if err != nil {
			return nil, 0, fmt.Errorf("%s, %s on %s: %w", e.name, q.name, d, err)
		}
		times, read = append(times, t.query), cmp.Or(read, t.read)
	}
	return times, read, nil
}

// ask takes the best of some rounds for each query. A round goes through all of the queries, so that
// none finds its own rows in the cache.
func (e *engine) ask(ctx context.Context, q question, d *dataset, rounds int) (timing, error) {
	best, read := slices.Repeat([]time.Duration{math.MaxInt64}, timedQueries), time.Duration(math.MaxInt64)
	if e.peer {
		best, rounds = best[:checkedQueries], min(rounds, peerRounds)
	}
	for round := range max(1, rounds) {
		if !e.peer {
			read = min(read, readTime(d.column()))
		}
		for i := range best {
			ids, elapsed, err := e.search(ctx, q.sql, d.query(i))
			if best[i] = min(best[i], elapsed); err == nil && round == 0 && i < checkedQueries {
				err = q.check(d, i, ids)
			}
			if err != nil {
				return timing{}, err
			}
		}
	}
	return timing{mean(best), read}, nil
}

func mean(times []time.Duration) (total time.Duration) {
	for _, t := range times {
		total += t
	}
	return total / time.Duration(len(times))
}

// search runs a statement for a vector, if it takes one, and times it from sending to the last row.
func (e *engine) search(ctx context.Context, sql string, vector []float32) (ids []int, elapsed time.Duration, err error) {
	var results []*pgconn.Result
	if !strings.Contains(sql, "$1") {
		sql = strings.ReplaceAll(sql, literal, "'"+vectorText(vector)+"'")
		start := time.Now()
		results, err = e.PgConn().Exec(ctx, sql).ReadAll()
		elapsed = time.Since(start)
	} else if statement, failure := e.Prepare(ctx, sql, sql); failure != nil {
		return nil, 0, failure
	} else {
		params, start := [][]byte{appendVector(nil, vector)}, time.Now()
		result := e.PgConn().ExecPrepared(ctx, statement.Name, params, []int16{1}, nil).Read()
		results, elapsed, err = append(results, result), time.Since(start), result.Err
	}
	for _, result := range results {
		for _, row := range result.Rows {
			id, failure := strconv.Atoi(string(row[0]))
			ids, err = append(ids, id), cmp.Or(err, failure)
		}
	}
	return ids, elapsed, err
}

func vectorText(v []float32) string { return strings.ReplaceAll(fmt.Sprint(v), " ", ",") }

// bruteForce returns the distances of the right answer to a query, in ascending order.
func (q question) bruteForce(d *dataset, query int) (truth []float64) {
	for id, distance := range d.distances(q.distance, query) {
		if !math.IsNaN(distance) && (q.keeps == nil || q.keeps(id)) && (q.radius == 0 || distance < q.radius) {
			truth = append(truth, distance)
		}
	}
	slices.Sort(truth)
	if truth = truth[min(q.offset, len(truth)):]; q.k > 0 {
		truth = truth[:min(q.k, len(truth))]
	}
	return truth
}

// check compares distances and not ids, since rows that are equal to float32 precision may swap.
func (q question) check(d *dataset, query int, ids []int) error {
	truth, distances := q.bruteForce(d, query), d.distances(q.distance, query)
	if len(ids) != len(truth) {
		return fmt.Errorf("got %d rows, want %d", len(ids), len(truth))
	}
	if q.k == 0 {
		slices.SortFunc(ids, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	}
	seen := map[int]bool{}
	for place, id := range ids {
		got, want := distances[id], truth[place]
		if right := math.Abs(got-want) <= 1e-6*max(1, math.Abs(want)); !right || seen[id] || q.keeps != nil && !q.keeps(id) {
			return fmt.Errorf("place %d has row %d at %g, want a new row at %g", place+1, id, got, want)
		}
		seen[id] = true
	}
	return nil
}
