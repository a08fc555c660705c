package protocol_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

const pipelineTables = `DROP SCHEMA IF EXISTS s CASCADE; CREATE SCHEMA s; SET search_path = s;
	CREATE TABLE plain (k int PRIMARY KEY, v int CHECK (v <> 13));
	CREATE TABLE numbered (id int GENERATED ALWAYS AS IDENTITY, k int, v int, twice int GENERATED ALWAYS AS (2 * v) STORED);
	CREATE TABLE keyed (id serial, k int UNIQUE, v int);
	CREATE TABLE tree (k int PRIMARY KEY, v int REFERENCES tree);
	CREATE TABLE parent (k int PRIMARY KEY, v int);
	CREATE TABLE child (k int REFERENCES parent, v int);
	CREATE TABLE seeded AS SELECT generate_series(0, 4000, 2) k, 0 v; ALTER TABLE seeded ADD UNIQUE (k);
	CREATE TABLE counted (k int, v int);
	CREATE FUNCTION seen() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM counted';
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO counted VALUES (0, 0); RETURN NULL; END';
	CREATE TABLE watched (k int, v int);
	CREATE TRIGGER note AFTER INSERT ON watched EXECUTE FUNCTION note();
	INSERT INTO parent SELECT generate_series(0, 40); INSERT INTO child VALUES (1), (2), (3)`

// A server may store a pipeline of inserts as one statement. No tag, error or row may show it.
func TestAPipelineOfInsertsIsItsStatementsInTurn(t *testing.T) {
	conn := connect(t, database(t))
	for seed, c := range []struct{ sql, shows string }{
		{"INSERT INTO plain VALUES ($1, $2)", "plain"},
		{"INSERT INTO plain VALUES ($1, 100 / $2) ON CONFLICT DO NOTHING", "plain"},
		{"INSERT INTO plain VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = plain.v + $2 + excluded.k", "plain"},
		{"INSERT INTO parent VALUES ($1, $2) ON CONFLICT DO NOTHING", "parent"},
		{"INSERT INTO plain VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET k = $2 WHERE $2 > plain.v", "plain"},
		{"INSERT INTO numbered (k, v) VALUES ($1, $2)", "numbered"},
		{"INSERT INTO keyed (k, v) VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = $2", "keyed"},
		{"INSERT INTO numbered (k, v) VALUES ($1, $2) RETURNING *, $1 + 1", "numbered"},
		{"INSERT INTO parent VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING k", "parent"},
		{"INSERT INTO plain VALUES ($1, $2) RETURNING 100 / v", "plain"},
		{"INSERT INTO seeded VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = $2 RETURNING k, old.v, v, xmax = 0", "seeded"},
		{"INSERT INTO counted VALUES ($1, $2) RETURNING seen()", "counted"},
		{"INSERT INTO tree VALUES ($1, $2)", "tree"},
		{"INSERT INTO child VALUES ($1, $2)", "child"},
		{"INSERT INTO parent VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET k = $2 + 100", "parent"},
		{"INSERT INTO parent VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = $2 RETURNING old.v", "parent"},
		{"INSERT INTO counted VALUES ($1::int + $2::int, seen())", "counted"},
		{"INSERT INTO counted VALUES ($1::int + $2::int, (SELECT count(*) FROM counted))", "counted"},
		{"INSERT INTO watched VALUES ($1, $2)", "counted"},
	} {
		r := rand.New(rand.NewPCG(1, uint64(seed)))
		for _, spread := range []int{4, 40, 60, 4000} {
			executions := make([][][]byte, 2+r.IntN(30))
			for i := range executions {
				executions[i] = [][]byte{[]byte(strconv.Itoa(r.IntN(spread))), []byte(strconv.Itoa(r.IntN(spread)))}
				if r.IntN(100) == 0 {
					executions[i][r.IntN(2)] = [][]byte{nil, []byte("x")}[r.IntN(2)]
				}
			}
			want := outcomes(t, conn, c.sql, c.shows, executions, 1)
			require.Equal(t, want, outcomes(t, conn, c.sql, c.shows, executions, len(executions)), "%s\n%s", c.sql, executions)
		}
	}
}

// outcomes sends executions so many at a time, up to the first error. It returns their results, and then
// that error or the rows of a table.
func outcomes(t *testing.T, conn *pgx.Conn, sql, table string, executions [][][]byte, depth int) (all []string) {
	run(t, conn, pipelineTables)
	run(t, conn, "DEALLOCATE ALL; BEGIN")
	defer run(t, conn, "ROLLBACK")
	_, err := conn.PgConn().Prepare(t.Context(), "s", sql, nil)
	require.NoError(t, err)
	for ; len(executions) > 0; executions = executions[depth:] {
		var batch pgconn.Batch
		for _, values := range executions[:depth] {
			batch.ExecPrepared("s", values, nil, nil)
		}
		results, err := conn.PgConn().ExecBatch(t.Context(), &batch).ReadAll()
		for _, result := range results {
			if result.Err == nil {
				all = append(all, fmt.Sprintf("%s %s %d", result.CommandTag, result.Rows, len(result.FieldDescriptions)))
			}
		}
		if err != nil {
			return append(all, fmt.Sprintf("%#v", err))
		}
	}
	rows := conn.PgConn().ExecParams(t.Context(), "SELECT t FROM "+table+" t ORDER BY t::text", nil, nil, nil, nil).Read()
	require.NoError(t, rows.Err)
	return append(all, fmt.Sprintf("%s", rows.Rows))
}
