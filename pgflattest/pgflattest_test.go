package pgflattest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

func TestParallelTestsGetCopiesOfOneMigration(t *testing.T) {
	var migrations atomic.Int32
	template := pgflattest.FromFunc(func(url string) error {
		migrations.Add(1)
		conn, err := pgx.Connect(context.Background(), url) // left open, as migration tools do
		if err == nil {
			_, err = conn.Exec(context.Background(), "CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t DEFAULT VALUES")
		}
		return err
	})
	t.Cleanup(func() { require.EqualValues(t, 1, migrations.Load()) })
	for i := range 20 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			conn, err := pgx.Connect(t.Context(), template.Database(t))
			require.NoError(t, err)
			var id, before int
			require.NoError(t, conn.QueryRow(t.Context(), "INSERT INTO t DEFAULT VALUES RETURNING id, (SELECT count(*) FROM t)").Scan(&id, &before))
			require.Equal(t, []int{2, 1}, []int{id, before})
		})
	}
}

func TestCopyEndsWithItsTest(t *testing.T) {
	var (
		url  string
		conn *pgx.Conn
		err  error
	)
	t.Run("leaves a transaction open", func(inner *testing.T) {
		url = pgflattest.FromFiles("testdata/*.sql").Database(inner)
		conn, err = pgx.Connect(t.Context(), url)
		require.NoError(inner, err)
		_, err = conn.Exec(t.Context(), "BEGIN; DELETE FROM places")
		require.NoError(inner, err)
	})
	require.Error(t, conn.Ping(t.Context()))
	_, err = pgx.Connect(t.Context(), url)
	require.ErrorContains(t, err, "3D000")
}

// doomed is a test that is meant to fail.
type doomed struct {
	testing.TB
	message string
}

func (d *doomed) Fatalf(format string, args ...any) {
	d.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestFailedMigrationFailsEveryTest(t *testing.T) {
	for want, template := range map[string]*pgflattest.Template{
		"no such column":         pgflattest.FromFunc(func(string) error { return errors.New("no such column") }),
		"no file matches x/*":    pgflattest.FromFiles("x/*"),
		"testdata/schema.sql:1:": pgflattest.FromFiles("testdata/schema.sql", "testdata/schema.sql"),
	} {
		for range 2 {
			var running sync.WaitGroup
			test := &doomed{TB: t}
			running.Go(func() { template.Database(test) })
			running.Wait()
			require.Contains(t, test.message, want)
		}
	}
}
