package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage"
)

// dispatchDatabase is dispatch for the statements on a database that a rollback can undo.
func dispatchDatabase(node *pg.Node) (tag string, run func(*statement) error) {
	alter := func(tag, name string, change func(*statement, *acl.Database) error) (string, func(*statement) error) {
		return tag, func(s *statement) error {
			db, err := s.database(name)
			if err == nil {
				err = MustOwnDatabase(s.Bind.User, db, name)
			}
			if err != nil {
				return err
			}
			return change(s, db)
		}
	}
	const altering, database = "ALTER DATABASE", pg.ObjectType_OBJECT_DATABASE
	switch set, options, owner, comment := node.GetAlterDatabaseSetStmt(), node.GetAlterDatabaseStmt(), node.GetAlterOwnerStmt(), node.GetCommentStmt(); {
	case set != nil:
		return alter(altering, set.Dbname, func(s *statement, db *acl.Database) error {
			return s.storeSetting(acl.Settings{Database: db.OID}, set.Setstmt)
		})
	case options != nil:
		return alter(altering, options.Dbname, func(s *statement, db *acl.Database) error { return s.alterDatabase(db, options.Options) })
	case owner.GetObjectType() == database:
		return alter(altering, word(owner.Object), func(s *statement, db *acl.Database) error {
			role, err := s.role(owner.Newowner)
			if err != nil {
				return err
			}
			return s.giveDatabase(db, role)
		})
	case comment.GetObjtype() == database:
		return alter("COMMENT", word(comment.Object), func(s *statement, db *acl.Database) error {
			db.Comment = comment.Comment
			s.register(db, false)
			return nil
		})
	}
	return "", nil
}

// Database returns a copy of the record of a database.
func Database(store *storage.Store, registry *acl.Registry, name string) (*acl.Database, error) {
	if db := registry.Database(store.DatabaseOID(name)); db != nil {
		return new(*db), nil
	}
	return nil, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

func (s *statement) database(name string) (*acl.Database, error) {
	if err := s.awaitTurn("database", name); err != nil {
		return nil, err
	}
	return Database(s.Store, s.registry(), name)
}

// MustOwnDatabase fails unless a user has the privileges of a database's owner.
func MustOwnDatabase(user *acl.User, db *acl.Database, name string) error {
	if user.Inherits(db.Owner) {
		return nil
	}
	return acl.NotOwner("database", name)
}

// ConfigureDatabase applies an option that both CREATE and ALTER DATABASE have, if it is one.
func ConfigureDatabase(db *acl.Database, o option.Option) (known bool, err error) {
	switch o.Name {
	case "connection_limit":
		err = setConnectionLimit(&db.ConnectionLimit, o)
	case "is_template":
		db.IsTemplate, err = o.Bool()
	case "allow_connections":
		db.TakesConnections, err = o.Bool()
	default:
		return false, nil
	}
	return true, err
}

func setConnectionLimit(limit *int32, o option.Option) error {
	if o.Arg.GetInteger() == nil {
		return pgerr.New(pgerr.SyntaxError, "%s requires an integer value", o.Name)
	}
	if *limit = o.Arg.GetInteger().Ival; *limit < acl.NoLimit {
		return pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %d", *limit)
	}
	return nil
}

func (s *statement) alterDatabase(db *acl.Database, nodes []*pg.Node) error {
	options, err := option.List(nodes)
	if err != nil {
		return err
	}
	for _, o := range options {
		switch known, err := ConfigureDatabase(db, o); {
		case err != nil:
			return err
		case o.Name == "tablespace":
			return checkIndexTablespace(word(o.Arg))
		case !known:
			return o.Unrecognized()
		}
	}
	if !db.TakesConnections && db.OID == s.Bind.User.Database {
		return pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database")
	}
	s.register(db, false)
	return nil
}

// giveDatabase takes a private record of one of the user's databases.
func (s *statement) giveDatabase(db *acl.Database, role *acl.Role) error {
	user := s.Bind.User
	if err := MustBecome(user, role); err != nil || db.Owner == role.OID {
		return err
	}
	if !user.Superuser && !user.CreateDB {
		return denied("change owner of database")
	}
	db.Owner, db.ACL = role.OID, db.ACL.Reassigned(db.Owner, role.OID)
	s.register(db, false)
	return nil
}
