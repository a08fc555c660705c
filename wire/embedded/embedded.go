// Package embedded runs a private server in this process. It listens on a free loopback port, asks
// for a random password and, unless given a folder, keeps everything in memory.
//
// Invariants:
//   - Once Close has returned, or a start has failed, the engine and its folder are closed.
package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"os"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/wire"
)

const user = "postgres"

var logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// Server is a running server.
type Server struct {
	// URL connects to its empty database, with a random password.
	URL string

	engine  *exec.Engine
	stop    context.CancelFunc
	stopped chan struct{}
}

// An Option changes a server before it takes clients.
type Option func(*wire.Server)

// Start starts a server, which the caller must close.
func Start(options ...Option) (*Server, error) {
	engine, err := exec.NewEngine(user, exec.DefaultDatabase)
	if err != nil {
		return nil, err
	}
	return serve(engine, options, engine.Close)
}

// StartIn is Start for a server that keeps its data in a folder, as "pgflat serve" does.
func StartIn(path string, options ...Option) (*Server, error) {
	folder, err := disk.OpenFolder(path)
	if err != nil {
		return nil, err
	}
	engine, err := exec.OpenEngine(folder, logger, user, exec.DefaultDatabase)
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return serve(engine, options, func() error { return errors.Join(engine.Close(), folder.Close()) })
}

// serve calls release once the server has stopped, or has failed to start.
func serve(engine *exec.Engine, options []Option, release func() error) (*Server, error) {
	password := rand.Text()
	if _, err := engine.OfferPassword(password); err != nil {
		return nil, errors.Join(err, release())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, release())
	}
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(user, password), Host: listener.Addr().String(),
		Path: exec.DefaultDatabase, RawQuery: "sslmode=disable",
	}
	server := &wire.Server{Engine: engine, Logger: logger}
	for _, apply := range options {
		apply(server)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{URL: address.String(), engine: engine, stop: stop, stopped: make(chan struct{})}
	go func() {
		defer close(s.stopped)
		server.Serve(ctx, listener)
		if err := release(); err != nil {
			logger.Error("stopping failed", "error", err)
		}
	}()
	return s, nil
}

// Close ends every session and waits until the server has stopped.
func (s *Server) Close() {
	s.stop()
	<-s.stopped
}
