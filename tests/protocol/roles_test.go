package protocol_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/wire/embedded"
)

// clientVerifier is what PostgreSQL 18 stores for the password "pencil".
const clientVerifier = "SCRAM-SHA-256$4096:fHL32ZIP0Q1581ysfP9qqQ==$FkyfomK1LrQpT9ZA/AEyZMTS9TIVPVCpVNf8mcok6Zc=:iBGE0GSvcLsSqPRLGaxPecxjLNTbc3Kj18GywOFX0ws="

func loginAs(t *testing.T, address, user, password string) (*pgx.Conn, error) {
	return tryConnect(t, address, func(c *pgx.ConnConfig) { c.User, c.Password = user, password })
}

func mustLogin(t *testing.T, address, user, password string) *pgx.Conn {
	t.Helper()
	conn, err := loginAs(t, address, user, password)
	require.NoError(t, err)
	return conn
}

func refuseLogin(t *testing.T, code, address, user, password string) {
	t.Helper()
	_, err := loginAs(t, address, user, password)
	requireCode(t, code, err)
}

func refuse(t *testing.T, code string, conn *pgx.Conn, sql string, args ...any) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql, args...)
	requireCode(t, code, err)
}

func ownServer(t *testing.T) (address string, admin *pgx.Conn) {
	needsOwnServer(t)
	address = database(t)
	return address, connect(t, address)
}

func TestEachRoleHasItsOwnPassword(t *testing.T) {
	address, admin := ownServer(t)
	run(t, admin, `CREATE USER ann PASSWORD 'sésame'; CREATE USER bob PASSWORD '`+clientVerifier+`'; CREATE USER bare;
		CREATE ROLE team PASSWORD 'x'; CREATE USER late PASSWORD 'x' VALID UNTIL '2001-01-01'`)
	ann := mustLogin(t, address, "ann", "sésame")
	require.Equal(t, "ann", value[string](t, ann, "SELECT session_user"))
	require.Equal(t, "scram-sha-256:ann", value[string](t, ann, "SELECT system_user"))
	require.Equal(t, "off", ann.PgConn().ParameterStatus("is_superuser"))
	mustLogin(t, address, "bob", "pencil")
	for user, password := range map[string]string{"ann": "pencil", "bob": clientVerifier, "bare": "x", "late": "x", "team": "y", "nobody": "x"} {
		refuseLogin(t, "28P01", address, user, password)
	}
	refuseLogin(t, "28000", address, "team", "x")

	run(t, ann, "ALTER ROLE ann PASSWORD 'new'")
	run(t, admin, "ALTER ROLE ann RENAME TO anna; ALTER ROLE late VALID UNTIL 'infinity'")
	refuseLogin(t, "28P01", address, "anna", "sésame")
	mustLogin(t, address, "anna", "new")
	mustLogin(t, address, "late", "x")
	require.Equal(t, "anna", value[string](t, ann, "SELECT current_user"))
	refuse(t, "42501", ann, "SET SESSION AUTHORIZATION postgres")
}

func TestWhoMayConnect(t *testing.T) {
	address, admin := ownServer(t)
	db := pgx.Identifier{admin.Config().Database}.Sanitize()
	run(t, admin, "CREATE USER ann PASSWORD 'x' CONNECTION LIMIT 1; CREATE USER bob PASSWORD 'x'; REVOKE ALL ON DATABASE "+db+" FROM PUBLIC")
	refuseLogin(t, "42501", address, "ann", "x")
	run(t, admin, "GRANT CONNECT ON DATABASE "+db+" TO ann, bob")
	refuse(t, "42501", mustLogin(t, address, "ann", "x"), "CREATE TEMP TABLE t ()")
	refuseLogin(t, "53300", address, "ann", "x")
	run(t, admin, "ALTER DATABASE "+db+" CONNECTION LIMIT 3")
	mustLogin(t, address, "bob", "x")
	refuseLogin(t, "53300", address, "bob", "x")
	connect(t, address) // no limit holds for a superuser
}

func TestDefaultsOfRolesAndDatabases(t *testing.T) {
	address, admin := ownServer(t)
	db := pgx.Identifier{admin.Config().Database}.Sanitize()
	run(t, admin, `CREATE ROLE team; CREATE USER ann PASSWORD 'x' IN ROLE team;
		ALTER ROLE ann IN DATABASE `+db+` SET my.a = 'both';
		ALTER ROLE ann SET my.a = 'role'; ALTER ROLE ann SET my.b = 'role'; ALTER ROLE ann SET role = team; ALTER ROLE ann SET log_statement = 'ddl';
		ALTER DATABASE `+db+` SET my.b = 'database'; ALTER DATABASE `+db+` SET my.c = 'database';
		ALTER ROLE ALL SET my.c = 'all'; ALTER ROLE ALL SET my.d = 'all'`)
	const shown = "SELECT current_user || ' ' || string_agg(current_setting(n), ' ') FROM unnest('{my.a,my.b,my.c,my.d,log_statement}'::text[]) n"
	ann := mustLogin(t, address, "ann", "x")
	require.Equal(t, "team both role database all ddl", value[string](t, ann, shown))

	run(t, ann, "SET ROLE NONE; ALTER ROLE ann RESET ALL") // which keeps what only a superuser may set
	require.Equal(t, "ann both role database all ddl", value[string](t, mustLogin(t, address, "ann", "x"), shown))
	run(t, admin, "ALTER ROLE ann SET role = postgres")
	require.Equal(t, "ann", value[string](t, mustLogin(t, address, "ann", "x"), "SELECT current_user"))
	for _, options := range []string{"-c role=postgres", "-c session_authorization=postgres", "-c log_statement=none"} {
		_, err := tryConnect(t, address, func(c *pgx.ConnConfig) { c.User, c.Password, c.RuntimeParams["options"] = "ann", "x", options })
		requireCode(t, "42501", err)
	}
}

func TestARevokeReachesOtherSessionsAtOnce(t *testing.T) {
	address, admin := ownServer(t)
	run(t, admin, `CREATE ROLE team; CREATE USER ann PASSWORD 'x' IN ROLE team; CREATE TABLE t AS SELECT 1 AS n; GRANT SELECT ON t TO team;
		CREATE FUNCTION f(int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT n FROM t); END'`)
	ann := mustLogin(t, address, "ann", "x")
	for _, query := range []string{"SELECT n FROM t WHERE n = $1", "SELECT f($1)"} {
		for _, change := range [][2]string{
			{"REVOKE SELECT ON t FROM team", "GRANT SELECT ON t TO team"},
			{"REVOKE team FROM ann", "GRANT team TO ann"},
			{"ALTER ROLE ann SUPERUSER; REVOKE team FROM ann; ALTER ROLE ann NOSUPERUSER", "GRANT team TO ann"},
		} {
			run(t, ann, "BEGIN ISOLATION LEVEL REPEATABLE READ")
			run(t, admin, "BEGIN; "+change[0]) // which does not wait for the reader, nor it for this
			for range 3 {
				require.Equal(t, 1, value[int](t, ann, query, 1))
			}
			run(t, admin, "COMMIT")
			refuse(t, "42501", ann, query, 1)
			run(t, ann, "ROLLBACK")
			run(t, admin, change[1])
		}
	}
}

func TestRolesChangeInTurn(t *testing.T) {
	address, first := ownServer(t)
	second := connect(t, address)
	run(t, first, "BEGIN; CREATE ROLE shared")
	done := make(chan error)
	go func() {
		_, err := second.Exec(t.Context(), "DO $$ BEGIN CREATE ROLE shared; EXCEPTION WHEN duplicate_object THEN NULL; END $$")
		done <- err
	}()
	const active = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active'"
	require.Eventually(t, func() bool { return value[int](t, first, active) == 2 }, time.Minute, time.Millisecond)
	run(t, first, "COMMIT")
	require.NoError(t, <-done)

	// Whichever commits later must fail, or an object would be left without its owner.
	run(t, first, "BEGIN; CREATE SCHEMA AUTHORIZATION shared")
	run(t, second, "DROP ROLE shared")
	refuse(t, "40001", first, "COMMIT")
	run(t, first, "CREATE ROLE shared")
	run(t, second, "BEGIN; DROP ROLE shared")
	run(t, first, "CREATE SCHEMA AUTHORIZATION shared")
	refuse(t, "40001", second, "COMMIT")
}

func TestARoleIsNeededInAnotherDatabase(t *testing.T) {
	address, admin := ownServer(t)
	run(t, admin, "CREATE DATABASE other")
	other, err := tryConnect(t, address, func(c *pgx.ConnConfig) { c.Database = "other" })
	require.NoError(t, err)
	run(t, other, "CREATE ROLE ann; CREATE SCHEMA AUTHORIZATION ann CREATE TABLE t ()")
	_, err = admin.Exec(t.Context(), "DROP OWNED BY ann; DROP ROLE ann")
	requireCode(t, "2BP01", err)
	run(t, other, "DROP OWNED BY ann")
	run(t, admin, "DROP ROLE ann")
}

func TestWhoMaySignalASession(t *testing.T) {
	address, admin := ownServer(t)
	run(t, admin, "CREATE USER ann PASSWORD 'x'; CREATE USER bob PASSWORD 'x'")
	ann, bob := mustLogin(t, address, "ann", "x"), mustLogin(t, address, "bob", "x")
	const cancel = "SELECT pg_cancel_backend($1)"
	require.True(t, value[bool](t, ann, cancel, mustLogin(t, address, "ann", "x").PgConn().PID()))
	refuse(t, "42501", ann, cancel, bob.PgConn().PID())
	run(t, admin, "GRANT pg_signal_backend TO ann")
	require.True(t, value[bool](t, ann, cancel, bob.PgConn().PID()))
	refuse(t, "42501", ann, cancel, admin.PgConn().PID())
}

func TestActivityHidesPasswords(t *testing.T) {
	address, admin := ownServer(t)
	other := connect(t, address)
	for _, sql := range []string{"create user ann\npassword 'hunter2'", "DO $$ BEGIN EXECUTE format('ALTER ROLE ann PASSWORD %L', 'hunter2'); END $$"} {
		run(t, other, sql)
		shown := value[string](t, admin, "SELECT query FROM pg_stat_activity WHERE pid = $1", other.PgConn().PID())
		require.Contains(t, shown, "ann")
		require.NotContains(t, shown, "hunter2")
	}
}

// saltFor returns the salt and the iteration count that a client is given for a user.
func saltFor(t *testing.T, address, user string) string {
	r := dialRaw(t, address)
	r.expect("AuthenticationSASL", framed("", "\x00\x03\x00\x00user\x00"+user+"\x00\x00"))
	r.frontend.Send(&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=nonce")})
	require.NoError(t, r.frontend.Flush())
	reply, err := r.frontend.Receive()
	require.NoError(t, err)
	_, salt, _ := strings.Cut(string(reply.(*pgproto3.AuthenticationSASLContinue).Data), ",s=")
	return salt
}

func TestRolesOutlastARestart(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "data")
	server, err := embedded.StartIn(folder)
	require.NoError(t, err)
	run(t, connect(t, server.URL), `CREATE USER ann PASSWORD 'hunter2'; ALTER ROLE ann SET my.a = 'kept';
		CREATE SCHEMA AUTHORIZATION ann CREATE TABLE closed (n int) CREATE TABLE open (n int);
		REVOKE ALL ON ann.closed FROM ann; ALTER TABLE ann.closed ADD m int`)
	unknown := saltFor(t, server.URL, "nobody")
	require.NotEqual(t, unknown, saltFor(t, server.URL, "nobody2"))
	require.Len(t, unknown, len(saltFor(t, server.URL, "ann")))
	files, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	for _, path := range files {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.False(t, bytes.Contains(data, []byte("hunter2")), path)
	}
	server.Close()

	server, err = embedded.StartIn(folder)
	require.NoError(t, err)
	defer server.Close()
	require.Equal(t, unknown, saltFor(t, server.URL, "nobody"))
	ann := mustLogin(t, server.URL, "ann", "hunter2")
	require.Equal(t, "kept", value[string](t, ann, "SHOW my.a"))
	run(t, ann, "TABLE open")
	refuse(t, "42501", ann, "TABLE closed")
}

func TestTemporaryTablesAreClosedToOtherSessions(t *testing.T) {
	address, admin := ownServer(t)
	owner := connect(t, address)
	run(t, owner, "CREATE TEMP TABLE t AS SELECT 1 AS a")
	table := value[string](t, owner, "SELECT pg_my_temp_schema()::regnamespace || '.t'")
	for _, statement := range []string{"TABLE ?", "TRUNCATE ?", "ALTER TABLE ? ADD b int", "CREATE INDEX ON ? (a)"} {
		refuse(t, "0A000", admin, strings.Replace(statement, "?", table, 1))
	}
	require.Equal(t, "(1)", value[string](t, owner, "SELECT t::text FROM t"))
}
