// Package pgflattest gives each Go test a database of its own, served from the test's process.
package pgflattest

import (
	"testing"

	"github.com/pgflat/pgflat/wire/embedded"
)

// Database returns the URL of an empty database, on a server of its own that lasts until the test ends.
func Database(t testing.TB) string {
	t.Helper()
	server, err := embedded.Start()
	if err != nil {
		t.Fatalf("pgflattest: starting the server: %v", err)
	}
	t.Cleanup(server.Close)
	return server.URL
}
