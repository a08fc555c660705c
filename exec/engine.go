// Package exec runs SQL for clients: it keeps their sessions, transactions, prepared statements and
// portals, and sends each statement down the path
//
//	text → parse tree → bound query → plan → operators → batches → Client
//
// A statement keeps its bound query until the catalog, search path or user changes, and its plan
// until the tables' sizes drift. A portal is a statement with parameters; its cursor yields the rows.
//
// What has state of its own is in the packages below. They reach the session through small interfaces,
// which host implements; built-in functions and the system relations reach it through sessionView.
//
// Invariants:
//   - A statement runs only against the catalog that it was bound to, with its objects locked.
//   - A statement that writes runs to its end at once, however few of its rows are fetched.
//   - After any error the caller calls Abort, so no half-done statement is ever committed.
//   - A Session is used by one goroutine, except for Cancel and PID.
package exec

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
)

// The databases that every engine has.
const (
	// DefaultDatabase is there to connect to.
	DefaultDatabase = "postgres"
	emptyTemplate   = "template0"
	defaultTemplate = "template1"
)

// ErrShutdown is what a client is told when its session is ended from outside.
var ErrShutdown = pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")

// Engine is the databases of a server and the sessions that use them.
type Engine struct {
	store *storage.Store
	start time.Time
	// defaults is what sessions start from.
	defaults *settings.Values

	mu       sync.Mutex // guards the rest, and is held while a session joins or leaves a database
	sessions map[*Session]struct{}
	lastPID  int32
}

// Startup is what a client asks for when it connects.
type Startup struct {
	User, Database string
	Settings       []settings.Assignment
	// SystemUser is the method by which the client has authenticated and its name, or "" if it is trusted.
	SystemUser string
	// Addresses are the client's and the server's end of a TCP connection.
	Addresses [2]netip.AddrPort
}

// Configure changes the server's settings, as "postgres -c" does. No session may be running.
func (e *Engine) Configure(assignments ...settings.Assignment) error {
	configured, err := e.defaults.Configure(assignments)
	if err == nil {
		e.defaults = configured
	}
	return err
}

// Settings returns the server's settings.
func (e *Engine) Settings() *settings.Values { return e.defaults }

// Connect starts a session for a client that has been authenticated. Its statements are cancelled
// when ctx ends.
func (e *Engine) Connect(ctx context.Context, startup Startup, client Client) (*Session, error) {
	s, err := e.join(ctx, startup, client)
	if err != nil {
		return nil, err
	}
	if err := s.applyStartup(startup.Settings); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (e *Engine) join(ctx context.Context, startup Startup, client Client) (*Session, error) {
	role, err := e.loginRole(startup.User)
	if err != nil {
		return nil, err
	}
	name := types.TruncateName(startup.Database)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.admit(role.Superuser); err != nil {
		return nil, err
	}
	db, err := e.store.Connect(name)
	if err != nil {
		return nil, err
	}
	if err := e.checkEntry(e.store.Registry().User(role.OID, db.OID), name); err != nil {
		db.Disconnect()
		return nil, err
	}
	e.lastPID++
	s := &Session{
		engine: e, client: client, db: db, database: name, pid: e.lastPID, settings: settings.New(e.defaults, role),
		identity:    identity{login: role, systemUser: startup.SystemUser},
		interrupter: interrupter{connection: ctx}, addresses: startup.Addresses, closed: make(chan struct{}),
	}
	s.init()
	e.sessions[s] = struct{}{}
	return s, nil
}

func (e *Engine) disconnect(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s.db.Disconnect()
	delete(e.sessions, s)
	close(s.closed)
}

func (e *Engine) sessionsIn(database string) []*Session {
	return slices.DeleteFunc(e.allSessions(), func(s *Session) bool { return s.database != database })
}
