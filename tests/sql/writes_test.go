package sql_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/storage/disk/simulated"
)

func TestSynchronousCommitSaysWhetherACommitSyncs(t *testing.T) {
	const commits = 100
	folder, syncs := simulated.New(), new(atomic.Int64)
	c, stop := serveFrom(t, folder)
	defer stop()
	c.must(t, "CREATE TABLE t (id serial)")
	folder.Intercept(func(op, name string) error {
		if op == "sync" && strings.HasPrefix(name, "wal") {
			syncs.Add(1)
		}
		return nil
	})
	for value, waits := range map[string]bool{"off": false, "local": true, "on": true} {
		syncs.Store(0)
		for range commits {
			c.must(t, "BEGIN; INSERT INTO t DEFAULT VALUES; SET LOCAL synchronous_commit = "+value+"; COMMIT")
		}
		require.Equal(t, waits, syncs.Load() >= commits, value)
	}
}

func TestAnUpdateDoesNotWriteTheLongValuesThatItKeeps(t *testing.T) {
	for name, sql := range map[string]string{
		"update": "UPDATE docs SET n = 1 WHERE id % 3 = 0",
		"upsert": "INSERT INTO docs (id) SELECT generate_series(3, 3000, 3) ON CONFLICT (id) DO UPDATE SET n = 1",
		"merge":  "MERGE INTO docs USING generate_series(3, 3000, 3) g ON id = g WHEN MATCHED THEN UPDATE SET n = 1",
		"trigger": `
			CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.n := 2; RETURN new; END';
			CREATE TRIGGER stamp BEFORE UPDATE ON docs FOR EACH ROW EXECUTE FUNCTION stamp();
			UPDATE docs SET n = 1 WHERE id % 3 = 0`,
	} {
		folder := simulated.New()
		c, stop := serveFrom(t, folder)
		c.must(t, `
			CREATE EXTENSION vector;
			CREATE TABLE docs (id int PRIMARY KEY, n int, body text, embedding vector(400));
			INSERT INTO docs SELECT g, 0, repeat(md5(g::text), 50), array_fill(g, ARRAY[400]) FROM generate_series(1, 3000) g`)
		before, _ := folder.Usage()
		c.must(t, sql)
		after, _ := folder.Usage()
		stop()
		require.Less(t, after-before, 1000*1600/2, name)
	}
}

func TestVacuumFreesTheColumnsThatAreGoneFromAFile(t *testing.T) {
	for _, sql := range []string{"UPDATE docs SET body = NULL", "ALTER TABLE docs DROP body"} {
		folder := simulated.New()
		c, stop := serveFrom(t, folder)
		c.must(t, "CREATE TABLE docs AS SELECT g, repeat(md5(g::text), 40) body, repeat(md5(g::text), 80) kept FROM generate_series(1, 2000) g")
		c.must(t, "CHECKPOINT")
		before, _ := folder.Usage()
		c.must(t, sql)
		c.must(t, "VACUUM docs")
		stop()
		after, _ := folder.Usage()
		require.Less(t, after, before*3/4, sql)
	}
}
