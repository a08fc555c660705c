package protocol_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/wire/embedded"
)

const (
	endlessRows = "SELECT repeat('x', 1000), generate_series(1, 1000000000000) FROM t"
	locksOnT    = "SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass"
)

// stall starts a query, of whose result the client reads nothing.
func stall(t *testing.T, address string, admin *pgx.Conn, before string) *raw {
	r := loginRaw(t, address)
	r.send(query(before + endlessRows))
	await(t, "the query has not started", func() bool { return value[int](t, admin, locksOnT) > 0 })
	return r
}

func TestClientThatStopsReadingHoldsUpNobody(t *testing.T) {
	t.Parallel()
	server, err := embedded.StartIn(t.TempDir())
	require.NoError(t, err)
	defer server.Close()
	admin := connect(t, server.URL)
	run(t, admin, "CREATE TABLE t AS SELECT 1 AS id")
	stall(t, server.URL, admin, "LISTEN c; COMMIT; ")
	for _, sql := range []string{"INSERT INTO t VALUES (2)", "DELETE FROM t WHERE id = 1", "NOTIFY c", "CHECKPOINT", "VACUUM t"} {
		run(t, admin, sql)
	}
	require.Equal(t, 2, value[int](t, admin, "SELECT sum(id) FROM t"))
}

// PostgreSQL waits for such a client before it heeds a timeout or a cancel request.
func TestStatementStopsWhileItsClientStalls(t *testing.T) {
	for name, address := range map[string]func(*testing.T) string{"plain": func(t *testing.T) string { return configured(t) }, "TLS": encrypted} {
		t.Run(name, func(t *testing.T) {
			address := address(t)
			admin := connect(t, address)
			run(t, admin, "CREATE TABLE t AS SELECT 1 AS id")
			freed := func() { await(t, "the lock is still held", func() bool { return value[int](t, admin, locksOnT) == 0 }) }

			r := stall(t, address, admin, "SET LOCAL statement_timeout = 500; ")
			freed()
			r.skipTo("ERROR 57014")
			r.expect("ready I")

			for _, sent := range []literal{"", "d\x00\x00", "d\x00\x00\x00\x082\n"} {
				r.expect("SET; CopyInResponse", query("SET LOCAL statement_timeout = 100; COPY t FROM STDIN"))
				r.expect("ERROR 57014; ready I", sent)
				r.expect("ready I", literal("d\x00\x00\x00\x082\n3\n")[len(sent):], copyDone, syncNow)
			}
			r.expectCount("1")

			stall(t, address, admin, "")
			run(t, admin, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE relation = 't'::regclass")
			freed()
		})
	}
}

func TestVanishedClientsStatementStops(t *testing.T) {
	address := configured(t)
	admin := connect(t, address)
	run(t, admin, "SELECT pg_advisory_lock(1)")
	for _, endless := range []string{"SELECT pg_sleep(600)", "SELECT pg_advisory_lock(1)", "DO 'BEGIN LOOP PERFORM pg_sleep(0.01); END LOOP; END'"} {
		r := loginRaw(t, address)
		r.expect("NOTICE 00000", query("DROP TABLE IF EXISTS nothing; "+endless), syncNow)
		require.NoError(t, r.socket.Close())
	}
	await(t, "a session remains", func() bool { return value[int](t, admin, "SELECT count(*) FROM pg_stat_activity") == 1 })
}
