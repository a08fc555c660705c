package protocol_test

import (
	"net"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/tests/testdb"
	"github.com/pgflat/pgflat/wire/embedded"
)

func dialRaw(t *testing.T, address string) *raw {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	socket, err := net.Dial("tcp", parsed.Host)
	require.NoError(t, err)
	return newRaw(t, socket)
}

// tryConnect connects with a changed configuration.
func tryConnect(t *testing.T, address string, change func(*pgx.ConnConfig)) (*pgx.Conn, error) {
	config, err := pgx.ParseConfig(address)
	require.NoError(t, err)
	change(config)
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err == nil {
		t.Cleanup(func() { _ = conn.Close(t.Context()) })
	}
	return conn, err
}

func TestNegotiation(t *testing.T) {
	needsOwnServer(t) // another may offer encryption
	address := database(t)
	r := dialRaw(t, address)
	r.expectByte("N", &pgproto3.SSLRequest{}).expectByte("N", &pgproto3.GSSEncRequest{})
	r.expect("version 3.2 [_pq_.new]", framed("", "\x00\x03\x00\x09user\x00postgres\x00_pq_.new\x001\x00\x00"))

	dialRaw(t, address).expect("FATAL 0A000; closed", framed("", "\x00\x04\x00\x00user\x00postgres\x00\x00"))
	dialRaw(t, address).expect("FATAL 28000; closed", framed("", "\x00\x03\x00\x00\x00"))
	dialRaw(t, address).expect("FATAL 08P01; closed", framed("", "\x00\x03\x00\x00user\x00postgres"))
	dialRaw(t, address).expect("closed", literal("GET / HTTP/1.1\r\n\r\n"))

	for version, keyLength := range map[string]int{"3.0": 4, "3.2": 32} {
		conn, err := tryConnect(t, address, func(c *pgx.ConnConfig) { c.MaxProtocolVersion = version })
		require.NoError(t, err)
		require.Len(t, conn.PgConn().SecretKey(), keyLength)
	}
}

func TestStartupSettings(t *testing.T) {
	address := database(t)
	conn, err := tryConnect(t, address, func(c *pgx.ConnConfig) {
		c.RuntimeParams = map[string]string{
			"options":         `-c work_mem=1MB --search-path=a,\ b -cjit=off`,
			"work_mem":        "2MB",
			"timezone":        "europe/oslo",
			"client_encoding": "'utf-8'",
		}
	})
	require.NoError(t, err)
	for name, want := range map[string]string{
		"TimeZone": "Europe/Oslo", "client_encoding": "UTF8", "server_encoding": "UTF8", "DateStyle": "ISO, MDY", "search_path": "a, b",
		"integer_datetimes": "on", "standard_conforming_strings": "on", "session_authorization": "postgres",
	} {
		require.Equal(t, want, conn.PgConn().ParameterStatus(name), name)
	}
	require.Regexp(t, `^18\.`, conn.PgConn().ParameterStatus("server_version"))
	run(t, conn, "SET work_mem = '3MB'; RESET ALL")
	require.Equal(t, "2MB", value[string](t, conn, "SHOW work_mem"))
	require.Equal(t, "off", value[string](t, conn, "SHOW jit"))

	_, err = tryConnect(t, address, func(c *pgx.ConnConfig) { c.RuntimeParams["nothing"] = "1" })
	requireCode(t, "42704", err)
	_, err = tryConnect(t, address, func(c *pgx.ConnConfig) { c.Database = "nothing" })
	requireCode(t, "3D000", err)
}

func TestLogin(t *testing.T) {
	needsOwnServer(t)
	address := database(t)
	_, err := tryConnect(t, address, func(c *pgx.ConnConfig) { c.Password += "x" })
	requireCode(t, "28P01", err)
	_, err = tryConnect(t, address, func(c *pgx.ConnConfig) { c.User = "nobody" })
	requireCode(t, "28P01", err)

	startup := framed("", "\x00\x03\x00\x00user\x00postgres\x00\x00")
	for _, answer := range []message{
		query("SELECT 1"),
		&pgproto3.SASLInitialResponse{AuthMechanism: "PLAIN"},
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("nonsense")},
		literal("p\x00\x10\x00\x00"),
	} {
		dialRaw(t, address).expect("AuthenticationSASL; FATAL 08P01; closed", startup, answer)
	}
	// libpq leaves the name in the exchange empty.
	dialRaw(t, address).expect("AuthenticationSASL; AuthenticationSASLContinue",
		startup, &pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=nonce")})
}

func TestShutdownEndsEverySession(t *testing.T) {
	t.Parallel()
	server, err := embedded.Start()
	require.NoError(t, err)
	idle, busy, stalled := loginRaw(t, server.URL), loginRaw(t, server.URL), loginRaw(t, server.URL)
	busy.expect("NOTICE 00000", query("DROP TABLE IF EXISTS nothing; SELECT pg_sleep(600)"))
	stalled.expect("CREATE TABLE; CopyInResponse", query("CREATE TABLE t (); COPY t FROM STDIN"))
	dialRaw(t, server.URL)

	server.Close()
	idle.expect("FATAL 57P01; closed")
	stalled.expect("FATAL 57P01; closed")
	busy.skipTo("FATAL 57P01")
}

func TestSessionTimeouts(t *testing.T) {
	address := database(t)
	loginRaw(t, address).expect("SET; ready I; FATAL 57P05; closed", query("SET idle_session_timeout = 10"))
	loginRaw(t, address).expect("SET; BEGIN; ready T; FATAL 25P03; closed", query("SET idle_in_transaction_session_timeout = 10; BEGIN"))
	loginRaw(t, address).expect("BEGIN; SET; ready T; FATAL 25P04; closed", query("BEGIN; SET transaction_timeout = 500"))
}

func TestDatabases(t *testing.T) {
	needsOwnServer(t)
	address := database(t)
	admin := connect(t, address)
	run(t, admin, "CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
	run(t, admin, "CREATE DATABASE clone TEMPLATE postgres ENCODING 'UTF8'")
	clone := loginRaw(t, testdb.Sibling(t, address, "clone"))
	clone.expect("INSERT 0 1; ready I", query("INSERT INTO t VALUES (2)"))
	clone.expectCount("2")
	require.Equal(t, 1, value[int](t, admin, "SELECT count(*) FROM t"))
	clone.expect("ERROR 55006; ready I", query("DROP DATABASE clone"))
	run(t, admin, "DROP DATABASE clone WITH (FORCE)")
	clone.expect("FATAL 57P01; closed")
}
