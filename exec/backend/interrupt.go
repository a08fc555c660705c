package backend

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
)

var (
	errStatementTimeout   = pgerr.New(pgerr.QueryCanceled, "canceling statement due to statement timeout")
	errTransactionTimeout = pgerr.New(pgerr.TransactionTimeout, "terminating connection due to transaction timeout")
	errIdleTimeout        = pgerr.New(pgerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	errIdleInTransaction  = pgerr.New(pgerr.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
)

// Interrupter makes the contexts of a session's statements. One serves until it is cancelled, so most
// messages make none.
type Interrupter struct {
	Connection context.Context
	// Parsing is the time that a long text took, which counts against its first statement's timeout.
	Parsing time.Duration

	uncancelled context.Context // of Connection; replaced once it has been cancelled
	cancel      atomic.Pointer[context.CancelCauseFunc]
}

func (i *Interrupter) renew() {
	ctx, cancel := context.WithCancelCause(i.Connection)
	i.uncancelled = ctx
	i.cancel.Store(&cancel)
}

// begin returns the context for a client's message.
func (i *Interrupter) begin() context.Context {
	if i.Parsing = 0; i.uncancelled.Err() != nil {
		i.renew()
	}
	return i.uncancelled
}

// Interrupt may be called from any goroutine.
func (i *Interrupter) Interrupt(reason error) { (*i.cancel.Load())(reason) }

// Limit gives ctx a timeout, unless that is 0, until stop is called.
func (i *Interrupter) Limit(ctx *context.Context, timeout time.Duration) (stop func()) {
	if timeout == 0 {
		return func() {}
	}
	limited, cancel := context.WithTimeoutCause(i.uncancelled, timeout-i.Parsing, errStatementTimeout)
	*ctx, i.Parsing = limited, 0
	return func() {
		cancel()
		*ctx = i.uncancelled
	}
}

// alarm drops a client after a time.
type alarm struct{ timer *time.Timer }

// set does nothing if the alarm is set already, and stops it if there is no limit.
func (a *alarm) set(limit time.Duration, client Client, reason *pgerr.Error) {
	if limit == 0 {
		a.stop()
	} else if a.timer == nil {
		a.timer = time.AfterFunc(limit, func() { client.Terminate(reason) })
	}
}

func (a *alarm) stop() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}
