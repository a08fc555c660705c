package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
)

func (s *statement) alterRoleSettings(n *pg.AlterRoleSetStmt) error {
	var key acl.Settings
	if n.Role != nil {
		role, err := s.alterableRole(n.Role)
		if err == nil && role.OID != s.Bind.User.OID {
			err = s.mustManage(role, "alter")
		}
		if err != nil {
			return err
		}
		key.Role = role.OID
	}
	switch {
	case n.Database != "":
		db, err := s.database(n.Database)
		if err == nil && n.Role == nil {
			err = MustOwnDatabase(s.Bind.User, db, n.Database)
		}
		if err != nil {
			return err
		}
		key.Database = db.OID
	case n.Role == nil && !s.Bind.User.Superuser:
		return denied("alter setting").WithDetail("Only roles with the SUPERUSER attribute may alter settings globally.")
	}
	return s.storeSetting(key, n.Setstmt)
}

// storeSetting applies SET or RESET to the defaults of a role and database. RESET ALL keeps those that
// the user could not set.
func (s *statement) storeSetting(record acl.Settings, clause *pg.VariableSetStmt) error {
	old := s.registry().Settings(record.Role, record.Database)
	if old == nil && !givesValue(clause) {
		return nil // PostgreSQL then does not look at the name
	}
	record.Values = old
	if err := s.applySetting(&record.Values, clause); err != nil {
		return err
	}
	if clause.Kind == pg.VariableSetKind_VAR_RESET_ALL && !s.Bind.User.Superuser {
		record.Values = slices.DeleteFunc(slices.Clone(old), func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return !settings.NeedsSuperuserToStore(name)
		})
	}
	s.register(&record, len(record.Values) == 0)
	return nil
}

// applySetting applies a SET or RESET clause to settings, which are in the form name=value.
func (s *statement) applySetting(settings *[]string, clause *pg.VariableSetStmt) error {
	*settings = slices.DeleteFunc(slices.Clone(*settings), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return clause.Kind == pg.VariableSetKind_VAR_RESET_ALL || strings.EqualFold(name, clause.Name)
	})
	if clause.Kind == pg.VariableSetKind_VAR_RESET_ALL {
		return nil
	}
	if !givesValue(clause) {
		_, err := s.Bodies.CheckSetting(clause.Name, nil)
		return err
	}
	value, err := s.Bodies.SettingValue(clause)
	if err != nil {
		return err
	}
	name, err := s.Bodies.CheckSetting(clause.Name, &value)
	*settings = append(*settings, name+"="+value)
	return err
}

func givesValue(clause *pg.VariableSetStmt) bool {
	return clause.Kind == pg.VariableSetKind_VAR_SET_VALUE || clause.Kind == pg.VariableSetKind_VAR_SET_CURRENT
}
