package roles

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// memberChange is what GRANT or REVOKE does to memberships.
type memberChange struct {
	revokes, cascades bool
	// The options that are written, or nil.
	admin, inherit, set *bool
	grantor             *acl.Role // nil to choose one
}

func (c memberChange) applyTo(m *acl.Membership) {
	m.Admin, m.Inherit, m.Set = *cmp.Or(c.admin, &m.Admin), *cmp.Or(c.inherit, &m.Inherit), *cmp.Or(c.set, &m.Set)
}

func readMemberChange(ed *edit.Editor, n *pg.GrantRoleStmt) (c memberChange, err error) {
	c = memberChange{revokes: !n.IsGrant, cascades: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range n.Opt {
		def := node.GetDefElem()
		place := map[string]**bool{"admin": &c.admin, "inherit": &c.inherit, "set": &c.set}[def.Defname]
		if place == nil {
			return c, pgerr.New(pgerr.SyntaxError, `unrecognized role option "%s"`, def.Defname).At(def.Location)
		}
		*place = new(def.Arg.GetBoolean().GetBoolval())
	}
	if n.Grantor != nil {
		c.grantor, err = ed.Role(n.Grantor)
	}
	return c, err
}

// Grant runs GRANT or REVOKE of roles.
func Grant(ed *edit.Editor, n *pg.GrantRoleStmt) error {
	change, err := readMemberChange(ed, n)
	if err != nil {
		return err
	}
	for _, node := range n.GrantedRoles {
		if node.GetAccessPriv().Cols != nil {
			return pgerr.New(pgerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		role, err := ed.Registry().Find(node.GetAccessPriv().PrivName)
		if err == nil {
			err = changeMembers(ed, role, n.GranteeRoles, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// connectRole gives a new role the memberships that its options ask for. One who is no superuser
// becomes the administrator of what they create.
func connectRole(ed *edit.Editor, role *acl.Role, options Options) error {
	groups, err := ed.Roles(options.List("addroleto"))
	self := []*pg.Node{{Node: &pg.Node_RoleSpec{RoleSpec: &pg.RoleSpec{Rolename: role.Name}}}}
	for i := 0; i < len(groups) && err == nil; i++ {
		err = changeMembers(ed, groups[i], self, memberChange{})
	}
	if err != nil {
		return err
	}
	if user := ed.Bind.User; !user.Superuser {
		ed.Register(&acl.Membership{OID: ed.Tx.NewOID(), Role: role.OID, Member: user.OID, Grantor: acl.Bootstrap, Admin: true}, false)
		if own := strings.ToLower(setting(ed, "createrole_self_grant")); own != "" {
			inherit, set := strings.Contains(own, "inherit"), strings.Contains(own, "set")
			ed.Register(&acl.Membership{OID: ed.Tx.NewOID(), Role: role.OID, Member: user.OID, Grantor: user.OID, Inherit: inherit, Set: set}, false)
		}
	}
	if err := changeMembers(ed, role, options.List("rolemembers"), memberChange{}); err != nil {
		return err
	}
	return changeMembers(ed, role, options.List("adminmembers"), memberChange{admin: new(true)})
}

func changeMembers(ed *edit.Editor, role *acl.Role, specs []*pg.Node, c memberChange) error {
	members, err := ed.Roles(specs)
	if err != nil || len(members) == 0 {
		return err
	}
	if err := mayChangeMembers(ed, role, c.revokes); err != nil {
		return err
	}
	grantor, err := memberGrantor(ed, role, c)
	for i := 0; i < len(members) && err == nil; i++ {
		m := acl.Membership{Role: role.OID, Member: members[i].OID, Grantor: grantor, Inherit: members[i].Inherit, Set: true}
		switch err = ed.AwaitTurn("membership", role.Name+"\x00"+members[i].Name); {
		case err != nil:
		case c.revokes:
			err = revokeMember(ed, m, c)
		default:
			err = addMember(ed, m, c)
		}
	}
	return err
}

func mayChangeMembers(ed *edit.Editor, role *acl.Role, revokes bool) error {
	verb := strings.ToLower(edit.GrantVerb(!revokes))
	refusal := edit.Denied(verb + ` role "` + role.Name + `"`)
	switch user := ed.Bind.User; {
	case role.OID == acl.DatabaseOwner && !revokes:
		return pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot have explicit members`, role.Name)
	case role.Superuser && !user.Superuser:
		return onlyForPeers(refusal, verb, "SUPERUSER")
	case !user.IsAdmin(role.OID):
		return refusal.WithDetail(`Only roles with the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

// memberGrantor returns the role in whose name a membership is granted or revoked.
func memberGrantor(ed *edit.Editor, role *acl.Role, c memberChange) (types.OID, error) {
	switch user, named := ed.Bind.User, c.grantor; {
	case named == nil && user.Superuser:
		return acl.Bootstrap, nil
	case named == nil && user.AdminFor(role.OID) == 0:
		return 0, pgerr.New(pgerr.InternalError, "no possible grantors")
	case named == nil:
		return user.AdminFor(role.OID), nil
	case !user.Inherits(named.OID) && c.revokes:
		return 0, edit.Denied(`revoke privileges granted by role "`+named.Name+`"`).
			WithDetail(`Only roles with privileges of role "%s" may revoke privileges granted by this role.`, named.Name)
	case !user.Inherits(named.OID):
		return 0, edit.Denied(`grant privileges as role "`+named.Name+`"`).
			WithDetail(`Only roles with privileges of role "%s" may grant privileges as this role.`, named.Name)
	case !c.revokes && named.OID != acl.Bootstrap && user.As(named.OID).AdminFor(role.OID) != named.OID:
		return 0, edit.Denied(`grant privileges as role "`+named.Name+`"`).WithDetail(`The grantor must have the ADMIN option on role "%s".`, role.Name)
	}
	return c.grantor.OID, nil
}

func addMember(ed *edit.Editor, m acl.Membership, c memberChange) error {
	r := ed.Registry()
	old, exists := r.Current(&m).(*acl.Membership)
	if m.OID = ed.Tx.NewOID(); exists {
		m = *old
	}
	switch c.applyTo(&m); {
	case m.Member == acl.DatabaseOwner:
		return pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot be a member of any role`, r.Name(m.Member))
	case r.IsMember(m.Role, m.Member):
		return pgerr.New(pgerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, r.Name(m.Role), r.Name(m.Member))
	case m.Admin && m.Grantor != acl.Bootstrap && (m.Member == acl.Bootstrap || !r.AdministersWithout(m.Grantor, m.Role, m.Member)):
		return pgerr.New(pgerr.InvalidGrantOperation, "ADMIN option cannot be granted back to your own grantor")
	case exists && m == *old:
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`,
			r.Name(m.Member), r.Name(m.Role), r.Name(m.Grantor)))
	default:
		ed.Register(&m, false)
	}
	return nil
}

func revokeMember(ed *edit.Editor, m acl.Membership, c memberChange) error {
	r := ed.Registry()
	old, exists := r.Current(&m).(*acl.Membership)
	if !exists {
		ed.Notify(pgerr.Warning(pgerr.GenericWarning, `role "%s" has not been granted membership in role "%s" by role "%s"`,
			r.Name(m.Member), r.Name(m.Role), r.Name(m.Grantor)))
		return nil
	}
	m = *old
	c.applyTo(&m)
	ed.Register(&m, cmp.Or(c.admin, c.inherit, c.set) == nil)
	if !old.Admin {
		return nil
	}
	abandoned := ed.Registry().Abandoned(m.Role)
	if len(abandoned) > 0 && !c.cascades {
		return acl.DependentPrivileges()
	}
	for _, dependent := range abandoned {
		ed.Register(dependent, true)
	}
	return nil
}
