package edit

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
)

func GrantVerb(grants bool) string {
	if grants {
		return "GRANT"
	}
	return "REVOKE"
}

// Registry returns the roles as the statement has last seen them.
func (ed *Editor) Registry() *acl.Registry { return ed.Bind.User.Registry }

// Register stores or drops a record that all databases share.
func (ed *Editor) Register(record acl.Record, drop bool) {
	ed.Tx.Register(ed.Registry(), acl.Change{Record: record, Drop: drop})
	ed.Rebase()
}

// AwaitTurn lets the statement see what another transaction is doing to a role or database.
func (ed *Editor) AwaitTurn(kind, name string) error {
	ed.Tx.AwaitTurn(ed.Functions.Ctx, kind+" "+name)
	ed.Rebase()
	return ed.Functions.Interrupted()
}

// Role returns the role that a statement names.
func (ed *Editor) Role(spec *pg.RoleSpec) (*acl.Role, error) {
	user := ed.Bind.User
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		return user.Registry.Find(user.Name)
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return user.Registry.Find(ed.Functions.Session.SessionUser().Name)
	}
	return user.Registry.Find(cmp.Or(spec.Rolename, "public"))
}

func (ed *Editor) Roles(specs []*pg.Node) (roles []*acl.Role, err error) {
	roles = make([]*acl.Role, len(specs))
	for i := 0; i < len(specs) && err == nil; i++ {
		roles[i], err = ed.Role(specs[i].GetRoleSpec())
	}
	return roles, err
}
