// Package limits checks that a statement which asks too much fails alone, and leaves nothing behind.
// The limits are the process's, so the tests run one at a time.
package limits

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/wire"
	"github.com/pgflat/pgflat/wire/embedded"
)

const serverMemory = "pgflat.max_memory=64MB"

// start returns the URL of a server with the given settings.
func start(t *testing.T, options ...string) string {
	t.Cleanup(func() {
		for _, l := range limit.All {
			l.Set(l.Default)
		}
	})
	server, err := embedded.Start(func(s *wire.Server) {
		for _, option := range options {
			assignment, err := settings.ParseOption(option)
			require.NoError(t, err)
			require.NoError(t, s.Engine.Configure(assignment))
		}
	})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server.URL
}

type client struct {
	*pgconn.PgConn
	t *testing.T
}

func connect(t *testing.T, url string) client {
	conn, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return client{conn, t}
}

// state returns the SQLSTATE of an error, or "" for none.
func state(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func (c client) try(sql string) string { return state(c.Exec(c.t.Context(), sql).Close()) }

func (c client) run(sql string) { require.NoError(c.t, c.Exec(c.t.Context(), sql).Close(), sql) }

func (c client) value(sql string) string {
	result := c.ExecParams(c.t.Context(), sql, nil, nil, nil, nil).Read()
	require.NoError(c.t, result.Err, sql)
	return string(result.Rows[0][0])
}

type refusal struct{ state, name, sql string }

func refusals(t *testing.T, file string) (all []refusal) {
	text, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if head, sql, _ := strings.Cut(line, ": "); line[0] != '#' {
			code, name, _ := strings.Cut(head, " ")
			all = append(all, refusal{code, name, sql})
		}
	}
	return all
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// serverGoroutines counts the goroutines that the server has started.
func serverGoroutines() (n int) {
	stacks := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "/pgflat/") && !strings.Contains(stack, "/pgflat/tests/") {
			n++
		}
	}
	return n
}

// leavesNothing returns a check that the heap, the goroutines and the locks are back to what they are now.
func leavesNothing(observer client) func(t *testing.T) {
	const locks, slack = "SELECT count(*) FROM pg_locks WHERE pid <> pg_backend_pid()", 6 << 20
	observer.value(locks)
	heap, goroutines := liveHeap(), serverGoroutines()
	return func(t *testing.T) {
		require.Equal(t, "0", observer.value(locks))
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.Less(t, liveHeap(), heap+slack)
			assert.LessOrEqual(t, serverGoroutines(), goroutines)
		}, 20*time.Second, 5*time.Millisecond)
	}
}

func checkRefusals(t *testing.T, url, file string) {
	c := connect(t, url)
	c.run("SET statement_timeout = '30s'") // so that a miss is a failure and not a hang
	check := leavesNothing(connect(t, url))
	for _, r := range refusals(t, file) {
		t.Run(r.name, func(t *testing.T) {
			require.Equal(t, r.state, c.try(r.sql))
			c.run("ROLLBACK")
			check(t)
		})
	}
}

func TestARunawayFailsAndGivesItsMemoryBack(t *testing.T) {
	checkRefusals(t, start(t, serverMemory), "runaways.txt")
}

func TestNestingIsRefused(t *testing.T) {
	checkRefusals(t, start(t), "depths.txt")
}

func TestNoSettingLetsAStackOverflow(t *testing.T) {
	var highest []string
	for _, l := range limit.All {
		if !l.InBytes {
			highest = append(highest, fmt.Sprint(l.Name, "=", l.Most))
		}
	}
	c := connect(t, start(t, highest...))
	nested := func(l *limit.Limit, open, core, end string) string {
		return strings.Repeat(open, l.Most-10) + core + strings.Repeat(end, l.Most-10)
	}
	c.run("SELECT " + nested(limit.SQLDepth, "(SELECT ", "random()", ")"))
	c.run("SELECT '" + nested(limit.JSONDepth, "[", "", "]") + "'::json::jsonb::text")
	c.run("SELECT '1' @@ '" + nested(limit.JSONPathDepth, "(", "$", ")") + "'::jsonpath")
	c.run("SELECT 'a' ~ '" + nested(limit.RegexpDepth, "(?:", "a", ")") + "'")
	c.run("SELECT 'a'::tsvector @@ '" + nested(limit.TSQueryDepth, "a|", "a", "") + "'::tsquery")
	c.run("CREATE FUNCTION f(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN CASE n WHEN 0 THEN 0 ELSE f(n - 1) END; END'")
	c.run(fmt.Sprintf("SELECT f(%d)", limit.CallDepth.Most-1))
}

func TestLimitsCanBeLowered(t *testing.T) {
	c := connect(t, start(t, "pgflat.max_value_size=1MB", "pgflat.max_json_depth=100", "pgflat.max_statement_tokens=1000"))
	require.Equal(t, "1MB", c.value("SHOW pgflat.max_value_size"))
	require.Empty(t, c.try("SELECT repeat('x', 1000000)"))
	require.Equal(t, "54000", c.try("SELECT repeat('x', 1000000) || repeat('x', 100000)"))
	require.Equal(t, "54000", c.try("SELECT '"+strings.Repeat("x", 1<<21)+"'::text"))
	require.Equal(t, "54001", c.try("SELECT (repeat('[', 101) || repeat(']', 101))::jsonb"))
	require.Equal(t, "54001", c.try("SELECT 1 IN (1"+strings.Repeat(",1", 1000)+")"))
}

func TestASessionCanOnlyLowerItsMemory(t *testing.T) {
	const sort = "SELECT * FROM generate_series(1, 200000) i ORDER BY -i"
	c := connect(t, start(t, serverMemory))
	require.Equal(t, "16MB", c.value("SHOW pgflat.max_query_memory"))
	require.Equal(t, "42501", c.try("SET pgflat.max_query_memory = '17MB'"))
	require.Equal(t, "55P02", c.try("SET pgflat.max_memory = '1TB'"))
	c.run("SET pgflat.max_query_memory = '1MB'")
	require.Equal(t, "53200", c.try(sort))
	c.run("RESET ALL; " + sort)
}

// The join tries to compute repeat() once for each b, which is more than it may hold.
func TestAJoinGivesBackWhatItsFailedShortcutTook(t *testing.T) {
	c := connect(t, start(t, "pgflat.max_query_memory=4MB"))
	require.Equal(t, "1090", c.value(`SELECT count(DISTINCT a * b) FROM generate_series(1, 200) a LEFT JOIN generate_series(1, 6000) b
		ON a = b OR a / 10 = b / 10 OR CASE WHEN a < 0 THEN repeat(b::text, 200) = a::text END`))
}

func TestSmallQueriesGoOnAmongRunaways(t *testing.T) {
	url := start(t, "pgflat.max_memory=128MB")
	small := connect(t, url)
	small.run("CREATE TABLE kept (i int PRIMARY KEY)")
	var runaways sync.WaitGroup
	for _, r := range refusals(t, "runaways.txt")[:16] {
		c := connect(t, url)
		runaways.Go(func() { assert.Equal(t, r.state, c.try(r.sql), r.name) })
	}
	done, stop := context.WithCancel(t.Context())
	go func() { runaways.Wait(); stop() }()
	for i := 1; done.Err() == nil; i++ {
		small.run(fmt.Sprintf("INSERT INTO kept VALUES (%d)", i))
		require.Equal(t, fmt.Sprint(i), small.value("SELECT max(i) FROM kept"))
	}
}

type endlessRows struct{}

func (endlessRows) Read(p []byte) (int, error) {
	for i := range p {
		if p[i] = 'x'; i%100 == 0 {
			p[i] = '\n'
		}
	}
	return len(p), nil
}

func TestAnEndlessCopyFails(t *testing.T) {
	url := start(t, serverMemory)
	c := connect(t, url)
	c.run("CREATE TABLE t (s text)")
	check := leavesNothing(connect(t, url))
	_, err := c.CopyFrom(t.Context(), endlessRows{}, "COPY t FROM STDIN")
	require.Equal(t, "53200", state(err))
	check(t)
}

func TestAFullServerCanBeReadAndEmptied(t *testing.T) {
	const rows = 1000
	url := start(t, serverMemory)
	c := connect(t, url)
	c.run("CREATE TABLE t (i serial PRIMARY KEY, s text)")
	insert, inserted := fmt.Sprintf("INSERT INTO t (s) SELECT repeat('x', 500) || i FROM generate_series(1, %d) i", rows), 0
	refused := c.try(insert)
	for ; refused == ""; refused = c.try(insert) {
		inserted += rows
	}
	require.Equal(t, "53200", refused)
	require.Greater(t, inserted, 30*rows)

	other := connect(t, url)
	require.Equal(t, fmt.Sprint(inserted), other.value("SELECT count(s) FROM t"))
	other.run("DELETE FROM t WHERE i % 4 <> 0")
	other.run("VACUUM t")
	c.run(insert)
}

func TestShortStatementsCannotFillTheServer(t *testing.T) {
	url := start(t, serverMemory)
	other := connect(t, url)
	check := leavesNothing(other)
	hoarder, refused := connect(t, url), ""
	for i := 0; refused == ""; i++ {
		refused = hoarder.try(fmt.Sprintf("PREPARE p%d AS SELECT '%s'", i, strings.Repeat("x", 100_000)))
	}
	require.Equal(t, "53200", refused)
	other.run("PREPARE p AS SELECT 1; EXECUTE p")
	require.NoError(t, hoarder.Close(t.Context()))
	check(t)
}

func TestCancellationLeavesNothing(t *testing.T) {
	url := start(t)
	c := connect(t, url)
	c.run("CREATE TABLE t AS SELECT generate_series(1, 2000) i; CREATE TABLE big AS SELECT repeat('é', 1000000) s")
	check := leavesNothing(connect(t, url))
	c.run("SET statement_timeout = 20")
	// None of these would end by itself in hours.
	for _, sql := range []string{
		"SELECT count(*) FROM t a, t b, t c, t d",
		"SELECT count(upper(s || a.i || b.i)) FROM big, t a, t b",
		"SELECT count(factorial(20000 + a.i + b.i)) FROM t a, t b",
		"DO 'BEGIN LOOP BEGIN UPDATE t SET i = i; EXCEPTION WHEN OTHERS THEN END; END LOOP; END'",
		"SELECT count(*) FROM t a, t b, t c WHERE a.i IN (0" + strings.Repeat(", b.i + c.i", 20000) + ")",
	} {
		require.Equal(t, "57014", c.try(sql), "%.100s", sql)
	}
	c.run("RESET statement_timeout")
	check(t)
}
