package exec

import (
	"context"
	"net/netip"
	"time"

	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/sequence"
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

// Session is the state of one client.
type Session struct {
	engine    *Engine
	client    Client
	db        *storage.Database
	database  string
	pid       int32
	addresses [2]netip.AddrPort
	closed    chan struct{}

	identity  identity
	settings  *settings.Settings
	codec     types.Context // follows settings
	env       functions.Env
	random    random.Source
	sequences sequence.Access

	temporarySchema string // its name, whether or not it exists
	hasTemporary    bool   // whether it may exist

	tx          transaction
	locks       *lock.Holder
	lockEpoch   int // advances whenever locks are given up
	statements  map[string]*statement
	cache       statementCache
	portals     portals
	mailbox     notify.Mailbox
	calls       calls
	activity    activity
	systemCache systemCache
	text        string // what is being parsed or run

	interrupter interrupter
	alarms      struct{ idle, transaction alarm }
}

func (s *Session) init() {
	s.temporarySchema = catalog.TemporarySchema(s.pid)
	s.statements, s.portals.byName = map[string]*statement{}, map[string]*portal{}
	s.sequences.Session = host{s}
	s.env = functions.Env{
		Context: &s.codec, Session: sessionView{s}, Routines: host{s}, Sequences: &s.sequences, Random: &s.random,
		Memory: memory.Open(s.interrupter.interrupt), Ctx: s.interrupter.connection,
	}
	s.locks = s.db.Locks().NewHolder(s.pid)
	s.interrupter.renew()
	s.settingsChanged()
	s.activity.backend.Start = time.Now()
	s.activity.wait(s.tx.block, s.settings.Current())
}

// Close rolls back any transaction and leaves the database.
func (s *Session) Close() {
	defer s.engine.disconnect(s)
	defer s.env.Memory.Close()
	s.Cancel()
	s.alarms.idle.stop()
	s.rollback()
	s.dropTemporary()
	s.locks.DropAll()
}

// PID identifies the session within its engine.
func (s *Session) PID() int32 { return s.pid }

// Cancel stops the running statement, if there is one.
func (s *Session) Cancel() { s.interrupter.interrupt(context.Canceled) }

// Interrupted says why the running statement must stop, if it must.
func (s *Session) Interrupted() error { return s.env.Interrupted() }

// Text returns the SQL into which the position of the latest error or notice points.
func (s *Session) Text() string { return s.text }

// ChangedSettings yields the settings that clients track, if they have changed since the last call.
func (s *Session) ChangedSettings(yield func(name, value string) bool) { s.settings.Changes(yield) }

// Idle tells the session that it now waits for the client, and returns its status.
func (s *Session) Idle() Status {
	s.text = ""
	s.settleMemory()
	s.activity.wait(s.tx.block, s.settings.Current())
	timeouts := &s.settings.Current().Timeouts
	if s.tx.block == noBlock {
		s.alarms.idle.set(timeouts.Idle, s.client, errIdleTimeout)
	} else {
		s.alarms.idle.set(timeouts.IdleInTransaction, s.client, errIdleInTransaction)
	}
	return statuses[s.tx.block]
}

// wake starts the work for a client's message. A cancellation from before it is forgotten.
func (s *Session) wake() {
	s.alarms.idle.stop()
	s.env.Ctx = s.interrupter.begin()
	s.env.Memory.Begin()
	s.env.StatementStart = time.Now()
}

// startTimeout applies statement_timeout until stop is called.
func (s *Session) startTimeout() (stop func()) {
	return s.interrupter.limit(&s.env.Ctx, s.settings.Current().Timeouts.Statement)
}

func (s *Session) notify(notice *pgerr.Error) {
	if s.settings.Current().Wants(notice) {
		s.client.Notice(notice)
	}
}
