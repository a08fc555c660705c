// Package catalog_test checks what the golden files cannot: the system relations as a whole, and
// between sessions.
package catalog_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

func connect(t testing.TB, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url+"&default_query_exec_mode=simple_protocol")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

func run(t testing.TB, conn *pgx.Conn, sql string) {
	_, err := conn.Exec(t.Context(), sql)
	require.NoError(t, err, sql)
}

func texts(t testing.TB, conn *pgx.Conn, sql string, args ...any) []string {
	rows, _ := conn.Query(t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err, sql)
	return values
}

const schema = `CREATE TABLE t%[1]d (id serial PRIMARY KEY, n int CHECK (n > 0), parent int REFERENCES t%[1]d, v vector(2));
	CREATE VIEW v%[1]d AS SELECT id FROM t%[1]d; INSERT INTO t%[1]d (n) VALUES (1)`

func TestEveryRelationCanBeReadWhileTheSchemaChanges(t *testing.T) {
	url := pgflattest.Database(t)
	reader, writer := connect(t, url), connect(t, url)
	run(t, writer, "CREATE EXTENSION IF NOT EXISTS vector;"+fmt.Sprintf(schema, 0))
	stop, failure := make(chan struct{}), make(chan error)
	go func() {
		for {
			_, err := writer.Exec(t.Context(), fmt.Sprintf(schema, 1))
			if err == nil {
				_, err = writer.Exec(t.Context(), "DROP TABLE t1 CASCADE")
			}
			select {
			case <-stop:
				failure <- err
				return
			case <-time.After(time.Millisecond):
			}
		}
	}()
	names := texts(t, reader, "SELECT oid::regclass::text FROM pg_class WHERE oid < 16384")
	require.Greater(t, len(names), 150)
	for _, name := range names {
		result := reader.PgConn().ExecParams(t.Context(), "TABLE "+name, nil, nil, nil, []int16{1}).Read()
		assert.NoError(t, result.Err, name)
	}
	close(stop)
	require.NoError(t, <-failure)
}

func TestWaitingSessionsAreSeenAndSignalled(t *testing.T) {
	for function, code := range map[string]string{"pg_cancel_backend": "57014", "pg_terminate_backend": "57P01"} {
		url := pgflattest.Database(t)
		holder, waiter := connect(t, url), connect(t, url)
		run(t, holder, "CREATE TABLE t AS SELECT 1 AS n")
		run(t, holder, "BEGIN; UPDATE t SET n = 2")
		outcome := make(chan error)
		go func() {
			_, err := waiter.Exec(t.Context(), "DELETE FROM t")
			outcome <- err
		}()
		const waiting = `SELECT concat_ws('|', state, query, wait_event_type, locktype) FROM pg_stat_activity JOIN pg_locks USING (pid)
			WHERE NOT granted AND datname = current_database()`
		for len(texts(t, holder, waiting)) == 0 {
			time.Sleep(time.Millisecond)
		}
		assert.Equal(t, []string{"active|DELETE FROM t|Lock|transactionid"}, texts(t, holder, waiting))
		assert.Equal(t, []string{"true"}, texts(t, holder, "SELECT "+function+"(pid)::text FROM pg_locks WHERE NOT granted"))
		assert.ErrorContains(t, <-outcome, code)
	}
}

func TestListingSequencesSurvivesADrop(t *testing.T) {
	url := pgflattest.Database(t)
	reader, writer := connect(t, url), connect(t, url)
	run(t, writer, "CREATE SEQUENCE s")
	run(t, writer, "BEGIN; DROP SEQUENCE s")
	failure := make(chan error)
	go func() {
		_, err := reader.Exec(t.Context(), "TABLE pg_sequences")
		failure <- err
	}()
	for len(texts(t, writer, "SELECT mode FROM pg_locks WHERE NOT granted")) == 0 {
		time.Sleep(time.Millisecond)
	}
	run(t, writer, "COMMIT")
	require.NoError(t, <-failure)
}
