// Package wire speaks version 3 of PostgreSQL's protocol on behalf of an engine. It knows no SQL.
//
// Invariants:
//   - One goroutine serves a connection. Another writes to it only to notify an idle client.
//   - A message costs memory for the bytes that have arrived, not for the length that it claims.
//   - No byte that arrived in the clear is taken for one that came through TLS.
//   - A client that stalls or vanishes holds up only itself, and its statement can still be stopped.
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
	"syscall"
	"time"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/exec/backend"
)

// acceptPause lets a shortage of file descriptors pass.
const acceptPause = 10 * time.Millisecond

// Server connects clients to an engine, within the limits in the engine's settings.
type Server struct {
	Engine *exec.Engine
	// Trust lets every client in as any role that may log in. Otherwise it must know the role's password.
	Trust bool
	// TrustLocal asks no password of clients on a Unix socket or a loopback address.
	TrustLocal bool
	// Lingers makes round trips quicker for clients in other processes, and slower for those in this one.
	Lingers bool
	// TLS is offered to clients over TCP, unless it is nil.
	TLS    *TLS
	Logger *slog.Logger

	lobby    lobby
	mu       sync.Mutex // guards backends
	backends map[int32]*conn
}

// Serve accepts clients until ctx ends or the listeners are closed. It then ends every session,
// rolling back its transaction, and returns when all are gone.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) {
	var accepting, serving sync.WaitGroup
	running, shutDown := context.WithCancelCause(context.WithoutCancel(ctx))
	serving.Go(func() { s.watch(running) })
	for _, listener := range listeners {
		accepting.Go(func() {
			defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
			s.accept(listener, func(socket net.Conn) { serving.Go(s.newConn(running, socket).serve) })
		})
	}
	accepting.Wait()
	shutDown(backend.ErrShutdown)
	serving.Wait()
}

// accept passes on sockets until the listener is closed.
func (s *Server) accept(listener net.Listener, take func(net.Conn)) {
	var lastLogged time.Time
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			take(socket)
			continue
		case errors.Is(err, net.ErrClosed):
			return
		case errors.Is(err, syscall.EMFILE):
			s.lobby.evictIdler()
		}
		if time.Since(lastLogged) > time.Minute {
			lastLogged = time.Now()
			s.Logger.Error("cannot accept a connection", "error", err)
		}
		time.Sleep(acceptPause)
	}
}

// register lets cancel requests and the watch reach a session, until the returned function is called.
func (s *Server) register(c *conn) (unregister func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.backends == nil {
		s.backends = map[int32]*conn{}
	}
	s.backends[c.session.PID()] = c
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.backends, c.session.PID())
	}
}

func (s *Server) cancel(pid int32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.backends[pid]; c != nil && subtle.ConstantTimeCompare(c.secret, secret) == 1 {
		c.session.Cancel()
	}
}
