package exec

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// alteredDatabase returns the database that a statement alters, or "".
func alteredDatabase(node *pg.Node) string {
	switch rename, owner := node.GetRenameStmt(), node.GetAlterOwnerStmt(); {
	case rename.GetRenameType() == pg.ObjectType_OBJECT_DATABASE:
		return rename.Subname
	case owner.GetObjectType() == pg.ObjectType_OBJECT_DATABASE:
		return owner.Object.GetString_().Sval
	}
	return node.GetAlterDatabaseSetStmt().GetDbname()
}

// alterDatabase takes effect at once, and no rollback undoes it.
func (s *Session) alterDatabase(name string, node *pg.Node) error {
	if err := s.refuseIfReadOnly("ALTER DATABASE"); err != nil {
		return err
	}
	store := s.engine.store
	if rename := node.GetRenameStmt(); rename != nil {
		switch name {
		case s.database:
			return pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed")
		case emptyTemplate, defaultTemplate:
			return pgerr.Unsupported("renaming a template database")
		}
		if err := s.awaitDeparture(s.engine.sessionsIn(name), false, leaveTimeout); err != nil {
			return err
		}
		return store.RenameDatabase(name, rename.Newname)
	}
	var err error
	assignments := store.Settings(name)
	if owner := node.GetAlterOwnerStmt().GetNewowner(); owner != nil {
		err = s.checkDatabaseOption(option.Option{Name: "owner"}, cmp.Or(owner.Rolename, s.engine.user))
	} else if err = ddl.ApplySetting(host{s}, &assignments, node.GetAlterDatabaseSetStmt().Setstmt); err == nil {
		_, err = settings.New(s.engine.defaults, s.engine.user, parseAssignments(assignments))
	}
	if err != nil {
		return err
	}
	return store.SetSettings(name, assignments)
}

func parseAssignments(texts []string) []settings.Assignment {
	assignments := make([]settings.Assignment, len(texts))
	for i, text := range texts {
		assignments[i].Name, assignments[i].Value, _ = strings.Cut(text, "=")
	}
	return assignments
}
