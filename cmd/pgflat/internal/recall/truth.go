package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/cmd/internal/load"
	"github.com/pgflat/pgflat/wire/embedded"
)

// tolerance is how far apart two distances may be and still tie: pgvector adds in float32, so it cannot
// tell them apart.
const tolerance = 1e-6

// A truth is an embedded pgflat. Its table items has the rows that a search may return.
type truth struct {
	*pgx.Conn
	server   *embedded.Server
	operator string
}

func startTruth(ctx context.Context, operator string) (*truth, error) {
	server, err := embedded.Start()
	if err != nil {
		return nil, err
	}
	conn, err := pgx.Connect(ctx, server.URL)
	if err != nil {
		server.Close()
		return nil, err
	}
	return &truth{conn, server, operator}, nil
}

func (t *truth) close(ctx context.Context) {
	_ = t.Close(context.WithoutCancel(ctx))
	t.server.Close()
}

// copyRows leaves out what no index holds: NULL, and under the cosine a vector of zeros.
func (a *audit) copyRows(ctx context.Context) error {
	x := a.index
	selection := fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s", rowID, x.key, x.table, x.condition)
	// Unlike COPY, this takes only one statement, so the condition cannot end the read-only transaction.
	if _, err := a.conn.PgConn().Prepare(ctx, "", selection, nil); err != nil {
		return fmt.Errorf("--where: %w", err)
	}
	keyType := x.keyType
	if keyType == "bit" {
		keyType = "varbit" // of any length
	}
	if _, err := a.truth.Exec(ctx, "CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE items (id text, v "+keyType+")"); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	read := make(chan error, 1)
	go func() {
		_, err := a.conn.PgConn().CopyTo(ctx, writer, "COPY ("+selection+") TO STDOUT (FORMAT binary)")
		writer.CloseWithError(err)
		read <- err
	}()
	copied, err := a.truth.PgConn().CopyFrom(ctx, reader, "COPY items FROM STDIN (FORMAT binary)")
	reader.CloseWithError(err)
	if err = cmp.Or(<-read, err); err != nil {
		return err
	}
	unusable := "v IS NULL"
	if x.operator == "<=>" {
		unusable += " OR v <=> v = 'NaN'"
	}
	deleted, err := a.truth.Exec(ctx, "DELETE FROM items WHERE "+unusable)
	if err != nil {
		return err
	}
	a.report.Rows, a.report.UnindexedRows = copied.RowsAffected()-deleted.RowsAffected(), deleted.RowsAffected()
	if a.report.Rows == 0 {
		return fmt.Errorf("no row of %s has a vector to find", a.report.subject())
	}
	_, err = a.truth.Exec(ctx, "CREATE INDEX ON items (id)")
	return err
}

func (a *audit) chooseQueries(ctx context.Context) (err error) {
	if a.Queries != nil {
		return a.readQueries(ctx)
	}
	rows, _ := a.truth.Query(ctx, `SELECT id, v::text FROM items JOIN (SELECT id FROM items ORDER BY md5($1 || id) LIMIT $2) chosen USING (id)`,
		strconv.FormatInt(a.Seed, 10), a.Sample)
	a.queries, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (q query, err error) {
		err = row.Scan(&q.self, &q.vector)
		return q, err
	})
	return err
}

// readQueries imports the file, and has their server turn each vector into a key of the index.
func (a *audit) readQueries(ctx context.Context) error {
	if _, err := load.Run(ctx, a.truth.Conn, a.Queries, load.Options{Table: "queries"}); err != nil {
		return fmt.Errorf("--queries: %w", err)
	}
	x := a.index
	rows, _ := a.truth.Query(ctx, `SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = 'queries'::regclass AND attnum > 0
		AND (atttypid IN ('vector'::regtype, 'jsonb'::regtype) OR quote_ident(attname) = $1)
		ORDER BY rank() OVER (ORDER BY quote_ident(attname) = $1 DESC, atttypid = 'vector'::regtype DESC) FETCH FIRST ROW WITH TIES`, x.column)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(columns) != 1 {
		return cmp.Or(err, fmt.Errorf("--queries: the file must have one column of vectors, or one named %s", x.column))
	}
	var keys []string
	rows, _ = a.truth.Query(ctx, "SELECT "+columns[0]+"::text FROM queries")
	vectors, err := pgx.CollectRows(rows, pgx.RowTo[*string])
	if err == nil {
		err = a.conn.QueryRow(ctx, fmt.Sprintf(
			"SELECT array_agg(k::text) FROM unnest($1::text[]) given (q), LATERAL (SELECT %s FROM (SELECT q::%s AS %s) %s) converted (k) WHERE k IS NOT NULL",
			x.key, x.columnType, x.column, x.bareTable), vectors).Scan(&keys)
	}
	if err != nil {
		return fmt.Errorf("--queries: %w", err)
	}
	for _, key := range keys {
		a.queries = append(a.queries, query{vector: key})
	}
	a.report.UnusableQueries = len(vectors) - len(keys)
	return nil
}

// answerExactly finds each query's last true neighbour, and drops the queries that have none.
func (a *audit) answerExactly(ctx context.Context) error {
	type neighbour struct {
		ID       string
		Distance float64
	}
	sql := fmt.Sprintf("SELECT id, v %s $1 FROM items ORDER BY 2 LIMIT %d", a.truth.operator, a.fetched())
	var times []time.Duration
	for i := range a.queries {
		q, start := &a.queries[i], time.Now()
		rows, _ := a.truth.Query(ctx, sql, q.vector)
		nearest, err := pgx.CollectRows(rows, pgx.RowToStructByPos[neighbour])
		if err != nil {
			return err
		}
		times = append(times, time.Since(start))
		nearest = slices.DeleteFunc(nearest, func(n neighbour) bool { return n.ID == q.self || math.IsNaN(n.Distance) })
		if q.wanted = min(len(nearest), a.K); q.wanted > 0 {
			q.limit = a.truth.widened(nearest[q.wanted-1].Distance)
		}
	}
	a.queries = slices.DeleteFunc(a.queries, func(q query) bool { return q.wanted == 0 })
	if len(a.queries) == 0 {
		return errors.New("no query has a neighbour: each is NULL, or zero under the cosine, or the only row")
	}
	a.report.Queries, a.report.Exact = len(a.queries), latencyOf(times)
	a.report.UnusableQueries += len(times) - len(a.queries)
	return nil
}

// widened returns the greatest distance that ties with d.
func (t *truth) widened(d float64) float64 {
	if t.operator == "<=>" { // it is rounded as a similarity, near 1
		return d + tolerance
	}
	return d + tolerance*math.Abs(d)
}

// countWithin returns how many of the rows are as near as a true neighbour.
func (t *truth) countWithin(ctx context.Context, q query, ids []string) (n int, err error) {
	err = t.QueryRow(ctx, "SELECT count(*) FILTER (WHERE v "+t.operator+" $1 <= $2) FROM items WHERE id = ANY ($3)", q.vector, q.limit, ids).Scan(&n)
	return n, err
}
