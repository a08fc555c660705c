package wire

import (
	"bytes"
	"crypto/subtle"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
	"github.com/xdg-go/scram"
)

// Whatever bytes a client sends, the replies are well formed and its session ends with its connection.
func FuzzBytes(f *testing.F) {
	f.Add(encode(f, startupMessage, &pgproto3.Query{String: "BEGIN; CREATE TABLE t (a int); COPY t FROM STDIN"},
		&pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{}, &pgproto3.Query{String: "DECLARE p CURSOR FOR TABLE t"},
		&pgproto3.Execute{Portal: "p"}, &pgproto3.Terminate{}))
	f.Add(encode(f, startupMessage, &pgproto3.Parse{Name: "s", Query: "SELECT $1", ParameterOIDs: []uint32{23}},
		&pgproto3.Bind{DestinationPortal: "p", PreparedStatement: "s", Parameters: [][]byte{[]byte("1")}, ResultFormatCodes: []int16{1}},
		&pgproto3.Describe{ObjectType: 'P', Name: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 1},
		&pgproto3.Close{ObjectType: 'S', Name: "s"}, &pgproto3.Query{String: "FETCH p"}, &pgproto3.Sync{}, &pgproto3.FunctionCall{}))
	f.Add(encode(f, &pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("four")}))
	f.Fuzz(func(t *testing.T, sent []byte) {
		for _, opening := range [][]byte{nil, encode(t, &pgproto3.SSLRequest{})} {
			converse(t, newServer(t), saying(opening), saying(sent))
		}
	})
}

const fixture = `CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t SELECT generate_series(1, 5);
	CREATE TABLE child (id int REFERENCES t DEFERRABLE INITIALLY DEFERRED);
	CREATE PROCEDURE commits(n int) LANGUAGE plpgsql AS 'BEGIN DELETE FROM t WHERE id = n; COMMIT; RAISE NOTICE ''done''; ROLLBACK; END';
	CREATE FUNCTION run(text) RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; RETURN 1; EXCEPTION WHEN division_by_zero THEN RETURN 0; END'`

// statements act on one another's tables, transactions, portals and prepared statements.
var statements = []string{
	"", "nonsense", "SELECT 1; SELECT 2", "TABLE t", "SELECT FROM t", "SELECT 1 / (3 - id) FROM t", "SELECT $1", "SELECT * FROM t WHERE id > $1",
	"SELECT * FROM t FOR UPDATE", "SELECT generate_series(1, 1100)", "SHOW ALL", "EXPLAIN ANALYZE TABLE t", "TABLE pg_cursors", "TABLE pg_prepared_statements",
	"INSERT INTO t VALUES ($1, $2) RETURNING *", "UPDATE t SET id = id + 5 RETURNING id", "DELETE FROM t", "INSERT INTO child VALUES (9)",
	"BEGIN", "BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY", "COMMIT", "COMMIT AND CHAIN", "ROLLBACK", "SAVEPOINT s", "RELEASE s", "ROLLBACK TO s",
	"COPY t FROM STDIN", "COPY t FROM STDIN (FORMAT binary)", "COPY t TO STDOUT", "COPY t FROM STDIN; TABLE t",
	"DECLARE a CURSOR FOR TABLE t", "DECLARE b SCROLL CURSOR WITH HOLD FOR SELECT * FROM t WHERE id > $1", "DECLARE b BINARY CURSOR WITH HOLD FOR TABLE t",
	"FETCH a", "FETCH ALL b", "FETCH PRIOR b", "MOVE 2 a", "CLOSE a", "CLOSE ALL", "DELETE FROM t WHERE CURRENT OF a",
	"PREPARE a AS TABLE t", "EXECUTE a", "EXECUTE b(1)", "EXPLAIN EXECUTE a", "CREATE TABLE u AS EXECUTE a", "DEALLOCATE a", "DEALLOCATE ALL", "DISCARD ALL",
	"ALTER TABLE t ADD x int", "ALTER TABLE t ALTER note TYPE int USING 1", "DROP TABLE t CASCADE", "TRUNCATE t CASCADE", "CREATE TEMP TABLE t (id text)",
	"CREATE TEMP TABLE u ON COMMIT DROP AS TABLE t", "VACUUM t", "SET search_path = ''", "SET LOCAL timezone = 3", "RESET ALL",
	"LISTEN c", "NOTIFY c", "SELECT pg_advisory_lock(1)", "CALL commits(1)", "CALL commits($1)",
	"SELECT run('CLOSE ALL') FROM t", "SELECT run('FETCH a') FROM t", "SELECT run('DEALLOCATE ALL')", "SELECT run('SELECT 1 / 0') FROM t", "SELECT run('DROP TABLE t CASCADE')",
}

// choices spends a byte on each decision, so that any input is a conversation in whole messages.
type choices []byte

func pick[T any](c *choices, from ...T) T {
	if len(*c) == 0 {
		return from[0]
	}
	defer func() { *c = (*c)[1:] }()
	return from[int((*c)[0])%len(from)]
}

func (c *choices) messages() []pgproto3.FrontendMessage {
	type list = []pgproto3.FrontendMessage
	name := func() string { return pick(c, "", "a", "b") }
	formats := func() []int16 { return pick[[]int16](c, nil, nil, nil, []int16{1}, []int16{0, 1}) }
	parse := func() *pgproto3.Parse {
		return &pgproto3.Parse{Name: name(), Query: pick(c, statements...), ParameterOIDs: pick[[]uint32](c, nil, nil, nil, []uint32{23}, []uint32{0, 25})}
	}
	bind := func(statement string) *pgproto3.Bind {
		values := pick[[][]byte](c, nil, nil, [][]byte{[]byte("2")}, [][]byte{{0, 0, 0, 7}, nil})
		return &pgproto3.Bind{DestinationPortal: name(), PreparedStatement: statement, Parameters: values, ParameterFormatCodes: formats(), ResultFormatCodes: formats()}
	}
	execute := func(portal string) *pgproto3.Execute {
		return &pgproto3.Execute{Portal: portal, MaxRows: pick[uint32](c, 0, 1, 2, 1<<31)}
	}
	query := func() list { return list{&pgproto3.Query{String: pick(c, statements...)}} }
	sync := func() list { return list{&pgproto3.Sync{}} }
	return pick(c, query, query, query, sync, sync,
		func() list { return list{parse()} },
		func() list { return list{bind(name())} },
		func() list { return list{execute(name())} },
		func() list {
			p := parse()
			b := bind(p.Name)
			return list{p, b, execute(b.DestinationPortal)}
		},
		func() list { return list{&pgproto3.Describe{ObjectType: pick[byte](c, 'S', 'P'), Name: name()}} },
		func() list { return list{&pgproto3.Close{ObjectType: pick[byte](c, 'S', 'P'), Name: name()}} },
		func() list {
			return list{&pgproto3.CopyData{Data: []byte(pick(c, "6\tsix\n", "7\t", "\\.\n", "PGCOPY\n"))}, &pgproto3.CopyDone{}}
		},
		func() list {
			return pick(c, list{&pgproto3.Flush{}}, list{&pgproto3.CopyFail{}}, list{&pgproto3.FunctionCall{}})
		},
	)()
}

// Whatever the order of a client's messages, its session recovers at a Sync, and leaves no lock.
func FuzzConversation(f *testing.F) {
	for seed := range byte(20) {
		decisions := make([]byte, 300)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(decisions)
		f.Add(decisions)
	}
	f.Fuzz(func(t *testing.T, decisions []byte) {
		sent := encode(t, startupMessage, &pgproto3.Query{String: fixture})
		for c := choices(decisions); len(c) > 0; {
			messages := c.messages()
			if text := encode(t, messages...); bytes.Contains(text, []byte("STDIN")) { // only an end of some kind may follow
				messages = append(messages, &pgproto3.CopyData{Data: []byte(pick(&c, "6\tsix\n", "7\t"))}, &pgproto3.CopyDone{})
			}
			sent = append(sent, encode(t, messages...)...)
		}
		last := encode(t, &pgproto3.CopyDone{}, &pgproto3.Sync{}, &pgproto3.Query{String: "ROLLBACK; BEGIN"})
		server := newServer(t)
		replies := converse(t, server, saying(sent), saying(last))
		if e, failed := replies[len(replies)-1].(*pgproto3.ErrorResponse); !failed || e.Code != "08P01" {
			require.Equal(t, &pgproto3.ReadyForQuery{TxStatus: 'T'}, replies[len(replies)-1])
		}

		replies = converse(t, server, saying(encode(t, startupMessage, &pgproto3.Query{String: "SELECT FROM pg_locks WHERE pid <> pg_backend_pid()"})))
		require.Equal(t, "SELECT 0", string(only[*pgproto3.CommandComplete](replies)[0].CommandTag))
	})
}

// A client that knows the password gets in, unless a byte of its SCRAM messages is changed on the way.
func FuzzLogin(f *testing.F) {
	f.Add([]byte{}, []byte{})
	f.Add([]byte{'n' ^ 'y'}, []byte{})
	f.Add([]byte{}, []byte{0, 0, 0, 1})
	client, err := scram.SHA256.NewClient("", "secret", "")
	require.NoError(f, err)
	server := newServer(f)
	server.Trust = false
	_, err = server.Engine.OfferPassword("secret")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, firstNoise, finalNoise []byte) {
		conversation, changed := client.NewConversation(), false
		say := func(heard, noise []byte) []byte {
			said, _ := conversation.Step(string(heard)) // says nothing once it has noticed a change
			data := append([]byte(said), make([]byte, max(0, len(noise)-len(said)))...)
			subtle.XORBytes(data, data, noise)
			changed = changed || string(data) != said
			return data
		}
		replies := converse(t, server,
			saying(encode(t, startupMessage, &pgproto3.SASLInitialResponse{AuthMechanism: scramMechanism, Data: say(nil, firstNoise)})),
			func(s *script) []byte {
				return encode(t, &pgproto3.SASLResponse{Data: say(only[*pgproto3.AuthenticationSASLContinue](s.replies())[0].Data, finalNoise)})
			})
		require.Equal(t, !changed, len(only[*pgproto3.AuthenticationOk](replies)) == 1)
	})
}
