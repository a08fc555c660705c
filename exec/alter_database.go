package exec

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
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
	oid, registry := store.DatabaseOID(name), s.registry()
	if oid == 0 {
		return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
	}
	if owner := node.GetAlterOwnerStmt().GetNewowner(); owner != nil {
		return s.checkDatabaseOption(option.Option{Name: "owner"}, cmp.Or(owner.Rolename, s.user().Name))
	}
	assignments := registry.Settings(0, oid)
	if err := ddl.ApplySetting(host{s}, &assignments, node.GetAlterDatabaseSetStmt().Setstmt); err != nil {
		return err
	}
	trial := settings.New(s.engine.defaults, s.identity.login)
	for _, a := range parseAssignments(assignments) {
		if err := trial.Set(a.Name, a.Value, false); err != nil {
			return err
		}
	}
	s.tx.Register(registry, acl.Change{Record: &acl.Settings{Database: oid, Values: assignments}, Drop: len(assignments) == 0})
	return nil
}

func parseAssignments(texts []string) []settings.Assignment {
	assignments := make([]settings.Assignment, len(texts))
	for i, text := range texts {
		assignments[i].Name, assignments[i].Value, _ = strings.Cut(text, "=")
	}
	return assignments
}
