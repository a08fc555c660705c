package pgcatalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var pgAuthID = project(func(r *Reader) []*acl.Role { return r.User.Registry.Roles() },
	col("oid", types.OIDType, func(r *acl.Role) types.OID { return r.OID }),
	col("rolname", types.Name, func(r *acl.Role) string { return r.Name }),
	col("rolsuper", types.Bool, func(r *acl.Role) bool { return r.Superuser }),
	col("rolinherit", types.Bool, func(r *acl.Role) bool { return r.Inherit }),
	col("rolcreaterole", types.Bool, func(r *acl.Role) bool { return r.CreateRole }),
	col("rolcreatedb", types.Bool, func(r *acl.Role) bool { return r.CreateDB }),
	col("rolcanlogin", types.Bool, func(r *acl.Role) bool { return r.Login }),
	col("rolreplication", types.Bool, func(r *acl.Role) bool { return r.Replication }),
	col("rolbypassrls", types.Bool, func(r *acl.Role) bool { return r.BypassRLS }),
	col("rolconnlimit", types.Int4, func(r *acl.Role) int32 { return r.ConnectionLimit }),
	opt("rolpassword", types.Text, func(r *acl.Role) string { return r.Verifier }),
	lookUp("rolvaliduntil", types.TimestampTZ, func(_ *Reader, r *acl.Role) (datetime.Timestamp, bool) {
		if r.ValidUntil == nil {
			return 0, false
		}
		return datetime.Timestamp(*r.ValidUntil), true
	}),
)

var pgAuthMembers = project(func(r *Reader) []*acl.Membership { return r.User.Registry.Memberships() },
	col("oid", types.OIDType, func(m *acl.Membership) types.OID { return m.OID }),
	col("roleid", types.OIDType, func(m *acl.Membership) types.OID { return m.Role }),
	col("member", types.OIDType, func(m *acl.Membership) types.OID { return m.Member }),
	col("grantor", types.OIDType, func(m *acl.Membership) types.OID { return m.Grantor }),
	col("admin_option", types.Bool, func(m *acl.Membership) bool { return m.Admin }),
	col("inherit_option", types.Bool, func(m *acl.Membership) bool { return m.Inherit }),
	col("set_option", types.Bool, func(m *acl.Membership) bool { return m.Set }),
)

var pgDBRoleSetting = project(func(r *Reader) []*acl.Settings { return r.User.Registry.AllSettings() },
	col("setdatabase", types.OIDType, func(s *acl.Settings) types.OID { return s.Database }),
	col("setrole", types.OIDType, func(s *acl.Settings) types.OID { return s.Role }),
	list("setconfig", types.Text, func(s *acl.Settings) []string { return s.Values }),
)

// defaultPrivileges is a catalog.DefaultPrivileges with its schema, or 0.
type defaultPrivileges struct {
	catalog.DefaultPrivileges
	schema types.OID
}

func allDefaultPrivileges(r *Reader) (all []defaultPrivileges) {
	for _, schema := range r.schemas() {
		for _, d := range schema.Defaults {
			all = append(all, defaultPrivileges{d, when(!d.Everywhere, schema.OID)})
		}
	}
	return all
}

var pgDefaultACL = project(allDefaultPrivileges,
	col("oid", types.OIDType, func(d defaultPrivileges) types.OID { return d.OID }),
	col("defaclrole", types.OIDType, func(d defaultPrivileges) types.OID { return d.Role }),
	col("defaclnamespace", types.OIDType, func(d defaultPrivileges) types.OID { return d.schema }),
	col("defaclobjtype", types.Char, func(d defaultPrivileges) byte {
		if d.Class == acl.SequenceClass {
			return 'S'
		}
		return byte(d.Class)
	}),
	privileges("defaclacl", func(d defaultPrivileges) acl.List { return append(acl.List{}, d.ACL...) }).notNull(),
)

// roleName returns the name of a role, or "".
func (n Names) roleName(oid types.OID) string {
	if role := n.User.Registry.Role(oid); role != nil {
		return role.Name
	}
	return ""
}

// roleOID returns the role of that name, or 0.
func (n Names) roleOID(name string) types.OID {
	if role := n.User.Registry.RoleNamed(name); role != nil {
		return role.OID
	}
	return 0
}

func ownerOf[T catalog.Object](r *Reader, object T) types.OID { return r.Catalog.Owner(object) }

func aclOf[T catalog.Object](object T) acl.List { return object.Identity().ACL }

// owner returns the column for the owner of something that is built in.
func owner[R any](name string) column[R] { return same[R](name, types.OIDType, acl.Bootstrap) }

// privileges returns a column of lists of privileges, with NULL for the default.
func privileges[R any](name string, f func(R) acl.List) column[R] {
	return list(name, types.ACLItem, func(row R) []acl.Item { return f(row) })
}

// The ways in which an object names a role.
const (
	ownedBy   = 'o'
	grantedTo = 'a'
	appliesTo = 'r' // of a policy
)

type roleDependency struct {
	dependency
	database types.OID // 0 for what all databases share
}

// roleDependencies leaves out the objects of other databases.
func roleDependencies(r *Reader) (all []roleDependency) {
	database := r.User.Database
	add := func(from address, kind byte, except types.OID, roles ...types.OID) {
		for _, role := range slices.Compact(slices.Sorted(slices.Values(roles))) {
			if role != acl.Public && role != except && !acl.IsPinned(role) {
				all = append(all, roleDependency{dependency{from, addressIn("pg_authid", role), kind}, database})
			}
		}
	}
	addGuarded := func(from address, owner types.OID, list acl.List) {
		add(from, ownedBy, 0, owner)
		add(from, grantedTo, owner, list.Roles()...)
	}
	for _, object := range r.Catalog.Objects() {
		id := object.Identity()
		addGuarded(addressOf(object), id.Owner, id.ACL)
		for _, column := range catalog.ColumnsOf(object) {
			add(columnAddress(id.OID, column.Number), grantedTo, id.Owner, column.ACL.Roles()...)
		}
	}
	for _, p := range policies(r) {
		add(addressIn("pg_policy", p.OID), appliesTo, 0, p.Roles...)
	}
	for _, d := range allDefaultPrivileges(r) {
		addGuarded(addressIn("pg_default_acl", d.OID), d.Role, d.ACL)
	}
	database = 0
	for _, db := range r.session.Databases() {
		addGuarded(addressIn("pg_database", db.OID), db.Owner, db.ACL)
	}
	for _, m := range r.User.Registry.Memberships() {
		add(addressIn("pg_auth_members", m.OID), grantedTo, 0, m.Grantor)
	}
	return all
}

var pgShdepend = projectLive(roleDependencies,
	col("dbid", types.OIDType, func(d roleDependency) types.OID { return d.database }),
	col("classid", types.OIDType, func(d roleDependency) types.OID { return d.from.class }),
	col("objid", types.OIDType, func(d roleDependency) types.OID { return d.from.oid }),
	col("objsubid", types.Int4, func(d roleDependency) int32 { return d.from.column }),
	col("refclassid", types.OIDType, func(d roleDependency) types.OID { return d.to.class }),
	col("refobjid", types.OIDType, func(d roleDependency) types.OID { return d.to.oid }),
	col("deptype", types.Char, func(d roleDependency) byte { return d.kind }),
)

func sharedDescriptions(r *Reader) (all []description) {
	for _, role := range r.User.Registry.Roles() {
		all = append(all, description{addressIn("pg_authid", role.OID), role.Comment})
	}
	for _, db := range r.session.Databases() {
		all = append(all, description{addressIn("pg_database", db.OID), db.Comment})
	}
	return slices.DeleteFunc(all, func(d description) bool { return d.text == "" })
}

var pgShdescription = project(sharedDescriptions,
	col("objoid", types.OIDType, func(d description) types.OID { return d.oid }),
	col("classoid", types.OIDType, func(d description) types.OID { return d.class }),
	col("description", types.Text, func(d description) string { return d.text }),
)
