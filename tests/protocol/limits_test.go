package protocol_test

import (
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/wire"
	"github.com/pgflat/pgflat/wire/embedded"
)

// configured makes the test parallel, and returns the URL of a server with settings as -c takes them.
func configured(t *testing.T, options ...string) string {
	needsOwnServer(t)
	t.Parallel()
	server, err := embedded.Start(func(server *wire.Server) {
		var assignments []settings.Assignment
		for _, option := range options {
			assignment, err := settings.ParseOption(option)
			require.NoError(t, err)
			assignments = append(assignments, assignment)
		}
		require.NoError(t, server.Engine.Configure(assignments...))
		var err error
		server.TLS, err = wire.LoadTLS(server.Engine.Settings())
		require.NoError(t, err)
	})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server.URL
}

func TestServerSettingsAreWhatSessionsStartFrom(t *testing.T) {
	conn := connect(t, configured(t, "work-mem=9MB", "app.tenant=7", "max_connections=20"))
	run(t, conn, "SET work_mem = '1MB'; SET app.tenant = 8; RESET ALL")
	require.Equal(t, "9MB 7", value[string](t, conn, "SELECT current_setting('work_mem') || ' ' || current_setting('app.tenant')"))
	require.Equal(t, "20 command line", value[string](t, conn, "SELECT setting || ' ' || source FROM pg_settings WHERE name = 'max_connections'"))
	for _, sql := range []string{"SET max_connections = 21", "RESET max_connections", "SET pgflat.max_portals = 1"} {
		requireCode(t, "55P02", conn.PgConn().Exec(t.Context(), sql).Close())
	}
}

func TestConnectionLimit(t *testing.T) {
	address := configured(t, "max_connections=3", "superuser_reserved_connections=1")
	admin := connect(t, address)
	run(t, admin, "CREATE USER app PASSWORD 'secret'")
	asApp := func(c *pgx.ConnConfig) { c.User, c.Password = "app", "secret" }
	app, err := tryConnect(t, address, asApp)
	require.NoError(t, err)
	_, err = tryConnect(t, address, asApp)
	requireCode(t, "53300", err)
	connect(t, address)
	_, err = pgx.Connect(t.Context(), address)
	requireCode(t, "53300", err)

	run(t, admin, "SELECT pg_terminate_backend($1, 60000)", app.PgConn().PID())
	connect(t, address)
}

func TestSilentSocketsLockNobodyOut(t *testing.T) {
	address := configured(t, "max_connections=4")
	busy, err := connect(t, address).PgConn().Hijack()
	require.NoError(t, err)
	r := newRaw(t, busy.Conn)
	r.expect("NOTICE 00000", query("DROP TABLE IF EXISTS nothing; SELECT pg_sleep(600)"))
	oldest := dialRaw(t, address)
	for range 100 {
		dialRaw(t, address)
	}
	oldest.expect("FATAL 53300; closed")
	require.Equal(t, 1, value[int](t, connect(t, address), "SELECT 1"))
	dialRaw(t, address).expect("closed", &pgproto3.CancelRequest{ProcessID: busy.PID, SecretKey: busy.SecretKey})
	r.skipTo("ERROR 57014")
}

func TestAuthenticationTimeout(t *testing.T) {
	address := configured(t, "authentication_timeout=1")
	conn, silent, slow := connect(t, address), dialRaw(t, address), dialRaw(t, address)
	slow.expect("AuthenticationSASL; closed", framed("", "\x00\x03\x00\x00user\x00postgres\x00\x00"))
	silent.expect("closed")
	require.Equal(t, 1, value[int](t, conn, "SELECT 1"))
}

func TestSizeLimits(t *testing.T) {
	r := loginRaw(t, configured(t, "pgflat.max_statement_size=100kB", "pgflat.max_message_size=200kB"))
	long := "SELECT 1 -- " + strings.Repeat("x", 150<<10)
	r.expect("ERROR 54000; ready I", query(long))
	r.expect("ERROR 54000; ready I", parse("", long), parse("", long), bind("", ""), syncNow)
	r.expect(`ParseComplete; BindComplete; "153612"; SELECT 1; ready I`, parse("", "SELECT length($1)"), bind("", "", long), execute("", 0), syncNow)
	r.expect("ready I", copyData(long), syncNow)
	r.expect("FATAL 08P01; closed", literal("B"+fourBytes(201<<10)))
}

func TestCountLimits(t *testing.T) {
	r := loginRaw(t, configured(t, "pgflat.max_prepared_statements=2", "pgflat.max_portals=2"))
	r.expect("PREPARE; ready I", query("PREPARE a AS SELECT 1"))
	r.expect("ParseComplete; ERROR 54000; ready I", parse("b", "SELECT 1"), parse("c", "SELECT 1"), syncNow)
	r.expect("ParseComplete; ready I", parse("", "SELECT 1"), syncNow)
	r.expect("ERROR 54000; ready I", query("PREPARE c AS SELECT 1"))
	r.expect("DEALLOCATE; PREPARE; ready I", query("DEALLOCATE a; PREPARE c AS SELECT 1"))
	r.expect("BindComplete; BindComplete; BindComplete; ERROR 54000; ready I", bind("p", "b"), bind("q", "b"), bind("", "b"), bind("r", "b"), syncNow)
	r.expect("DECLARE CURSOR; DECLARE CURSOR; ERROR 54000; ready I",
		query("DECLARE p CURSOR FOR SELECT; DECLARE q CURSOR FOR SELECT; DECLARE r CURSOR FOR SELECT"))
}

func TestListenerThatFallsBehindIsDropped(t *testing.T) {
	address := configured(t, "pgflat.max_notify_queue_size=64kB")
	notifier, listener := connect(t, address), loginRaw(t, address)
	listener.expect("LISTEN; ready I", query("LISTEN c"))
	for value[int](t, notifier, "SELECT count(*) FROM pg_stat_activity") == 2 {
		run(t, notifier, "SELECT pg_notify('c', repeat(n::text, 7000)) FROM generate_series(1, 5) n")
	}
}

// failingListener fails as one does in a process that has run out of file descriptors.
type failingListener struct {
	net.Listener
	failures int
}

func (l *failingListener) Accept() (net.Conn, error) {
	if l.failures--; l.failures >= 0 {
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func TestAcceptErrorsPass(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	serveOn(t, &failingListener{listener, 3})
	require.Equal(t, 1, value[int](t, connect(t, fmt.Sprintf("postgres://postgres@%s", listener.Addr())), "SELECT 1"))
}

// serveOn runs a server that trusts its clients until the test ends.
func serveOn(t *testing.T, listener net.Listener) {
	engine, err := exec.NewEngine("postgres", exec.DefaultDatabase)
	require.NoError(t, err)
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		(&wire.Server{Engine: engine, Trust: true, Logger: slog.New(slog.DiscardHandler)}).Serve(t.Context(), listener)
	})
}
