package search_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/vectortest"
	"github.com/pgflat/pgflat/pgflattest"
)

// A prepared statement keeps its operators from one run to the next. Its index lists few rows of one
// segment and most of another, or the other way round.
func TestAPreparedSearchSeesEachChange(t *testing.T) {
	indexed := []string{"part = 7", "id BETWEEN 500 AND 1100", "(id < 30 OR id > 1900)", `part IN (3, 4) AND doc @> '{"a": 1}'`, "id = -1", "id IN (5, 97, 1197, 1500)"}
	for i, f := range append([]form{plainForm}, compactForms...) {
		t.Run(f.name, func(t *testing.T) {
			tb := &table{Rand: rand.New(rand.NewPCG(*seed, uint64(i))), form: f, t: t, conn: connect(t, pgflattest.Database(t))}
			tb.all = f.clamp(vectortest.Shapes[1].Draw(tb.Rand, 2400, dim))
			tb.vectors = tb.all
			tb.create()
			tb.exec("CREATE INDEX ON items (part); CREATE INDEX ON items (id)")
			tb.insert(1100)
			tb.insert(1100)
			for _, sh := range shapes {
				if tb.IntN(3) == 0 && !strings.Contains(sh.sql, "NEAR") {
					s := tb.spelling()
					s.filter = pick(tb.Rand, indexed...)
					tb.compareWhileChanging(s.write(sh, false, nil), s.write(sh, true, nil))
				}
			}
		})
	}
}

func (tb *table) compareWhileChanging(search, sort string) {
	for range 3 {
		query := tb.query()
		require.Equal(tb.t, tb.rows(sort, query, 1), tb.rows(search, query, 1), search)
		tb.exec("UPDATE items SET part = 7, v = "+fmt.Sprintf(tb.stored, "$1::real[]::vector")+" WHERE id % 400 = $2", query, tb.IntN(400))
		tb.exec("DELETE FROM items WHERE id % 700 = $1", tb.IntN(700))
	}
}
