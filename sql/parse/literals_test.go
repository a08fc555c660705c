package parse

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestBulkListsGiveTheSameTree(t *testing.T) {
	long := "'" + strings.Repeat("x", 100) + "'"
	for _, text := range []string{
		"SELECT a NOT IN ($1, $2::int, " + long + ", b, 3) FROM t", "SELECT ARRAY[ARRAY[1], ARRAY[2, " + long + "]];",
		"SELECT 1; SELECT * FROM (VALUES ($1, " + long + "), (2, 3)) v",
	} {
		require.True(t, checkBulk(t, text), text)
	}
	item := rapid.SampledFrom([]string{long, "0", "-1", "1.5", "1e3", "1 + 2", "$1", "$01", "$2::int", "$1[1]", "$1x", "$", "$$a$$", "$99999999999", "null", "default", "a", "(1)", "[1]", ""})
	frame := rapid.SampledFrom([]string{
		"select a in (%)", "select a not in (%) from t;", "select array[%][1]", "select a.array[%]", "select position(a in (%))", "select array[array[%]]",
		"select a in (values (%))", "select (a, b) in ((%))", "values (%), (%) order by 1", "select values (%)", "select 'in (%)'", "select a in (%) in (%)",
		"create table p partition of t for values in (%)", "merge into t using u on true when not matched then insert values (%)",
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(frame, 10, 10).Draw(t, "frames") {
			checkBulk(t, strings.ReplaceAll(text, "%", strings.Join(rapid.SliceOfN(item, 1, 3).Draw(t, "items"), " ,")))
		}
	})
}
