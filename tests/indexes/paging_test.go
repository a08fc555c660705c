package indexes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

// A page of a join or of groups may read only the start of an index, and a needless left join nothing.
func TestPagesOfJoinsAndGroups(t *testing.T) {
	d, c := dice{rand.New(rand.NewPCG(7, 1))}, connect(t, pgflattest.Database(t))
	const fill = `CREATE TABLE parent$x AS SELECT n AS id, nullif(n * 7 % 900, 5) AS kind FROM generate_series(1, 9000) n;
		CREATE TABLE child$x AS SELECT n AS id, n * 13 % 10000 AS parent, n % 50 AS size FROM generate_series(1, 20000) n;`
	c.run(strings.ReplaceAll(fill, "$x", "_plain") + strings.ReplaceAll(fill, "$x", "") + `ALTER TABLE parent ADD PRIMARY KEY (id);
		ALTER TABLE child ADD PRIMARY KEY (id); CREATE INDEX ON parent (kind); CREATE INDEX ON child USING hash (parent)`)
	for range 100 {
		sql := d.pick(
			"SELECT p.id, count(c.id) FROM parent$x p LEFT JOIN child$x c ON c.parent = p.id AND #size GROUP BY p.id #having ORDER BY p.id #way",
			"SELECT kind, sum(size), count(*) FROM parent$x p JOIN child$x c ON c.parent = p.id WHERE #size GROUP BY kind #having ORDER BY kind #way",
			"SELECT kind, id % 3, count(*) FROM parent$x GROUP BY 1, 2 #having ORDER BY 1 #way, 2",
			"SELECT DISTINCT p.id, kind FROM child$x c JOIN parent$x p ON c.parent = p.id WHERE #size ORDER BY p.id #way",
			"SELECT DISTINCT kind FROM parent$x ORDER BY kind #way",
			"SELECT id FROM parent$x p WHERE EXISTS (SELECT FROM child$x WHERE parent = p.id AND #size) ORDER BY id #way",
			"SELECT c.id FROM child$x c LEFT JOIN parent$x p ON p.id = c.parent WHERE #size ORDER BY c.id + 0 #way",
			"SELECT p.id FROM parent$x p LEFT JOIN child$x c ON p.id = c.parent AND #size ORDER BY p.id + 0 #way",
		) + fmt.Sprintf(" LIMIT %d OFFSET %d", 1+d.IntN(20), d.IntN(2)*d.IntN(200))
		sql = strings.NewReplacer("#size", fmt.Sprint("size < ", d.IntN(51)), "#way", d.pick("", "DESC"), "#having", d.pick("", "HAVING count(*) > 1")).Replace(sql)
		require.Equal(t, c.run(strings.ReplaceAll(sql, "$x", "_plain")), c.run(strings.ReplaceAll(sql, "$x", "")), sql)
	}
	require.Contains(t, c.run("EXPLAIN SELECT kind, count(*) FROM parent GROUP BY 1 ORDER BY 1 LIMIT 5"), "Index Scan")
	require.NotContains(t, c.run("EXPLAIN SELECT c.id FROM child c LEFT JOIN parent p ON p.id = c.parent"), "Join")
}
