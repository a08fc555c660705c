package edit

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// ApplySetting applies a SET or RESET clause to settings, which are in the form name=value.
func (ed *Editor) ApplySetting(settings *[]string, clause *pg.VariableSetStmt) error {
	*settings = slices.DeleteFunc(slices.Clone(*settings), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return clause.Kind == pg.VariableSetKind_VAR_RESET_ALL || strings.EqualFold(name, clause.Name)
	})
	if clause.Kind == pg.VariableSetKind_VAR_RESET_ALL {
		return nil
	}
	if !GivesValue(clause) {
		_, err := ed.Bodies.CheckSetting(clause.Name, nil)
		return err
	}
	value, err := ed.Bodies.SettingValue(clause)
	if err != nil {
		return err
	}
	name, err := ed.Bodies.CheckSetting(clause.Name, &value)
	*settings = append(*settings, name+"="+value)
	return err
}

func GivesValue(clause *pg.VariableSetStmt) bool {
	return clause.Kind == pg.VariableSetKind_VAR_SET_VALUE || clause.Kind == pg.VariableSetKind_VAR_SET_CURRENT
}
