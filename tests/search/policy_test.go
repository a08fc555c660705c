package search_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/vectortest"
	"github.com/pgflat/pgflat/pgflattest"
)

// The reference is a sort by a user whom no policy binds, with the policy written into the query.
func TestPoliciesFilterBeforeTheCutAndKeepTheFastPaths(t *testing.T) {
	tb := &table{Rand: rand.New(rand.NewPCG(*seed, 1)), form: plainForm, t: t, conn: connect(t, pgflattest.Database(t))}
	tb.all = vectortest.Shapes[1].Draw(tb.Rand, 4000, dim)
	tb.vectors = tb.all
	tb.create()
	tb.insert(len(tb.all))
	tb.exec(`CREATE UNIQUE INDEX ON items (id); CREATE ROLE "7"; GRANT SELECT ON items, labels TO "7";
		ALTER TABLE items ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON items`)
	defer tb.exec(`DROP OWNED BY "7"; DROP ROLE "7"`)
	plan := func(sql string, args ...any) string { return strings.Join(tb.rows("EXPLAIN "+sql, args...), "\n") }
	for _, policy := range []string{
		"part = current_setting('app.part')::int",
		"part::text = current_user",
		"part IN (SELECT kind FROM labels WHERE label = 1)",
		"EXISTS (SELECT FROM labels WHERE kind = part)",
		"part > 90 OR part IN (SELECT kind FROM labels)",
	} {
		tb.exec("ALTER POLICY p ON items USING (" + policy + ")")
		for _, filter := range []string{"true", "id > 2000", "id % 7 = 0", `doc @> '{"a": 1}'`} {
			query := tb.query()
			tb.exec("SELECT set_config('app.part', $1::int::text, false)", tb.IntN(100))
			visible := "(" + strings.ReplaceAll(policy, "current_user", "'7'") + ") AND " + filter
			want := tb.rows("SELECT id::text FROM (SELECT * FROM items WHERE "+visible+" OFFSET 0) s ORDER BY v <-> $1::real[]::vector, s.id LIMIT 10", query)
			search := "SELECT id::text FROM items WHERE " + filter + " ORDER BY v <-> $1::real[]::vector LIMIT 10"
			tb.exec(`SET ROLE "7"`)
			require.Equal(t, want, tb.rows(search, query), visible)
			require.True(t, tb.isSearch(search, query), "%s\n%s", visible, plan(search, query))
			require.True(t, tb.isSearch("SELECT id FROM items WHERE v <-> $1::real[]::vector < 1", query), visible)
			require.Contains(t, plan("SELECT id FROM items WHERE id = 5 AND "+filter), "Index Scan", visible)
			require.Contains(t, plan("SELECT id FROM (VALUES (1), (2)) k (n) JOIN items ON id = n WHERE "+filter), "Index Scan", visible)
			tb.exec("RESET ROLE")
		}
	}
}
