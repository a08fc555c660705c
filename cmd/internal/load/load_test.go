package load

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/tests/testdb"
)

var postgresURL = flag.String("postgres", "", "the URL of a PostgreSQL server with pgvector to load into, instead of pgflat")

// A database is loaded into its table t.
type database struct {
	*testing.T
	conn *pgx.Conn
	file datafile.Options
}

func newDatabase(t *testing.T) database {
	conn, err := pgx.Connect(t.Context(), testdb.On(t, *postgresURL))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close(context.Background())) })
	return database{T: t, conn: conn}
}

func (d database) exec(sql string) {
	_, err := d.conn.Exec(d.Context(), sql)
	require.NoError(d, err, sql)
}

func (d database) answer(sql string) (text string) {
	require.NoError(d, d.conn.QueryRow(d.Context(), sql, pgx.QueryExecModeSimpleProtocol).Scan(&text), sql)
	return text
}

func (d database) rows() string {
	return d.answer("SELECT coalesce(string_agg(t::text, ' '), '') FROM t")
}

func (d database) columns() string {
	return d.answer(`SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0`)
}

func (d database) loadFile(path string, o Options) (Result, error) {
	f, err := datafile.Open(path, d.file)
	if err != nil {
		return Result{}, err
	}
	defer f.Close()
	o.Table = "T"
	return Run(d.Context(), d.conn, f, o)
}

// load takes JSON Lines if the content starts with a brace, and otherwise CSV.
func (d database) load(content string, o Options) (Result, error) {
	path := filepath.Join(d.TempDir(), "file.csv")
	if content[0] == '{' {
		path += ".jsonl"
	}
	require.NoError(d, os.WriteFile(path, []byte(content), 0o600))
	return d.loadFile(path, o)
}

func TestFilesFromNumPyArrowAndDuckDB(t *testing.T) {
	d := newDatabase(t)
	const matrix = `(0,"[1,2.5,-3]") (1,"[0.125,5,6]")`
	for name, want := range map[string]string{"half.npy": matrix, "big_endian.npy": matrix, "fortran.npy": matrix,
		"integers.npy": `(0,"[1,2,-3]") (1,"[0,5,6]")`,
	} {
		d.exec("DROP TABLE IF EXISTS t")
		_, err := d.loadFile("testdata/"+name, Options{})
		require.NoError(t, err, name)
		require.Equal(t, want, d.rows(), name)
	}
	_, err := d.loadFile("testdata/half.npy", Options{})
	require.NoError(t, err)
	require.Equal(t, "{0,1,2,3}", d.answer("SELECT array_agg(id)::text FROM t"))

	d.exec("DROP TABLE t; CREATE TABLE t (v halfvec(3), id int PRIMARY KEY)")
	_, err = d.loadFile("testdata/fortran.npy", Options{})
	require.NoError(t, err)
	require.Equal(t, `("[1,2.5,-3]",0) ("[0.125,5,6]",1)`, d.rows())

	// These say in SQL what testdata/make.py writes.
	for name, want := range map[string]string{
		"pages.parquet": `SELECT i::bigint AS id, ARRAY(SELECT (7 * i + j) / 4.0 FROM generate_series(0, 6) j)::vector(7) AS embedding
			FROM generate_series(0, 59) i`,
		"duckdb.parquet": `SELECT '00112233-4455-6677-8899-aabbccddeeff'::uuid AS id, '[1,2.5]'::vector(2) AS embedding,
			(-1.5)::numeric(4, 1) AS short, 123456789012.345::numeric(18, 3) AS long, interval '1 month 2 days 3 seconds' AS span,
			jsonb '{"a": [1]}' AS doc, timestamp 'infinity' AS never, timestamptz '2024-01-01 00:00:00+02' AS instant,
			date '0044-03-15 BC' AS ides, jsonb '{"k": {"1": "one"}, "m": [[1], [2, 3]]}' AS nested, true AS flag,
			4000000000 AS unsigned, '2024-01-01 00:00:00.123456789' AS nanos`,
		"arrow.parquet": `CREATE TABLE t (id numeric(20), small int, body text, score real, price numeric(30, 2), day date, clock time,
				nanos timestamp, instant timestamptz, data bytea, embedding vector(2), half_vec vector(2), place jsonb, tags jsonb,
				meta jsonb, counts jsonb, kind text, nothing text, index bigint);
			INSERT INTO t VALUES
			(1, -1, E'a\tb', 0.1, -12.3, '1969-12-31', '1:02:03.000004', '2024-02-29 13:14:15.25', '2024-02-29 13:14:15.25Z', '\x00ff',
				'[1,2.5]', '[0,0.5]', '[48.858370123456, 2.294481]', '["a", null, "b\""]', '{"n": 1, "parts": [{"x": [1, 2]}, {"x": []}]}',
				'{"a": 1, "b": null}', 'x', NULL, 7),
			(18446744073709551615, 2, '', 'NaN', 0.05, '2024-02-29', '0:00', '1960-01-01 00:00:00.000001', NULL, '',
				'[0.1,4]', '[1,1.5]', '[]', '[]', '{"n": null, "parts": null}', '{}', 'y', NULL, 8);
			INSERT INTO t (half_vec, place, kind, index) VALUES ('[2,2.5]', '[1.5, null]', 'x', 9)`,
	} {
		if strings.HasPrefix(want, "SELECT") {
			want = "CREATE TABLE t AS " + want
		}
		d.exec("DROP TABLE t; " + want)
		columns, rows := d.columns(), d.rows()
		for _, emptying := range []string{"TRUNCATE t", "DROP TABLE t"} {
			d.exec(emptying)
			_, err := d.loadFile("testdata/"+name, Options{})
			require.NoError(t, err, name)
			require.Equal(t, columns, d.columns())
			require.Equal(t, rows, d.rows())
		}
	}
}

func TestCreatedTypesChangeNoValue(t *testing.T) {
	d := newDatabase(t)
	for _, c := range []struct{ first, late, sqlType string }{
		{"1", "-2", "bigint"},
		{"1", "007", "text"},
		{"1", "+49", "text"},
		{"1", "12E3", "text"},
		{"1", "2.5", "double precision"},
		{"1", "123456789012345678901234567890", "numeric"},
		{"0.5", "9007199254740993", "numeric"},
		{"0.5", "1.10", "numeric"},
		{"0.5", "0.12345678901234567890123", "numeric"},
		{"0.5", "1.5e+300", "double precision"},
		{"true", "1", "text"},
		{"", "1", "bigint"},
		{"2024-02-29", "2023-02-29", "text"},
		{"2024-02-29", "2024-03-01", "date"},
		{"2024-02-29 10:00:00", "2024-02-29 10:00:00+02", "text"},
		{"2024-02-29 10:00:00", "2024-02-29 10:00:00.1234567", "text"},
		{"00112233-4455-6677-8899-aabbccddeeff", "00112233-4455-6677-8899-AABBCCDDEEFF", "text"},
		{"[1,2]", "[0.1,4]", "vector(2)"},
		{"[1, 2]", "[1, 16777217]", "jsonb"},
		{"[1, 2]", "[3]", "jsonb"},
		{"[1]", "[x", "text"},
	} {
		d.exec("DROP TABLE IF EXISTS t")
		content := "n,x\n" + strings.Repeat(`1,"`+c.first+"\"\n", sampleRows) + `2,"` + c.late + `"`
		result, err := d.load(content, Options{})
		require.NoError(t, err, c)
		require.EqualValues(t, sampleRows+1, result.Rows)
		require.Equal(t, "n bigint, x "+c.sqlType, d.columns(), c)
		require.Equal(t, c.first+" "+c.late, d.answer("SELECT string_agg(x, ' ' ORDER BY n) FROM (SELECT DISTINCT n, coalesce(x::text, '') x FROM t) v"))
	}
}

func TestLateKeys(t *testing.T) {
	d := newDatabase(t)
	content := strings.Repeat(`{"a": 1, "b": "x"}`+"\n", sampleRows) + `{"late": 7, "b": {"c": 2}}`
	const summary = "SELECT string_agg(DISTINCT t::text, ' ') FROM t"
	_, err := d.load(content, Options{})
	require.NoError(t, err)
	require.Equal(t, "a bigint, b jsonb, late bigint", d.columns())
	require.Equal(t, `(,"{""c"": 2}",7) (1,"""x""",)`, d.answer(summary))

	d.exec("DROP TABLE t; CREATE TABLE t (late int DEFAULT 5, a int)")
	_, err = d.load(content, Options{Skip: []string{"B"}})
	require.NoError(t, err)
	require.Equal(t, "(5,1) (7,)", d.answer(summary))
}

func TestValuesReachExistingColumns(t *testing.T) {
	d := newDatabase(t)
	d.exec(`CREATE EXTENSION IF NOT EXISTS vector; SET timezone = 'Asia/Tokyo';
		CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)`)
	for _, c := range []struct {
		columns, content, want string
		Options
	}{
		{columns: `"createdAt" timestamptz, n positive, m mood`, content: ",N,Created At,m\n0,3.0,2024-01-01 09:00,ok\n,,,\n",
			want: `("2024-01-01 09:00:00+09",3,ok)`},
		{columns: "a text, b text, c int", content: "a,b,c,\n,\"\",\"\",\n\\N,\"\t\\.\n\",1,\n", want: "(,\"\",) (\"\\\\N\",\"\t\\\\.\n\",1)"},
		{columns: "v vector(2)", want: strings.TrimSpace(strings.Repeat(`("[1,-0.25]") `, 6)), content: `V
"[1, -0.25]"
"[ 1.e+00
 -2.5e-01]"
"array([ 1.  , -0.25], dtype=float32)"
"tensor([ 1.0000, -0.2500], device='cuda:0')"
"[np.float32(1.0), np.float32(-0.25)]"
"{1,-0.25}"`},
		{columns: "tags text[], m real[], docs jsonb[], s jsonb", content: `{"tags": ["a\"", null, "NULL"], "m": [[1], [2.5]], "docs": [[1], "x"], "s": "1"}`,
			want: `("{""a\\"""",NULL,""NULL""}","{{1},{2.5}}","{[1],""\\""x\\""""}","""1""")`},
		{"x numeric, day date", "x;day\n1.234,5;1.2.2024\n", "(1234.5,2024-02-01)", Options{Notation: Notation{true, "dmy"}}},
	} {
		// A column without a binary codec makes the same values go as text.
		for _, other := range []string{"", ", other interval"} {
			d.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (" + c.columns + other + ")")
			content := c.content
			if other != "" {
				content = withColumn(content, "other")
			}
			_, err := d.load(content, c.Options)
			require.NoError(t, err, content)
			d.exec("ALTER TABLE t DROP IF EXISTS other")
			require.Equal(t, c.want, d.rows())
		}
	}
}

// withColumn adds a column of nulls to JSON Lines or CSV.
func withColumn(content, name string) string {
	if content[0] == '{' {
		return `{"` + name + `": null, ` + content[1:]
	}
	delimiter, quoted := ",", false
	if strings.Contains(content, ";") {
		delimiter = ";"
	}
	var out strings.Builder
	for _, r := range strings.TrimSuffix(content, "\n") + "\n" {
		if quoted = quoted != (r == '"'); r == '\n' && !quoted {
			out.WriteString(delimiter + name)
			name = ""
		}
		out.WriteRune(r)
	}
	return out.String()
}

func TestBadRowsAreNamedAndNothingIsStored(t *testing.T) {
	d := newDatabase(t)
	d.exec(`CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE parents (id int PRIMARY KEY); INSERT INTO parents VALUES (1);
		CREATE TABLE t (id int PRIMARY KEY, v vector(2), s varchar(3) NOT NULL, n real CHECK (n > 0), p int REFERENCES parents,
			day date, at timestamp, doc jsonb, u int UNIQUE DEFERRABLE INITIALLY DEFERRED)`)
	names := strings.Fields("ID V S N P Day At Doc U")
	const good = "Title\n\nID,V,S,N,P,Day,At,Doc,U\n1,\"[1\n2]\",a,1,1,,,,1\n\n,,,,,,,,\n"
	for _, c := range []struct{ column, value, want string }{
		{"ID", "x", `invalid input syntax for type integer: "x"`},
		{"ID", "1.5", "invalid input syntax"},
		{"ID", "2.000", "invalid input syntax"},
		{"ID", "1", "duplicate key"},
		{"V", `"[1,2,3]"`, "expected 2 dimensions, not 3"},
		{"V", "[1 nan]", "NaN not allowed"},
		{"V", "[1 ... 2]", `printed with "..."`},
		{"V", `"[0,5 1]"`, "invalid input syntax"},
		{"S", "long", "too long"},
		{"S", "", "not-null"},
		{"N", "-1", "check constraint"},
		{"N", `"1,5"`, "--decimal-comma"},
		{"P", "2", "foreign key"},
		{"Day", "01/02/2024", "--date-order"},
		{"Day", "2024-01-02 10:00", "time of day"},
		{"At", "2024-01-02T10:00:00+02:00", "offset"},
		{"Doc", "{", "invalid input syntax"},
		{"U", "1", "duplicate key"},
	} {
		cells := map[string]string{"ID": "2", "S": "a", c.column: c.value}
		var row []string
		for _, name := range names {
			row = append(row, cells[name])
		}
		_, err := d.load(good+strings.Join(row, ",")+"\n3,,a,,,,,,\n", Options{})
		require.ErrorContains(t, err, fmt.Sprintf("line 8, column %q: ", c.column))
		require.ErrorContains(t, err, c.want)
		require.Empty(t, d.rows())
	}
	_, err := d.load("id,extra\n1,2\n", Options{})
	require.ErrorContains(t, err, `column "extra" is not in T`)
	_, err = d.load("id,extra\n1,2\n", Options{Skip: []string{"extar"}})
	require.ErrorContains(t, err, "--skip extar")
	_, err = d.load(`{"id": 1, "ID": 2}`, Options{})
	require.ErrorContains(t, err, `line 1, column "ID": the row has two values`)
}

func TestAFaultFarIntoAFileLeavesNoTable(t *testing.T) {
	d := newDatabase(t)
	row := `{"embedding": [` + strings.Repeat("0.25, ", 99) + "1]}\n"
	for _, bad := range []string{`{"embedding": [1]}`, strings.Replace(row, "1]", "NaN]", 1)} {
		_, err := d.load(strings.Repeat(row, 2000)+bad+"\n"+strings.Repeat(row, 4000), Options{})
		require.ErrorContains(t, err, `line 2001, column "embedding"`)
		require.Equal(t, "true", d.answer("SELECT (to_regclass('t') IS NULL)::text"))
	}
}

func TestCreatedColumns(t *testing.T) {
	d := newDatabase(t)
	result, err := d.load(",\"x\"\" int); --\",Order,a,A,price,V\n0,1,2,3,4,5,[0.5 1]\n1,1,2,3,4,n/a,\n", Options{Types: []string{"v=halfvec(2)"}})
	require.NoError(t, err)
	require.Equal(t, `index bigint, x" int); -- bigint, order bigint, a bigint, A bigint, price text, v halfvec(2)`, d.columns())
	require.Equal(t, []string{`line 3, column "price": "n/a" makes the column text`}, result.Notes)

	d.exec("DROP TABLE t")
	const local = "x;day\n2;\n1,500;03/04/2024\n"
	_, err = d.load(local, Options{})
	require.ErrorContains(t, err, `line 3, column "x": "1,500" has a comma`)
	_, err = d.load(local, Options{Notation: Notation{true, "mdy"}})
	require.NoError(t, err)
	require.Equal(t, "x numeric, day date (2,) (1.500,2024-03-04)", d.columns()+" "+d.rows())
}
