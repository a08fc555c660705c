package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// dispatchPolicy is dispatch for the statements on policies.
func dispatchPolicy(node *pg.Node) (tag string, run func(*statement) error) {
	const policy = pg.ObjectType_OBJECT_POLICY
	switch drop, rename, comment := node.GetDropStmt(), node.GetRenameStmt(), node.GetCommentStmt(); {
	case node.GetCreatePolicyStmt() != nil:
		return handler("CREATE POLICY", (*statement).createPolicy, node.GetCreatePolicyStmt())
	case node.GetAlterPolicyStmt() != nil:
		return handler("ALTER POLICY", (*statement).redefinePolicy, node.GetAlterPolicyStmt())
	case drop.GetRemoveType() == policy:
		return handler("DROP POLICY", (*statement).dropPolicy, drop)
	case rename.GetRenameType() == policy:
		return handler("ALTER POLICY", (*statement).renamePolicy, rename)
	case comment.GetObjtype() == policy:
		return handler("COMMENT", (*statement).commentOnPolicy, comment)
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
func (s *statement) withPolicies(name *pg.RangeVar, change func(*catalog.Table) error) error {
	object, err := s.find(catalog.TableKind, name, false)
	switch {
	case err != nil:
		return err
	case catalog.KindOf(object) != catalog.TableKind:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table`, name.Relname)
	}
	return modify(s, object.(*catalog.Table), func(table *catalog.Table) error {
		err := change(table)
		slices.SortFunc(table.Security.Policies, func(a, b catalog.Policy) int { return cmp.Compare(a.Name, b.Name) })
		return err
	})
}

func (s *statement) alterPolicy(table *pg.RangeVar, name string, change func(*catalog.Table, *catalog.Policy) error) error {
	return s.withPolicies(table, func(table *catalog.Table) error {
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

func (s *statement) createPolicy(n *pg.CreatePolicyStmt) error {
	p := catalog.Policy{OID: s.Tx.NewOID(), Name: n.PolicyName, Command: policyCommands[n.CmdName], Restrictive: !n.Permissive}
	if err := checkPolicyClauses(p.Command, n.Qual, n.WithCheck, "WITH CHECK cannot be applied to SELECT or DELETE"); err != nil {
		return err
	}
	return s.withPolicies(n.Table, func(table *catalog.Table) error {
		p.Row = expr.NewVar(table.Name.Name, table.RowType, types.NoTypmod)
		err := cmp.Or(s.definePolicy(table, &p, n.Roles, n.Qual, n.WithCheck), checkPolicyName(table, p.Name))
		table.Security.Policies = append(table.Security.Policies, p)
		return err
	})
}

func (s *statement) redefinePolicy(n *pg.AlterPolicyStmt) error {
	return s.alterPolicy(n.Table, n.PolicyName, func(table *catalog.Table, p *catalog.Policy) error {
		return cmp.Or(s.definePolicy(table, p, n.Roles, n.Qual, n.WithCheck),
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
func (s *statement) definePolicy(table *catalog.Table, p *catalog.Policy, roles []*pg.Node, using, check *pg.Node) (err error) {
	if roles != nil {
		if p.Roles, err = s.policyRoles(roles); err != nil {
			return err
		}
	}
	p.Row.Type = table.RowType
	define := func(condition **expr.Expr, node *pg.Node) {
		if node != nil && err == nil {
			*condition, err = bind.New(s.Bind, nil).WithoutParams().Policy(node, table, p.Row) // with demands of its own
			*condition = storable(s, *condition)
		}
	}
	define(&p.Using, using)
	define(&p.Check, check)
	return err
}

func (s *statement) policyRoles(nodes []*pg.Node) (roles []types.OID, err error) {
	for _, node := range nodes {
		if node.GetRoleSpec().Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
			if len(nodes) > 1 {
				s.notify(pgerr.Warning(pgerr.InvalidParameterValue, "ignoring specified roles other than PUBLIC").
					WithHint("All roles are members of the PUBLIC role."))
			}
			return []types.OID{acl.Public}, nil
		}
		role, err := s.role(node.GetRoleSpec())
		if err != nil {
			return nil, err
		}
		roles = append(roles, role.OID)
	}
	return roles, nil
}

func (s *statement) renamePolicy(n *pg.RenameStmt) error {
	return s.alterPolicy(n.Relation, n.Subname, func(table *catalog.Table, p *catalog.Policy) error {
		err := checkPolicyName(table, n.Newname)
		p.Name = n.Newname
		return err
	})
}

func (s *statement) commentOnPolicy(n *pg.CommentStmt) error {
	table, name := partName(n.Object)
	return s.alterPolicy(table, name, func(_ *catalog.Table, p *catalog.Policy) error {
		p.Comment = n.Comment
		return nil
	})
}

func (s *statement) dropPolicy(n *pg.DropStmt) error {
	name, policy := partName(n.Objects[0])
	if _, missing, _ := s.lookUp(catalog.TableKind, name); missing != nil {
		return s.absent(missing, n.MissingOk)
	}
	return s.withPolicies(name, func(table *catalog.Table) error {
		switch i := policyIndex(table, policy); {
		case i >= 0:
			removePart(table, table.Security.Policies[i].OID)
		case !n.MissingOk:
			return noSuchPolicy(table, policy)
		default:
			s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, `policy "%s" for relation "%s" does not exist, skipping`, policy, written(name)))
		}
		return nil
	})
}

// switchRowSecurity is ENABLE, DISABLE or [NO] FORCE ROW LEVEL SECURITY.
func (s *statement) switchRowSecurity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity:
		table.Security.Enabled = cmd.Subtype == pg.AlterTableType_AT_EnableRowSecurity
	default:
		table.Security.Forced = cmd.Subtype == pg.AlterTableType_AT_ForceRowSecurity
	}
	return nil
}

func (s *statement) describePolicy(table *catalog.Table, p catalog.Policy) string {
	return "policy " + p.Name + " on " + s.describe(table)
}

func (s *statement) policyParts(table *catalog.Table) (parts []*part) {
	for _, p := range table.Security.Policies {
		parts = append(parts, &part{
			owner: table, id: catalog.Ref{OID: p.OID}, needs: s.needsOf(p.Conditions(), table),
			describe: func() string { return s.describePolicy(table, p) },
			remove:   func(private catalog.Object) { removePart(private, p.OID) },
		})
	}
	return parts
}

// isPolicy reports whether a part is a policy.
func (p *part) isPolicy() bool {
	table, ok := p.owner.(*catalog.Table)
	return ok && slices.ContainsFunc(table.Security.Policies, func(policy catalog.Policy) bool { return policy.OID == p.id.OID })
}

// leavePolicies takes a role out of a table's policies, and drops those that were for it alone.
func (s *statement) leavePolicies(role types.OID, table *catalog.Table) error {
	isRole := func(other types.OID) bool { return other == role }
	if !slices.ContainsFunc(table.Security.Policies, func(p catalog.Policy) bool { return slices.ContainsFunc(p.Roles, isRole) }) {
		return nil
	}
	return modify(s, table, func(private *catalog.Table) error {
		policies := private.Security.Policies
		for i := range policies {
			policies[i].Roles = slices.DeleteFunc(policies[i].Roles, isRole)
		}
		private.Security.Policies = slices.DeleteFunc(policies, func(p catalog.Policy) bool { return len(p.Roles) == 0 })
		return nil
	})
}
