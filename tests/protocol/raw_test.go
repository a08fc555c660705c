package protocol_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

// raw is a connection on which a test sends messages of its own making.
type raw struct {
	t        *testing.T
	socket   net.Conn
	frontend *pgproto3.Frontend
}

func newRaw(t *testing.T, socket net.Conn) *raw {
	t.Cleanup(func() { _ = socket.Close() })
	require.NoError(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	return &raw{t, socket, pgproto3.NewFrontend(socket, socket)}
}

func loginRaw(t *testing.T, address string) *raw {
	hijacked, err := connect(t, address).PgConn().Hijack()
	require.NoError(t, err)
	return newRaw(t, hijacked.Conn)
}

type message interface{ Encode([]byte) ([]byte, error) }

// literal is bytes to send as they are.
type literal string

func (l literal) Encode(dst []byte) ([]byte, error) { return append(dst, l...), nil }

// framed gives a body its type, which may be empty, and its length.
func framed(kind, body string) literal {
	return literal(string(binary.BigEndian.AppendUint32([]byte(kind), uint32(len(body)+4))) + body)
}

func (r *raw) send(messages ...message) {
	var data []byte
	for _, m := range messages {
		var err error
		data, err = m.Encode(data)
		require.NoError(r.t, err)
	}
	_, err := r.socket.Write(data)
	require.NoError(r.t, err)
}

// expect sends messages, and compares the replies with a list of their summaries.
func (r *raw) expect(want string, messages ...message) {
	r.t.Helper()
	r.send(messages...)
	var got []string
	for range strings.Count(want, "; ") + 1 {
		reply, err := r.frontend.Receive()
		if err != nil {
			got = append(got, "closed")
			break
		}
		got = append(got, summary(reply))
		if ready := got[len(got)-1]; strings.HasPrefix(ready, "ready") && !strings.HasPrefix(want, strings.Join(got, "; ")) {
			break
		}
	}
	require.Equal(r.t, want, strings.Join(got, "; "))
}

// skipTo reads replies up to the one with that summary.
func (r *raw) skipTo(want string) {
	r.t.Helper()
	for {
		reply, err := r.frontend.Receive()
		require.NoError(r.t, err)
		if _, isRow := reply.(*pgproto3.DataRow); !isRow && summary(reply) == want {
			return
		}
	}
}

func summary(reply pgproto3.BackendMessage) string {
	switch m := reply.(type) {
	case *pgproto3.ReadyForQuery:
		return "ready " + string(m.TxStatus)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.DataRow:
		return fmt.Sprintf("%q", bytes.Join(m.Values, []byte("|")))
	case *pgproto3.CopyData:
		return fmt.Sprintf("%q", m.Data)
	case *pgproto3.ErrorResponse:
		return strings.TrimSuffix(fmt.Sprintf("%s %s at %d", m.Severity, m.Code, m.Position), " at 0")
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("params", m.ParameterOIDs)
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprint("version ", m.NewestMinorProtocol>>16, ".", m.NewestMinorProtocol&0xffff, m.UnrecognizedOptions)
	case *pgproto3.RowDescription:
		var fields []string
		for _, f := range m.Fields {
			fields = append(fields, fmt.Sprintf("%s:%d%s", f.Name, f.DataTypeOID, strings.Repeat("b", int(f.Format))))
		}
		return fmt.Sprint("columns", fields)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", reply), "*pgproto3.")
}

var (
	syncNow  = &pgproto3.Sync{}
	flush    = &pgproto3.Flush{}
	copyDone = &pgproto3.CopyDone{}
)

func query(sql string) message     { return &pgproto3.Query{String: sql} }
func copyData(data string) message { return &pgproto3.CopyData{Data: []byte(data)} }

func parse(name, sql string, oids ...uint32) message {
	return &pgproto3.Parse{Name: name, Query: sql, ParameterOIDs: oids}
}

func bind(portal, statement string, values ...string) *pgproto3.Bind {
	m := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, v := range values {
		m.Parameters = append(m.Parameters, []byte(v))
	}
	return m
}

func describe(kind byte, name string) message {
	return &pgproto3.Describe{ObjectType: kind, Name: name}
}
func closing(kind byte, name string) message { return &pgproto3.Close{ObjectType: kind, Name: name} }
func execute(portal string, rows uint32) message {
	return &pgproto3.Execute{Portal: portal, MaxRows: rows}
}
