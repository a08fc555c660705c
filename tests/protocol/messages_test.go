package protocol_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

func withTable(t *testing.T) *raw {
	r := loginRaw(t, database(t))
	r.expect("CREATE TABLE; ready I", query("CREATE TABLE t (id int PRIMARY KEY)"))
	return r
}

func (r *raw) expectCount(count string) {
	r.t.Helper()
	r.expect(`columns[count:20]; "`+count+`"; SELECT 1; ready I`, query("SELECT count(*) FROM t"))
}

func TestSimpleQuery(t *testing.T) {
	r := withTable(t)
	r.expect("EmptyQueryResponse; ready I", query("; -- nothing"))
	r.expect(`INSERT 0 1; columns[]; ""; SELECT 1; ready I`, query("INSERT INTO t VALUES (1); SELECT FROM t"))
	r.expect("ERROR 42703 at 14; ready I", query("SELECT 'éé', nothing"))
	r.expect("ERROR 42601 at 16; ready I", query("DELETE FROM t; SELEC"))
	r.expect("ERROR 22021; ready I", query("SELECT '\xff'"))
	r.expect("BEGIN; SET; application_name=x; ready T", query("BEGIN; SET application_name = x"))
	r.expect("ERROR 42P01 at 7; application_name=; ready E", query("TABLE nothing"))
	r.expect("EmptyQueryResponse; ready E", query(""))
	r.expect("ROLLBACK; ready I", query("COMMIT"))
	r.expectCount("1")
}

func TestDescribe(t *testing.T) {
	r := withTable(t)
	r.expect("ParseComplete; params[23 20 25]; columns[id:23 x:25]",
		parse("s", "SELECT id, $3 AS x FROM t WHERE id = $1 LIMIT $2"), describe('S', "s"), flush)
	mixed := bind("", "s", "1", "1", "x")
	mixed.ResultFormatCodes = []int16{1, 0}
	r.expect("BindComplete; columns[id:23b x:25]; ready I", mixed, describe('P', ""), syncNow)
	r.expect("ParseComplete; params[21]; NoData; ready I", parse("", "INSERT INTO t VALUES ($1)", 21), describe('S', ""), syncNow)
	r.expect("ParseComplete; params[]; columns[TimeZone:25]; ready I", parse("", "SHOW timezone"), describe('S', ""), syncNow)
	r.expect("ParseComplete; BindComplete; NoData; EmptyQueryResponse; ready I", parse("", ""), bind("", ""), describe('P', ""), execute("", 0), syncNow)
	r.expect("ERROR 42P18; ready I", parse("", "SELECT $2::int"), syncNow)
	r.expect("ERROR 42601; ready I", parse("", "SELECT 1; SELECT 2"), syncNow)
	r.expect("ERROR 26000; ready I", describe('S', ""), syncNow)
	r.expect("ERROR 34000; ready I", describe('P', ""), syncNow)
	r.expect("ERROR 42P05; ready I", parse("s", "SELECT 1"), syncNow)
	r.expect("CloseComplete; CloseComplete; ParseComplete; ready I", closing('S', "s"), closing('P', "none"), parse("s", "SELECT 1"), syncNow)
	r.expect("DEALLOCATE; ready I", query("DEALLOCATE s"))
}

func TestRowLimits(t *testing.T) {
	r := withTable(t)
	r.expect("BEGIN; ready T", query("BEGIN"))
	r.expect(`ParseComplete; BindComplete; "1"; "2"; PortalSuspended; ready T`,
		parse("", "INSERT INTO t SELECT generate_series(1, 4) RETURNING id"), bind("w", ""), execute("w", 2), syncNow)
	r.expect(`ParseComplete; BindComplete; ready T`, parse("", "SELECT id FROM t ORDER BY id"), bind("r", ""), syncNow)
	r.expect("DELETE 4; ready T", query("DELETE FROM t"))
	r.expect(`"1"; PortalSuspended; "3"; "4"; INSERT 0 2; ready T`, execute("r", 1), execute("w", 3), syncNow)
	r.expect(`columns[id:23]; "2"; FETCH 1; ready T`, query("FETCH r"))
	r.expect(`"3"; "4"; PortalSuspended; SELECT 0; SELECT 0; ready T`, execute("r", 2), execute("r", 2), execute("r", 0), syncNow)
	r.expect(`ParseComplete; BindComplete; DECLARE CURSOR; "7"; SELECT 1; ready T`,
		parse("", "DECLARE c CURSOR FOR SELECT $1::int"), bind("", "", "7"), execute("", 0), execute("c", 0), syncNow)
	r.expect("COMMIT; ready I", query("COMMIT"))
	r.expect("ERROR 34000; ready I", execute("r", 0), syncNow)
	r.expect("ParseComplete; BindComplete; DELETE 0; ERROR 55000; ready I", parse("", "DELETE FROM t"), bind("", ""), execute("", 0), execute("", 0), syncNow)
}

func TestPipelineRecoversAtSync(t *testing.T) {
	r := withTable(t)
	r.expect("ParseComplete; BindComplete; INSERT 0 1; ready I; BindComplete; INSERT 0 1; BindComplete; ERROR 23505; ready I; BindComplete; INSERT 0 1; ready I",
		parse("put", "INSERT INTO t VALUES ($1)"), bind("", "put", "1"), execute("", 0), syncNow,
		bind("", "put", "2"), execute("", 0), bind("", "put", "1"), execute("", 0), bind("", "put", "3"), execute("", 0), query("DROP TABLE t"), syncNow,
		bind("", "put", "4"), execute("", 0), syncNow)
	r.expectCount("2")
	r.expect("BindComplete; INSERT 0 1; ParseComplete; BindComplete; ERROR 25001; ready I",
		bind("", "put", "5"), execute("", 0), parse("", "CREATE DATABASE never"), bind("", ""), execute("", 0), syncNow)

	r.expect("BEGIN; ready T", query("BEGIN"))
	r.expect("ERROR 22P02; ready E", bind("", "put", "x"), execute("", 0), syncNow)
	r.expect("ERROR 25P02; ready E", bind("", "put", "6"), syncNow)
	r.expect("ParseComplete; BindComplete; NoData; ROLLBACK; ready I", parse("", "COMMIT"), bind("", ""), describe('P', ""), execute("", 0), syncNow)
	r.expectCount("2")
}

func TestSimpleQueryCommitsWhatCameBeforeIt(t *testing.T) {
	needsOwnServer(t) // PostgreSQL 18 waits for Sync, and earlier versions do not
	r := withTable(t)
	r.expect("ParseComplete; BindComplete; INSERT 0 1; INSERT 0 1; ready I",
		parse("", "INSERT INTO t VALUES (1)"), bind("", ""), execute("", 0), query("INSERT INTO t VALUES (2)"))
	r.expect("ERROR 23505; ready I", query("INSERT INTO t VALUES (1)"))
	r.expectCount("2")
}

func TestBadBind(t *testing.T) {
	r := withTable(t)
	r.expect("ParseComplete; ready I", parse("s", "SELECT $1::int, $2::text"), syncNow)
	formats := func(params, results []int16, values ...string) message {
		m := bind("", "s", values...)
		m.ParameterFormatCodes, m.ResultFormatCodes = params, results
		return m
	}
	r.expect("ERROR 26000; ready I", bind("", "other"), syncNow)
	r.expect("ERROR 08P01; ready I", bind("", "s", "1"), syncNow)
	r.expect("ERROR 22021; ready I", bind("", "s", "1", "a\x00"), syncNow)
	r.expect("ERROR 08P01; ready I", formats([]int16{0, 0, 0}, nil, "1", "a"), syncNow)
	r.expect("ERROR 08P01; ready I", formats(nil, []int16{0, 0, 0}, "1", "a"), syncNow)
	r.expect("ERROR 22023; ready I", formats([]int16{2}, nil, "1", "a"), syncNow)
	r.expect("ERROR 08P01; ready I", formats([]int16{1}, nil, "abc", "a"), syncNow)
	r.expect("ERROR 22P03; ready I", formats([]int16{1}, nil, "abcde", "a"), syncNow)
	r.expect("BindComplete; ERROR 42P03; ready I", bind("p", "s", "1", "a"), bind("p", "s", "1", "a"), syncNow)
}

func TestCopyFraming(t *testing.T) {
	r := withTable(t)
	r.expect("CopyInResponse", query("COPY t FROM STDIN"))
	r.expect("COPY 2; ready I", copyData("1"), flush, copyData(""), copyData("0\n2"), syncNow, copyData("0\n\\.\nignored"), copyDone)
	r.expect("CopyInResponse; ERROR 57014; ready I", query("COPY t FROM STDIN"), copyData("3\n"), &pgproto3.CopyFail{Message: "no"})
	r.expect("CopyInResponse; ERROR 22P02; ready I", query("COPY t FROM STDIN"), copyData("3\nx\n"), copyData("4\n"), copyDone)
	r.expect("ParseComplete; BindComplete; CopyInResponse", parse("", "COPY t FROM STDIN"), bind("", ""), execute("", 0), syncNow)
	r.expect("COPY 1; ready I", copyData("30"), copyDone, syncNow)
	r.expect(`CopyOutResponse; "10\n"; "20\n"; "30\n"; CopyDone; COPY 3; ready I`, query("COPY t TO STDOUT"))
}

func TestMalformedMessages(t *testing.T) {
	address := database(t)
	r := loginRaw(t, address)
	r.expect("ERROR 08P01; ready I", framed("Q", "no terminator"))
	r.expect("ERROR 08P01; ready I", framed("B", "unterminated"), syncNow)
	r.expect("ERROR 08P01; ready I", framed("P", "\x00SELECT 1\x00\x00\x09"), syncNow)
	r.expect("ERROR 08P01; ready I", framed("E", "\x00"), syncNow)
	r.expect("ERROR 08P01; ready I", describe('X', ""), syncNow)
	r.expect("ERROR 08P01; ready I", closing('X', ""), syncNow)
	r.expect("ready I", copyData("stray"), copyDone, syncNow)
	r.expect("FATAL 08P01; closed", framed("?", ""))

	needsOwnServer(t) // PostgreSQL hangs up without a word
	for _, header := range []literal{"Q\x00\x00\x00\x03", "Q\x7f\xff\xff\xff", "Q\xff\xff\xff\xff", "S\x00\x10\x00\x00"} {
		loginRaw(t, address).expect("FATAL 08P01; closed", header)
	}
}
