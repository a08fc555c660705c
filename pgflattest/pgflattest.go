// Package pgflattest gives each Go test a database of its own, served from the test's process. It is
// the only package of pgflat that is meant for import.
//
//	var schema = pgflattest.FromFiles("migrations/*.up.sql")
//
//	func TestSearch(t *testing.T) {
//		t.Parallel()
//		conn, err := pgx.Connect(t.Context(), schema.Database(t))
//		...
//	}
//
// Any driver for PostgreSQL takes the URLs. Data stays in memory, and the servers listen on loopback
// with a random password.
//
// Invariants:
//   - No two calls return the same database, so tests may run in parallel.
//   - A database ends with its test, and nothing of it is on disk.
package pgflattest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgflat/pgflat/exec"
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

// A Template is a database that is migrated once, when a test first asks for a copy. Its copies share
// a server, and so its roles, which runs until the process ends. Parallel tests may share a Template.
type Template struct {
	original func() (*original, error)
	copies   atomic.Int64
}

// FromFunc returns a Template that migrate fills, given the URL of an empty database.
func FromFunc(migrate func(url string) error) *Template {
	return newTemplate(func(server *embedded.Server) error { return migrate(server.URL) })
}

// FromFiles returns a Template that scripts fill, as they would for "pgflat run --init": SQL as psql
// reads it, such as pg_dump's output. Each pattern is as for [filepath.Glob], and must match.
func FromFiles(patterns ...string) *Template {
	return newTemplate(func(server *embedded.Server) error {
		var paths []string
		for _, pattern := range patterns {
			matches, err := filepath.Glob(pattern)
			if err != nil || matches == nil {
				return fmt.Errorf("no file matches %s", pattern)
			}
			paths = append(paths, matches...)
		}
		return server.RunScripts(context.Background(), os.Stderr, paths...)
	})
}

func newTemplate(migrate func(*embedded.Server) error) *Template {
	return &Template{original: sync.OnceValues(func() (*original, error) { return newOriginal(migrate) })}
}

// Database returns the URL of a new copy of the template, whose size does not affect the time that
// this takes. When the test ends, the copy is dropped and connections to it are closed. If the
// migration has failed, so does every test that calls Database.
func (tmpl *Template) Database(t testing.TB) string {
	t.Helper()
	o, err := tmpl.original()
	if err != nil {
		t.Fatalf("pgflattest: preparing the template: %v", err)
	}
	name := fmt.Sprintf("test_%d", tmpl.copies.Add(1))
	if err := o.run("CREATE DATABASE " + name + " TEMPLATE " + exec.DefaultDatabase); err != nil {
		t.Fatalf("pgflattest: copying the template: %v", err)
	}
	t.Cleanup(func() {
		if err := o.run("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("pgflattest: dropping the database: %v", err)
		}
	})
	address := *o.address
	address.Path = name
	return address.String()
}

// An original is a server whose default database has been migrated.
type original struct {
	address *url.URL

	mu    sync.Mutex // guards admin, which stays open because logging in costs more than a copy
	admin *pgconn.PgConn
}

func newOriginal(migrate func(*embedded.Server) error) (*original, error) {
	server, err := embedded.Start()
	if err != nil {
		return nil, err
	}
	o := &original{}
	// Connecting first keeps whatever the migration sets for later sessions away from this one.
	if o.admin, err = pgconn.Connect(context.Background(), server.URL); err == nil {
		err = migrate(server)
	}
	if err == nil {
		o.address, err = url.Parse(server.URL)
	}
	if err != nil {
		server.Close()
	}
	return o, err
}

func (o *original) run(sql string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.admin.Exec(context.Background(), sql).Close()
}
