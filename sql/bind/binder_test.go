package bind

import (
	"fmt"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The golden files check answers. These tests check what a query's answer does not show.

const extensionOID, tableOID, viewOID types.OID = 20000, 20010, 20020

func public(oid types.OID, name string, needs ...types.OID) catalog.Ident {
	return catalog.Ident{OID: oid, Name: catalog.Name{Schema: catalog.PublicSchema, Name: name}, Needs: needs}
}

// testEnv has the vector extension, a table t and a view ids over it.
func testEnv() Env {
	fields := []types.Field{
		functions.Out("id", types.Int4), functions.Out("name", types.Varchar),
		functions.Out("tags", types.Text.Array), functions.Out("embedding", types.Vector),
	}
	table := &catalog.Table{
		Ident:   public(tableOID, "t"),
		Columns: lists.Map(fields, func(f types.Field) catalog.Column { return catalog.Column{Field: f} }),
		RowType: types.NewComposite(tableOID+1, tableOID+2, "t", "t", fields),
	}
	view := &catalog.View{
		Ident: public(viewOID, "ids", tableOID), Query: &expr.Query{},
		Columns: table.Columns[:1],
		RowType: types.NewComposite(viewOID+1, viewOID+2, "ids", "ids", fields[:1]),
	}
	extension := &catalog.Extension{Ident: public(extensionOID, "vector")}
	return Env{
		Catalog:    catalog.New().With(catalog.Change{Object: extension}, catalog.Change{Object: table}, catalog.Change{Object: view}),
		SearchPath: []string{catalog.PublicSchema}, Context: &types.Context{},
	}
}

func parseOne(t testing.TB, sql string) *pg.Node {
	statements, err := parse.SQL(sql)
	require.NoError(t, err)
	return statements[0].Node
}

// describe returns the types of the parameters of sql, or its SQLSTATE.
func describe(t testing.TB, env Env, sql string) string {
	b := New(env, nil)
	_, err := b.Query(parseOne(t, sql))
	if err != nil {
		return string(pgerr.From(err).Code)
	}
	params, err := b.ParamTypes()
	if err != nil {
		return string(pgerr.From(err).Code)
	}
	return strings.Join(lists.Map(params, func(t *types.Type) string { return t.Name }), " ")
}

// parameterCases holds what PostgreSQL answers to Describe.
var parameterCases = map[string]string{
	"SELECT $1": "text",
	"SELECT $1 + 1, $2 || 'a', $3::int8, $3 + 1, NOT $4":                               "int4 text int8 bool",
	"SELECT id FROM t WHERE id = ANY ($1) AND name IN ($2, $3) AND name = $4 LIMIT $5": "_int4 varchar varchar text int8",
	"SELECT id FROM t WHERE tags && $1 AND tags[$2] = $3 ORDER BY embedding <=> $4":    "_text int4 text vector",
	"SELECT coalesce($1, 1), CASE WHEN $2 THEN $3 ELSE 1.5 END, ARRAY[$4]":             "int4 bool numeric text",
	"SELECT sum(id) OVER (ORDER BY id RANGE $1 PRECEDING) FROM t":                      "int4",
	"SELECT id / $1, count(*) FROM t GROUP BY id / $1":                                 "int4",
	"SELECT $1 BETWEEN 1 AND 2.5":                                                      "int4",
	"SELECT $1 UNION SELECT 1":                                                         "int4",
	"INSERT INTO t VALUES ($1, $2), ($3, $4)":                                          "int4 varchar int4 varchar",
	"INSERT INTO t (id, embedding) SELECT $1, $2 WHERE $3":                             "int4 vector bool",
	"UPDATE t SET tags[$1] = $2, name = $3 WHERE name = $3":                            "int4 text text",
	"SELECT 1 FROM t WHERE id = $1 OR $1 IS NULL":                                      "int4",
	"SELECT 1 FROM t WHERE $1 IS NULL OR id = $1":                                      "42P08",
	"SELECT $1 FROM t WHERE id = $1":                                                   "42P08",
	"SELECT $2::int":                                                                   "42P18",
	"SELECT concat($1, 'a')":                                                           "42P18",
	"SELECT $1 + $2":                                                                   "42725",
	"SELECT $0":                                                                        "42P02",
}

func TestParameterInference(t *testing.T) {
	for sql, want := range parameterCases {
		require.Equal(t, want, describe(t, testEnv(), sql), sql)
	}
}

func TestDeclaredParametersKeepTheirTypes(t *testing.T) {
	b := New(testEnv(), []*types.Type{types.Int8.Type, nil})
	_, err := b.Query(parseOne(t, "SELECT $1 + $2"))
	require.NoError(t, err)
	params, err := b.ParamTypes()
	require.NoError(t, err)
	require.Equal(t, []*types.Type{types.Int8.Type, types.Int8.Type}, params)
}

func TestNeeds(t *testing.T) {
	for sql, want := range map[string][]types.OID{
		"SELECT 1":                              nil,
		"SELECT * FROM ids":                     {viewOID, tableOID},
		"SELECT NULL::t[]":                      {tableOID},
		"SELECT embedding <-> embedding FROM t": {tableOID, extensionOID},
		"WITH t AS (SELECT 1) TABLE t":          nil,
	} {
		b := New(testEnv(), nil)
		_, err := b.Query(parseOne(t, sql))
		require.NoError(t, err)
		require.Equal(t, want, b.Needs(), sql)
	}
}

func TestExtensionMustBeInstalledAndOnThePath(t *testing.T) {
	env := testEnv()
	env.SearchPath = nil
	require.Equal(t, "42704", describe(t, env, "SELECT $1::vector"))
	require.Equal(t, "42883", describe(t, env, "SELECT $1::public.vector <=> $2"))
	require.Equal(t, "vector vector", describe(t, env, "SELECT $1::public.vector OPERATOR(public.<=>) $2"))

	env.Catalog = catalog.New()
	for _, sql := range []string{"SELECT '[1]'::vector", "SELECT l2_distance('[1]', '[1]')"} {
		_, err := New(env, nil).Query(parseOne(t, sql))
		require.Contains(t, pgerr.From(err).Hint, "CREATE EXTENSION vector")
	}
}

func TestFlatTextCannotMakeAHugeTree(t *testing.T) {
	chain := "WITH RECURSIVE c0 AS (TABLE c1)"
	for i := 1; i <= limit.Relations.Get(); i++ {
		chain += fmt.Sprintf(", c%d AS (TABLE c%d)", i, i+1)
	}
	for _, sql := range []string{
		chain + " TABLE c0",
		"SELECT FROM (SELECT)" + strings.Repeat(", (SELECT)", limit.Relations.Get()),
		"SELECT (1)" + strings.Repeat(".abs", 1000),
		"SELECT " + strings.Repeat("ROW((coalesce(", 40) + "ROW(1, 2)" + strings.Repeat(")).*)", 40),
		"SELECT FROM t GROUP BY " + strings.Repeat("ROLLUP (id), ", 13) + "id",
	} {
		require.Equal(t, "54001", describe(t, testEnv(), sql), sql[:50])
	}
}

// FuzzQuery checks that binding neither panics nor changes the parse tree.
func FuzzQuery(f *testing.F) {
	for sql := range parameterCases {
		f.Add(sql)
	}
	env := testEnv()
	f.Fuzz(func(t *testing.T, sql string) {
		statements, _ := parse.SQL(sql)
		for _, statement := range statements {
			before := proto.CloneOf(statement.Node)
			if _, err := New(env, nil).Query(statement.Node); err != nil {
				require.NotEqual(t, pgerr.InternalError, pgerr.From(err).Code)
			}
			require.True(t, proto.Equal(before, statement.Node))
		}
	})
}

func BenchmarkSearchQuery(b *testing.B) {
	env := testEnv()
	node := parseOne(b, "SELECT t.id, t.name, 1 - (embedding <=> $1) AS score FROM t WHERE name = $2 AND id > 5 ORDER BY embedding <=> $1 LIMIT 10")
	for b.Loop() {
		if _, err := New(env, nil).Query(node); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkInsertRows(b *testing.B) {
	env := testEnv()
	node := parseOne(b, "INSERT INTO t (id, name) VALUES (0.5, '')"+strings.Repeat(", (1.5, 'some text')", 999))
	for b.Loop() {
		if _, err := New(env, nil).Query(node); err != nil {
			b.Fatal(err)
		}
	}
}
