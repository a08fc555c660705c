package exec

import (
	"context"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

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
	"allow_connections": {"true", "on", "1"},
	"builtin_locale":    cLocales,
	"collation_version": {},
	"connection_limit":  {"-1"},
	"icu_locale":        {},
	"icu_rules":         {},
	"is_template":       {"false", "off", "0"},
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
	template := defaultTemplate
	for _, o := range options {
		if o.Arg == nil { // DEFAULT
			continue
		}
		value, err := o.Text()
		if err != nil {
			return err
		}
		if o.Name == "template" {
			template = value
		} else if err := s.checkDatabaseOption(o, value); err != nil {
			return err
		}
	}
	return s.engine.store.CreateDatabase(stmt.Dbname, template, acl.NewDatabase(s.user().OID))
}

func (s *Session) checkDatabaseOption(o option.Option, value string) error {
	allowed, known := databaseOptions[o.Name]
	switch {
	case o.Name == "owner" && value != s.user().Name:
		return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, value)
	case o.Name == "owner", o.Name == "encoding" && settings.IsUTF8(value), slices.Contains(allowed, strings.ToLower(value)):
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
	switch stmt.Dbname {
	case emptyTemplate, defaultTemplate:
		return pgerr.New(pgerr.WrongObjectType, "cannot drop a template database")
	case s.database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	force := len(stmt.Options) > 0 // the grammar knows no other
	if err := s.awaitDeparture(s.engine.sessionsIn(stmt.Dbname), force, leaveTimeout); err != nil {
		return err
	}
	err := s.engine.store.DropDatabase(stmt.Dbname)
	if err != nil && stmt.MissingOk && pgerr.From(err).Code == pgerr.InvalidCatalogName {
		s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, `database "%s" does not exist, skipping`, stmt.Dbname))
		return nil
	}
	return err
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
