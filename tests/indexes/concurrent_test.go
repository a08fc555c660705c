package indexes_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}

const (
	upsert = "INSERT INTO t VALUES (1, 5) ON CONFLICT (k) DO UPDATE SET n = t.n + 5"
	skip   = "INSERT INTO t VALUES (1, 5) ON CONFLICT DO NOTHING"
	merge  = `MERGE INTO t USING (SELECT 1 AS j) s ON k = j WHEN MATCHED AND n = 2 THEN UPDATE SET n = 20
		WHEN MATCHED THEN UPDATE SET n = n + 5 WHEN NOT MATCHED THEN INSERT VALUES (j, 5) WHEN NOT MATCHED BY SOURCE THEN DELETE`
)

// The second writer takes its snapshot before the first ends, and must wait for it.
func TestSecondWriterWaits(t *testing.T) {
	const existing, add, raise, remove, move = "INSERT INTO t VALUES (1, 1)", "INSERT INTO t VALUES (1, 2)", "UPDATE t SET n = 2", "DELETE FROM t", "UPDATE t SET k = 2"
	for _, c := range []struct{ before, first, end, second, readCommitted, repeatableRead string }{
		{"", add, "COMMIT", existing, "23505", "23505"},
		{"", add, "ROLLBACK", existing, "[1 1]", "[1 1]"},
		{"", "SAVEPOINT s;" + add, "ROLLBACK TO s", existing, "[1 1]", "[1 1]"},
		{"", add + "; SAVEPOINT s; DELETE FROM t", "ROLLBACK TO s; COMMIT", existing, "23505", "23505"},
		{"", add, "COMMIT", upsert, "[1 7]", "40001"},
		{"", add, "ROLLBACK", upsert, "[1 5]", "[1 5]"},
		{"", add, "COMMIT", skip, "[1 2]", "40001"},
		{existing, raise, "COMMIT", upsert, "[1 7]", "40001"},
		{existing, remove, "COMMIT", upsert, "[1 5]", "[1 1]\n[1 5]"},
		{existing, remove, "ROLLBACK", skip, "[1 1]", "[1 1]"},
		{existing, move, "COMMIT", upsert, "[1 5]\n[2 1]", "[1 1]\n[1 5]"},
		{existing, raise, "COMMIT", merge, "[1 20]", "40001"},
		{existing, remove, "COMMIT", merge, "[1 5]", "40001"},
		{existing, move, "COMMIT", merge, "[1 5]", "40001"},
	} {
		for level, want := range map[string]string{"READ COMMITTED": c.readCommitted, "REPEATABLE READ": c.repeatableRead} {
			url := pgflattest.Database(t)
			first, second := connect(t, url), connect(t, url)
			first.run("CREATE TABLE t (k int PRIMARY KEY, n int);" + c.before)
			first.run("BEGIN;" + c.first)
			second.run("BEGIN ISOLATION LEVEL " + level + "; SELECT 1; SAVEPOINT s; SET LOCAL lock_timeout = 1")
			_, err := second.try(c.second)
			require.Equal(t, "55P03", codeOf(err), "%s: %v", level, c)
			second.run("ROLLBACK TO s")
			answer := make(chan string)
			go func() {
				rows, err := second.try(c.second + "; SELECT * FROM t ORDER BY k, n")
				if err != nil {
					rows = codeOf(err)
				}
				answer <- rows
			}()
			first.run("SELECT count(*) FROM generate_series(1, 100000);" + c.end) // the answer is the same whoever is first
			assert.Equal(t, want, <-answer, "%s: %v", level, c)
		}
	}
}

// Every increment that commits is counted once, whoever inserts or deletes the key meanwhile.
func TestConcurrentUpsertsLoseNothing(t *testing.T) {
	const writers, rounds = 6, 60
	for _, level := range []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"} {
		url := pgflattest.Database(t)
		owner := connect(t, url)
		owner.run("CREATE TABLE t (k int PRIMARY KEY, n int); CREATE INDEX ON t (n); CREATE TABLE spent (n int)")
		var group sync.WaitGroup
		for w := range uint64(writers) {
			c, d := connect(t, url), dice{rand.New(rand.NewPCG(w, 2))}
			group.Go(func() {
				for done := 0; done < rounds; {
					_, err := c.try(fmt.Sprintf(`BEGIN ISOLATION LEVEL %s;
						INSERT INTO t SELECT k, 1 FROM generate_series(%d, %[2]d + 2) k ON CONFLICT (k) DO UPDATE SET n = t.n + 1;
						WITH gone AS (DELETE FROM t WHERE k = %d RETURNING n) INSERT INTO spent TABLE gone; COMMIT`, level, d.IntN(9), d.IntN(30)))
					if err == nil {
						done++
					} else if _, _ = c.try("ROLLBACK"); !assert.Contains(t, []string{"40001", "40P01"}, codeOf(err)) {
						return
					}
				}
			})
		}
		group.Wait()
		assert.Equal(t, fmt.Sprintf("[%d]", 3*writers*rounds), owner.run("SELECT sum(n) FROM (SELECT n FROM t UNION ALL TABLE spent) s"), level)
		assert.Equal(t, "[t]", owner.run("SELECT count(*) = count(DISTINCT k) FROM t"), level)
	}
}

// A writer that began before CREATE INDEX CONCURRENTLY is neither waited for nor left out.
func TestIndexCoversEarlierWriter(t *testing.T) {
	url := pgflattest.Database(t)
	writer, builder := connect(t, url), connect(t, url)
	writer.run("CREATE TABLE t (n int); INSERT INTO t SELECT n FROM generate_series(1, 2000) n")
	writer.run("BEGIN; INSERT INTO t VALUES (7)")
	builder.run("CREATE INDEX CONCURRENTLY ON t (n)")
	assert.Equal(t, "[2]", writer.run("SELECT count(*) FROM t WHERE n = 7"))
	writer.run("INSERT INTO t VALUES (7); COMMIT")
	assert.Equal(t, "[3]", builder.run("SELECT count(*) FROM t WHERE n = 7"))
}
