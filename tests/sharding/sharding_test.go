package sharding_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const (
	someVector = "'[1,2,3,4,5,6,7,8]'"
	inTurn     = "SELECT id FROM items ORDER BY embedding <=> " + someVector + " LIMIT 10"
	atOnce     = "SELECT id FROM nearest(" + someVector + ", 10)"
	everything = "SELECT count(*), md5(string_agg(items::text, '' ORDER BY id)) FROM items"
)

func TestSearchesMatchABruteForce(t *testing.T) {
	c, random := newCluster(t), rand.New(rand.NewPCG(2, 2))
	for round := range 24 {
		switch round {
		case 8:
			c.exec(c.coordinator, "ANALYZE items")
		case 16:
			c.alterServers("use_remote_estimate 'true'")
		}
		query, k, category := draw(random), []int{1, 10, 150, rowCount + 1}[round%4], new(random.IntN(categories))
		if round%8 < 4 {
			category = nil
		}
		var want []float64
		for id, v := range c.vectors {
			if category == nil || id%categories == *category {
				want = append(want, cosineDistance(v, query))
			}
		}
		slices.Sort(want)
		for _, sql := range []string{
			"SELECT id FROM items WHERE $3::int IS NULL OR category = $3 ORDER BY embedding <=> $1::text::vector LIMIT $2",
			"SELECT id FROM nearest($1::text::vector, $2, $3)",
		} {
			rows, _ := c.coordinator.Query(t.Context(), sql, literal(query), k, category)
			ids, err := pgx.CollectRows(rows, pgx.RowTo[int])
			require.NoError(t, err)
			got := make([]float64, len(ids))
			for i, id := range ids {
				require.True(t, category == nil || id%categories == *category)
				got[i] = cosineDistance(c.vectors[id], query)
			}
			require.InDeltaSlice(t, want[:min(k, len(want))], got, 1e-6, sql)
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), min(k, len(want)))
		}
	}
}

func TestShardsDoTheSearching(t *testing.T) {
	c := newCluster(t)
	for _, estimates := range []string{"use_remote_estimate 'false'", "SET use_remote_estimate 'true'"} {
		c.alterServers(estimates)
		plan := c.plan("SELECT id FROM items WHERE category = 1 ORDER BY embedding <=> " + someVector + " LIMIT 10")
		require.Equal(t, 2, strings.Count(plan, "WHERE ((category = 1)) ORDER BY (embedding OPERATOR(public.<=>)"), plan)
	}
}

// Each shard's fetch is held back until the other's has been sent, which a coordinator that waits for
// the first answer would never do.
func TestNearestAsksAllShardsAtOnce(t *testing.T) {
	c := newCluster(t)
	want := c.exec(c.single, inTurn)
	for _, estimates := range []string{"use_remote_estimate 'false'", "SET use_remote_estimate 'true'"} {
		c.alterServers(estimates)
		asked := [2]chan struct{}{make(chan struct{}), make(chan struct{})}
		for i, s := range c.shards {
			s.before("FETCH", func() error {
				close(asked[i])
				select {
				case <-asked[1-i]:
					return nil
				case <-time.After(time.Minute):
					return errors.New("the other shard was not asked")
				}
			})
		}
		require.Equal(t, want, c.exec(c.coordinator, atOnce))
	}
}

func TestTheManualsSearchesAreAsDescribed(t *testing.T) {
	c := newCluster(t)
	manual, err := os.ReadFile("../../docs/scaling.md")
	require.NoError(t, err)
	searches := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(strings.ReplaceAll(string(manual), "$1", someVector), -1)
	require.Len(t, searches, 3)
	c.exec(c.coordinator, "ANALYZE items")
	for _, search := range searches {
		require.Equal(t, c.exec(c.single, searches[0][1]), c.exec(c.coordinator, search[1]))
	}
	require.Contains(t, c.plan(searches[0][1]), "Merge Append")
	require.Equal(t, 2, strings.Count(c.plan(searches[1][1]), "Async Foreign Scan"))
}

func TestQueriesAgreeWithOneServer(t *testing.T) {
	c := newCluster(t)
	for _, conn := range []*pgx.Conn{c.coordinator, c.single} {
		c.exec(conn, "CREATE TABLE wanted AS SELECT 7::bigint * i AS id FROM generate_series(1, 3) i; ANALYZE wanted")
	}
	const grouped = "SELECT category, count(*), max(title), avg(id) FROM items GROUP BY 1 ORDER BY 1"
	const selfJoin = "SELECT a.id, b.title FROM items a JOIN items b USING (id) WHERE a.category = 3 AND b.id < 50 ORDER BY 1"
	const lookups = "SELECT id, title FROM wanted JOIN items USING (id) ORDER BY id"
	const byKey = "SELECT id, count(*), sum(embedding) FROM items WHERE id < 9 GROUP BY id HAVING count(*) > 0 ORDER BY id"
	queries := []string{
		everything, grouped, selfJoin, lookups, byKey,
		"SELECT title FROM items WHERE id = 1234",
		"SELECT title FROM items WHERE title LIKE '_29_' AND id <> ALL ('{290,291}') ORDER BY title DESC",
		"SELECT id FROM items WHERE embedding <=> " + someVector + " < 0.2 ORDER BY id",
		"SELECT id FROM items ORDER BY embedding <-> " + someVector + ", id LIMIT 5 OFFSET 40",
		"SELECT id FROM items ORDER BY embedding <#> (SELECT embedding FROM items WHERE id = 5) LIMIT 5",
		"SELECT w.id, n.id FROM wanted w, LATERAL (SELECT id FROM items WHERE id > w.id ORDER BY id LIMIT 70) n ORDER BY 1, 2",
		"SELECT id, (SELECT count(*) FROM items WHERE category = w.id) FROM wanted w ORDER BY 1",
		"SELECT id FROM items WHERE id < 4 ORDER BY id FOR UPDATE",
	}
	c.agree(queries...)
	c.alterServers("use_remote_estimate 'true'")
	c.exec(c.coordinator, "ANALYZE items; SET enable_partitionwise_join = on; SET enable_partitionwise_aggregate = on")
	c.agree(queries...)
	require.Contains(t, c.plan(selfJoin), "INNER JOIN public.items")
	require.Contains(t, c.plan(byKey), "GROUP BY 1 HAVING")
	c.exec(c.coordinator, "SET enable_mergejoin = off; SET enable_hashjoin = off")
	require.Contains(t, c.plan(lookups), "WHERE ((id = $1::bigint))")
	c.agree(lookups)
}

func TestWritesAgreeWithOneServer(t *testing.T) {
	c := newCluster(t)
	const byTID = "UPDATE items SET title = title || (random() > 2) WHERE category = 2 AND random() < 2"
	require.Contains(t, c.plan(byTID), "WHERE ctid = $1")
	sorted := func(write string) string { return "WITH changed AS (" + write + ") SELECT * FROM changed ORDER BY 1" }
	c.agree(
		"INSERT INTO items SELECT i, 1, 'batch' FROM generate_series(5000, 7500) i",
		"INSERT INTO items VALUES (1, 1), (9000, 1), (9000, 2), (9001, 1) ON CONFLICT DO NOTHING",
		"INSERT INTO items VALUES (9002, 4, 'x', "+someVector+"), (9003, 4, NULL, NULL) RETURNING *",
		"UPDATE items SET category = category + 100 WHERE id % 50 = 0",
		sorted("UPDATE items SET embedding = embedding + embedding WHERE id < 5 RETURNING id, embedding"),
		byTID, byTID,
		sorted("DELETE FROM items WHERE category = 5 AND id < 200 AND random() < 2 RETURNING id, title"),
		"DELETE FROM items WHERE id IN (SELECT id FROM items ORDER BY embedding <=> "+someVector+" LIMIT 20)",
		"DELETE FROM items WHERE id BETWEEN 1000 AND 1100",
		everything,
		"BEGIN; DELETE FROM items WHERE category = 7; SAVEPOINT s; TRUNCATE items; "+everything+"; ROLLBACK TO s; "+
			"INSERT INTO items VALUES (9500, 1); UPDATE items SET title = 'own' WHERE id = 9500 AND random() < 2; RELEASE s; COMMIT",
		"BEGIN; UPDATE items SET title = NULL; ROLLBACK",
		everything,
	)
	for sql, code := range map[string]string{
		"INSERT INTO items VALUES (9600, 1), (9601, 1), (9602, 1), (1, 1)": "23505",
		"UPDATE items SET id = id + 10000 WHERE category = 1":              "0A000",
	} {
		_, err := c.answer(c.coordinator, sql)
		require.ErrorContains(t, err, code)
	}
	c.agree(everything, "TRUNCATE items", everything)
}

func TestAnalyzeSamplesInEveryWay(t *testing.T) {
	c := newCluster(t)
	c.alterServers("analyze_sampling 'off'")
	for _, sampling := range []string{"off", "auto", "random", "system", "bernoulli"} {
		c.alterServers("SET analyze_sampling '" + sampling + "'")
		c.exec(c.shards[0].Conn, "DELETE FROM items WHERE ctid = (SELECT min(ctid) FROM items)")
		c.exec(c.coordinator, "SET default_statistics_target = 3; ANALYZE items_0")
		require.Equal(t, c.exec(c.shards[0].Conn, "SELECT count(*), 10 FROM items"), c.exec(c.coordinator,
			"SELECT reltuples, n_distinct FROM pg_class, pg_stats WHERE relname = 'items_0' AND tablename = relname AND attname = 'category'"), sampling)
	}
}

func TestImportForeignSchema(t *testing.T) {
	c := newCluster(t)
	const schema = `CREATE SCHEMA app;
		CREATE TABLE app.notes (id int NOT NULL, gone int, body varchar(20) COLLATE "C" DEFAULT 'none', tags text[],
			twice numeric(8, 2) GENERATED ALWAYS AS (id * 2) STORED, embedding halfvec(3));
		ALTER TABLE app.notes DROP gone;
		CREATE TABLE app.left_out ();`
	c.exec(c.single, schema)
	c.exec(c.shards[0].Conn, schema)
	c.exec(c.coordinator, "CREATE SCHEMA app; IMPORT FOREIGN SCHEMA app EXCEPT (left_out) FROM SERVER shard_0 INTO app OPTIONS (import_default 'true')")
	c.agree(
		`SELECT table_name, column_name, udt_name, character_maximum_length, numeric_scale, is_nullable, column_default, collation_name,
			generation_expression FROM information_schema.columns WHERE table_schema = 'app' ORDER BY ordinal_position`,
		"INSERT INTO app.notes (id, tags, embedding) VALUES (4, '{a,b}', '[1,2,3]') RETURNING *",
	)
}

func TestALostShardIsAnError(t *testing.T) {
	for name, sql := range map[string]string{"in turn": inTurn, "at once": atOnce, "scan": "SELECT id FROM items", "count": everything} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			lost, want := c.shards[1], c.exec(c.coordinator, "SELECT count(*) FROM ("+sql+") rows")
			fail := func(why string) {
				_, err := c.answer(c.coordinator, sql)
				require.ErrorContains(t, err, "SQLSTATE 08", why)
			}
			// A scan loses the shard after some of its rows have come.
			var fetches atomic.Int64
			fatal := cmp.Or(map[string]int64{"scan": 3, "count": 3}[name], 1)
			lost.before("FETCH", func() error {
				if fetches.Add(1) == fatal {
					return io.EOF
				}
				return nil
			})
			fail(fmt.Sprint("cut at fetch ", fatal))
			require.Equal(t, want, c.exec(c.coordinator, "SELECT count(*) FROM ("+sql+") rows"), "it is back")

			lost.before("", func() error { return io.EOF })
			require.NoError(t, lost.listener.Close())
			fail("gone since the last statement")
			fail("down")
		})
	}
}
