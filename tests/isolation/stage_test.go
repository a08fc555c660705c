package isolation_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

const deadlockTimeout = 10 * time.Millisecond

type session struct {
	conn    *pgconn.PgConn
	running chan string // gets the outcome of the step; nil between steps
}

func connect(t *testing.T, config *pgconn.Config) *session {
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return &session{conn: conn}
}

// run returns the rows of the last statement or, if it has none, its tag.
func (s *session) run(sql string) (string, error) {
	results, err := s.conn.Exec(context.Background(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	last := results[len(results)-1]
	if len(last.Rows) == 0 {
		return last.CommandTag.String(), nil
	}
	rows := make([]string, len(last.Rows))
	for i, row := range last.Rows {
		rows[i] = "(" + string(bytes.Join(row, []byte(","))) + ")"
	}
	return strings.Join(rows, " "), nil
}

func (s *session) must(t *testing.T, sql string) string {
	result, err := s.run(sql)
	require.NoError(t, err, sql)
	return result
}

func (s *session) start(sql string) {
	running := make(chan string, 1)
	s.running = running
	go func() {
		result, err := s.run(sql)
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			result = "ERROR " + failure.Code + ": " + failure.Message
		} else if err != nil {
			result = err.Error()
		}
		running <- result
	}()
}

// stage is the sessions of a scene, and one more that asks the server which of them wait.
type stage struct {
	t        *testing.T
	config   *pgconn.Config
	watcher  *session
	sessions map[string]*session
}

func (s *stage) session(name string) *session {
	if s.sessions[name] == nil {
		s.sessions[name] = connect(s.t, s.config)
	}
	return s.sessions[name]
}

// finish returns the outcome of the running step, however long that waits.
func (s *session) finish() string {
	defer func() { s.running = nil }()
	return <-s.running
}

func (s *stage) step(name, sql string) (outcomes []string) {
	switch actor := s.session(name); sql {
	case `\quit`:
		s.quit(name)
	case `\cancel`:
		require.NoError(s.t, actor.conn.CancelRequest(s.t.Context()))
		outcomes = []string{actor.finish()}
	default:
		require.Nil(s.t, actor.running, "%s still waits before: %s", name, sql)
		actor.start(sql)
	}
	finished := s.settle()
	if result, ok := finished[name]; ok {
		outcomes = append(outcomes, result)
	} else if !strings.HasPrefix(sql, `\`) {
		outcomes = append(outcomes, "waits")
	}
	delete(finished, name)
	for _, other := range slices.Sorted(maps.Keys(finished)) {
		outcomes = append(outcomes, other+": "+finished[other])
	}
	return outcomes
}

// quit drops a connection without a goodbye, and returns once nobody waits for it.
func (s *stage) quit(name string) {
	gone := s.sessions[name].conn
	require.NoError(s.t, gone.Conn().Close())
	delete(s.sessions, name)
	for _, other := range s.sessions {
		blocked := fmt.Sprintf("SELECT %d = ANY (pg_blocking_pids(%d))", gone.PID(), other.conn.PID())
		require.Eventually(s.t, func() bool { return s.watcher.must(s.t, blocked) == "(f)" }, time.Minute, time.Millisecond)
	}
}

// settle returns once every step has finished or waits for a lock, with the outcomes of the former.
func (s *stage) settle() map[string]string {
	finished := map[string]string{}
	for waiting := 0; waiting < 2; { // twice, lest one that has just ended had let another go on
		waiting++
		for name, actor := range s.sessions {
			if actor.running == nil {
				continue
			}
			select {
			case finished[name] = <-actor.running:
				actor.running, waiting = nil, 0
			case <-time.After(s.patience()):
				if s.watcher.must(s.t, fmt.Sprintf("SELECT pg_blocking_pids(%d) = '{}'", actor.conn.PID())) == "(t)" {
					waiting = 0
				}
			}
		}
	}
	return finished
}

// patience is long enough for the server to have looked for a deadlock.
func (s *stage) patience() time.Duration {
	if *recordURL != "" {
		return 10 * deadlockTimeout
	}
	return time.Millisecond
}
