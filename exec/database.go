package exec

import (
	"context"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// leaveTimeout is how long DROP DATABASE waits for sessions that may be on their way out.
const leaveTimeout = 5 * time.Second

var cLocales = []string{"c", "c.utf-8", "c.utf8", "posix"}

// databaseOptions lists the values of CREATE DATABASE's options that describe what pgflat does anyway.
var databaseOptions = map[string][]string{
	"builtin_locale":    cLocales,
	"collation_version": {},
	"icu_locale":        {},
	"icu_rules":         {},
	"lc_collate":        cLocales,
	"lc_ctype":          cLocales,
	"locale":            cLocales,
	"locale_provider":   {"libc", "builtin"},
	"oid":               {},
	"strategy":          {"wal_log", "file_copy"},
	"tablespace":        {"pg_default"},
}

func (s *Session) checkDatabaseStatement(name string) error {
	if err := s.refuseIfReadOnly(name); err != nil {
		return err
	}
	return s.refuseInBlock(name)
}

func (s *Session) createDatabase(stmt *pg.CreatedbStmt) error {
	if err := s.checkDatabaseStatement("CREATE DATABASE"); err != nil {
		return err
	}
	options, err := option.List(stmt.Options)
	if err != nil {
		return err
	}
	record, template := acl.NewDatabase(s.user().OID), defaultTemplate
	for _, o := range options {
		if o.Arg == nil { // DEFAULT
			continue
		}
		if o.Name == "template" {
			template, err = o.Text()
		} else {
			err = s.applyDatabaseOption(&record, o)
		}
		if err != nil {
			return err
		}
	}
	if err := s.mayCreateDatabase(record, template); err != nil {
		return err
	}
	return s.engine.store.CreateDatabase(stmt.Dbname, template, record)
}

func (s *Session) mayCreateDatabase(record acl.Database, template string) error {
	user := s.user()
	if !s.createsDatabases() {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to create database")
	}
	if err := ddl.MustBecome(user, &user.As(record.Owner).Role); err != nil {
		return err
	}
	switch source := user.Registry.Database(s.engine.store.DatabaseOID(template)); {
	case source == nil:
		return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, template)
	case !source.IsTemplate && !user.Inherits(source.Owner):
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to copy database "%s"`, template)
	}
	return nil
}

func (s *Session) applyDatabaseOption(record *acl.Database, o option.Option) error {
	if known, err := ddl.ConfigureDatabase(record, o); known {
		return err
	}
	value, err := o.Text()
	switch allowed, known := databaseOptions[o.Name]; {
	case err != nil:
		return err
	case o.Name == "owner":
		owner, err := s.registry().Find(value)
		if err == nil {
			record.Owner = owner.OID
		}
		return err
	case o.Name == "encoding" && settings.IsUTF8(value), slices.Contains(allowed, strings.ToLower(value)):
		return nil
	case known || o.Name == "encoding":
		return pgerr.Unsupported("CREATE DATABASE with " + strings.ToUpper(o.Name) + " " + value)
	}
	return o.Unrecognized()
}

func (s *Session) dropDatabase(stmt *pg.DropdbStmt) error {
	if err := s.checkDatabaseStatement("DROP DATABASE"); err != nil {
		return err
	}
	err := s.removeDatabase(stmt.Dbname, len(stmt.Options) > 0) // the grammar knows no option but FORCE
	if err != nil && stmt.MissingOk && pgerr.From(err).Code == pgerr.InvalidCatalogName {
		s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, `database "%s" does not exist, skipping`, stmt.Dbname))
		return nil
	}
	return err
}

func (s *Session) removeDatabase(name string, force bool) error {
	switch db, err := s.ownDatabase(name); {
	case err != nil:
		return err
	case db.IsTemplate || name == emptyTemplate:
		return pgerr.New(pgerr.WrongObjectType, "cannot drop a template database")
	case name == s.database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	others := s.engine.sessionsIn(name)
	for _, other := range others {
		if force && !s.maySignal(other) {
			return s.signalDenied(other, true)
		}
	}
	if err := s.awaitDeparture(others, force, leaveTimeout); err != nil {
		return err
	}
	return s.engine.store.DropDatabase(name)
}

// awaitDeparture gives sessions some time to end, and with force tells them to.
func (s *Session) awaitDeparture(others []*Session, force bool, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(s.env.Ctx, patience)
	defer cancel()
	for _, other := range others {
		if force {
			other.client.Terminate(ErrShutdown)
		}
	}
	for _, other := range others {
		select {
		case <-other.closed:
		case <-ctx.Done():
		}
	}
	return s.env.Interrupted()
}
