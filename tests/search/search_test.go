// Package search_test checks searches over the wire against a plain sort, while the table changes.
package search_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/vectortest"
	"github.com/pgflat/pgflat/pgflattest"
)

const dim = 35

// A table numbers its rows in the order of their insertion.
type table struct {
	*rand.Rand
	form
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

func (tb *table) query() []float32 { return tb.clamp(vectortest.Query(tb.Rand, tb.all, dim)) }

func (tb *table) create() {
	tb.exec(`CREATE EXTENSION IF NOT EXISTS vector;
		CREATE TABLE items (id int ` + pick(tb.Rand, "", "PRIMARY KEY") + `, v ` + pick(tb.Rand, tb.declared...) + `, part int, doc jsonb);
		CREATE VIEW thirds AS SELECT id, v FROM items WHERE id % 3 = 0;
		CREATE TABLE labels (kind int, label int);
		INSERT INTO labels SELECT i * i % 60, i % 4 FROM generate_series(1, 12) i;
		CREATE TABLE queries (n int, u ` + tb.operand + `)`)
	for n := range 11 {
		tb.exec("INSERT INTO queries VALUES ($1, CASE WHEN $1 <> 7 THEN "+fmt.Sprintf(tb.sought, "$2::real[]::vector")+" END)", n, tb.query())
	}
}

func (tb *table) insert(most int) {
	n, first := min(most, len(tb.vectors)/dim), (len(tb.all)-len(tb.vectors))/dim
	tb.exec(`INSERT INTO items SELECT $1::int + i, CASE WHEN i % 97 > 0 THEN `+fmt.Sprintf(tb.stored, "($2::real[])[i * $3 + 1 : (i + 1) * $3]::vector")+` END,
			i * 7 % 100, jsonb_build_object('a', i % 2, 'b', i % 90)
		FROM generate_series(0, $4::int - 1) AS i`, first, tb.vectors[:n*dim], dim, n)
	tb.vectors = tb.vectors[n*dim:]
}

func (tb *table) change() {
	tb.insert(pick(tb.Rand, 1, 70, 700, 1500))
	tb.exec("DELETE FROM items WHERE id % $1 = 1", pick(tb.Rand, 2, 3, 11, 500))
	tb.exec("UPDATE items SET v = "+fmt.Sprintf(tb.stored, "$1::real[]::vector")+" WHERE id % $2 = 2", tb.query(), pick(tb.Rand, 7, 300))
}

// thresholds returns comparisons with keys that rows have, mostly extreme ones, so that they fall on the edge.
func (tb *table) thresholds(s spelling, args ...any) (all []string) {
	for range 2 {
		order, comparison := "", pick(tb.Rand, " < ", " <= ")
		if tb.IntN(2) == 0 {
			order, comparison = "DESC NULLS LAST", pick(tb.Rand, " > ", " >= ")
		}
		sql := fmt.Sprintf("SELECT "+s.wrapper+" FROM items ORDER BY 1 %s LIMIT 1 OFFSET %d", s.score("$1", true), order, pick(tb.Rand, 0, 5, 40, 1200))
		key := strings.Trim(append(tb.rows(tb.asText(sql), args...), "")[0], "()")
		all = append(all, comparison+"'"+cmp.Or(key, "0")+"'")
	}
	return all
}

// compare runs a shape as a search, and with its score hidden from the planner.
func (tb *table) compare(sh shape) {
	s := tb.spelling()
	args := []any{tb.query(), pick(tb.Rand, 1, 1, 0.5, 100, 0, -1, math.Inf(1), math.NaN())}
	var thresholds []string
	if strings.Contains(sh.sql, "NEAR") {
		thresholds = tb.thresholds(s, args...)
	}
	search, sort := s.write(sh, false, thresholds), s.write(sh, true, thresholds)
	require.False(tb.t, tb.isSearch(sort, args...), sort)
	if len(tb.all)-len(tb.vectors) > 1000*dim && !tb.isSearch(search, args...) {
		require.Less(tb.t, len(tb.rows("SELECT '' FROM items LIMIT 300")), 300, "not a search: %s", search)
	}
	if want, got := tb.rows(sort, args...), tb.rows(search, args...); !slices.Equal(want, got) {
		require.Equal(tb.t, want, got, "%s with $2 = %v: %s", sh.name, args[1], search)
	}
}

func (tb *table) isSearch(sql string, args ...any) bool {
	return slices.ContainsFunc(tb.rows("EXPLAIN "+sql, args...), func(line string) bool { return strings.Contains(line, "Full Scan") })
}

var (
	seed   = flag.Uint64("search.seed", 9, "seed of the exactness test")
	checks = flag.Int("search.checks", 3, "searches to check after each change")
)

func TestSearchEqualsSortAsTheTableChanges(t *testing.T) {
	next := 0
	nextShape := func() shape { next++; return shapes[next%len(shapes)] }
	for i, data := range vectortest.Shapes {
		for _, f := range []form{plainForm, compactForms[(i+int(*seed))%len(compactForms)]} {
			t.Run(data.Name+" as "+f.name, func(t *testing.T) {
				tb := &table{Rand: rand.New(rand.NewPCG(*seed, uint64(i))), form: f, t: t, conn: connect(t, pgflattest.Database(t))}
				tb.all = f.clamp(data.Draw(tb.Rand, 5000, dim))
				tb.exercise(nextShape)
			})
		}
	}
}

func (tb *table) exercise(nextShape func() shape) {
	tb.vectors = tb.all
	tb.create()
	check := func() {
		for range *checks {
			tb.compare(nextShape())
		}
	}
	for range 8 {
		tb.exec("BEGIN")
		tb.change()
		check()
		tb.exec(pick(tb.Rand, "COMMIT", "COMMIT", "COMMIT", "ROLLBACK"))
		check()
	}
}
