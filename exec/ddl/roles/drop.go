package roles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Drop runs DROP ROLE.
func Drop(ed *edit.Editor, n *pg.DropRoleStmt) error {
	if user := ed.Bind.User; !user.Superuser && !user.CreateRole {
		return edit.Denied("drop role").WithDetail("Only roles with the CREATEROLE attribute and the ADMIN option on the target roles may drop roles.")
	}
	var roles []*acl.Role
	for _, node := range n.Roles {
		if node.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			return pgerr.New(pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		}
		if err := ed.AwaitTurn("role", node.GetRoleSpec().Rolename); err != nil {
			return err
		}
		role, err := ed.Role(node.GetRoleSpec())
		if err != nil {
			err = ed.Absent(pgerr.From(err), n.MissingOk)
		} else if err = mayDropRole(ed, role); err == nil {
			roles = append(roles, role)
		}
		if err != nil {
			return err
		}
	}
	for _, role := range roles {
		for _, record := range ed.Registry().Mentions(role.OID) {
			m, _ := record.(*acl.Membership)
			if _, isSettings := record.(*acl.Settings); isSettings || m != nil && (m.Role == role.OID || m.Member == role.OID) {
				ed.Register(record, true)
			}
		}
	}
	for _, role := range roles {
		if err := checkUnneeded(ed, role); err != nil {
			return err
		}
		ed.Register(role, true)
	}
	return nil
}

func mayDropRole(ed *edit.Editor, role *acl.Role) error {
	switch role.OID {
	case ed.Bind.User.OID, ed.OuterRole:
		return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
	case ed.Functions.Session.SessionUser().OID:
		return pgerr.New(pgerr.ObjectInUse, "session user cannot be dropped")
	}
	if err := mustManage(ed, role, "drop"); err != nil || !acl.IsPinned(role.OID) {
		return err
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name)
}

// tie is one way in which something depends on a role.
type tie struct {
	oid  types.OID
	text string
}

func checkUnneeded(ed *edit.Editor, role *acl.Role) error {
	ties, elsewhere := sharedTies(ed, role.OID), []string(nil)
	for _, mention := range ed.Tx.Mentions(role.OID) {
		var found []tie
		for _, object := range mention.Objects {
			found = append(found, tiesTo(ed, role.OID, object)...)
		}
		switch {
		case mention.Database.OID == ed.Bind.User.Database:
			ties = append(ties, found...)
		case len(found) == 1:
			elsewhere = append(elsewhere, "1 object in database "+mention.Database.Name)
		default:
			elsewhere = append(elsewhere, fmt.Sprintf("%d objects in database %s", len(found), mention.Database.Name))
		}
	}
	if len(ties)+len(elsewhere) == 0 {
		return nil
	}
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Compare(a.oid, b.oid) })
	lines := append(lists.Map(ties, func(t tie) string { return t.text }), elsewhere...)
	return pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
		WithDetail("%s", cascade.Listed(lines, func(line string) string { return line }))
}

func sharedTies(ed *edit.Editor, role types.OID) (ties []tie) {
	r := ed.Registry()
	for _, record := range r.Mentions(role) {
		if m, ok := record.(*acl.Membership); ok {
			ties = append(ties, tie{m.OID, "privileges for membership of role " + r.Name(m.Member) + " in role " + r.Name(m.Role)})
		}
	}
	for _, info := range ed.Server.Databases() {
		if db := r.Database(info.OID); db != nil {
			ties = tied(ties, role, db.Guard(), db.OID, "database "+info.Name)
		}
	}
	return ties
}

// tied adds the tie between a role and what a guard protects, if there is one.
func tied(ties []tie, role types.OID, guard acl.Guard, oid types.OID, description string) []tie {
	switch {
	case guard.Owner == role && guard.Class != acl.ColumnClass:
		return append(ties, tie{oid, "owner of " + description})
	case guard.Owner != role && slices.Contains(guard.ACL.Roles(), role):
		return append(ties, tie{oid, "privileges for " + description})
	}
	return ties
}

var defaultNouns = map[acl.Class]string{
	acl.TableClass: "relations", acl.SequenceClass: "sequences", acl.FunctionClass: "functions", acl.TypeClass: "types", acl.SchemaClass: "schemas",
}

// tiesTo may be given an object of another database, whose descriptions are then only counted.
func tiesTo(ed *edit.Editor, role types.OID, object catalog.Object) []tie {
	id := object.Identity()
	age := id.OID
	if sequence, ok := object.(*catalog.Sequence); ok && sequence.OwnedBy.OID != 0 {
		age = min(age, sequence.OwnedBy.OID-1) // PostgreSQL creates it before its table
	}
	ties := tied(nil, role, catalog.GuardOf(object), age, ed.Describe(object))
	for _, column := range catalog.ColumnsOf(object) {
		ties = tied(ties, role, column.Guard(object), id.OID, ed.DescribeColumn(object, column.Name))
	}
	for _, g := range catalog.GrantsOf(object) {
		ties = tied(ties, role, g.Guard(), id.OID, "function "+g.Routine.Name+"("+strings.Join(lists.Map(g.Routine.Args, (*types.Type).String), ",")+")")
	}
	if table, ok := object.(*catalog.Table); ok {
		for _, p := range table.Security.Policies {
			if slices.Contains(p.Roles, role) {
				ties = append(ties, tie{p.OID, "target of " + ed.DescribePolicy(table, p)})
			}
		}
	}
	if schema, ok := object.(*catalog.Schema); ok {
		for _, d := range schema.Defaults {
			description := "default privileges on new " + defaultNouns[d.Class] + " belonging to role " + ed.Registry().Name(d.Role)
			if !d.Everywhere {
				description += " in schema " + id.Name.Name
			}
			ties = tied(ties, role, acl.Guard{Owner: d.Role, ACL: d.ACL}, d.OID, description)
		}
	}
	return ties
}
