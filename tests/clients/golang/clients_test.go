// Package golang_test takes Go's database libraries through a small vector application. With -url it
// runs against another server, which is how the expected values were confirmed on PostgreSQL.
package golang_test

import (
	"database/sql"
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/tests/testdb"
)

var serverURL = flag.String("url", "", "check the server at this URL instead of one in this process")

// database returns the URL of an empty database that lasts until the test ends.
func database(t *testing.T) string {
	t.Helper()
	return testdb.On(t, *serverURL)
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
