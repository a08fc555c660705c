package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNotificationsFollowCommits(t *testing.T) {
	address := database(t)
	listener, sender := connect(t, address), connect(t, address)
	next := func() string {
		n, err := listener.WaitForNotification(t.Context())
		require.NoError(t, err)
		require.Equal(t, sender.PgConn().PID(), n.PID)
		return n.Channel + ":" + n.Payload
	}
	run(t, listener, "LISTEN jobs; LISTEN other; UNLISTEN other")
	require.Equal(t, "jobs", value[string](t, listener, "SELECT pg_listening_channels()"))

	run(t, sender, "BEGIN; NOTIFY jobs, 'lost'; ROLLBACK")
	run(t, sender, `BEGIN; NOTIFY jobs, 'one'; NOTIFY other; SAVEPOINT s; NOTIFY jobs, 'undone'; ROLLBACK TO s;
		NOTIFY jobs, 'one'; SELECT pg_notify('jobs', NULL); COMMIT`)
	require.Equal(t, "jobs:one", next())
	require.Equal(t, "jobs:", next())

	run(t, listener, "BEGIN")
	run(t, sender, "NOTIFY jobs, 'held'")
	run(t, listener, "COMMIT")
	require.Equal(t, "jobs:held", next())

	run(t, listener, "DISCARD ALL")
	run(t, sender, "NOTIFY jobs, 'unheard'")
	run(t, listener, "LISTEN jobs")
	run(t, sender, "NOTIFY jobs, 'heard'")
	require.Equal(t, "jobs:heard", next())

	_, err := sender.Exec(t.Context(), "SELECT pg_notify('jobs', repeat('x', 8000))")
	requireCode(t, "22023", err)
}
