package exec

import (
	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// renameDatabase takes effect at once, and no rollback undoes it.
func (s *Session) renameDatabase(name, to string) error {
	if err := s.refuseIfReadOnly("ALTER DATABASE"); err != nil {
		return err
	}
	switch _, err := s.ownDatabase(name); {
	case err != nil:
		return err
	case !s.createsDatabases():
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to rename database")
	case name == s.database:
		return pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed")
	case name == emptyTemplate:
		return pgerr.Unsupported("renaming " + name)
	}
	if err := s.awaitDeparture(s.engine.sessionsIn(name), false, leaveTimeout); err != nil {
		return err
	}
	return s.engine.store.RenameDatabase(name, to)
}

func (s *Session) createsDatabases() bool { return s.user().Superuser || s.user().CreateDB }

// ownDatabase returns the record of a database that the user owns.
func (s *Session) ownDatabase(name string) (*acl.Database, error) {
	db, err := ddl.Database(s.engine.store, s.registry(), name)
	if err != nil {
		return nil, err
	}
	return db, ddl.MustOwnDatabase(s.user(), db, name)
}
