// Package acl says who may do what. It holds the roles of a server, the lists of privileges that
// objects carry, and PostgreSQL's rules for reading both. It knows no SQL text and no objects.
//
// Invariants:
//   - A Registry, its records and every List are immutable: a change makes a new one.
//   - A Registry has one User for each role and database, so a verdict may be kept for as long as the
//     pointer to the User, and the object, stay the same.
//   - Memberships form no cycle.
package acl

import (
	"math/bits"
	"slices"
	"strings"
)

// OID identifies a role or an object.
type OID = uint32

// Privileges is a set of privileges.
type Privileges uint16

// The privileges, in the order in which PostgreSQL prints them.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	Temporary
	Connect
	Set
	AlterSystem
	Maintain
)

// Letters has the letter of each privilege in an aclitem.
const Letters = "arwdDxtXUCTcsAm"

var privilegeNames = [...]string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT",
	"SET", "ALTER SYSTEM", "MAINTAIN",
}

// PrivilegeNamed returns the privilege with a name in either case, or 0.
func PrivilegeNamed(name string) Privileges {
	if name = strings.ToUpper(name); name == "TEMP" {
		return Temporary
	}
	if i := slices.Index(privilegeNames[:], name); i >= 0 {
		return 1 << i
	}
	return 0
}

// String returns the name of the first privilege in a set that is not empty.
func (p Privileges) String() string { return privilegeNames[bits.TrailingZeros16(uint16(p))] }

// Class is a kind of object that has privileges, in the letters of acldefault.
type Class byte

// The classes. Tables, views and materialized views are all of TableClass.
const (
	TableClass    Class = 'r'
	ColumnClass   Class = 'c'
	SequenceClass Class = 's'
	DatabaseClass Class = 'd'
	FunctionClass Class = 'f'
	SchemaClass   Class = 'n'
	TypeClass     Class = 'T'
	LanguageClass Class = 'l'
)

// classes has what can be granted on each class, and what everybody has at first.
var classes = map[Class]struct{ all, public Privileges }{
	TableClass:    {Insert | Select | Update | Delete | Truncate | References | Trigger | Maintain, 0},
	ColumnClass:   {Insert | Select | Update | References, 0},
	SequenceClass: {Select | Update | Usage, 0},
	DatabaseClass: {Create | Temporary | Connect, Temporary | Connect},
	FunctionClass: {Execute, Execute},
	SchemaClass:   {Usage | Create, 0},
	TypeClass:     {Usage, Usage},
	LanguageClass: {Usage, Usage},
}

// All returns what ALL PRIVILEGES means for the class.
func (c Class) All() Privileges { return classes[c].all }

// Default returns the list of an object on which nothing has been granted or revoked.
func (c Class) Default(owner OID) List {
	list := List{}
	if public := classes[c].public; public != 0 {
		list = append(list, Item{Grantee: Public, Grantor: owner, Privileges: public})
	}
	if c != ColumnClass {
		list = append(list, Item{Grantee: owner, Grantor: owner, Privileges: c.All()})
	}
	return list
}

// Item is what one role has granted to another. Grantable is a subset of Privileges.
type Item struct {
	Grantee, Grantor      OID
	Privileges, Grantable Privileges
}

// List is what has been granted on an object. A nil List stands for the Default of its class; an
// empty one grants nothing.
type List []Item

// Roles returns the roles that the list names, perhaps with repeats.
func (l List) Roles() (roles []OID) {
	for i, item := range l {
		if i == 0 || item.Grantor != l[i-1].Grantor {
			roles = append(roles, item.Grantor)
		}
		if item.Grantee != Public {
			roles = append(roles, item.Grantee)
		}
	}
	return roles
}

// Guard is what decides about the use of one object.
type Guard struct {
	Class Class
	Owner OID
	ACL   List
	// System marks a relation of the system, which no predefined role may write to.
	System bool
}

// Items returns the ACL, or the default for which it stands.
func (g Guard) Items() List {
	if g.ACL == nil {
		return g.Class.Default(g.Owner)
	}
	return g.ACL
}
