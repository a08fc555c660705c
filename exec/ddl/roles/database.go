package roles

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
)

// DispatchDatabase recognises the statements on a database that a rollback can undo.
func DispatchDatabase(node *pg.Node) (tag string, run func(*edit.Editor) error) {
	alter := func(tag, name string, change func(*edit.Editor, *acl.Database) error) (string, func(*edit.Editor) error) {
		return tag, func(ed *edit.Editor) error {
			db, err := ed.Database(name)
			if err == nil {
				err = edit.MustOwnDatabase(ed.Bind.User, db, name)
			}
			if err != nil {
				return err
			}
			return change(ed, db)
		}
	}
	const altering, database = "ALTER DATABASE", pg.ObjectType_OBJECT_DATABASE
	switch set, options, owner, comment := node.GetAlterDatabaseSetStmt(), node.GetAlterDatabaseStmt(), node.GetAlterOwnerStmt(), node.GetCommentStmt(); {
	case set != nil:
		return alter(altering, set.Dbname, func(ed *edit.Editor, db *acl.Database) error {
			return storeSetting(ed, acl.Settings{Database: db.OID}, set.Setstmt)
		})
	case options != nil:
		return alter(altering, options.Dbname, func(ed *edit.Editor, db *acl.Database) error { return alterDatabase(ed, db, options.Options) })
	case owner.GetObjectType() == database:
		return alter(altering, parse.Word(owner.Object), func(ed *edit.Editor, db *acl.Database) error {
			role, err := ed.Role(owner.Newowner)
			if err != nil {
				return err
			}
			return GiveDatabase(ed, db, role)
		})
	case comment.GetObjtype() == database:
		return alter("COMMENT", parse.Word(comment.Object), func(ed *edit.Editor, db *acl.Database) error {
			db.Comment = comment.Comment
			ed.Register(db, false)
			return nil
		})
	case parse.FlagUpdate(node) != nil:
		return edit.Handler("UPDATE", updateFlags, node.GetUpdateStmt())
	}
	return "", nil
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

func alterDatabase(ed *edit.Editor, db *acl.Database, nodes []*pg.Node) error {
	options, err := option.List(nodes)
	if err != nil {
		return err
	}
	for _, o := range options {
		switch known, err := ConfigureDatabase(db, o); {
		case err != nil:
			return err
		case o.Name == "tablespace":
			return indexes.CheckTablespace(parse.Word(o.Arg))
		case !known:
			return o.Unrecognized()
		}
	}
	if !db.TakesConnections && db.OID == ed.Bind.User.Database {
		return pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database")
	}
	ed.Register(db, false)
	return nil
}

// GiveDatabase takes a private record of one of the user's databases.
func GiveDatabase(ed *edit.Editor, db *acl.Database, role *acl.Role) error {
	user := ed.Bind.User
	if err := edit.MustBecome(user, role); err != nil || db.Owner == role.OID {
		return err
	}
	if !user.Superuser && !user.CreateDB {
		return edit.Denied("change owner of database")
	}
	db.Owner, db.ACL = role.OID, db.ACL.Reassigned(db.Owner, role.OID)
	ed.Register(db, false)
	return nil
}
