package pgcatalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// There is one user, a superuser, who owns everything but the public schema.
const (
	superuserOID     = 10
	databaseOwnerOID = 6171
	databaseOwner    = "pg_database_owner"
)

type role struct {
	oid  types.OID
	name string
}

func (n Names) roles() []role {
	return []role{{superuserOID, n.User}, {databaseOwnerOID, databaseOwner}}
}

func (r role) isSuperuser() bool { return r.oid == superuserOID }

var pgAuthID = project(func(r *Reader) []role { return r.roles() },
	col("oid", types.OIDType, func(r role) types.OID { return r.oid }),
	col("rolname", types.Name, func(r role) string { return r.name }),
	col("rolsuper", types.Bool, role.isSuperuser),
	same[role]("rolinherit", types.Bool, true),
	col("rolcreaterole", types.Bool, role.isSuperuser),
	col("rolcreatedb", types.Bool, role.isSuperuser),
	col("rolcanlogin", types.Bool, role.isSuperuser),
	col("rolreplication", types.Bool, role.isSuperuser),
	col("rolbypassrls", types.Bool, role.isSuperuser),
	same[role]("rolconnlimit", types.Int4, -1),
	null[role]("rolpassword", types.Text),
	null[role]("rolvaliduntil", types.TimestampTZ),
)

// RoleName returns the name of a role, or "".
func (n Names) RoleName(oid types.OID) string {
	if i := slices.IndexFunc(n.roles(), func(r role) bool { return r.oid == oid }); i >= 0 {
		return n.roles()[i].name
	}
	return ""
}

// RoleOID returns the role of that name, or 0.
func (n Names) RoleOID(name string) types.OID {
	if i := slices.IndexFunc(n.roles(), func(r role) bool { return r.name == name }); i >= 0 {
		return n.roles()[i].oid
	}
	return 0
}

// Holds reports whether a role, or PUBLIC for 0, has a privilege on an object of a class.
func (n Names) Holds(role types.OID, class string, object types.OID, privilege string) bool {
	if role == superuserOID {
		return true
	}
	switch class {
	case "pg_class":
		return catalog.IsSystem(object) && privilege == "SELECT"
	case "pg_namespace":
		return object < types.FirstUserOID && privilege == "USAGE" || role == ownerOf(n.Catalog.ByOID(object))
	case "pg_database":
		return privilege != "CREATE"
	case "pg_authid":
		return role == object
	}
	return privilege == "EXECUTE" || privilege == "USAGE"
}

const publicSchemaOID = 2200

func ownerOf[T catalog.Object](object T) types.OID {
	if oidOf(object) == publicSchemaOID {
		return databaseOwnerOID
	}
	return superuserOID
}

// owner returns the column for the owner of something that is not a catalog.Object.
func owner[R any](name string) column[R] { return same[R](name, types.OIDType, superuserOID) }

// defaultACL returns the column of privileges for objects that all have the default ones.
func defaultACL[R any](name string) column[R] { return null[R](name, types.ACLItem.Array) }

func (r *Reader) schemaACL(schema *catalog.Schema) (types.Array, bool) {
	owner := ident.Quote(r.RoleName(ownerOf(schema)))
	return types.NewArray(types.ACLItem.Column(owner+"=UC/"+owner, "=U/"+owner)), schema.OID < types.FirstUserOID
}

func (r *Reader) databaseACL(db Database) (types.Array, bool) {
	owner := ident.Quote(r.User)
	return types.NewArray(types.ACLItem.Column("=c/"+owner, owner+"=CTc/"+owner)), db.IsTemplate
}
