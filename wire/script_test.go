package wire

import (
	"bytes"
	"encoding/binary"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/exec/settings"
)

// script is a client that takes its turns, each of which may look at the replies so far, then hangs up.
type script struct {
	net.Conn
	turns    []func(*script) []byte
	unsent   []byte
	received bytes.Buffer
	t        *testing.T
}

func saying(data []byte) func(*script) []byte {
	return func(*script) []byte { return data }
}

func (s *script) Read(p []byte) (int, error) {
	for ; len(s.unsent) == 0; s.turns = s.turns[1:] {
		if len(s.turns) == 0 {
			return 0, io.EOF
		}
		s.unsent = s.turns[0](s)
	}
	n := copy(p, s.unsent)
	s.unsent = s.unsent[n:]
	return n, nil
}

func (s *script) Write(p []byte) (int, error)    { return s.received.Write(p) }
func (*script) Close() error                     { return nil }
func (*script) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*script) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*script) SetReadDeadline(time.Time) error  { return nil }
func (*script) SetWriteDeadline(time.Time) error { return nil }

// replies requires that all are well formed, and that none is an internal error. Only the last of each
// type keeps its contents.
func (s *script) replies() (all []pgproto3.BackendMessage) {
	data := bytes.TrimLeft(s.received.Bytes(), "N") // those decline encryption
	frontend := pgproto3.NewFrontend(bytes.NewReader(data), nil)
	for len(data) > 0 {
		reply, err := frontend.Receive()
		require.NoError(s.t, err)
		if e, failed := reply.(*pgproto3.ErrorResponse); failed {
			require.NotEqual(s.t, "XX000", e.Code, e.Message)
		}
		all, data = append(all, reply), data[1+binary.BigEndian.Uint32(data[1:]):]
	}
	return all
}

func newServer(t testing.TB) *Server {
	engine, err := exec.NewEngine("postgres", exec.DefaultDatabase)
	require.NoError(t, err)
	require.NoError(t, engine.Configure(settings.Assignment{Name: "statement_timeout", Value: "2s"}))
	var log bytes.Buffer
	t.Cleanup(func() { require.NotContains(t, log.String(), "recovered from a panic") })
	return &Server{Engine: engine, Trust: true, Logger: slog.New(slog.NewTextHandler(&log, nil))}
}

// converse serves a script, and requires that nothing is left of it afterwards.
func converse(t *testing.T, server *Server, turns ...func(*script) []byte) []pgproto3.BackendMessage {
	client := &script{t: t, turns: turns}
	server.newConn(t.Context(), client).serve()
	require.Empty(t, server.backends)
	require.Empty(t, server.lobby.byHost)
	return client.replies()
}

func encode(t testing.TB, messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, m := range messages {
		var err error
		data, err = m.Encode(data)
		require.NoError(t, err)
	}
	return data
}

// only returns the replies of one type.
func only[M pgproto3.BackendMessage](replies []pgproto3.BackendMessage) (found []M) {
	for _, reply := range replies {
		if m, ok := reply.(M); ok {
			found = append(found, m)
		}
	}
	return found
}

var startupMessage = &pgproto3.StartupMessage{
	ProtocolVersion: pgproto3.ProtocolVersion32,
	Parameters:      map[string]string{"user": "postgres", "options": `-c jit=off --a.b=c\ d`},
}
