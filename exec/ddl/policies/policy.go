// Package policies defines row security. sql/plan applies it.
//
// Invariants:
//   - A table's policies have distinct names and are kept in their order.
//   - A policy has only the conditions that its command can use.
package policies

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Dispatch recognises the statements on policies.
func Dispatch(node *pg.Node) (tag string, run func(*edit.Editor) error) {
	const policy = pg.ObjectType_OBJECT_POLICY
	switch drop, rename, comment := node.GetDropStmt(), node.GetRenameStmt(), node.GetCommentStmt(); {
	case node.GetCreatePolicyStmt() != nil:
		return edit.Handler("CREATE POLICY", createPolicy, node.GetCreatePolicyStmt())
	case node.GetAlterPolicyStmt() != nil:
		return edit.Handler("ALTER POLICY", redefinePolicy, node.GetAlterPolicyStmt())
	case drop.GetRemoveType() == policy:
		return edit.Handler("DROP POLICY", dropPolicy, drop)
	case rename.GetRenameType() == policy:
		return edit.Handler("ALTER POLICY", renamePolicy, rename)
	case comment.GetObjtype() == policy:
		return edit.Handler("COMMENT", commentOnPolicy, comment)
	}
	return "", nil
}

func policyIndex(table *catalog.Table, name string) int {
	return slices.IndexFunc(table.Security.Policies, func(p catalog.Policy) bool { return p.Name == name })
}

func noSuchPolicy(table *catalog.Table, name string) error {
	return pgerr.New(pgerr.UndefinedObject, `policy "%s" for table "%s" does not exist`, name, table.Name.Name)
}

func checkPolicyName(table *catalog.Table, name string) error {
	if policyIndex(table, name) < 0 {
		return nil
	}
	return pgerr.New(pgerr.DuplicateObject, `policy "%s" for table "%s" already exists`, name, table.Name.Name)
}

// withPolicies stores a change to the policies of a table.
func withPolicies(ed *edit.Editor, name *pg.RangeVar, change func(*catalog.Table) error) error {
	object, err := ed.Find(catalog.TableKind, name, false)
	switch {
	case err != nil:
		return err
	case catalog.KindOf(object) != catalog.TableKind:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table`, name.Relname)
	}
	return edit.Modify(ed, object.(*catalog.Table), func(table *catalog.Table) error {
		err := change(table)
		slices.SortFunc(table.Security.Policies, func(a, b catalog.Policy) int { return cmp.Compare(a.Name, b.Name) })
		return err
	})
}

func alterPolicy(ed *edit.Editor, table *pg.RangeVar, name string, change func(*catalog.Table, *catalog.Policy) error) error {
	return withPolicies(ed, table, func(table *catalog.Table) error {
		i := policyIndex(table, name)
		if i < 0 {
			return noSuchPolicy(table, name)
		}
		return change(table, &table.Security.Policies[i])
	})
}

var policyCommands = map[string]catalog.Command{
	"all": catalog.ForAll, "select": catalog.ForSelect, "insert": catalog.ForInsert, "update": catalog.ForUpdate, "delete": catalog.ForDelete,
}

func createPolicy(ed *edit.Editor, n *pg.CreatePolicyStmt) error {
	p := catalog.Policy{OID: ed.Tx.NewOID(), Name: n.PolicyName, Command: policyCommands[n.CmdName], Restrictive: !n.Permissive}
	if err := checkPolicyClauses(p.Command, n.Qual, n.WithCheck, "WITH CHECK cannot be applied to SELECT or DELETE"); err != nil {
		return err
	}
	return withPolicies(ed, n.Table, func(table *catalog.Table) error {
		p.Row = expr.NewVar(table.Name.Name, table.RowType, types.NoTypmod)
		err := cmp.Or(definePolicy(ed, table, &p, n.Roles, n.Qual, n.WithCheck), checkPolicyName(table, p.Name))
		table.Security.Policies = append(table.Security.Policies, p)
		return err
	})
}

func redefinePolicy(ed *edit.Editor, n *pg.AlterPolicyStmt) error {
	return alterPolicy(ed, n.Table, n.PolicyName, func(table *catalog.Table, p *catalog.Policy) error {
		return cmp.Or(definePolicy(ed, table, p, n.Roles, n.Qual, n.WithCheck),
			checkPolicyClauses(p.Command, n.Qual, n.WithCheck, "only USING expression allowed for SELECT, DELETE"))
	})
}

func checkPolicyClauses(command catalog.Command, using, check *pg.Node, withoutCheck string) error {
	switch {
	case check != nil && (command == catalog.ForSelect || command == catalog.ForDelete):
		return pgerr.New(pgerr.SyntaxError, "%s", withoutCheck)
	case using != nil && command == catalog.ForInsert:
		return pgerr.New(pgerr.SyntaxError, "only WITH CHECK expression allowed for INSERT")
	}
	return nil
}

// definePolicy sets those of a policy's clauses that are written.
func definePolicy(ed *edit.Editor, table *catalog.Table, p *catalog.Policy, roles []*pg.Node, using, check *pg.Node) (err error) {
	if roles != nil {
		if p.Roles, err = policyRoles(ed, roles); err != nil {
			return err
		}
	}
	p.Row.Type = table.RowType
	define := func(condition **expr.Expr, node *pg.Node) {
		if node != nil && err == nil {
			*condition, err = bind.New(ed.Bind, nil).WithoutParams().Policy(node, table, p.Row) // with demands of its own
			*condition = depend.Storable(ed.Graph, *condition)
		}
	}
	define(&p.Using, using)
	define(&p.Check, check)
	return err
}

func policyRoles(ed *edit.Editor, nodes []*pg.Node) (roles []types.OID, err error) {
	for _, node := range nodes {
		if node.GetRoleSpec().Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
			if len(nodes) > 1 {
				ed.Notify(pgerr.Warning(pgerr.InvalidParameterValue, "ignoring specified roles other than PUBLIC").
					WithHint("All roles are members of the PUBLIC role."))
			}
			return []types.OID{acl.Public}, nil
		}
		role, err := ed.Role(node.GetRoleSpec())
		if err != nil {
			return nil, err
		}
		roles = append(roles, role.OID)
	}
	return roles, nil
}

func renamePolicy(ed *edit.Editor, n *pg.RenameStmt) error {
	return alterPolicy(ed, n.Relation, n.Subname, func(table *catalog.Table, p *catalog.Policy) error {
		err := checkPolicyName(table, n.Newname)
		p.Name = n.Newname
		return err
	})
}

func commentOnPolicy(ed *edit.Editor, n *pg.CommentStmt) error {
	table, name := edit.PartName(n.Object)
	return alterPolicy(ed, table, name, func(_ *catalog.Table, p *catalog.Policy) error {
		p.Comment = n.Comment
		return nil
	})
}

func dropPolicy(ed *edit.Editor, n *pg.DropStmt) error {
	name, policy := edit.PartName(n.Objects[0])
	if _, missing, _ := ed.LookUp(catalog.TableKind, name); missing != nil {
		return ed.Absent(missing, n.MissingOk)
	}
	return withPolicies(ed, name, func(table *catalog.Table) error {
		switch i := policyIndex(table, policy); {
		case i >= 0:
			depend.RemovePart(table, table.Security.Policies[i].OID)
		case !n.MissingOk:
			return noSuchPolicy(table, policy)
		default:
			ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `policy "%s" for relation "%s" does not exist, skipping`, policy, edit.Written(name)))
		}
		return nil
	})
}

// SwitchRowSecurity is ENABLE, DISABLE or [NO] FORCE ROW LEVEL SECURITY.
func SwitchRowSecurity(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity:
		table.Security.Enabled = cmd.Subtype == pg.AlterTableType_AT_EnableRowSecurity
	default:
		table.Security.Forced = cmd.Subtype == pg.AlterTableType_AT_ForceRowSecurity
	}
	return nil
}

// Leave takes a role out of a table's policies, and drops those that were for it alone.
func Leave(ed *edit.Editor, role types.OID, table *catalog.Table) error {
	isRole := func(other types.OID) bool { return other == role }
	if !slices.ContainsFunc(table.Security.Policies, func(p catalog.Policy) bool { return slices.ContainsFunc(p.Roles, isRole) }) {
		return nil
	}
	return edit.Modify(ed, table, func(private *catalog.Table) error {
		policies := private.Security.Policies
		for i := range policies {
			policies[i].Roles = slices.DeleteFunc(policies[i].Roles, isRole)
		}
		private.Security.Policies = slices.DeleteFunc(policies, func(p catalog.Policy) bool { return len(p.Roles) == 0 })
		return nil
	})
}
