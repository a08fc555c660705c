package protocol_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/tests/testdb"
)

// abuses are what a broken client might do. Each has a table t, which holds the numbers up to 10.
var abuses = []struct {
	name string
	run  func(t *testing.T, address string)
}{
	{"truncated messages", truncatedMessages},
	{"oversized messages", oversizedMessages},
	{"messages out of order", messagesOutOfOrder},
	{"wrong parameters", wrongParameters},
	{"malformed binary values", malformedBinaryValues},
	{"invalid UTF-8", invalidUTF8},
	{"disconnect in COPY", disconnectInCopy},
	{"deep expressions", deepExpressions},
	{"long lists", longLists},
	{"huge numbers", hugeNumbers},
	{"server's files", serverFiles},
}

// It is not parallel, as it counts the goroutines and the memory of the whole process.
func TestAbuseLeavesNoTrace(t *testing.T) {
	address := testdb.On(t, *serverURL)
	admin := connect(t, address)
	run(t, admin, "CREATE EXTENSION vector; CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 10)")
	const traces = `SELECT count(*) FROM (SELECT pid FROM pg_stat_activity WHERE datname = current_database()
		UNION ALL SELECT pid FROM pg_locks WHERE relation = 't'::regclass) s WHERE pid <> pg_backend_pid()`
	require.Zero(t, value[int](t, admin, traces))
	goroutines, heap := runtime.NumGoroutine(), liveHeap()
	for _, abuse := range abuses {
		t.Run(abuse.name, func(t *testing.T) { abuse.run(t, address) })
		t.Run(abuse.name+" and after", func(t *testing.T) {
			require.Equal(t, 55, value[int](t, connect(t, address), "SELECT sum(id) FROM t"))
		})
		await(t, abuse.name+" has left a session or a lock", func() bool { return value[int](t, admin, traces) == 0 })
		await(t, abuse.name+" has left a goroutine", func() bool { return runtime.NumGoroutine() <= goroutines })
		await(t, abuse.name+" has left memory", func() bool { return liveHeap() < heap+4<<20 })
	}
}

func liveHeap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// await is require.Eventually without a goroutine of its own.
func await(t *testing.T, failure string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), failure)
	}
}

// writing returns a connection that holds locks on t and on its rows.
func writing(t *testing.T, address string) *raw {
	r := loginRaw(t, address)
	r.expect("BEGIN; DELETE 10; ready T", query("BEGIN; DELETE FROM t"))
	return r
}

func truncatedMessages(t *testing.T, address string) {
	r := loginRaw(t, address)
	for _, m := range []message{query("SELECT 1"), parse("s", "SELECT $1", 23), bind("p", "s", "1"), describe('S', "s"), execute("p", 1), closing('S', "s")} {
		whole, err := m.Encode(nil)
		require.NoError(t, err)
		for end := 5; end < len(whole); end++ {
			want := map[bool]string{false: "ERROR 08P01; ready I", true: "ERROR 08P01; ready I; ready I"}[whole[0] == 'Q']
			r.expect(want, framed(string(whole[:1]), string(whole[5:end])), syncNow)
		}
		r.expect("CloseComplete; ParseComplete; ready I", closing('S', "s"), parse("s", "SELECT $1", 23), syncNow)
	}
	for _, start := range []literal{"Q", "Q\x00\x00", "Q\x00\x00\x00\x0bCOMMIT"} {
		cut := writing(t, address)
		cut.send(start)
		require.NoError(t, cut.socket.Close())
	}
	dialRaw(t, address).send(literal("\x00\x00\x00\x20\x00\x03\x00\x00user"))
}

func oversizedMessages(t *testing.T, address string) {
	needsOwnServer(t) // PostgreSQL allocates what is claimed
	heap := liveHeap()
	for _, claim := range []literal{"Q\x0f\x00\x00\x00", "Q\x3f\x00\x00\x00", "B\x3f\x00\x00\x00", "d\x3f\x00\x00\x00"} {
		loginRaw(t, address).send(claim, literal(strings.Repeat("x", 100_000)))
	}
	writing(t, address).expect("FATAL 08P01; closed", literal("B\x40\x00\x00\x05"))
	dialRaw(t, address).expect("closed", literal("\x3f\x00\x00\x00\x00\x03\x00\x00"))
	require.Less(t, liveHeap(), heap+4<<20)
}

func messagesOutOfOrder(t *testing.T, address string) {
	r := loginRaw(t, address)
	r.expect("ERROR 34000; ready I", execute("", 0), bind("", ""), parse("", "SELECT 1"), syncNow)
	r.expect("ERROR 26000; ready I; ready I", bind("", ""), syncNow, flush, syncNow)
	r.expect("ready I", copyDone, copyData("1\n"), &pgproto3.CopyFail{}, syncNow)
	r.expect("ParseComplete; BindComplete; CloseComplete; ERROR 34000; ready I",
		parse("", "DELETE FROM t"), bind("", ""), closing('P', ""), execute("", 0), syncNow)
	writing(t, address).expect("FATAL 08P01; closed", &pgproto3.PasswordMessage{Password: "late"})
	writing(t, address).expect("FATAL 08P01; closed", &pgproto3.SSLRequest{})
	dialRaw(t, address).expect("closed", query("SELECT 1"))
}

func wrongParameters(t *testing.T, address string) {
	r := loginRaw(t, address)
	r.expect("ParseComplete; ready I", parse("s", "DELETE FROM t WHERE id = $1"), syncNow)
	for _, body := range []string{
		"\x00\x00\x00\x00\x00\x00", // no value
		"\xff\xff",                 // formats that are not there
		"\x00\x00\xff\xff",         // values that are not there
		"\x00\x00\x00\x01\x7f\xff\xff\xff1\x00\x00",                 // a value longer than the message
		"\x00\x00\x00\x01\xff\xff\xff\xfe1\x00\x00",                 // a negative length
		"\x00\x00\x00\x01\x00\x00\x00\x011\xff\xff",                 // result formats that are not there
		"\x00\x00\x00\x01\x00\x00\x00\x011\x00\x00left over",        // more than the message needs
		"\x00\x02\x00\x00\x00\x00\x00\x01\x00\x00\x00\x011\x00\x00", // two formats for one value
	} {
		r.expect("ERROR 08P01; ready I", framed("B", "\x00s\x00"+body), execute("", 0), syncNow)
	}
}

// malformedBinaryValues expects no particular answer, as some of its bytes are a value of some type.
func malformedBinaryValues(t *testing.T, address string) {
	conn := connect(t, address)
	run(t, conn, "CREATE TYPE pg_temp.mood AS ENUM ('sad')")
	const one, most, least = "\x00\x00\x00\x01", "\x7f\xff\xff\xff", "\x80\x00\x00\x00"
	oids := value[[]uint32](t, conn, `SELECT array_agg(oid) FROM pg_type WHERE typname = 't'
		OR typtype IN ('b', 'e', 'r') AND typelem NOT IN (SELECT oid FROM pg_type WHERE typtype NOT IN ('b', 'e'))`)
	require.Greater(t, len(oids), 80)
	refused := 0
	for _, oid := range oids {
		element := fourBytes(value[uint32](t, conn, "SELECT typelem FROM pg_type WHERE oid = $1", oid))
		array := one + "\x00\x00\x00\x00" + element
		for _, data := range []string{
			"", "\x01", "\xff", one, most, least, one + most, most + most, least + least + least, most + most + most + most,
			"\x7f\xff\x00\x00", strings.Repeat("\xff", 40), strings.Repeat("\x00", 40), one + fourBytes(23) + most,
			array + most + one, array + one + most + one + "x", array + one + one + most, array + one + one + least, array + one + one + one + "\xff",
		} {
			err := conn.PgConn().ExecParams(t.Context(), "SELECT $1", [][]byte{[]byte(data)}, []uint32{oid}, []int16{1}, nil).Read().Err
			if err != nil {
				e, ok := errors.AsType[*pgconn.PgError](err)
				require.True(t, ok, err)
				assert.NotContains(t, e.Message, "internal error", "type %d, %q", oid, data)
				refused++
			}
		}
	}
	require.Greater(t, refused, 15*len(oids))
}

func fourBytes(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }

func invalidUTF8(t *testing.T, address string) {
	r := loginRaw(t, address)
	r.expect("ParseComplete; ready I", parse("s", "SELECT $1::text"), syncNow)
	for _, bad := range []string{"\xff", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80"} {
		inBinary := bind("", "s", bad)
		inBinary.ParameterFormatCodes = []int16{1}
		for _, m := range []message{
			parse("", "SELECT 1 -- "+bad), parse(bad, "SELECT 1"), bind("", "s", bad), inBinary, bind(bad, "s", "x"), bind("", bad),
			describe('S', bad), execute(bad, 0), closing('P', bad),
		} {
			r.expect("ERROR 22021; ready I", m, syncNow)
		}
		r.expect("ERROR 22021; ready I", query(`SELECT 1 AS "`+bad+`"`))
		r.expect("CopyInResponse; ERROR 22021; ready I", query("COPY t FROM STDIN"), copyData(bad+"\n"), copyDone)
	}
}

func disconnectInCopy(t *testing.T, address string) {
	for _, last := range []message{copyData("11\n"), copyData("11\n12"), literal("d\x00\x01\x00\x0011\n"), literal("c\x00"), &pgproto3.Terminate{}} {
		r := loginRaw(t, address)
		r.expect("CopyInResponse", query("COPY t FROM STDIN"))
		r.send(last)
		require.NoError(t, r.socket.Close())
	}
	r := writing(t, address)
	r.expect("CopyOutResponse", query("COPY (SELECT generate_series(1, 1000000000000)) TO STDOUT"))
}

func deepExpressions(t *testing.T, address string) {
	const terms = 100_000
	conn := connect(t, address)
	for _, sql := range []string{"1" + strings.Repeat("+1", terms), "1" + strings.Repeat("::int", terms), "1" + strings.Repeat(" UNION ALL SELECT 1", terms)} {
		requireCode(t, "54001", conn.PgConn().Exec(t.Context(), "SELECT "+sql).Close())
	}
	require.Error(t, conn.PgConn().Exec(t.Context(), "SELECT "+strings.Repeat("(", terms)+"1"+strings.Repeat(")", terms)).Close())
}

func longLists(t *testing.T, address string) {
	conn := connect(t, address)
	list := func(format string, n int) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i+1)
		}
		return strings.Join(items, ",")
	}
	require.Equal(t, 10, value[int](t, conn, "SELECT count(*) FROM t WHERE id IN ("+list("%d", 100_000)+")", pgx.QueryExecModeExec))
	args := make([]any, 65_535)
	for i := range args {
		args[i] = 2 * i
	}
	require.Equal(t, 30, value[int](t, conn, "SELECT sum(id) FROM t WHERE id IN ("+list("$%d", len(args))+")", args...))
	require.Equal(t, 2*65_534, value[int](t, conn, "SELECT max(n) FROM (VALUES "+list("($%d::int)", len(args))+") v (n)", args...))
}

func hugeNumbers(t *testing.T, address string) {
	r := loginRaw(t, address)
	r.expect("ERROR 42P02 at 8; ready I", query("SELECT $2000000000"))
	r.expect("ERROR 42P02 at 8; ready I", parse("", "SELECT $2000000000"), syncNow)
	r.expect("ParseComplete; ERROR 54000; ready I", parse("", "SELECT repeat('x', 2000000000)"), bind("", ""), execute("", 0), syncNow)
	const most = "9223372036854775807"
	r.expect(`columns[id:23]; "9"; "10"; SELECT 2; ready I`, query("SELECT id FROM t ORDER BY id LIMIT "+most+" OFFSET 8"))
	r.expect("columns[id:23]; SELECT 0; ready I", query("SELECT id FROM t ORDER BY id LIMIT "+most+" OFFSET "+most))
	r.expect(`columns[id:23]; "10"; SELECT 1; ready I`, query("SELECT id FROM t ORDER BY ARRAY[id]::vector <-> '[0]' LIMIT "+most+" OFFSET 9"))
}

func serverFiles(t *testing.T, address string) {
	needsOwnServer(t) // PostgreSQL lets a superuser do this
	conn, path := connect(t, address), filepath.Join(t.TempDir(), "rows")
	for _, sql := range []string{"t TO '%s'", "(SELECT 1) TO '%s'", "t FROM '%s'", "t TO PROGRAM 'cat > %s'", "t FROM PROGRAM 'touch %s'"} {
		_, err := conn.Exec(t.Context(), fmt.Sprintf("COPY "+sql, path))
		requireCode(t, "0A000", err)
		refusal, _ := errors.AsType[*pgconn.PgError](err)
		require.Contains(t, refusal.Hint, `\copy`)
	}
	require.NoFileExists(t, path)
}
