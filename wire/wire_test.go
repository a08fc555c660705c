package wire

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/exec"
)

// script is a client that sends fixed bytes, then hangs up.
type script struct {
	net.Conn
	sent     io.Reader
	received bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)     { return s.sent.Read(p) }
func (s *script) Write(p []byte) (int, error)    { return s.received.Write(p) }
func (*script) Close() error                     { return nil }
func (*script) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*script) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*script) SetReadDeadline(time.Time) error  { return nil }
func (*script) SetWriteDeadline(time.Time) error { return nil }

func encode(t testing.TB, messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, m := range messages {
		var err error
		data, err = m.Encode(data)
		require.NoError(t, err)
	}
	return data
}

// Whatever a client sends, nothing panics and its session ends with its connection.
func FuzzConversation(f *testing.F) {
	startup := &pgproto3.StartupMessage{
		ProtocolVersion: pgproto3.ProtocolVersion32,
		Parameters:      map[string]string{"user": "postgres", "options": `-c jit=off --a.b=c\ d`},
	}
	f.Add(encode(f, startup, &pgproto3.Query{String: "BEGIN; CREATE TABLE t (a int); COPY t FROM STDIN"},
		&pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{}, &pgproto3.Query{String: "DECLARE p CURSOR FOR TABLE t"},
		&pgproto3.Execute{Portal: "p"}, &pgproto3.Terminate{}))
	f.Add(encode(f, startup, &pgproto3.Parse{Name: "s", Query: "SELECT $1", ParameterOIDs: []uint32{23}},
		&pgproto3.Bind{DestinationPortal: "p", PreparedStatement: "s", Parameters: [][]byte{[]byte("1")}, ResultFormatCodes: []int16{1}},
		&pgproto3.Describe{ObjectType: 'P', Name: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 1},
		&pgproto3.Close{ObjectType: 'S', Name: "s"}, &pgproto3.Query{String: "FETCH p"}, &pgproto3.Sync{}, &pgproto3.FunctionCall{}))
	f.Fuzz(func(t *testing.T, sent []byte) {
		engine, err := exec.NewEngine("postgres", exec.DefaultDatabase)
		require.NoError(t, err)
		var log bytes.Buffer
		server := &Server{Engine: engine, Trust: true, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		server.newConn(t.Context(), &script{sent: bytes.NewReader(sent)}).serve()
		require.NotContains(t, log.String(), "recovered from a panic")
		require.Empty(t, server.backends)
	})
}
