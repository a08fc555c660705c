// Package search_test checks searches over the wire against a plain sort, while the table changes.
package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/vectortest"
	"github.com/pgflat/pgflat/pgflattest"
)

const dim = 35

// A table numbers its rows in the order of their insertion.
type table struct {
	*rand.Rand
	t       *testing.T
	conn    *pgx.Conn
	vectors []float32 // for the rows to come
	all     []float32
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (tb *table) exec(sql string, args ...any) {
	_, err := tb.conn.Exec(tb.t.Context(), sql, args...)
	require.NoError(tb.t, err, sql)
}

func (tb *table) rows(sql string, args ...any) []string {
	rows, _ := tb.conn.Query(tb.t.Context(), sql, args...)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(tb.t, err, sql)
	return lines
}

func (tb *table) change() {
	n, first := min(pick(tb.Rand, 1, 70, 700, 1500), len(tb.vectors)/dim), (len(tb.all)-len(tb.vectors))/dim
	tb.exec(`INSERT INTO items SELECT $1::int + i, CASE WHEN i % 97 > 0 THEN ($2::real[])[i * $3 + 1 : (i + 1) * $3]::vector END
		FROM generate_series(0, $4::int - 1) AS i`, first, tb.vectors[:n*dim], dim, n)
	tb.vectors = tb.vectors[n*dim:]
	tb.exec("DELETE FROM items WHERE id % $1 = 1", pick(tb.Rand, 2, 3, 11, 500))
	tb.exec("UPDATE items SET v = $1::real[] WHERE id % $2 = 2", vectortest.Query(tb.Rand, tb.all, dim), pick(tb.Rand, 7, 300))
}

// compare hides the score from the planner behind an addition, which leaves it a scan and a sort.
func (tb *table) compare() {
	score := pick(tb.Rand, metric.All...).Function + pick(tb.Rand, "(v, $1::real[]::vector)", "($1::real[]::vector, v)")
	head := fmt.Sprintf("SELECT concat(id, ' ', %s) FROM items %s ORDER BY %s", score,
		pick(tb.Rand, "", "", "WHERE id % 3 = 0", "WHERE id % 40 = 0", "WHERE v IS NOT NULL"), score)
	order := pick(tb.Rand, "", " DESC") + pick(tb.Rand, "", " NULLS FIRST", " NULLS LAST", " NULLS LAST") + pick(tb.Rand, "", ", id DESC")
	limit := fmt.Sprintf(" LIMIT %d OFFSET %d", pick(tb.Rand, 1, 10, 50, 1500), pick(tb.Rand, 0, 0, 3))
	search, sort := head+order+limit, head+" + 0"+order+", id"+limit
	query := vectortest.Query(tb.Rand, tb.all, dim)

	require.True(tb.t, tb.isSearch(search, query), search)
	require.False(tb.t, tb.isSearch(sort, query), sort)
	require.Equal(tb.t, tb.rows(sort, query), tb.rows(search, query), search)
}

func (tb *table) isSearch(sql string, query []float32) bool {
	return slices.ContainsFunc(tb.rows("EXPLAIN "+sql, query), func(line string) bool { return strings.Contains(line, "Full Scan") })
}

func TestSearchEqualsSortAsTheTableChanges(t *testing.T) {
	for i, shape := range vectortest.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			conn, err := pgx.Connect(t.Context(), pgflattest.Database(t))
			require.NoError(t, err)
			defer conn.Close(t.Context())
			tb := &table{Rand: rand.New(rand.NewPCG(9, uint64(i))), t: t, conn: conn}
			tb.all = shape.Draw(tb.Rand, 5000, dim)
			tb.vectors = tb.all
			tb.exec("CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE items (id int, v " + pick(tb.Rand, "vector", fmt.Sprintf("vector(%d)", dim)) + ")")
			for range 8 {
				tb.exec("BEGIN")
				tb.change()
				tb.compare()
				tb.exec(pick(tb.Rand, "COMMIT", "COMMIT", "COMMIT", "ROLLBACK"))
				tb.compare()
				tb.compare()
			}
		})
	}
}
