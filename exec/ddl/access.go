package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// dispatchAccess is dispatch for the statements on roles, privileges and databases.
func dispatchAccess(node *pg.Node) (tag string, run func(*statement) error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateRoleStmt:
		return handler("CREATE ROLE", (*statement).createRole, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return handler("ALTER ROLE", (*statement).alterRole, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return handler("ALTER ROLE", (*statement).alterRoleSettings, n.AlterRoleSetStmt)
	case *pg.Node_DropRoleStmt:
		return handler("DROP ROLE", (*statement).dropRoles, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return handler(grantVerb(n.GrantRoleStmt.IsGrant)+" ROLE", (*statement).grantRoles, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return handler(grantVerb(n.GrantStmt.IsGrant), (*statement).grant, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return handler("ALTER DEFAULT PRIVILEGES", (*statement).alterDefaults, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return handler("REASSIGN OWNED", (*statement).reassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return handler("DROP OWNED", (*statement).dropOwned, n.DropOwnedStmt)
	}
	switch {
	case node.GetRenameStmt().GetRenameType() == pg.ObjectType_OBJECT_ROLE:
		return handler("ALTER ROLE", (*statement).renameRole, node.GetRenameStmt())
	case node.GetCommentStmt().GetObjtype() == pg.ObjectType_OBJECT_ROLE:
		return handler("COMMENT", (*statement).commentOnRole, node.GetCommentStmt())
	}
	return dispatchDatabase(node)
}

func grantVerb(grants bool) string {
	if grants {
		return "GRANT"
	}
	return "REVOKE"
}

// registry returns the roles as the statement has last seen them.
func (s *statement) registry() *acl.Registry { return s.Bind.User.Registry }

func (s *statement) register(record acl.Record, drop bool) {
	s.Tx.Register(s.registry(), acl.Change{Record: record, Drop: drop})
	s.rebase()
}

// awaitTurn lets the statement see what another transaction is doing to a role or database.
func (s *statement) awaitTurn(kind, name string) error {
	s.Tx.AwaitTurn(s.Functions.Ctx, kind+" "+name)
	s.rebase()
	return s.Functions.Interrupted()
}

// role returns the role that a statement names.
func (s *statement) role(spec *pg.RoleSpec) (*acl.Role, error) {
	user := s.Bind.User
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		return user.Registry.Find(user.Name)
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return user.Registry.Find(s.Functions.Session.SessionUser().Name)
	}
	return user.Registry.Find(cmp.Or(spec.Rolename, "public"))
}

func (s *statement) roles(specs []*pg.Node) (roles []*acl.Role, err error) {
	roles = make([]*acl.Role, len(specs))
	for i := 0; i < len(specs) && err == nil; i++ {
		roles[i], err = s.role(specs[i].GetRoleSpec())
	}
	return roles, err
}

func denied(action string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s", action)
}
