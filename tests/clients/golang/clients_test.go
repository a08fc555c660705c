// Package golang_test takes Go's database libraries through a small vector application. With -url it
// runs against another server, which is how the expected values were confirmed on PostgreSQL.
package golang_test

import (
	"crypto/rand"
	"database/sql"
	"flag"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

var serverURL = flag.String("url", "", "check the server at this URL instead of one in this process")

// database returns the URL of an empty database that lasts until the test ends.
func database(t *testing.T) string {
	t.Helper()
	if *serverURL == "" {
		return pgflattest.Database(t)
	}
	admin, name := open(t, "pgx", *serverURL), "clients_"+strings.ToLower(rand.Text())
	run(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { run(t, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	address, err := url.Parse(*serverURL)
	require.NoError(t, err)
	address.Path = name
	return address.String()
}

func open(t *testing.T, driver, address string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func run(t *testing.T, db *sql.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(statement, args...)
	require.NoError(t, err)
}

// text returns the one value that a query yields.
func text(t *testing.T, db *sql.DB, query string, args ...any) (value string) {
	t.Helper()
	require.NoError(t, db.QueryRow(query, args...).Scan(&value))
	return value
}
