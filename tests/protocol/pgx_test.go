package protocol_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

func TestEveryQueryMode(t *testing.T) {
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec,
		pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		t.Run(mode.String(), func(t *testing.T) {
			conn, err := tryConnect(t, database(t), func(c *pgx.ConnConfig) { c.DefaultQueryExecMode = mode })
			require.NoError(t, err)
			run(t, conn, "CREATE EXTENSION vector; CREATE TABLE items (id bigint PRIMARY KEY, body text, embedding vector(2))")
			var batch pgx.Batch
			for i := range 100 {
				batch.Queue("INSERT INTO items VALUES ($1, $2, $3)", i, "it's "+strconv.Itoa(i), fmt.Sprintf("[%d,0]", i))
			}
			require.NoError(t, conn.SendBatch(t.Context(), &batch).Close())
			for _, near := range []int{10, 50, 90} {
				rows, _ := conn.Query(t.Context(), "SELECT body FROM items WHERE id <> $1 ORDER BY embedding <-> $2 LIMIT $3",
					near, fmt.Sprintf("[%d.25,0]", near), 2)
				bodies, err := pgx.CollectRows(rows, pgx.RowTo[string])
				require.NoError(t, err)
				require.Equal(t, []string{"it's " + strconv.Itoa(near+1), "it's " + strconv.Itoa(near-1)}, bodies)
			}
		})
	}
}

// samples has a value of each type, in the form in which it prints.
var samples = map[string]string{
	"bool": "t", "int2": "-32768", "int4": "2147483647", "int8": "-9223372036854775808", "oid": "4294967295",
	"float4": "1.5e-10", "float8": "-Infinity", "numeric": "-12345678901234567890.0012300",
	"text": "é \"x\"", "varchar": "", "bpchar": "a ", "name": "NULL", `"char"`: "x", "bytea": `\x00ff`,
	"varbit": "101", "bit(9)": "100000001", "uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "inet": "2001:db8::1/64", "cidr": "192.0.2.0/24",
	"json": `{"b": 1,  "a": [null]}`, "jsonb": `{"a": [null], "b": 1.50}`, "jsonpath": `$."a"[*]`,
	"date": "0044-03-15 BC", "time": "24:00:00", "timetz": "01:02:03.5+05:30", "timestamp": "1999-12-31 23:59:59.999999",
	"timestamptz": "infinity", "interval": "-1 years +2 days -00:00:03", "regtype": "integer[]",
	"vector": "[1,-2.5,3e-20]", "mood": "calm", "pair": `(1,"a b")`, "positive": "7",
}

func TestEveryTypeSurvivesTextAndBinary(t *testing.T) {
	conn := connect(t, database(t))
	run(t, conn, `CREATE EXTENSION vector; CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (n int, s text);
		CREATE DOMAIN positive AS int CHECK (VALUE > 0)`)
	convert := func(sql string, input []byte, from, to int16) []byte {
		result := conn.PgConn().ExecParams(t.Context(), sql, [][]byte{input}, nil, []int16{from}, []int16{to}).Read()
		require.NoError(t, result.Err, sql)
		return result.Rows[0][0]
	}
	const text, binary = pgx.TextFormatCode, pgx.BinaryFormatCode
	for name, sample := range samples {
		array := convert("SELECT ARRAY[$1::"+name+", NULL]", []byte(sample), text, text)
		for sql, want := range map[string][]byte{"SELECT $1::" + name: []byte(sample), "SELECT $1::" + name + "[]": array} {
			require.Equal(t, string(want), string(convert(sql, convert(sql, want, text, binary), binary, text)), sql)
			require.Nil(t, convert(sql, nil, binary, binary), sql)
		}
	}
}

func TestCallRunsAtExecuteAndMayCommit(t *testing.T) {
	conn := connect(t, database(t))
	run(t, conn, `CREATE TABLE t (n int); CREATE PROCEDURE add(INOUT n int) LANGUAGE plpgsql AS
		'BEGIN INSERT INTO t VALUES (n); COMMIT; INSERT INTO t VALUES (100); ROLLBACK; SELECT sum(t.n) INTO n FROM t; END'`)
	for _, want := range []int{4, 8} {
		var sum int
		require.NoError(t, conn.QueryRow(t.Context(), "CALL add($1)", 4).Scan(&sum))
		require.Equal(t, want, sum)
	}
}

func TestResultsNameTheirSource(t *testing.T) {
	conn := connect(t, database(t))
	run(t, conn, "CREATE DOMAIN code AS varchar(3); CREATE TABLE t (a int, b code)")
	description, err := conn.Prepare(t.Context(), "", "SELECT b, a + 1 FROM t")
	require.NoError(t, err)
	b, sum := description.Fields[0], description.Fields[1]
	require.NotZero(t, b.TableOID)
	require.Equal(t, []int{2, 1043, -1, 7}, []int{int(b.TableAttributeNumber), int(b.DataTypeOID), int(b.DataTypeSize), int(b.TypeModifier)})
	require.Equal(t, []int{0, 0, 4}, []int{int(sum.TableOID), int(sum.TableAttributeNumber), int(sum.DataTypeSize)})
}

func TestLargeMessages(t *testing.T) {
	conn := connect(t, database(t))
	long := strings.Repeat("0123456789", 500_000)
	require.True(t, long == value[string](t, conn, "SELECT $1::text", long))

	args, placeholders := make([]any, 65535), make([]string, 65535)
	for i := range args {
		args[i], placeholders[i] = i, fmt.Sprintf("($%d::int)", i+1)
	}
	require.Equal(t, 65534*65535/2, value[int](t, conn, "SELECT sum(v) FROM (VALUES "+strings.Join(placeholders, ",")+") t(v)", args...))
}

func TestCopyNamesTheLineThatBreaksAConstraint(t *testing.T) {
	conn := connect(t, database(t))
	run(t, conn, "CREATE TABLE t (id int PRIMARY KEY CHECK (id >= 0))")
	var good strings.Builder
	for i := range 5000 {
		good.WriteString(strconv.Itoa(i) + "\n")
	}
	for bad, code := range map[string]string{"7": "23505", "4999": "23505", "-1": "23514", `\N`: "23502"} {
		_, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader(good.String()+bad+"\n5000\n"), "COPY t FROM STDIN")
		requireCode(t, code, err)
		var failure *pgconn.PgError
		require.ErrorAs(t, err, &failure)
		require.Regexp(t, `^COPY t, line 5001\b`, failure.Where)
	}
	require.Zero(t, value[int](t, conn, "SELECT count(*) FROM t"))
}

func TestCopyRoundTrip(t *testing.T) {
	conn := connect(t, database(t))
	run(t, conn, "CREATE TABLE source (id int, body text); CREATE TABLE target (id int, body text)")
	const rows = 20_000
	count, err := conn.CopyFrom(t.Context(), pgx.Identifier{"source"}, []string{"id", "body"}, pgx.CopyFromSlice(rows, func(i int) ([]any, error) {
		if i%7 == 0 {
			return []any{i, nil}, nil
		}
		return []any{i, strings.Repeat("\\.\n\"é,\t\r", i%11)}, nil
	}))
	require.NoError(t, err)
	require.EqualValues(t, rows, count)
	for _, format := range []string{"text", "csv", "binary"} {
		var data bytes.Buffer
		_, err := conn.PgConn().CopyTo(t.Context(), &data, "COPY source TO STDOUT (FORMAT "+format+")")
		require.NoError(t, err)
		_, err = conn.PgConn().CopyFrom(t.Context(), &data, "DELETE FROM target; COPY target FROM STDIN (FORMAT "+format+")")
		require.NoError(t, err)
		require.Equal(t, rows, value[int](t, conn, "SELECT count(*) FROM (TABLE source INTERSECT ALL TABLE target) same"), format)
	}
}
