package embedded

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgflat/pgflat/wire"
	"github.com/pgflat/pgflat/wire/script"
)

// RunScripts is script.Run for this server. SQL goes through pipes that ask for no password, so that a
// script may \connect as any role, as it may in a container. URL then gets a new password, since
// scripts may have replaced the old.
func (s *Server) RunScripts(ctx context.Context, log io.Writer, paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	config, err := pgconn.ParseConfig(s.URL)
	if err != nil {
		return err
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	listener := &pipes{ends: make(chan net.Conn)}
	listener.open, listener.close = context.WithCancel(ctx)
	defer listener.close()
	serving.Go(func() { (&wire.Server{Engine: s.engine, Trust: true, Logger: logger}).Serve(ctx, listener) })
	config.DialFunc = listener.dial
	if err := script.Run(ctx, config, log, paths...); err != nil {
		return err
	}
	password := rand.Text()
	s.URL = strings.Replace(s.URL, config.Password, password, 1)
	_, err = s.engine.OfferPassword(password)
	return err
}

// pipes is a listener that only this process can reach.
type pipes struct {
	ends  chan net.Conn
	open  context.Context
	close context.CancelFunc
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.ends <- server:
		return client, nil
	case <-p.open.Done():
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case end := <-p.ends:
		return end, nil
	case <-p.open.Done():
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.close()
	return nil
}

func (p *pipes) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
