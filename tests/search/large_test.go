package search_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/vectortest"
	"github.com/pgflat/pgflat/pgflattest"
)

func connect(t *testing.T, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Only a large table has its filters tested on several cores, and its passes shared between connections.
func TestConnectionsSearchALargeTableAtOnce(t *testing.T) {
	const rows, clients, turns = 120_000, 12, 6
	url := pgflattest.Database(t)
	tb := &table{Rand: rand.New(rand.NewPCG(*seed, 0)), form: plainForm, t: t, conn: connect(t, url)}
	tb.all = vectortest.Shapes[1].Draw(tb.Rand, rows, dim)
	tb.vectors = tb.all
	tb.create()
	tb.insert(rows)
	// Rows that no search returns come and go, so that the clients see different snapshots.
	const churn = "DELETE FROM items WHERE id < 0; INSERT INTO items (id) VALUES (-1)"

	var group sync.WaitGroup
	start := make(chan struct{})
	for i := range clients {
		s := tb.spelling()
		s.filter, s.order, s.limit = filters[i%len(filters)], " NULLS LAST", "LIMIT 10"
		args, conn := []any{tb.query(), 1}, connect(t, url)
		want, sql := tb.rows(s.write(shapes[0], true, nil), args...), s.write(shapes[0], false, nil)
		group.Go(func() {
			<-start
			for range turns {
				found, _ := conn.Query(t.Context(), sql, args...)
				got, err := pgx.CollectRows(found, pgx.RowTo[string])
				assert.NoError(t, err)
				assert.Equal(t, want, got, sql)
			}
		})
	}
	close(start)
	for range turns {
		tb.exec(churn)
	}
	group.Wait()
}

func TestOuterRowsShareAPass(t *testing.T) {
	tb := &table{Rand: rand.New(rand.NewPCG(*seed, 0)), form: plainForm, t: t, conn: connect(t, pgflattest.Database(t))}
	tb.all = vectortest.Shapes[0].Draw(tb.Rand, 2000, dim)
	tb.vectors = tb.all
	tb.create()
	tb.insert(2000)
	for _, sql := range []string{
		"SELECT id FROM queries, LATERAL (SELECT id FROM items ORDER BY v <=> u LIMIT 3) s",
		"SELECT (SELECT id FROM items ORDER BY v <=> u LIMIT 1) FROM queries",
		"SELECT s.id FROM items q, LATERAL (SELECT id FROM items ORDER BY v <=> q.v LIMIT 3) s WHERE q.id IN (SELECT n FROM queries)",
		"SELECT id FROM queries JOIN items ON v <=> u < 0.1",
	} {
		lines := tb.rows("EXPLAIN ANALYZE " + sql)
		require.Contains(t, strings.Join(lines, "\n"), "Queries in Pass: 11", sql)
	}
}
