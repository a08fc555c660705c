// Package protocol_test drives a server with raw messages and with pgx.
//
// What it expects is what PostgreSQL does. To confirm that, point it at a PostgreSQL 18 with pgvector
// that trusts loopback clients:
//
//	go test ./tests/protocol -url "$PG"
package protocol_test

import (
	"context"
	"errors"
	"flag"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/tests/testdb"
)

var serverURL = flag.String("url", "", "test the server at this URL instead of one in this process")

// database makes the test parallel, and returns the URL of an empty database.
func database(t *testing.T) string {
	t.Parallel()
	return testdb.On(t, *serverURL)
}

func needsOwnServer(t *testing.T) {
	if *serverURL != "" {
		t.Skip("needs a server of its own")
	}
}

func connect(t *testing.T, address string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func run(t *testing.T, conn *pgx.Conn, sql string, args ...any) {
	t.Helper()
	_, err := conn.Exec(context.Background(), sql, args...)
	require.NoError(t, err)
}

func value[T any](t *testing.T, conn *pgx.Conn, sql string, args ...any) (v T) {
	t.Helper()
	require.NoError(t, conn.QueryRow(t.Context(), sql, args...).Scan(&v))
	return v
}

func requireCode(t *testing.T, code string, err error) {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	require.True(t, ok, "want SQLSTATE %s, got %v", code, err)
	require.Equal(t, code, e.Code, e.Message)
}
