package functions

import (
	"context"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/random"
	"github.com/pgflat/pgflat/internal/types"
)

// Env is what a running function may know of its session.
type Env struct {
	*types.Context
	Session   Session
	Routines  Routines
	Sequences Sequences
	// Random outlives the statement, so that setseed affects later ones.
	Random *random.Source
	// Ctx ends when the statement is cancelled.
	Ctx context.Context
	// StatementStart is when the client's message arrived.
	StatementStart time.Time
	// MemoryLimit bounds what Reserve grants; 0 means no bound.
	MemoryLimit int
	// Memory, if set, is the account by which the server knows what has been reserved.
	Memory             *memory.Account
	reserved, reported int
}

// Session is the part of a session that functions use.
type Session interface {
	Notify(notice *pgerr.Error)
	// Wants reports whether a notice of that severity would reach the client.
	Wants(severity string) bool
	PID() int32
	// User returns the current user, and SessionUser the one that SET ROLE does not change.
	User() *acl.User
	SessionUser() *acl.User
	Database() string
	// Text returns what the client has sent, which may be several statements.
	Text() string
	// SearchPath returns the schemas of the setting that exist.
	SearchPath() []string
	Setting(name string) (string, error)
	// Set assigns a setting, or resets it if value is nil.
	Set(name string, value *string, local bool) error
}

// Interrupted returns the reason why the statement must stop, or nil. Long loops call it.
func (e *Env) Interrupted() error {
	if e.Memory != nil {
		e.Memory.Pause(e.Ctx)
	}
	if e.Ctx.Err() == nil {
		return nil
	}
	return context.Cause(e.Ctx)
}
