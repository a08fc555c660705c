package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/grants"
	"github.com/pgflat/pgflat/exec/ddl/roles"
)

// dispatchAccess is dispatch for the statements on roles, privileges and databases.
func dispatchAccess(node *pg.Node) (tag string, run func(*edit.Editor) error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateRoleStmt:
		return edit.Handler("CREATE ROLE", roles.Create, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return edit.Handler("ALTER ROLE", roles.Alter, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return edit.Handler("ALTER ROLE", roles.AlterSettings, n.AlterRoleSetStmt)
	case *pg.Node_DropRoleStmt:
		return edit.Handler("DROP ROLE", roles.Drop, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return edit.Handler(edit.GrantVerb(n.GrantRoleStmt.IsGrant)+" ROLE", roles.Grant, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return edit.Handler(edit.GrantVerb(n.GrantStmt.IsGrant), grants.Run, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return edit.Handler("ALTER DEFAULT PRIVILEGES", grants.AlterDefaults, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return edit.Handler("REASSIGN OWNED", reassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return edit.Handler("DROP OWNED", dropOwned, n.DropOwnedStmt)
	}
	switch {
	case node.GetRenameStmt().GetRenameType() == pg.ObjectType_OBJECT_ROLE:
		return edit.Handler("ALTER ROLE", roles.Rename, node.GetRenameStmt())
	case node.GetCommentStmt().GetObjtype() == pg.ObjectType_OBJECT_ROLE:
		return edit.Handler("COMMENT", roles.Comment, node.GetCommentStmt())
	}
	return roles.DispatchDatabase(node)
}
