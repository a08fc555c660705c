// Package exec runs SQL for clients. An Engine has the databases, and a Session answers the messages
// of one client, sending each statement down the path
//
//	text → parse tree → bound query → plan → operators → batches → Client
//
// A session is made of parts, each a package below this one with its own state. A part imports only
// those named before it here; assemble joins them.
//
//	backend      what other sessions can see and signal
//	statement    parse trees, bindings and plans, by name and by text
//	portal       executions and cursors
//	transaction  the block, savepoints and locks
//	scope        the current user and the search path
//	config       SET and SHOW
//	view         the session as built-ins and the system relations see it
//	query        binds, plans and starts a query
//	template     plans for texts that differ only in their literals
//	call         users' functions and procedures
//	copying, define, admin   COPY; changes to the catalog; databases and VACUUM
//	command      sends each kind of statement to its part
//
// Invariants:
//   - After any error the caller calls Abort, so no half-done statement is ever committed.
//   - A client hears that the last statement of a simple query is complete only after its commit.
//   - A Session is used by one goroutine, except for Cancel, PID and Notifications.
package exec

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/pgflat/pgflat/exec/admin"
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/disk"
)

// DefaultDatabase is the database that every engine has to connect to.
const DefaultDatabase = "postgres"

// Engine is the databases of a server and the sessions that use them.
type Engine struct{ roster backend.Roster }

// NewEngine returns an engine in memory, with a superuser and the named database beside the usual ones.
func NewEngine(user, database string) (*Engine, error) {
	return newEngine(storage.NewStore(), user, database)
}

// OpenEngine is NewEngine for the databases in a folder. Both names count only for a new folder.
func OpenEngine(folder disk.FS, logger *slog.Logger, user, database string) (*Engine, error) {
	store, err := storage.Open(folder, builtinRoutines(), logger)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(store, user, database)
	if err != nil {
		_ = store.Close() // it can only fail in the same way
	}
	return e, err
}

func builtinRoutines() (routines []*expr.Routine) {
	for b := range builtin.All() {
		routines = append(routines, &b.Routine)
	}
	return routines
}

func newEngine(store *storage.Store, user, database string) (*Engine, error) {
	if registry := store.Registry(); registry.Server().Secret == "" {
		superuser := *registry.Role(acl.Bootstrap)
		superuser.Name = types.TruncateName(user)
		if err := store.Register(registry, &superuser, &acl.Server{Secret: rand.Text()}); err != nil {
			return nil, err
		}
	}
	exists := func(name string) bool { return store.DatabaseOID(name) != 0 }
	// The last cannot be dropped, so it marks a store whose first start has finished.
	for _, name := range []string{admin.DefaultTemplate, DefaultDatabase, database, admin.EmptyTemplate} {
		if exists(name) || exists(admin.EmptyTemplate) {
			continue
		}
		if err := store.CreateDatabase(name, "", firstDatabase(name)); err != nil {
			return nil, err
		}
	}
	return &Engine{backend.Roster{Store: store, Start: time.Now(), Defaults: settings.Builtin()}}, nil
}

func firstDatabase(name string) acl.Database {
	db := acl.NewDatabase(acl.Bootstrap)
	if name == admin.DefaultTemplate || name == admin.EmptyTemplate {
		db.IsTemplate, db.TakesConnections, db.ACL = true, name != admin.EmptyTemplate, acl.DatabaseClass.Default(db.Owner)
		db.ACL[0].Privileges = acl.Connect
	}
	return db
}

// Close leaves the engine's folder ready for a quick start. Every session must have ended.
func (e *Engine) Close() error { return e.roster.Store.Close() }

// Configure changes the server's settings, as "postgres -c" does. No session may be running.
func (e *Engine) Configure(assignments ...settings.Assignment) error {
	configured, err := e.roster.Defaults.Configure(assignments)
	if err == nil {
		e.roster.Defaults = configured
	}
	return err
}

// Settings returns the server's settings.
func (e *Engine) Settings() *settings.Values { return e.roster.Defaults }

// Connect starts a session for a client that has been authenticated. Its statements are cancelled
// when ctx ends.
func (e *Engine) Connect(ctx context.Context, startup backend.Startup, client Client) (*Session, error) {
	b, err := e.roster.Join(ctx, startup, client)
	if err != nil {
		return nil, err
	}
	s := assemble(b, client)
	if err := s.commands.Config.Start(startup.Settings); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}
