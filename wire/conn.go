package wire

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
)

// farewellTimeout is how long a client that is being dropped has to take its last message.
const farewellTimeout = time.Second

// conn is one client's connection. It is the session's exec.Client.
type conn struct {
	output
	in      input
	server  *Server
	socket  net.Conn
	session *exec.Session

	// ctx ends when the connection must; its cause says why.
	ctx    context.Context
	hangUp context.CancelCauseFunc
	// skipping is set from an error in the extended protocol until the next Sync.
	skipping bool
	turn     turn
}

func (s *Server) serve(ctx context.Context, socket net.Conn) {
	defer socket.Close()
	c := &conn{output: output{socket: socket}, server: s, socket: socket}
	c.in.Reader = bufio.NewReaderSize(socket, inputBufferBytes)
	c.ctx, c.hangUp = context.WithCancelCause(ctx)
	context.AfterFunc(c.ctx, func() {
		_ = socket.SetReadDeadline(time.Now())
		_ = socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
	})

	c.turn.Lock()
	defer c.turn.Unlock()
	c.hangUp(c.guard(c.run))
	if reason, ok := errors.AsType[*pgerr.Error](context.Cause(c.ctx)); ok {
		s.Logger.Info("connection ended", "client", socket.RemoteAddr(), "reason", reason)
		fatal := response(reason, "")
		fatal.Severity, fatal.SeverityUnlocalized = "FATAL", "FATAL"
		c.send(fatal)
		_ = c.flush()
	}
}

// guard turns a panic in f into an error.
func (c *conn) guard(f func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			c.server.Logger.Error("recovered from a panic", "fault", fault, "stack", string(debug.Stack()))
			err = pgerr.New(pgerr.InternalError, "internal error: %v", fault)
		}
	}()
	return disk.Reading(f)
}

// run serves the connection and returns why it ended.
func (c *conn) run() error {
	secret, err := c.start()
	if err != nil {
		return err
	}
	defer c.session.Close()
	defer c.server.register(backend{secret, c.session})()
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.session.PID()), SecretKey: secret})
	c.ready()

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
			c.answer(kind, body)
		}
	}
	return cmp.Or(c.err, c.ctx.Err())
}

// answer handles one message, and reports its failure unless that has ended the connection.
func (c *conn) answer(kind byte, body []byte) {
	err := c.guard(func() error { return c.handle(kind, body) })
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
	if c.turn.idle = status == 'I'; c.turn.idle {
		c.sendNotifications()
	}
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(status)})
	_ = c.flush()
}

// Notice sends a message at once, as the statement may run on for long.
func (c *conn) Notice(notice *pgerr.Error) {
	c.send((*pgproto3.NoticeResponse)(response(notice, c.session.Text())))
	_ = c.flush()
}

// Terminate ends the connection, and may be called from any goroutine.
func (c *conn) Terminate(reason *pgerr.Error) { c.hangUp(reason) }
