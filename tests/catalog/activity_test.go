package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pgflat/pgflat/pgflattest"
)

func TestAnotherRolesQueryIsHiddenUntilStatisticsAreGranted(t *testing.T) {
	url := pgflattest.Database(t)
	admin, watcher := connect(t, url), connect(t, url)
	run(t, admin, "CREATE ROLE watcher")
	run(t, watcher, "SET ROLE watcher")
	seen := func() []string {
		return texts(t, watcher, "SELECT concat_ws('|', usename, state, query) FROM pg_stat_activity WHERE pid = $1", admin.PgConn().PID())
	}
	assert.Equal(t, []string{"postgres|<insufficient privilege>"}, seen())
	run(t, admin, "GRANT pg_monitor TO watcher")
	assert.Equal(t, []string{"postgres|idle|GRANT pg_monitor TO watcher"}, seen())
	run(t, admin, "DROP ROLE watcher")
}
