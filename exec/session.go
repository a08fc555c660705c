package exec

import (
	"time"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/command"
	"github.com/pgflat/pgflat/exec/copying"
	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/template"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/types"
)

// Client takes what a session's statements yield.
type Client interface {
	backend.Client
	copying.Client
	// Describe announces the rows of a simple query.
	Describe(columns []statement.Column, formats portal.Formats)
	// Rows takes a batch, which it must not keep.
	Rows(ctx *types.Context, batch *types.Batch, formats portal.Formats) error
	// Complete ends a statement with its command tag, which is empty for an empty query.
	Complete(tag string)
}

// Session answers the messages of one client.
type Session struct {
	client     Client
	env        *functions.Env
	backend    *backend.Backend
	statements *statement.Set
	portals    *portal.Set
	tx         *transaction.Transaction
	runner     *query.Runner
	templates  *template.Cache
	commands   *command.Dispatcher
}

// Close rolls back any transaction and leaves the database.
func (s *Session) Close() {
	defer s.backend.Roster.Leave(s.backend)
	defer s.env.Memory.Close()
	s.Cancel()
	s.tx.Rollback()
	s.commands.Definer.Close()
	s.tx.Locks.DropAll()
}

// PID identifies the session within its engine.
func (s *Session) PID() int32 { return s.backend.PID }

// Cancel stops the running statement, if there is one.
func (s *Session) Cancel() { s.backend.Cancel() }

// Interrupted says why the running statement must stop, if it must.
func (s *Session) Interrupted() error { return s.env.Interrupted() }

// Text returns the SQL into which the position of the latest error or notice points.
func (s *Session) Text() string { return s.backend.Text }

// ChangedSettings yields the settings that clients track, if they have changed since the last call.
func (s *Session) ChangedSettings(yield func(name, value string) bool) {
	s.backend.Settings.Changes(yield)
}

// Notifications takes what has come in. Clients are told only between transactions. It may be called
// from any goroutine.
func (s *Session) Notifications() []notify.Notification { return s.backend.Mailbox.Take() }

// Abort must follow every error.
func (s *Session) Abort() { s.tx.Abort() }

// Idle tells the session that it now waits for the client, and returns its status.
func (s *Session) Idle() backend.Status {
	s.settleMemory()
	s.backend.Idle(s.tx.Status())
	return s.tx.Status()
}

// heavyBytes is the memory of a statement after which the session drops its caches.
const heavyBytes = 64 * memory.Large

// settleMemory runs when the session goes idle. Plans and compiled expressions keep the last values
// that they have computed, which after a heavy statement may be huge.
func (s *Session) settleMemory() {
	s.env.Memory.Hold(s.env.Reserved()) // work that was abandoned may have reported last
	if s.env.Memory.End() < min(heavyBytes, s.env.MemoryLimit) {
		return
	}
	s.runner.Forget()
	s.templates.Forget()
	s.commands.Caller.Forget()
	s.statements.DropPlans()
}

// wake starts the work for a client's message. A cancellation from before it is forgotten.
func (s *Session) wake() {
	s.env.Ctx = s.backend.Wake()
	s.env.Memory.Begin()
	s.env.StatementStart = time.Now()
}

// startTimeout applies statement_timeout until stop is called.
func (s *Session) startTimeout() (stop func()) {
	return s.backend.Interrupter.Limit(&s.env.Ctx, s.tx.Settings().Timeouts.Statement)
}

// parse returns the statements of a client's text. The parser cannot poll, so it reads a long text,
// which no cache would keep, beside the session.
func (s *Session) parse(text string, declared []types.OID) ([]*statement.Statement, error) {
	if len(text) <= statement.CacheBytes {
		return s.runner.Cache.Parse(text, declared)
	}
	outer, start := s.env.Ctx, time.Now()
	defer func() { s.env.Ctx, s.backend.Interrupter.Parsing = outer, time.Since(start) }()
	defer s.startTimeout()()
	return detach.Run(s.env.Ctx, func() ([]*statement.Statement, error) { return new(statement.Cache).Parse(text, declared) })
}

// deliver sends the client up to limit rows of a portal, and returns the command tag unless more may follow.
func (s *Session) deliver(p *portal.Portal, limit int64) (tag string, suspended bool, err error) {
	return p.Deliver(s.commands, limit, func(batch *types.Batch) error { return s.client.Rows(s.env.Context, batch, p.Formats) })
}
