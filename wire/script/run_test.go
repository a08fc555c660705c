package script_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pgflat/pgflat/wire/embedded"
)

// many is more than is read ahead at once.
const many = 70_000

// load writes files into a new current folder and runs some of them on a new server. It returns a
// function that asks the server for one value, and what the scripts have printed.
func load(t *testing.T, files map[string]string, paths ...string) (ask func(database, sql string) string, log string, err error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	server, err := embedded.Start()
	require.NoError(t, err)
	t.Cleanup(server.Close)
	var printed strings.Builder
	err = server.RunScripts(t.Context(), &printed, paths...)
	return func(database, sql string) (answer string) {
		config, err := pgx.ParseConfig(server.URL)
		require.NoError(t, err)
		config.Database = database
		conn, err := pgx.ConnectConfig(t.Context(), config)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		require.NoError(t, conn.QueryRow(t.Context(), sql).Scan(&answer))
		return answer
	}, printed.String(), err
}

func compressed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestDumpLoadsHoweverItWasSaved(t *testing.T) {
	data, err := os.ReadFile("testdata/dump.sql")
	require.NoError(t, err)
	dump := string(data)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(dump)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain.sql":     dump,
		"windows.sql":   "\ufeff" + strings.ReplaceAll(dump, "\n", "\r\n"),
		"utf-16.sql":    wide,
		"no-ending.sql": strings.TrimSpace(dump),
		"dump.sql.gz":   compressed(dump),
	} {
		t.Run(name, func(t *testing.T) {
			ask, log, err := load(t, map[string]string{name: text}, name)
			require.NoError(t, err)
			require.Empty(t, log)
			require.Equal(t, "1 café; 'crème' [1,0] | 2 two\nlines [0,1] | 3 \\. [1,1] | next 4 small", ask("my shop",
				`SELECT string_agg(concat_ws(' ', id, body, embedding), ' | ' ORDER BY id)
				|| ' | next ' || nextval('items_id_seq') || ' ' || size(1) FROM items`))
		})
	}
}

func TestScriptsDoWhatTheyDoInPsql(t *testing.T) {
	t.Setenv("GREETING", "it's")
	for name, c := range map[string]struct{ script, want string }{
		"no last semicolon": {"INSERT INTO t VALUES ('a');;\nINSERT INTO t VALUES ('b') -- c; d", "a b"},
		"quotes":            {`INSERT INTO t VALUES ('a;\'), (E'b\';'), ($x$ $$;\q $x$) /* ; /* ; */ ; */;`, `a;\ b';  $$;\q `},
		"outside a block":   {"CREATE INDEX CONCURRENTLY ON t (v); VACUUM t; CREATE DATABASE d; INSERT INTO t VALUES ('a');", "a"},
		"block":             {"BEGIN; INSERT INTO t VALUES ('a'); ROLLBACK; BEGIN; INSERT INTO t VALUES ('b'); END;", "b"},
		"conditionals": {`SELECT count(*) = 0 AS empty FROM t \gset
			\if :{?missing}
				\set x ` + "`false`" + `
				\if true \\ INSERT INTO t VALUES ('inner'); \else \\ \q \endif
			\elif :empty
				INSERT INTO t VALUES ('a')
				\if off
					, ('never'); DROP TABLE t;
				\else
					, ('b')
				\endif
				, (:{?empty}::text);
			\elif ` + "`false`" + `
			\else
				DROP TABLE t;
			\endif`, "a b true"},
		"variables": {`\set name t \set text 'a ''b' c
			\getenv greeting GREETING
			\set loud ` + "`echo $GREETING | tr a-z A-Z`" + `
			INSERT INTO :"name" SELECT :'text'::text WHERE 't'=:'name';
			INSERT INTO :name VALUES (':name'), (:'greeting'), (:'loud'), ((ARRAY['x','y'])[1:1]);`, "a 'bc :name it's IT'S {x}"},
		"gexec and gset": {`SELECT format('INSERT INTO t VALUES (%L)', i), NULL FROM generate_series(1, 2) i \gexec
			SELECT count(*) AS n FROM t \gset t_
			INSERT INTO t VALUES (:t_n * 10) \g`, "1 2 20"},
		"command inside a statement": {"INSERT INTO t -- note\n\\set v 1\nVALUES (:v);", "1"},
		"going on after errors":      {"\\set ON_ERROR_STOP off\nSELECT 1/0;\nCOPY nowhere FROM stdin;\nx\n\\.\nINSERT INTO t VALUES ('a');", "a"},
		"copy": {"COPY t FROM STDIN (FORMAT csv); INSERT INTO t VALUES ('c');\n\"a;\"\n\\.\n\\copy t from stdin\nd\n\\.\n" +
			"\\copy t (v) from 'more/rows.csv' csv header\nCOPY t FROM stdin;\nf", "a; c d e f"},
		"include": {"\\i more/outer.sql\nINSERT INTO t VALUES (:'from_inner');\n\\dt+\n\\q\nnonsense", "inner"},
		"connect as another role": {`CREATE ROLE app LOGIN; ALTER ROLE app SET work_mem = '9MB'; GRANT INSERT ON t TO app;
			\connect - app
			INSERT INTO t VALUES (session_user), (current_setting('work_mem'));`, "app 9MB"},
		"new password": {"ALTER USER postgres PASSWORD 'production'; INSERT INTO t VALUES ('still in');", "still in"},
		"connect":      {"CREATE DATABASE other;\n\\c other;\nCREATE TABLE t ();\n\\connect postgres -\nINSERT INTO t VALUES (:'DBNAME');", "postgres"},
	} {
		t.Run(name, func(t *testing.T) {
			ask, _, err := load(t, map[string]string{
				"table.sql": "CREATE TABLE t (v text); SET search_path = ''", "it.sql": c.script, "more/rows.csv": "v\ne\n",
				"more/outer.sql": `\ir inner.sql`, "more/inner.sql": `\set from_inner inner`,
			}, "table.sql", "it.sql")
			require.NoError(t, err)
			require.Equal(t, c.want, ask("postgres", "SELECT string_agg(v, ' ') FROM t"))
		})
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	long := strings.Repeat("1\n", many)
	for script, want := range map[string]string{
		"-- é\r\n\r\nSELECT 'é',\r\n  nothing;":                                   `it.sql:4: ERROR: column "nothing" does not exist`,
		"SELECT 1;\n/* a\n b */\nSELECT\n1/0;":                                    "it.sql:4: ERROR: division by zero",
		"CREATE TABLE t (i int);\nCOPY t FROM stdin;\n" + long + "x\n\\.":         fmt.Sprintf("it.sql:%d: ERROR: invalid input", many+3),
		"CREATE TABLE t (i int);\nCOPY t FROM stdin; -- rows\n1\n\\.\nSELECT 1/0": "it.sql:5: ERROR: division",
		"CREATE TABLE t (i int UNIQUE);\nINSERT INTO t VALUES (1), (1);":          "DETAIL: Key (i)=(1) already exists.",
		"SELECT 1;\nSELECT 'open;\nSELECT 2;":                                     "it.sql:2: ERROR: unterminated quoted string",
		"SELECT 1;\n/* open\nSELECT 2;":                                           "it.sql:2: ERROR: unterminated /* comment",
		"\\set ON_ERROR_STOP\n\\i inner.sql":                                      "inner.sql:2: ERROR: division",
		"\n\\i absent.sql":                                                        "it.sql:2: open absent.sql",
		"\\i it.sql":                                                              "it.sql:1: files include one another",
		"\n\\c absent":                                                            `database "absent" does not exist`,
		"\\c postgres postgres elsewhere":                                         `it.sql:1: \connect takes only`,
		"\n\\watch 1":                                                             `it.sql:2: the psql command \watch is not supported`,
		"\n\\if true":                                                             `it.sql:2: the file ends inside \if`,
		"\n\\if :unset\n\\endif":                                                  `it.sql:2: unrecognized value ":unset"`,
		"\n\\endif":                                                               `it.sql:2: \endif: no matching \if`,
		"\\if 1\n\\else\n\\elif 1":                                                `it.sql:3: \elif: cannot occur after \else`,
		"\\if 0\nSELECT\n1;\n\\endif\nSELECT x;":                                  `it.sql:5: ERROR`,
		"\\restrict a\n\\i inner.sql":                                             `it.sql:2: \i is not allowed`,
		"\\restrict a\n\\unrestrict b":                                            `it.sql:2: \unrestrict does not have the key`,
		"BEGIN;\nCREATE TABLE t ();":                                              "it.sql:2: the script ends inside a transaction block",
		"\\set a 1\rSELECT 1;\r":                                                  "it.sql:1: lines must end in LF or CRLF",
		"SELECT\n'\x00'":                                                          "it.sql:2: a zero byte",
		"PGDMP\x01":                                                               "load it with pg_restore",
	} {
		_, _, err := load(t, map[string]string{"it.sql": script, "inner.sql": "\nSELECT 1/0"}, "it.sql")
		require.ErrorContains(t, err, want)
	}
}

func TestTruncatedArchiveRunsNoHalfStatement(t *testing.T) {
	whole := compressed("DELETE FROM t " + strings.Repeat(" ", 4*many) + "WHERE false;")
	ask, _, err := load(t, map[string]string{"a.sql": "CREATE TABLE t AS SELECT 1", "b.sql.gz": whole[:len(whole)/2]}, ".")
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Equal(t, "1", ask("postgres", "SELECT count(*)::text FROM t"))
}

func TestFolderRunsInTheOrderOfTheImage(t *testing.T) {
	_, log, err := load(t, map[string]string{
		"init/B.sql": `\echo 4`, "init/a.sh": `echo 3 $PGDATABASE $POSTGRES_USER`, "init/01_a.sql.gz": compressed(`\echo 1`),
		"init/01-z.sql": "DO $$ BEGIN RAISE NOTICE '2'; END $$", "init/README.md": "nonsense", "init/c.sh": "false\necho 5",
	}, "init")
	require.EqualError(t, err, "init/c.sh: exit status 1")
	require.Equal(t, "1\ninit/01-z.sql:1: NOTICE: 2\n3 postgres postgres\n4\n", log)
}
