package roles

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
)

// AlterSettings runs ALTER ROLE ... SET.
func AlterSettings(ed *edit.Editor, n *pg.AlterRoleSetStmt) error {
	var key acl.Settings
	if n.Role != nil {
		role, err := alterableRole(ed, n.Role)
		if err == nil && role.OID != ed.Bind.User.OID {
			err = mustManage(ed, role, "alter")
		}
		if err != nil {
			return err
		}
		key.Role = role.OID
	}
	switch {
	case n.Database != "":
		db, err := ed.Database(n.Database)
		if err == nil && n.Role == nil {
			err = edit.MustOwnDatabase(ed.Bind.User, db, n.Database)
		}
		if err != nil {
			return err
		}
		key.Database = db.OID
	case n.Role == nil && !ed.Bind.User.Superuser:
		return edit.Denied("alter setting").WithDetail("Only roles with the SUPERUSER attribute may alter settings globally.")
	}
	return storeSetting(ed, key, n.Setstmt)
}

// storeSetting applies SET or RESET to the defaults of a role and database. RESET ALL keeps those that
// the user could not set.
func storeSetting(ed *edit.Editor, record acl.Settings, clause *pg.VariableSetStmt) error {
	old := ed.Registry().Settings(record.Role, record.Database)
	if old == nil && !edit.GivesValue(clause) {
		return nil // PostgreSQL then does not look at the name
	}
	record.Values = old
	if err := ed.ApplySetting(&record.Values, clause); err != nil {
		return err
	}
	if clause.Kind == pg.VariableSetKind_VAR_RESET_ALL && !ed.Bind.User.Superuser {
		record.Values = slices.DeleteFunc(slices.Clone(old), func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return !settings.NeedsSuperuserToStore(name)
		})
	}
	ed.Register(&record, len(record.Values) == 0)
	return nil
}
