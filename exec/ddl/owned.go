package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// owners returns the roles that REASSIGN OWNED or DROP OWNED names, if the user may act for them.
func (s *statement) owners(specs []*pg.Node, verb, pinned string) ([]*acl.Role, error) {
	roles, err := s.roles(specs)
	for i := 0; i < len(roles) && err == nil; i++ {
		switch role := roles[i]; {
		case !s.Bind.User.Inherits(role.OID):
			err = denied(verb+" objects").WithDetail(`Only roles with privileges of role "%s" may %s objects owned by it.`, role.Name, verb)
		case acl.IsPinned(role.OID):
			err = pgerr.New(pgerr.DependentObjectsStillExist, "cannot %s objects owned by role %s because they are required by the database system", pinned, role.Name)
		}
	}
	return roles, err
}

func (s *statement) reassignOwned(n *pg.ReassignOwnedStmt) error {
	roles, err := s.owners(n.Roles, "reassign", "reassign ownership of")
	if err != nil {
		return err
	}
	heir, err := s.role(n.Newrole)
	if err == nil && !s.Bind.User.Inherits(heir.OID) {
		return denied("reassign objects").WithDetail(`Only roles with privileges of role "%s" may reassign objects to it.`, heir.Name)
	}
	for i := 0; i < len(roles) && err == nil; i++ {
		err = s.reassign(roles[i].OID, heir)
	}
	return err
}

func (s *statement) reassign(from types.OID, heir *acl.Role) error {
	for _, mention := range s.Bind.Catalog.Mentions(from) {
		object := s.Bind.Catalog.ByOID(mention.Identity().OID)
		if sequence, ok := object.(*catalog.Sequence); object == nil || object.Identity().Owner != from || ok && sequence.OwnedBy.OID != 0 {
			continue
		}
		if err := s.give(object, heir); err != nil {
			return err
		}
	}
	for _, record := range s.registry().Mentions(from) {
		if db, ok := record.(*acl.Database); ok && db.Owner == from {
			if err := s.giveDatabase(new(*db), heir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *statement) dropOwned(n *pg.DropOwnedStmt) error {
	roles, err := s.owners(n.Roles, "drop", "drop")
	if err != nil {
		return err
	}
	var owned []types.OID
	for _, role := range roles {
		for _, object := range s.Bind.Catalog.Mentions(role.OID) {
			if id := object.Identity(); id.Owner == role.OID {
				owned = append(owned, id.OID)
			} else if err := s.withdraw(role.OID, object); err != nil {
				return err
			}
		}
		s.forgetShared(role.OID)
	}
	slices.Sort(owned)
	slices.Reverse(owned)
	var parts []*part
	for _, oid := range owned {
		if object := s.Bind.Catalog.ByOID(oid); object != nil {
			parts = append(parts, s.whole(object))
		}
	}
	return s.dropParts(n.Behavior, parts...)
}

// withdraw takes a role out of the privileges and policies of an object that another owns.
func (s *statement) withdraw(role types.OID, object catalog.Object) error {
	err := s.regrant(object, func(private catalog.Object) error { return s.forget(role, private) })
	if table, ok := s.Bind.Catalog.ByOID(object.Identity().OID).(*catalog.Table); ok && err == nil {
		return s.leavePolicies(role, table)
	}
	return err
}

// stripped returns a guard's list without what the user can revoke from a role.
func (s *statement) stripped(guard acl.Guard, role types.OID) acl.List {
	for _, item := range guard.ACL {
		if item.Grantee == role && s.Bind.User.Inherits(item.Grantor) {
			guard.ACL, _ = s.Bind.User.Revoke(guard, item, true)
		}
	}
	return guard.ACL
}

// forget takes a role's privileges out of a private object that another owns.
func (s *statement) forget(role types.OID, private catalog.Object) error {
	private.Identity().ACL = s.stripped(catalog.GuardOf(private), role)
	columns := catalog.ColumnsOf(private)
	for i := range columns {
		if columns[i].ACL = s.stripped(columns[i].Guard(private), role); len(columns[i].ACL) == 0 {
			columns[i].ACL = nil
		}
	}
	grants := catalog.GrantsOf(private)
	for i := range grants {
		grants[i].ACL = s.stripped(grants[i].Guard(), role)
	}
	if schema, ok := private.(*catalog.Schema); ok {
		for _, d := range slices.Clone(schema.Defaults) {
			if d.ACL = d.ACL.Without(acl.Item{Grantee: role, Grantor: d.Role, Privileges: d.Class.All()}); d.Role == role {
				d.ACL = neutral(d)
			}
			putDefaults(schema, d)
		}
	}
	return nil
}

// forgetShared revokes a role's privileges on databases, and the memberships that it has granted.
func (s *statement) forgetShared(role types.OID) {
	for _, record := range s.registry().Mentions(role) {
		switch r := record.(type) {
		case *acl.Database:
			if db := *r; db.Owner != role {
				db.ACL = s.stripped(db.Guard(), role)
				s.register(&db, false)
			}
		case *acl.Membership:
			if r.Grantor == role {
				s.register(r, true)
			}
		}
	}
}
