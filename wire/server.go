// Package wire speaks version 3 of PostgreSQL's protocol on behalf of an engine. It knows no SQL.
//
// Invariants:
//   - One goroutine serves a connection. Another writes to it only to notify an idle client.
//   - A message costs memory for the bytes that have arrived, not for the length that it claims.
//   - A panic ends the statement, or at worst the connection, and never the server.
//   - Replies gather in one buffer, which is written when it fills or the client waits for it.
package wire

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/pgflat/pgflat/exec"
)

// acceptPause lets a shortage of file descriptors pass.
const acceptPause = 50 * time.Millisecond

// Server connects clients to an engine.
type Server struct {
	Engine *exec.Engine
	// Login is what a client must prove that it knows; nil trusts every client.
	Login  *Login
	Logger *slog.Logger

	mu       sync.Mutex // guards backends
	backends map[int32]backend
}

// backend is what a cancel request must name, and what it reaches.
type backend struct {
	secret  []byte
	session *exec.Session
}

// Serve accepts clients until ctx ends or the listener is closed. It then ends every session,
// rolling back its transaction, and returns when all are gone.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	s.backends = map[int32]backend{}
	var conns sync.WaitGroup
	defer conns.Wait()
	running, shutDown := context.WithCancelCause(context.WithoutCancel(ctx))
	defer shutDown(exec.ErrShutdown)
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()

	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			s.Logger.Error("cannot accept a connection", "error", err)
			time.Sleep(acceptPause)
		default:
			conns.Go(func() { s.serve(running, socket) })
		}
	}
}

// register lets cancel requests reach the session, until the returned function is called.
func (s *Server) register(b backend) (unregister func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backends[b.session.PID()] = b
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.backends, b.session.PID())
	}
}

func (s *Server) cancel(pid int32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b, ok := s.backends[pid]; ok && subtle.ConstantTimeCompare(b.secret, secret) == 1 {
		b.session.Cancel()
	}
}
