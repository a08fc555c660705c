package isolation_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each of these can run at any time, and keeps the values of the first three columns.
var migrations = []string{
	"ALTER TABLE accounts ADD IF NOT EXISTS extra int DEFAULT 3",
	"ALTER TABLE accounts DROP IF EXISTS extra",
	"CREATE INDEX CONCURRENTLY IF NOT EXISTS by_balance ON accounts (balance)",
	"DROP INDEX IF EXISTS by_balance",
	"REINDEX TABLE accounts",
	"VACUUM accounts",
}

func TestMigrationsBesideWritersLoseNoRows(t *testing.T) {
	c := newCrowd(t, `CREATE TYPE kind AS ENUM ('plain');
		CREATE TABLE accounts (id int PRIMARY KEY, balance int, kind kind);
		INSERT INTO accounts SELECT g, 100, 'plain' FROM generate_series(0, 1499) g`)
	transfer := func(s *session, random *rand.Rand) {
		c.check(s, fmt.Sprintf("UPDATE accounts SET balance = balance + id %% 2 * 2 - 1 WHERE id / 100 = %d", random.IntN(15)))
	}
	migrate := func(s *session, random *rand.Rand) {
		c.check(s, migrations[random.IntN(len(migrations))])
		if random.IntN(4) == 0 {
			c.check(s, fmt.Sprintf("ALTER TYPE kind ADD VALUE 'k%d' BEFORE 'plain'", random.Int64()))
		}
	}
	audit := func(s *session, _ *rand.Rand) {
		// A snapshot from before a conversion fails rather than finding the table empty.
		c.attempt(s, "REPEATABLE READ", []string{"SELECT 1", `DO $$BEGIN
			ASSERT (SELECT count(*) = 1500 AND sum(balance) = 150000 FROM accounts WHERE kind = 'plain');
			ASSERT (SELECT count(*) FROM accounts WHERE balance = 101) = (SELECT count(*) FROM accounts WHERE balance + 0 = 101);
		END$$`})
	}
	c.each(40, transfer, migrate, audit)
	assert.Equal(t, "(1500,150000)", c.must(t, "SELECT count(*), sum(balance) FROM accounts"))
}
