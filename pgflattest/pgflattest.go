// Package pgflattest gives tests a pgflat server in their own process. It keeps everything in memory
// and listens on a free loopback port.
package pgflattest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"net/url"
	"os"
	"testing"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/wire"
)

const user = "postgres"

// Server is a running server.
type Server struct {
	// URL connects to its empty database, with a random password.
	URL string

	stop    context.CancelFunc
	stopped chan struct{}
}

// Start starts a server, which the caller must close.
func Start() (*Server, error) {
	engine, err := exec.NewEngine(user, exec.DefaultDatabase)
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	login, err := wire.NewLogin(user, password)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(user, password), Host: listener.Addr().String(),
		Path: exec.DefaultDatabase, RawQuery: "sslmode=disable",
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{URL: address.String(), stop: stop, stopped: make(chan struct{})}
	go func() {
		defer close(s.stopped)
		(&wire.Server{Engine: engine, Login: login, Logger: logger}).Serve(ctx, listener)
	}()
	return s, nil
}

// Close ends every session and waits until the server has stopped.
func (s *Server) Close() {
	s.stop()
	<-s.stopped
}

// Database returns the URL of an empty database that lasts until the test ends.
func Database(t testing.TB) string {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatalf("starting pgflat: %v", err)
	}
	t.Cleanup(s.Close)
	return s.URL
}
