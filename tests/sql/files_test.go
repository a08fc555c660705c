package sql_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

// wideRows is large enough for a segment file, a sketch and several pages of text.
const wideRows = `
	SELECT i AS id, repeat(i::text, 100) AS body, CASE WHEN i % 3 > 0 THEN i / 7.0 END AS amount,
		ARRAY[i, NULL] AS list, jsonb_build_object('i', i) AS document,
		(ARRAY[i] || array_fill(i % 5 + 1, ARRAY[39]))::vector(40) AS embedding
	FROM generate_series(1, 1500) AS i`

const loadWideRows = `
	CREATE EXTENSION vector;
	CREATE TABLE wide (id int PRIMARY KEY, body text, amount numeric, list int[], document jsonb, embedding vector(40));
	INSERT INTO wide` + wideRows

// wideQueries fetch single rows before they scan.
var wideQueries = []string{
	"SELECT * FROM wide WHERE id = 1234",
	"SELECT * FROM wide ORDER BY embedding <-> array_fill(3, ARRAY[40])::vector, id LIMIT 5",
	"SELECT id FROM wide WHERE body LIKE '12%' ORDER BY embedding <-> array_fill(900, ARRAY[40])::vector, id LIMIT 5",
	"SELECT md5(string_agg(wide::text, '' ORDER BY id)) FROM wide",
}

func (c *client) must(t *testing.T, sql string) {
	require.NoError(t, c.conn.Exec(c.ctx, sql).Close())
}

// answersWithoutFiles computes the answers to wideQueries without storing a row.
func answersWithoutFiles(c *client) (answers [][]string) {
	for _, sql := range wideQueries {
		answers = append(answers, c.run(&testCase{sql: "WITH wide AS (" + wideRows + ") " + sql}))
	}
	return answers
}

func TestFilesGiveTheRightRowsOrAnErrorThatNamesThem(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 1)), simulated.New()
	c, stop := serveFrom(t, folder)
	c.must(t, loadWideRows)
	want := answersWithoutFiles(c)
	stop()
	const name = "segment-000000000001"
	intact, err := folder.Read(name)
	require.NoError(t, err)
	const idBytes, rounds = 1500 * 8, 24
	for round := range rounds + 1 {
		damaged, failures := folder.AfterPowerCut(random), 0
		if at := round * (len(intact) - idBytes - 256) / rounds; round > 0 {
			require.NoError(t, disk.Replace(damaged, name, []byte(string(intact[:at])+strings.Repeat("x", 128)+string(intact[at+128:]))))
		}
		c, stop = serveFrom(t, damaged)
		for i, sql := range wideQueries {
			if got := c.run(&testCase{sql: sql}); strings.HasPrefix(got[0], "ERROR") {
				require.Contains(t, got[0], `XX001: file "`+name+`" is damaged`)
				failures++
			} else {
				require.Equal(t, want[i], got)
			}
		}
		stop()
		require.Equal(t, round > 0, failures > 0, "round %d", round)
	}
}

func TestValuesOutliveTheirFiles(t *testing.T) {
	folder := simulated.New()
	c, stop := serveFrom(t, folder)
	defer stop()
	c.must(t, loadWideRows)
	want := c.run(&testCase{sql: "SELECT body, embedding, ARRAY[embedding] AS nested FROM wide WHERE id = 7"})
	c.must(t, `
		CREATE TABLE kept (body text, embedding vector(40), nested vector(40)[]);
		INSERT INTO kept SELECT body, embedding, ARRAY[embedding] FROM wide WHERE id = 7;
		DECLARE held CURSOR WITH HOLD FOR SELECT body, embedding, ARRAY[embedding] AS nested FROM wide WHERE id = 7`)
	c.must(t, "DROP TABLE wide")
	c.must(t, "VACUUM")
	_, mappings := folder.Usage()
	require.Zero(t, mappings)
	require.Equal(t, want, c.run(&testCase{sql: "SELECT * FROM kept"}))
	require.Equal(t, want, c.run(&testCase{sql: "FETCH ALL FROM held"})[:len(want)])
}

func TestSequencesSurviveAPowerCutAndTemporaryTablesDoNot(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 1)), simulated.New()
	c, stop := serveFrom(t, folder)
	defer func() { stop() }()
	answer := func(sql string) string { return c.run(&testCase{sql: sql})[1] }
	cutPower := func() {
		folder = folder.AfterPowerCut(random)
		stop()
		c, stop = serveFrom(t, folder)
	}
	c.must(t, "CREATE SEQUENCE s")
	for round := range 12 {
		if round%3 == 0 {
			c.must(t, "SELECT nextval('s'); CHECKPOINT")
		}
		last := answer("SELECT max(nextval('s')) FROM generate_series(1, 40)")
		cutPower()
		require.Equal(t, "t", answer("SELECT nextval('s') - "+last+" BETWEEN 1 AND 33"))
	}
	c.must(t, "CREATE TEMPORARY TABLE scratch AS SELECT i FROM generate_series(1, 20000) AS i")
	c.must(t, "CHECKPOINT")
	bytes, _ := folder.Usage()
	require.Less(t, bytes, 20000, "a temporary table is on disk")
	cutPower()
	require.Equal(t, "t", answer("SELECT to_regclass('scratch') IS NULL"))
}
