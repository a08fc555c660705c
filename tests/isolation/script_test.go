// Package isolation_test runs scripts in which several sessions take turns, each in a fresh database.
//
// A script in testdata is a list of scenes. Each starts with a line "= title", and has sessions of
// its own and an empty public schema. A step is one line: a session's letter, a colon, and SQL. The
// lines of the first scene, if it is titled "setup", go before those of every other. Write only
// those; this command fills in what PostgreSQL 18 with pgvector does:
//
//	go test ./tests/isolation -run 'Scripts/^TOPIC$' -record "$PG"
//
// The result looks like this:
//
//	= A writer waits for a writer
//	a: BEGIN; UPDATE t SET n = 1
//	  UPDATE 1
//	b: UPDATE t SET n = n + 1 RETURNING n
//	  waits
//	a: COMMIT
//	  COMMIT
//	  b: (2)
//
// Each step shows the result of its last statement, and then those of the steps that it has let go
// on. The step \quit drops the session's connection, and \cancel cancels what it runs. A step
// with "!" for its colon is awaited, for a timeout.
package isolation_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/tests/testdb"
)

var recordURL = flag.String("record", "", "rewrite the outcomes with those of the PostgreSQL server at this URL")

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.script")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".script"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			scenes, config := strings.Split(strings.TrimSpace(string(text)), "\n\n"), database(t)
			var setup string
			for i, scene := range scenes {
				if strings.HasPrefix(scene, "= setup\n") {
					setup = scene
					continue
				}
				title, _, _ := strings.Cut(scene, "\n")
				t.Run(strings.TrimPrefix(title, "= "), func(t *testing.T) {
					if scenes[i] = play(t, config, setup, scene); *recordURL == "" {
						assert.Equal(t, scene, scenes[i])
					}
				})
			}
			if *recordURL != "" {
				require.NoError(t, os.WriteFile(path, []byte(strings.Join(scenes, "\n\n")+"\n"), 0o644))
			}
		})
	}
}

// database returns an empty database that lasts until the test ends.
func database(t *testing.T) *pgconn.Config {
	config, err := pgconn.ParseConfig(testdb.On(t, *recordURL))
	require.NoError(t, err)
	if *recordURL != "" { // pgflat looks for a deadlock as soon as a wait begins
		config.RuntimeParams["deadlock_timeout"] = deadlockTimeout.String()
	}
	return config
}

// play runs the steps of a scene, and returns it with their outcomes.
func play(t *testing.T, config *pgconn.Config, setup, scene string) string {
	s := &stage{t: t, config: config, watcher: connect(t, config), sessions: map[string]*session{}}
	s.watcher.must(t, "SET client_min_messages = warning; DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	for line := range strings.Lines(setup) {
		if !strings.HasPrefix(line, "=") {
			s.watcher.must(t, line)
		}
	}
	var lines []string
	for line := range strings.SplitSeq(scene, "\n") {
		if strings.HasPrefix(line, " ") {
			continue
		}
		lines = append(lines, line)
		if name, sql, ok := strings.Cut(line, ": "); ok && len(name) == 1 {
			for _, outcome := range s.step(name, sql) {
				lines = append(lines, "  "+outcome)
			}
		} else if name, sql, ok := strings.Cut(line, "! "); ok && len(name) == 1 {
			s.session(name).start(sql)
			lines = append(lines, "  "+s.session(name).finish())
		}
	}
	return strings.Join(lines, "\n")
}
