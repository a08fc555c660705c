// Package testdb lets one test run on pgflat or on PostgreSQL.
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

// On returns the URL of an empty database that lasts until the test ends. It is on the server at
// serverURL or, if that is empty, on a pgflat in this process.
func On(t *testing.T, serverURL string) string {
	t.Helper()
	if serverURL == "" {
		return pgflattest.Database(t)
	}
	ctx, name := context.WithoutCancel(t.Context()), "test_"+strings.ToLower(rand.Text())
	admin, err := pgconn.Connect(ctx, serverURL)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, admin.Close(ctx)) })
	require.NoError(t, admin.Exec(ctx, "CREATE DATABASE "+name).Close())
	t.Cleanup(func() { require.NoError(t, admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)").Close()) })
	return Sibling(t, serverURL, name)
}

// Sibling returns the URL of another database on the same server.
func Sibling(t *testing.T, address, name string) string {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	parsed.Path = name
	return parsed.String()
}
