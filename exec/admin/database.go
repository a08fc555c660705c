// Package admin runs the statements that act on the server itself: CREATE, DROP and RENAME of a
// database, VACUUM and CHECKPOINT.
//
// Invariants:
//   - Each takes effect at once, and no rollback undoes it.
//   - A database is dropped or renamed only once its sessions have left; storage has the last word.
package admin

import (
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/roles"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The templates that every server has.
const (
	EmptyTemplate   = "template0"
	DefaultTemplate = "template1"
)

// Admin runs those statements for one session.
type Admin struct {
	backend *backend.Backend
	tx      *transaction.Transaction
	scope   *scope.Scope
	env     *functions.Env
}

// New returns a session's Admin.
func New(b *backend.Backend, tx *transaction.Transaction, s *scope.Scope, env *functions.Env) *Admin {
	return &Admin{b, tx, s, env}
}

// leaveTimeout is how long DROP DATABASE waits for sessions that may be on their way out.
const leaveTimeout = 5 * time.Second

// C and POSIX sort as this locale does, but know the case and class of ASCII letters alone.
var ownLocale = []string{"c.utf-8", "c.utf8"}

// databaseOptions lists the values of CREATE DATABASE's options that describe what pgflat does anyway.
var databaseOptions = map[string][]string{
	"builtin_locale":    ownLocale,
	"collation_version": {},
	"icu_locale":        {},
	"icu_rules":         {},
	"lc_collate":        append([]string{"c", "posix"}, ownLocale...),
	"lc_ctype":          ownLocale,
	"locale":            ownLocale,
	"locale_provider":   {"libc", "builtin"},
	"oid":               {},
	"strategy":          {"wal_log", "file_copy"},
	"tablespace":        {"pg_default"},
}

func (a *Admin) checkDatabaseStatement(name string) error {
	if err := a.tx.RefuseIfReadOnly(name); err != nil {
		return err
	}
	return a.tx.RefuseInBlock(name)
}

// CreateDatabase runs CREATE DATABASE.
func (a *Admin) CreateDatabase(stmt *pg.CreatedbStmt) error {
	if err := a.checkDatabaseStatement("CREATE DATABASE"); err != nil {
		return err
	}
	options, err := option.List(stmt.Options)
	if err != nil {
		return err
	}
	record, template := acl.NewDatabase(a.scope.User().OID), DefaultTemplate
	for _, o := range options {
		if o.Arg == nil { // DEFAULT
			continue
		}
		if o.Name == "template" {
			template, err = o.Text()
		} else {
			err = a.applyDatabaseOption(&record, o)
		}
		if err != nil {
			return err
		}
	}
	if err := a.mayCreateDatabase(record, template); err != nil {
		return err
	}
	return a.backend.Roster.Store.CreateDatabase(stmt.Dbname, template, record)
}

func (a *Admin) mayCreateDatabase(record acl.Database, template string) error {
	user := a.scope.User()
	if !a.createsDatabases() {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to create database")
	}
	if err := edit.MustBecome(user, &user.As(record.Owner).Role); err != nil {
		return err
	}
	switch source := user.Registry.Database(a.backend.Roster.Store.DatabaseOID(template)); {
	case source == nil:
		return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, template)
	case !source.IsTemplate && !user.Inherits(source.Owner):
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to copy database "%s"`, template)
	}
	return nil
}

func (a *Admin) applyDatabaseOption(record *acl.Database, o option.Option) error {
	if known, err := roles.ConfigureDatabase(record, o); known {
		return err
	}
	value, err := o.Text()
	switch allowed, known := databaseOptions[o.Name]; {
	case err != nil:
		return err
	case o.Name == "owner":
		owner, err := a.tx.Registry().Find(value)
		if err == nil {
			record.Owner = owner.OID
		}
		return err
	case o.Name == "encoding" && settings.IsUTF8(value), slices.Contains(allowed, strings.ToLower(value)):
		return nil
	case known || o.Name == "encoding":
		return pgerr.Unsupported("CREATE DATABASE with " + strings.ToUpper(o.Name) + " " + value).
			WithHint("Without the option, a database has the locale C.UTF-8: text sorts by code point, and letters of every script have a case.")
	}
	return o.Unrecognized()
}

// DropDatabase runs DROP DATABASE.
func (a *Admin) DropDatabase(stmt *pg.DropdbStmt) error {
	if err := a.checkDatabaseStatement("DROP DATABASE"); err != nil {
		return err
	}
	err := a.removeDatabase(stmt.Dbname, len(stmt.Options) > 0) // the grammar knows no option but FORCE
	if err != nil && stmt.MissingOk && pgerr.From(err).Code == pgerr.InvalidCatalogName {
		a.backend.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `database "%s" does not exist, skipping`, stmt.Dbname))
		return nil
	}
	return err
}

func (a *Admin) removeDatabase(name string, force bool) error {
	switch db, err := a.ownDatabase(name); {
	case err != nil:
		return err
	case db.IsTemplate || name == EmptyTemplate:
		return pgerr.New(pgerr.WrongObjectType, "cannot drop a template database")
	case name == a.backend.Database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	if err := a.vacate(name, force); err != nil {
		return err
	}
	return a.backend.Roster.Store.DropDatabase(name)
}

// vacate gives the sessions in a database some time to end, and with force tells them to.
func (a *Admin) vacate(database string, force bool) error {
	others := a.backend.Roster.In(database)
	if !force {
		backend.Await(a.env.Ctx, others, leaveTimeout)
	} else if err := backend.Terminate(a.env.Ctx, a.scope.User(), others, leaveTimeout); err != nil {
		return err
	}
	return a.env.Interrupted()
}

// RenameDatabase takes effect at once, and no rollback undoes it.
func (a *Admin) RenameDatabase(name, to string) error {
	if err := a.tx.RefuseIfReadOnly("ALTER DATABASE"); err != nil {
		return err
	}
	switch _, err := a.ownDatabase(name); {
	case err != nil:
		return err
	case !a.createsDatabases():
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to rename database")
	case name == a.backend.Database:
		return pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed")
	case name == EmptyTemplate:
		return pgerr.Unsupported("renaming " + name)
	}
	if err := a.vacate(name, false); err != nil {
		return err
	}
	return a.backend.Roster.Store.RenameDatabase(name, to)
}

func (a *Admin) createsDatabases() bool { return a.scope.User().Superuser || a.scope.User().CreateDB }

// ownDatabase returns the record of a database that the user owns.
func (a *Admin) ownDatabase(name string) (*acl.Database, error) {
	db, err := edit.FindDatabase(a.backend.Roster.Store, a.tx.Registry(), name)
	if err != nil {
		return nil, err
	}
	return db, edit.MustOwnDatabase(a.scope.User(), db, name)
}
