package wire

import (
	"cmp"
	"container/list"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
)

// conn is one client's connection. It is the session's exec.Client.
type conn struct {
	output
	in      input
	link    link
	secure  *tls.Conn // nil without TLS
	server  *Server
	limits  *settings.Server
	session *exec.Session
	secret  []byte // what a cancel request must know

	// addresses are the client's and the server's end, or zeros unless they are TCP's.
	addresses [2]netip.AddrPort
	arrived   time.Time
	seat      *list.Element // in the lobby, whose lock guards it

	// ctx ends when the connection must; its cause says why.
	ctx    context.Context
	hangUp context.CancelCauseFunc
	// skipping is set from an error in the extended protocol until the next Sync.
	skipping bool
	refusal  error // of the current message
	singly   int   // how many of the coming executions could not be run together
	turn     turn
	progress progress
}

// newConn takes a socket into the lobby.
func (s *Server) newConn(ctx context.Context, socket net.Conn) *conn {
	c := &conn{server: s, limits: &s.Engine.Settings().Server, arrived: time.Now()}
	c.ctx, c.hangUp = context.WithCancelCause(ctx)
	c.link = link{Conn: socket, ctx: c.ctx}
	if s.Lingers {
		c.link.lingerer = new(lingerer)
	}
	c.output = output{stream: &c.link, stall: &c.link.stall}
	for i, end := range []net.Addr{socket.RemoteAddr(), socket.LocalAddr()} {
		if tcp, ok := end.(*net.TCPAddr); ok {
			c.addresses[i] = netip.AddrPortFrom(tcp.AddrPort().Addr().Unmap(), uint16(tcp.Port))
		}
	}
	s.lobby.enter(c)
	return c
}

// host returns the client's address, which is invalid on a Unix socket.
func (c *conn) host() netip.Addr { return c.addresses[0].Addr() }

func (c *conn) serve() {
	defer c.link.Close()
	defer c.server.lobby.leave(c)
	c.in.open(&c.link, c.limits.MaxMessageKilobytes<<10)
	defer c.in.close()
	c.turn.Lock()
	defer c.turn.Unlock()

	stopWaking := context.AfterFunc(c.ctx, c.link.wake)
	err := c.guard(c.run)
	stopWaking()
	c.hangUp(err)
	if reason, ok := errors.AsType[*pgerr.Error](context.Cause(c.ctx)); ok {
		c.server.Logger.Info("connection ended", "client", c.link.RemoteAddr(), "reason", reason)
		fatal := response(reason, "")
		fatal.Severity, fatal.SeverityUnlocalized = "FATAL", "FATAL"
		c.send(fatal)
		_ = c.flush()
	}
	if c.turn.idle = false; c.secure != nil && c.err == nil {
		_ = c.secure.CloseWrite()
	}
}

// guard turns a panic in f into an error.
func (c *conn) guard(f func() error) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *pgerr.Error: // an array or a record is too large to print
			err = fault
		default:
			c.server.Logger.Error("recovered from a panic", "fault", fault, "stack", string(debug.Stack()))
			err = pgerr.New(pgerr.InternalError, "internal error: %v", fault)
		}
	}()
	return disk.Reading(f)
}

// run serves the connection and returns why it ended.
func (c *conn) run() error {
	if err := c.start(); err != nil {
		return err
	}
	defer c.session.Close()
	defer c.server.register(c)()
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.session.PID()), SecretKey: c.secret})
	c.ready()

	interrupted := c.session.Interrupted
	for c.ctx.Err() == nil && c.flushFrom(repliesFlushBytes) == nil {
		kind, body, err := c.nextMessage()
		switch {
		case err != nil:
			return err
		case kind == quitMessage:
			return io.EOF
		case kind == passwordMessage:
			return invalidMessageType(kind)
		case kind == syncMessage || !c.skipping:
			c.link.interrupted = interrupted
			c.progress.steps.Add(1)
			err = c.guard(func() error { return c.handle(kind, body) })
			c.progress.steps.Add(1)
			c.link.interrupted = nil
			c.conclude(kind, err)
		}
	}
	return cmp.Or(c.err, c.ctx.Err())
}

// message reads a whole message. If that is too long, it leaves the body and sets c.refusal.
func (c *conn) message() (kind byte, body []byte, err error) {
	c.refusal = nil
	if kind, err = c.in.header(); err != nil || kind == copyDataMessage { // which means nothing outside COPY
		return kind, nil, err
	}
	if limit := c.limits.MaxStatementKilobytes; (kind == queryMessage || kind == parseMessage) && c.in.unread > limit<<10 {
		c.refusal = pgerr.New(pgerr.ProgramLimitExceeded, "statement is too long").
			WithHint(`A statement may have %d kB; see "pgflat.max_statement_size".`, limit)
		return kind, nil, nil
	}
	body, err = c.in.body()
	if _, noRoom := errors.AsType[*pgerr.Error](err); noRoom {
		c.refusal, err = err, nil
	}
	return kind, body, err
}

// conclude follows a message, and reports its failure unless that has ended the connection.
func (c *conn) conclude(kind byte, err error) {
	if c.ctx.Err() != nil {
		return
	}
	if err != nil {
		c.send(response(pgerr.From(err), c.session.Text()))
		c.session.Abort()
		c.skipping = true
	}
	switch {
	case kind == queryMessage || kind == syncMessage || kind == callMessage:
		c.skipping = false
		c.ready()
	case kind == flushMessage || err != nil:
		_ = c.flush()
	}
}

func (c *conn) handle(kind byte, body []byte) error {
	if c.refusal != nil {
		return c.refusal
	}
	switch kind {
	case queryMessage:
		return c.query(body)
	case parseMessage:
		return c.parse(body)
	case bindMessage:
		return c.bind(body)
	case describeMessage:
		return c.describe(body)
	case executeMessage:
		return c.execute(body)
	case closeMessage:
		return c.close(body)
	case syncMessage:
		return c.session.Sync()
	case callMessage:
		return pgerr.Unsupported("the fast-path function call")
	}
	return nil // Flush, or what is left of a COPY that failed
}

// ready reports changed settings and invites the next query.
func (c *conn) ready() {
	for name, value := range c.session.ChangedSettings {
		c.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	status := c.session.Idle()
	if c.turn.idle = status == backend.NoBlock; c.turn.idle {
		c.sendNotifications()
	}
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(status)})
	_ = c.flush()
}

// Notice sends a message at once, as the statement may run on for long.
func (c *conn) Notice(notice *pgerr.Error) {
	text := ""
	if c.session != nil { // it is nil while the session starts
		text = c.session.Text()
	}
	c.send((*pgproto3.NoticeResponse)(response(notice, text)))
	_ = c.flush()
}

// Terminate ends the connection, and may be called from any goroutine.
func (c *conn) Terminate(reason *pgerr.Error) { c.hangUp(reason) }
