package exec

import (
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/disk"
)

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
	for _, name := range []string{defaultTemplate, DefaultDatabase, database, emptyTemplate} {
		if exists(name) || exists(emptyTemplate) {
			continue
		}
		if err := store.CreateDatabase(name, "", firstDatabase(name)); err != nil {
			return nil, err
		}
	}
	return &Engine{store: store, start: time.Now(), defaults: settings.Builtin(), sessions: map[*Session]struct{}{}}, nil
}

func firstDatabase(name string) acl.Database {
	db := acl.NewDatabase(acl.Bootstrap)
	if name == defaultTemplate || name == emptyTemplate {
		db.IsTemplate, db.TakesConnections, db.ACL = true, name != emptyTemplate, acl.DatabaseClass.Default(db.Owner)
		db.ACL[0].Privileges = acl.Connect
	}
	return db
}

// Close leaves the engine's folder ready for a quick start. Every session must have ended.
func (e *Engine) Close() error { return e.store.Close() }
