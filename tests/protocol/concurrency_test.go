package protocol_test

import (
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCancel(t *testing.T) {
	address := database(t)
	holder, conn := connect(t, address), connect(t, address)
	run(t, holder, "CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
	run(t, holder, "BEGIN; DELETE FROM t")
	for _, endless := range []string{
		"SELECT pg_sleep(600)",
		"SELECT count(*) FROM (SELECT generate_series(1, 1000000000000)) s",
		"UPDATE t SET id = 2",
	} {
		failure := make(chan error, 1)
		go func() { failure <- conn.PgConn().Exec(t.Context(), endless).Close() }()
		for len(failure) == 0 { // a request that comes before the statement is lost
			require.NoError(t, conn.PgConn().CancelRequest(t.Context()))
			time.Sleep(5 * time.Millisecond)
		}
		requireCode(t, "57014", <-failure)
		require.Equal(t, 1, value[int](t, conn, "SELECT id FROM t"))
	}
}

func TestCancelNeedsTheKey(t *testing.T) {
	address := database(t)
	hijacked, err := connect(t, address).PgConn().Hijack()
	require.NoError(t, err)
	r := newRaw(t, hijacked.Conn)
	r.expect("NOTICE 00000", query("DROP TABLE IF EXISTS nothing; SELECT pg_sleep(0.2)"))
	hijacked.SecretKey[0]++
	dialRaw(t, address).expect("closed", &pgproto3.CancelRequest{ProcessID: hijacked.PID, SecretKey: hijacked.SecretKey})
	r.expect(`DROP TABLE; columns[pg_sleep:2278]; ""; SELECT 1; ready I`)
}

func TestLocksEndWithFailureOrDisconnect(t *testing.T) {
	address := database(t)
	conn, other := connect(t, address), loginRaw(t, address)
	run(t, conn, "CREATE TABLE t (id int PRIMARY KEY)")

	other.expect("BEGIN; INSERT 0 1; ready T", query("BEGIN; INSERT INTO t VALUES (1)"))
	_, err := conn.Exec(t.Context(), "SET lock_timeout = 10; INSERT INTO t VALUES (1)")
	requireCode(t, "55P03", err)
	other.expect("ERROR 42601 at 1; ready E", query("nonsense"))
	run(t, conn, "INSERT INTO t VALUES (1)")

	other.expect("ROLLBACK; INSERT 0 1; CopyInResponse", query("ROLLBACK; INSERT INTO t VALUES (2); COPY t FROM STDIN"))
	other.send(copyData("3\n"))
	require.NoError(t, other.socket.Close())
	run(t, conn, "INSERT INTO t VALUES (2), (3)")
}

func TestIsolationLevelsReachStorage(t *testing.T) {
	address := database(t)
	conn, other := connect(t, address), connect(t, address)
	run(t, conn, "CREATE TABLE t (n int); INSERT INTO t VALUES (0)")
	for level, sees := range map[string]int{"READ COMMITTED": 1, "REPEATABLE READ": 0, "SERIALIZABLE": 0} {
		run(t, conn, "BEGIN ISOLATION LEVEL "+level)
		before := value[int](t, conn, "SELECT n FROM t")
		run(t, other, "UPDATE t SET n = n + 1")
		require.Equal(t, before+sees, value[int](t, conn, "SELECT n FROM t"), level)
		run(t, conn, "COMMIT")
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writers, rounds = 4, 50
	address := database(t)
	reader := connect(t, address)
	run(t, reader, "CREATE TABLE counter (n int); INSERT INTO counter VALUES (0); CREATE TABLE log (n int PRIMARY KEY)")
	var group sync.WaitGroup
	for range writers {
		conn := connect(t, address)
		group.Go(func() {
			for range rounds {
				assert.NoError(t, pgx.BeginFunc(t.Context(), conn, func(tx pgx.Tx) error {
					var n int
					if err := tx.QueryRow(t.Context(), "UPDATE counter SET n = n + 1 RETURNING n").Scan(&n); err != nil {
						return err
					}
					_, err := tx.Exec(t.Context(), "INSERT INTO log VALUES ($1)", n)
					return err
				}))
			}
		})
	}
	for i := range rounds { // changing the catalog makes the writers bind again
		assert.True(t, value[bool](t, reader, "SELECT n = (SELECT count(*) FROM log) FROM counter"))
		run(t, reader, []string{"CREATE TABLE other ()", "DROP TABLE other"}[i%2])
	}
	group.Wait()
	require.Equal(t, writers*rounds, value[int](t, reader, "SELECT n FROM counter"))
}
