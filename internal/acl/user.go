package acl

import (
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// User is a role as it acts in one database. A nil User is the system itself, which may do anything.
type User struct {
	Role
	Registry *Registry
	Database OID

	databaseOwner OID
	inherited     []OID // the roles whose privileges it has, nearest first
	inherits      map[OID]bool
}

// User returns a role's standing in a database. A role that does not exist has that of Public.
func (r *Registry) User(role, database OID) *User {
	if u, ok := r.users.Load([2]OID{role, database}); ok {
		return u.(*User)
	}
	u := &User{Role: Role{OID: role, Name: r.Name(role)}, Registry: r, Database: database, inherits: map[OID]bool{Public: true}}
	if found := r.Role(role); found != nil {
		u.Role = *found
	} else if role != Public {
		return u // and is not kept, as anybody can ask about any number
	}
	if db := r.Database(database); db != nil {
		u.databaseOwner = db.Owner
	}
	u.inherited = r.reach(role, u.databaseOwner, func(m *Membership) bool { return m.Inherit })
	for _, oid := range u.inherited {
		u.inherits[oid] = true
	}
	kept, _ := r.users.LoadOrStore([2]OID{role, database}, u)
	return kept.(*User)
}

// As returns another role's standing in the same database.
func (u *User) As(role OID) *User {
	if u == nil || u.OID == role {
		return u
	}
	return u.Registry.User(role, u.Database)
}

// Unrestricted reports whether no check applies.
func (u *User) Unrestricted() bool { return u == nil || u.Superuser }

// Inherits reports whether the user has the privileges of a role, and so owns what that owns. It
// holds for Public.
func (u *User) Inherits(role OID) bool { return u.Unrestricted() || u.inherits[role] }

// IsMember reports whether the user belongs to a role in any way.
func (u *User) IsMember(role OID) bool { return u.reaches(role, anyMembership) }

// CanSet reports whether the user may become a role.
func (u *User) CanSet(role OID) bool {
	return u.reaches(role, func(m *Membership) bool { return m.Set })
}

func (u *User) reaches(role OID, follows func(*Membership) bool) bool {
	return u.Unrestricted() || slices.Contains(u.Registry.reach(u.OID, u.databaseOwner, follows), role)
}

// IsAdmin reports whether the user has a role with the ADMIN option.
func (u *User) IsAdmin(role OID) bool {
	return u.Unrestricted() || u.adminAmong(u.Registry.reach(u.OID, u.databaseOwner, anyMembership), role) != 0
}

// AdminFor returns the nearest role whose privileges the user has and that may grant a role, or 0.
func (u *User) AdminFor(role OID) OID { return u.adminAmong(u.inherited, role) }

func (u *User) adminAmong(candidates []OID, role OID) OID {
	if role == u.OID {
		return 0
	}
	for _, candidate := range candidates {
		if slices.ContainsFunc(u.Registry.grantedTo(candidate), func(m *Membership) bool { return m.Admin && m.Role == role }) {
			return candidate
		}
	}
	return 0
}

// Held returns the user's privileges on an object, and those of them that it may grant.
func (u *User) Held(g Guard) (privileges, grantable Privileges) {
	if u.Unrestricted() {
		return g.Class.All(), g.Class.All()
	}
	if u.inherits[g.Owner] {
		grantable = g.Class.All()
	}
	for _, item := range g.Items() {
		if u.inherits[item.Grantee] {
			privileges, grantable = privileges|item.Privileges, grantable|item.Grantable
		}
	}
	for _, b := range blankets {
		if b.class == g.Class && u.inherits[b.role] && (b.role != WriteAllData || !g.System) {
			privileges |= b.privileges
		}
	}
	return privileges, grantable
}

// blankets has what predefined roles may do with every object of a class.
var blankets = []struct {
	role       OID
	class      Class
	privileges Privileges
}{
	{ReadAllData, TableClass, Select}, {ReadAllData, SequenceClass, Select}, {ReadAllData, SchemaClass, Usage},
	{WriteAllData, TableClass, Insert | Update | Delete}, {WriteAllData, SequenceClass, Update}, {WriteAllData, SchemaClass, Usage},
	{MaintainAll, TableClass, Maintain},
}

// May reports whether the user has any of some privileges on an object.
func (u *User) May(wanted Privileges, g Guard) bool {
	if u.Unrestricted() || g.ACL == nil && wanted&classes[g.Class].public != 0 {
		return true
	}
	held, _ := u.Held(g)
	return held&wanted != 0
}

// Denied returns the error for a missing privilege on an object of some kind.
func Denied[K ~string](kind K, name string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", kind, name)
}

// NotOwner returns the error for what only the owner of an object may do.
func NotOwner[K ~string](kind K, name string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", kind, name)
}
