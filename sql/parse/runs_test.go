package parse

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"
)

var padding = strings.Repeat(" ", minBulkBytes)

// checkBulk reports whether text was parsed in bulk, which must have given the grammar's own tree.
func checkBulk(t require.TestingT, text string) bool {
	got := parseInBulk(padding + text)
	if got != nil {
		want, err := rawParse(padding + text)
		require.NoError(t, err, text)
		require.True(t, proto.Equal(want, got), "%s\nwant %v\ngot  %v", text, want, got)
	}
	return got != nil
}

func TestBulkRowsGiveTheSameTree(t *testing.T) {
	require.True(t, checkBulk(t, "INSERT INTO t (a, b) VALUES (now(), 1), ('it''s'::text, -2.5), (NULL, DEFAULT);"))
	item := rapid.SampledFrom([]string{
		"1", "-0", "007", "2147483647", "2147483648", "-2147483648", "1.", "-1.50", "1e3", "1_0", "0x1", "- 1", "--1\n1", "1..2",
		"''", "'é'", "'a''b'", "''''", "'a'\n'b'", "'a' 'b'", `E'\''`, `'\'`, "'", "$$),($$", "null", "TRUE", "False", "default", "nul", "falſe",
		"1::int", "-1::int", "-1 ::int", "'1' ::VECTOR", "'a'::char", "null::float", "'1'::int[]", "'1'::double precision", "default::int",
		"1::select", "1::", "1::if", "f(1)", "(1)", "/* ; */ 1", "$1", "",
	})
	statement := rapid.Custom(func(t *rapid.T) string {
		row := rapid.Map(rapid.SliceOfN(item, 1, 2), func(items []string) string { return "(" + strings.Join(items, ", ") + ")" })
		return rapid.SampledFrom([]string{
			"insert into t values ", "INSERT INTO t (values) VALUES", "insert into values (a) values", "insert into t select 1 union values", "select ",
		}).Draw(t, "head") + strings.Join(rapid.SliceOfN(row, 1, 4).Draw(t, "rows"), ",\n") + rapid.SampledFrom([]string{
			"", " ;", " returning a", " on conflict do nothing", " union values (1), (2)", " limit 1", ", 1", ".a",
		}).Draw(t, "tail")
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, statements := range rapid.SliceOfN(rapid.SliceOfN(statement, 1, 2), 20, 20).Draw(t, "texts") {
			checkBulk(t, strings.Join(statements, ";"))
		}
	})
}

func TestRepeatedInsertsGiveTheSameTree(t *testing.T) {
	const script = "begin; INSERT INTO s.t AS u (a, b) OVERRIDING USER VALUE VALUES (1, 'a');\n" +
		"INSERT INTO s.t AS u (a, b) OVERRIDING USER VALUE VALUES (2, 'b'), (3, 'c') ; commit"
	require.True(t, checkBulk(t, script))
	require.Equal(t, ofRepeats, findRuns(script)[1].kind)
	head := rapid.SampledFrom([]string{
		"insert into t values", "insert into t (a, b) values ", "insert into t (a[1]) values ", "insert into t select 1 union values ",
		"insert into t values (f()), ", "insert into t with w as (select) values ", "insert into t /* ; */ values ", "insert values ",
	})
	before := rapid.SampledFrom([]string{"", "", "", " ", "\n", ";", "-- c\n", "explain ", "with w as (select) ", "create function f() begin atomic ", "end;"})
	rest := rapid.SampledFrom([]string{"(1);", "(1);", "('é', 2), (3, null) ;", "(1)", "(1), (f());", "(1) returning a;", "(1) limit 1;", ";"})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text, heads := "", rapid.SliceOfN(head, 1, 2).Draw(t, "heads")
			for range rapid.IntRange(2, 5).Draw(t, "statements") {
				text += before.Draw(t, "before") + rapid.SampledFrom(heads).Draw(t, "head") + rest.Draw(t, "rest")
			}
			checkBulk(t, text)
		}
	})
}

func TestColumnsGiveTheSameTree(t *testing.T) {
	require.True(t, checkBulk(t, `SELECT DISTINCT "T".a AS "é b", Name, s.t.select as from FROM t; DELETE FROM t RETURNING a, b`))
	require.False(t, checkBulk(t, "SELECT a aſ b FROM t"))
	piece := rapid.SampledFrom([]string{
		"a", "Ab_1", `"A b"`, `""`, `"a""b"`, `"`, "é", "aé", "a$", "1", "1a", "user", "null", "int", "value", "nulls", "first", "not", "in",
		"from", "as", "AS", "all", "distinct", "select", "into", "e'a'", `u&"a"`, "*", "[1]", "(1)", "+", "/**/", "--\n", ";", strings.Repeat("n", 70),
	})
	joint := rapid.SampledFrom([]string{", ", ", ", ",", ".", ".", " as ", " ", ""})
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := rapid.SampledFrom([]string{"select ", "select", "select distinct ", "update t set a = 1 returning ", "select t.select "}).Draw(t, "head")
			for range rapid.IntRange(0, 4).Draw(t, "pieces") {
				text += piece.Draw(t, "piece") + joint.Draw(t, "joint")
			}
			checkBulk(t, text+piece.Draw(t, "last")+rapid.SampledFrom([]string{"", " from t", "from t", " union select a"}).Draw(t, "tail"))
		}
	})
}

func FuzzBulkRows(f *testing.F) {
	f.Add("insert into t values (1), (-2.5, 'a''b'::text), (null, true) returning *; insert into t values (1), (default);")
	f.Add("insert into t (a) values (1); insert into t (a) values (2), (3);\ninsert into t (a) values (4);")
	f.Add(`select distinct "t".a as "b", c, d.e from t; update t set a = 1 returning a, t.b`)
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") && isAdmitted(text) {
			checkBulk(t, text)
		}
	})
}
