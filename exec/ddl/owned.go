package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/grants"
	"github.com/pgflat/pgflat/exec/ddl/owners"
	"github.com/pgflat/pgflat/exec/ddl/policies"
	"github.com/pgflat/pgflat/exec/ddl/roles"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// owningRoles returns the roles that REASSIGN OWNED or DROP OWNED names, if the user may act for them.
func owningRoles(ed *edit.Editor, specs []*pg.Node, verb, pinned string) ([]*acl.Role, error) {
	roles, err := ed.Roles(specs)
	for i := 0; i < len(roles) && err == nil; i++ {
		switch role := roles[i]; {
		case !ed.Bind.User.Inherits(role.OID):
			err = edit.Denied(verb+" objects").WithDetail(`Only roles with privileges of role "%s" may %s objects owned by it.`, role.Name, verb)
		case acl.IsPinned(role.OID):
			err = pgerr.New(pgerr.DependentObjectsStillExist, "cannot %s objects owned by role %s because they are required by the database system", pinned, role.Name)
		}
	}
	return roles, err
}

func reassignOwned(ed *edit.Editor, n *pg.ReassignOwnedStmt) error {
	roles, err := owningRoles(ed, n.Roles, "reassign", "reassign ownership of")
	if err != nil {
		return err
	}
	heir, err := ed.Role(n.Newrole)
	if err == nil && !ed.Bind.User.Inherits(heir.OID) {
		return edit.Denied("reassign objects").WithDetail(`Only roles with privileges of role "%s" may reassign objects to it.`, heir.Name)
	}
	for i := 0; i < len(roles) && err == nil; i++ {
		err = reassign(ed, roles[i].OID, heir)
	}
	return err
}

func reassign(ed *edit.Editor, from types.OID, heir *acl.Role) error {
	for _, mention := range ed.Bind.Catalog.Mentions(from) {
		object := ed.Bind.Catalog.ByOID(mention.Identity().OID)
		if sequence, ok := object.(*catalog.Sequence); object == nil || object.Identity().Owner != from || ok && sequence.OwnedBy.OID != 0 {
			continue
		}
		if err := owners.Give(ed, object, heir); err != nil {
			return err
		}
	}
	for _, record := range ed.Registry().Mentions(from) {
		if db, ok := record.(*acl.Database); ok && db.Owner == from {
			if err := roles.GiveDatabase(ed, new(*db), heir); err != nil {
				return err
			}
		}
	}
	return nil
}

func dropOwned(ed *edit.Editor, n *pg.DropOwnedStmt) error {
	roles, err := owningRoles(ed, n.Roles, "drop", "drop")
	if err != nil {
		return err
	}
	var owned []types.OID
	for _, role := range roles {
		for _, object := range ed.Bind.Catalog.Mentions(role.OID) {
			if id := object.Identity(); id.Owner == role.OID {
				owned = append(owned, id.OID)
			} else if err := withdraw(ed, role.OID, object); err != nil {
				return err
			}
		}
		forgetShared(ed, role.OID)
	}
	slices.Sort(owned)
	slices.Reverse(owned)
	var parts []*depend.Part
	for _, oid := range owned {
		if object := ed.Bind.Catalog.ByOID(oid); object != nil {
			parts = append(parts, ed.Whole(object))
		}
	}
	return cascade.Drop(ed, n.Behavior, parts...)
}

// withdraw takes a role out of the privileges and policies of an object that another owns.
func withdraw(ed *edit.Editor, role types.OID, object catalog.Object) error {
	err := grants.Regrant(ed, object, func(private catalog.Object) error { return forget(ed, role, private) })
	if table, ok := ed.Bind.Catalog.ByOID(object.Identity().OID).(*catalog.Table); ok && err == nil {
		return policies.Leave(ed, role, table)
	}
	return err
}

// stripped returns a guard's list without what the user can revoke from a role.
func stripped(ed *edit.Editor, guard acl.Guard, role types.OID) acl.List {
	for _, item := range guard.ACL {
		if item.Grantee == role && ed.Bind.User.Inherits(item.Grantor) {
			guard.ACL, _ = ed.Bind.User.Revoke(guard, item, true)
		}
	}
	return guard.ACL
}

// forget takes a role's privileges out of a private object that another owns.
func forget(ed *edit.Editor, role types.OID, private catalog.Object) error {
	private.Identity().ACL = stripped(ed, catalog.GuardOf(private), role)
	columns := catalog.ColumnsOf(private)
	for i := range columns {
		if columns[i].ACL = stripped(ed, columns[i].Guard(private), role); len(columns[i].ACL) == 0 {
			columns[i].ACL = nil
		}
	}
	held := catalog.GrantsOf(private)
	for i := range held {
		held[i].ACL = stripped(ed, held[i].Guard(), role)
	}
	if schema, ok := private.(*catalog.Schema); ok {
		for _, d := range slices.Clone(schema.Defaults) {
			if d.ACL = d.ACL.Without(acl.Item{Grantee: role, Grantor: d.Role, Privileges: d.Class.All()}); d.Role == role {
				d.ACL = grants.Neutral(d)
			}
			grants.PutDefaults(schema, d)
		}
	}
	return nil
}

// forgetShared revokes a role's privileges on databases, and the memberships that it has granted.
func forgetShared(ed *edit.Editor, role types.OID) {
	for _, record := range ed.Registry().Mentions(role) {
		switch r := record.(type) {
		case *acl.Database:
			if db := *r; db.Owner != role {
				db.ACL = stripped(ed, db.Guard(), role)
				ed.Register(&db, false)
			}
		case *acl.Membership:
			if r.Grantor == role {
				ed.Register(r, true)
			}
		}
	}
}
