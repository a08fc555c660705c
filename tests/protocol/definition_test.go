package protocol_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

func TestDatabaseSettingsApplyToLaterSessions(t *testing.T) {
	url := pgflattest.Database(t)
	// after runs an ALTER DATABASE clause, and returns the search path that its session started with.
	after := func(clause string) (path string) {
		conn, err := pgx.Connect(t.Context(), url)
		require.NoError(t, err)
		defer func() { require.NoError(t, conn.Close(t.Context())) }()
		_, err = conn.Exec(t.Context(), "ALTER DATABASE "+pgx.Identifier{conn.Config().Database}.Sanitize()+" "+clause)
		require.NoError(t, err)
		require.NoError(t, conn.QueryRow(t.Context(), "SHOW search_path").Scan(&path))
		return path
	}
	require.Equal(t, `"$user", public`, after("SET search_path = app, public"))
	require.Equal(t, "app, public", after("RESET search_path"))
	require.Equal(t, `"$user", public`, after("OWNER TO CURRENT_USER"))
}

func TestCreateTableAsTakesParametersAndColumnsKeepTheirNumbers(t *testing.T) {
	conn, err := pgx.Connect(t.Context(), pgflattest.Database(t))
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	tag, err := conn.Exec(t.Context(), "CREATE TABLE t AS SELECT 0 AS gone, generate_series(1, $1::int) AS n", 3)
	require.NoError(t, err)
	require.Equal(t, "SELECT 3", tag.String())
	_, err = conn.Exec(t.Context(), "ALTER TABLE t DROP gone")
	require.NoError(t, err)
	description, err := conn.Prepare(t.Context(), "all", "TABLE t")
	require.NoError(t, err)
	require.EqualValues(t, 2, description.Fields[0].TableAttributeNumber)
}
