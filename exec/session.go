package exec

import (
	"context"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/random"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

var (
	errStatementTimeout   = pgerr.New(pgerr.QueryCanceled, "canceling statement due to statement timeout")
	errTransactionTimeout = pgerr.New(pgerr.TransactionTimeout, "terminating connection due to transaction timeout")
	errIdleTimeout        = pgerr.New(pgerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	errIdleInTransaction  = pgerr.New(pgerr.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
)

// Session is the state of one client.
type Session struct {
	engine    *Engine
	client    Client
	db        *storage.Database
	database  string
	pid       int32
	addresses [2]netip.AddrPort
	closed    chan struct{}

	identity identity
	settings *settings.Settings
	codec    types.Context // follows settings
	env      functions.Env
	random   random.Source
	drawn    drawnValues

	temporarySchema string // its name, whether or not it exists
	hasTemporary    bool   // whether it may exist

	tx          transaction
	locks       *lock.Holder
	lockEpoch   int // advances whenever locks are given up
	statements  map[string]*statement
	cache       statementCache
	portals     portals
	mailbox     mailbox
	calls       calls
	activity    activity
	systemCache systemCache
	text        string        // what is being parsed or run
	parsing     time.Duration // of a long text, which counts against its first statement's timeout

	connection       context.Context
	uncancelled      context.Context // of connection; replaced once it has been cancelled
	cancel           atomic.Pointer[context.CancelCauseFunc]
	idleAlarm        alarm
	transactionAlarm alarm
}

func (s *Session) init() {
	s.temporarySchema = catalog.TemporarySchema(s.pid)
	s.statements, s.portals.byName = map[string]*statement{}, map[string]*portal{}
	s.env = functions.Env{Context: &s.codec, Session: sessionView{s}, Routines: host{s}, Random: &s.random, Memory: memory.Open(s.interrupt), Ctx: s.connection}
	s.locks = s.db.Locks().NewHolder(s.pid)
	s.renewContext()
	s.settingsChanged()
	s.activity.backend.Start = time.Now()
	s.reportIdle()
}

func (s *Session) renewContext() {
	ctx, cancel := context.WithCancelCause(s.connection)
	s.uncancelled = ctx
	s.cancel.Store(&cancel)
}

// Close rolls back any transaction and leaves the database.
func (s *Session) Close() {
	defer s.engine.disconnect(s)
	defer s.env.Memory.Close()
	s.Cancel()
	s.idleAlarm.stop()
	s.rollback()
	s.dropTemporary()
	s.locks.DropAll()
}

// PID identifies the session within its engine.
func (s *Session) PID() int32 { return s.pid }

// Cancel stops the running statement, if there is one.
func (s *Session) Cancel() { s.interrupt(context.Canceled) }

func (s *Session) interrupt(reason error) { (*s.cancel.Load())(reason) }

// Text returns the SQL into which the position of the latest error or notice points.
func (s *Session) Text() string { return s.text }

// ChangedSettings yields the settings that clients track, if they have changed since the last call.
func (s *Session) ChangedSettings(yield func(name, value string) bool) { s.settings.Changes(yield) }

// Idle tells the session that it now waits for the client, and returns its status.
func (s *Session) Idle() Status {
	s.text = ""
	s.settleMemory()
	s.reportIdle()
	timeouts := &s.settings.Current().Timeouts
	if s.tx.block == noBlock {
		s.idleAlarm.set(timeouts.Idle, s.client, errIdleTimeout)
	} else {
		s.idleAlarm.set(timeouts.IdleInTransaction, s.client, errIdleInTransaction)
	}
	return statuses[s.tx.block]
}

// wake starts the work for a client's message. A cancellation from before it is forgotten.
func (s *Session) wake() {
	s.idleAlarm.stop()
	if s.uncancelled.Err() != nil {
		s.renewContext()
	}
	s.env.Memory.Begin()
	s.parsing = 0
	s.env.Ctx, s.env.StatementStart = s.uncancelled, time.Now()
}

// startTimeout applies statement_timeout until stop is called.
func (s *Session) startTimeout() (stop func()) {
	limit := s.settings.Current().Timeouts.Statement
	if limit == 0 {
		return func() {}
	}
	ctx, cancel := context.WithTimeoutCause(s.uncancelled, limit-s.parsing, errStatementTimeout)
	s.parsing = 0
	s.env.Ctx = ctx
	return func() {
		cancel()
		s.env.Ctx = s.uncancelled
	}
}

func (s *Session) notify(notice *pgerr.Error) {
	if s.settings.Current().Wants(notice) {
		s.client.Notice(notice)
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
