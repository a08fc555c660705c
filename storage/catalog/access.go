package catalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// DefaultPrivileges is what a role's new objects of a class start with. Those of a schema add to those
// of the database, which replace the class's own.
type DefaultPrivileges struct {
	OID   types.OID
	Role  types.OID
	Class acl.Class
	// Everywhere marks those of the database, which the SystemSchema keeps.
	Everywhere bool
	ACL        acl.List
}

// ClassOf returns the class of an object's privileges, or 0 if it has none.
func ClassOf(object Object) acl.Class {
	switch object.(type) {
	case *Table, *View:
		return acl.TableClass
	case *Sequence:
		return acl.SequenceClass
	case *Function:
		return acl.FunctionClass
	case *Schema:
		return acl.SchemaClass
	case *Type:
		return acl.TypeClass
	}
	return 0
}

// GuardOf returns the owner and privileges of an object other than an index.
func GuardOf(object Object) acl.Guard {
	id := object.Identity()
	return acl.Guard{Class: ClassOf(object), Owner: id.Owner, ACL: id.ACL, System: id.OID < types.FirstUserOID}
}

// Guard returns the privileges on a column alone, which add to those on its relation.
func (c *Column) Guard(relation Object) acl.Guard {
	return acl.Guard{Class: acl.ColumnClass, Owner: relation.Identity().Owner, ACL: c.ACL}
}

// Grant is what has been granted on one function of an Extension.
type Grant struct {
	Routine *expr.Routine
	ACL     acl.List
}

// Guard returns the function's privileges. Like all that is built in, it belongs to the first superuser.
func (g Grant) Guard() acl.Guard {
	return acl.Guard{Class: acl.FunctionClass, Owner: acl.Bootstrap, ACL: g.ACL}
}

// GrantOn returns what has been granted on a function of the extension, which may be nil.
func (e *Extension) GrantOn(routine *expr.Routine) Grant {
	for _, g := range GrantsOf(e) {
		if g.Routine == routine {
			return g
		}
	}
	return Grant{Routine: routine}
}

// GrantsOf returns the Grants of an object that is an extension.
func GrantsOf(object Object) []Grant {
	if e, _ := object.(*Extension); e != nil {
		return e.Grants
	}
	return nil
}

// Owner returns the role that owns an object. That of an index is its table's.
func (c *Catalog) Owner(object Object) types.OID {
	if index, ok := object.(*Index); ok {
		object = c.ByOID(index.Table)
	}
	return object.Identity().Owner
}

// Require fails unless a user has one of some privileges on an object as a whole.
func Require(user *acl.User, wanted acl.Privileges, object Object) error {
	if user.May(wanted, GuardOf(object)) {
		return nil
	}
	return acl.Denied(Noun(object), object.Identity().Name.Name)
}

// RequireColumns is Require for which the privilege on some columns would do, as in expr.Demand.
func RequireColumns(user *acl.User, wanted acl.Privileges, object Object, numbers []int16) error {
	refusal, granted := Require(user, wanted, object), []int16(nil)
	if refusal == nil {
		return nil
	}
	columns := ColumnsOf(object)
	for i := range columns {
		if user.May(wanted, columns[i].Guard(object)) {
			granted = append(granted, columns[i].Number)
		}
	}
	if granted != nil && len(granted) == len(columns) {
		granted = append(granted, 0)
	}
	if granted == nil || slices.ContainsFunc(numbers, func(number int16) bool { return !slices.Contains(granted, number) }) {
		return refusal
	}
	return nil
}

// Check fails unless a user may write routines in the language.
func (l Language) Check(user *acl.User) error {
	switch {
	case l == SQL || l == PLpgSQL:
		return nil
	case l != "c" && l != "internal":
		return pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, l)
	case user.Unrestricted():
		return pgerr.Unsupported("LANGUAGE " + string(l))
	}
	return acl.Denied("language", string(l))
}

// Noun returns what messages about privileges call an object.
func Noun(object Object) Kind {
	if _, isType := object.(*Type); isType {
		return "type"
	}
	return KindOf(object)
}

// RolesOf returns in order the roles that an object names, and that cannot be dropped while it does.
func RolesOf(object Object) []types.OID {
	id := object.Identity()
	roles := append(id.ACL.Roles(), id.Owner)
	columns := ColumnsOf(object)
	for i := range columns {
		roles = append(roles, columns[i].ACL.Roles()...)
	}
	for _, g := range GrantsOf(object) {
		roles = append(roles, g.ACL.Roles()...)
	}
	if table, ok := object.(*Table); ok {
		for _, policy := range table.Security.Policies {
			roles = append(roles, policy.Roles...)
		}
	}
	if schema, ok := object.(*Schema); ok {
		for _, defaults := range schema.Defaults {
			roles = append(append(roles, defaults.Role), defaults.ACL.Roles()...)
		}
	}
	slices.Sort(roles)
	return slices.DeleteFunc(slices.Compact(roles), func(role types.OID) bool { return role == acl.Public || acl.IsPinned(role) })
}

// mention orders the pairs of a role and an object that names it, by role.
func mention(role, object types.OID) uint64 { return uint64(role)<<32 | uint64(object) }

// indexRoles touches only the roles that an object gains or loses, as it may name thousands.
func (c *Catalog) indexRoles(object types.OID, before, after []types.OID) {
	for len(before)+len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] < after[0]:
			c.byRole.Delete(mention(before[0], object))
			before = before[1:]
		case len(before) == 0 || after[0] < before[0]:
			c.byRole.Insert(mention(after[0], object))
			after = after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
}

// Mentions returns those of Objects whose RolesOf has a role.
func (c *Catalog) Mentions(role types.OID) (objects []Object) {
	c.byRole.Ascend(mention(role, 0), func(pair uint64) bool {
		within := types.OID(pair>>32) == role
		if within {
			objects = append(objects, c.ByOID(types.OID(pair)))
		}
		return within
	})
	return objects
}
