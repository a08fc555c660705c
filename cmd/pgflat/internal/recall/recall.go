// Package recall measures what a pgvector index misses, against exact answers from an embedded pgflat.
//
// Invariants:
//   - The database is only read, in one snapshot, so both sides search the same rows.
//   - The truth is what the index's own query would return from a scan of every row.
//   - A row as near as the last true neighbour is as good as that one.
//   - A query that was sampled from the table is not its own neighbour, on either side.
package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/lists"
)

// Options say what to measure.
type Options struct {
	Table, Column, Index string // as in SQL, though Column needs no quotes; Index may be empty if the column has only one
	Where                string // an SQL condition
	K                    int
	// The queries are the vectors in a file or, without one, a sample of the rows.
	Queries *datafile.File
	Sample  int
	Seed    int64
	// Values are those of hnsw.ef_search or ivfflat.probes. By default they are the session's and a usual range.
	Values []int
	// Progress is told the share of the work that is done.
	Progress func(float64)
}

// A query has the type of the indexed expression.
type query struct {
	vector string
	self   string // the row that it was sampled from
	// wanted is the number of true neighbours, and limit the greatest distance that counts as one.
	wanted int
	limit  float64
}

// An audit is one run.
type audit struct {
	Options
	conn    *pgx.Conn
	index   index
	truth   *truth
	queries []query
	report  Report
}

// Measure runs the queries through the index.
func Measure(ctx context.Context, conn *pgx.Conn, o Options) (*Report, error) {
	if o.K < 1 || o.Sample < 1 || slices.ContainsFunc(o.Values, func(v int) bool { return v < 1 }) {
		return nil, errors.New("-k, --sample and --values take positive numbers")
	}
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(context.WithoutCancel(ctx)) }()
	a := &audit{Options: o, conn: conn}
	if a.index, err = findIndex(ctx, conn, o); err != nil {
		return nil, err
	}
	if a.truth, err = startTruth(ctx, a.index.operator); err != nil {
		return nil, err
	}
	defer a.truth.close(ctx)
	a.report = Report{
		Table: a.index.table, Column: o.Column, Where: o.Where, Index: a.index.name, Definition: a.index.definition,
		Parameter: a.index.parameter(), K: o.K, Sampled: o.Queries == nil,
	}
	for _, step := range []func(context.Context) error{a.copyRows, a.chooseQueries, a.answerExactly, a.sweep} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &a.report, nil
}

// fetched is how many rows a query asks for: one more than K if it may find itself.
func (a *audit) fetched() int {
	if a.report.Sampled {
		return a.K + 1
	}
	return a.K
}

func (a *audit) sweep(ctx context.Context) error {
	current, values, err := a.index.settings(ctx, a.conn)
	if err != nil {
		return err
	}
	if a.Values != nil {
		values = a.Values
	}
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	for i, value := range values {
		if _, err := a.conn.Exec(ctx, "SELECT set_config($1, $2, true)", a.index.parameter(), strconv.Itoa(value)); err != nil {
			return err
		}
		result := Result{Value: value, Current: value == current}
		if result.PlannerUsesIndex, err = a.forceIndex(ctx); err != nil {
			return err
		}
		if i == 0 { // so that the first setting does not pay for a cold cache
			if _, _, err := a.searchAll(ctx); err != nil {
				return err
			}
		}
		if err := a.score(ctx, &result); err != nil {
			return err
		}
		a.report.Results = append(a.report.Results, result)
		a.Progress(float64(i+2) / float64(len(values)+1))
	}
	return nil
}

func (a *audit) searchAll(ctx context.Context) (answers [][]string, times []time.Duration, err error) {
	sql := a.index.search(a.fetched())
	for _, q := range a.queries {
		start := time.Now()
		// Each query is planned for its own vector, as EXPLAIN's was.
		result := a.conn.PgConn().ExecParams(ctx, sql, [][]byte{[]byte(q.vector)}, nil, nil, nil).Read()
		if times = append(times, time.Since(start)); result.Err != nil {
			return nil, nil, result.Err
		}
		answers = append(answers, lists.Map(result.Rows, func(row [][]byte) string { return string(row[0]) }))
	}
	return answers, times, nil
}

func (a *audit) score(ctx context.Context, result *Result) error {
	answers, times, err := a.searchAll(ctx)
	if err != nil {
		return err
	}
	result.Latency, result.WorstRecall = latencyOf(times), 1
	found, wanted := 0, 0
	for i, q := range a.queries {
		// The query's own row takes a place that a neighbour would otherwise have had, so it is no shortfall.
		if len(answers[i]) < q.wanted {
			result.Short++
		}
		others := slices.DeleteFunc(answers[i], func(row string) bool { return row == q.self })
		hits, err := a.truth.countWithin(ctx, q, others[:min(len(others), a.K)])
		if err != nil {
			return fmt.Errorf("the embedded pgflat: %w", err)
		}
		found, wanted = found+hits, wanted+q.wanted
		result.WorstRecall = min(result.WorstRecall, float64(hits)/float64(q.wanted))
	}
	result.Recall = float64(found) / float64(wanted)
	return nil
}
