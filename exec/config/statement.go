package config

import (
	"cmp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Run runs SET and RESET.
func (c *Config) Run(stmt *pg.VariableSetStmt) (tag string, err error) {
	if stmt.IsLocal {
		c.tx.WarnOutsideBlock("SET LOCAL")
	}
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		return "SET", c.setTo(stmt.Name, stmt.Args, stmt.IsLocal)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return "SET", c.Set(stmt.Name, nil, stmt.IsLocal)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		current, err := c.settings.Show(stmt.Name)
		if err != nil {
			return "", err
		}
		return "SET", c.Set(stmt.Name, &current.Value, stmt.IsLocal)
	case pg.VariableSetKind_VAR_RESET:
		return "RESET", c.Set(stmt.Name, nil, false)
	case pg.VariableSetKind_VAR_RESET_ALL:
		c.ResetAll()
		return "RESET", nil
	}
	switch stmt.Name {
	case "TRANSACTION":
		c.tx.WarnOutsideBlock("SET TRANSACTION")
		return "SET", c.SetModes("", stmt.Args, stmt.IsLocal)
	case "SESSION CHARACTERISTICS":
		return "SET", c.SetModes("default_", stmt.Args, stmt.IsLocal)
	}
	return "", pgerr.Unsupported("SET " + stmt.Name)
}

// SetModes assigns transaction modes, which the grammar names after their settings.
func (c *Config) SetModes(prefix string, modes []*pg.Node, local bool) error {
	for _, node := range modes {
		mode := node.GetDefElem()
		if err := c.setTo(prefix+mode.Defname, []*pg.Node{mode.Arg}, local); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) setTo(name string, args []*pg.Node, local bool) error {
	value, err := joinArguments(name, args)
	if err != nil {
		return err
	}
	return c.Set(name, &value, local)
}

func joinArguments(name string, args []*pg.Node) (string, error) {
	arguments := make([]settings.Argument, len(args))
	for i, arg := range args {
		arguments[i] = setArgument(arg)
	}
	return settings.Join(name, arguments)
}

func setArgument(node *pg.Node) settings.Argument {
	if cast := node.GetTypeCast(); cast != nil { // only in SET TIME ZONE INTERVAL
		return settings.Argument{Text: "INTERVAL '" + setArgument(cast.Arg).Text + "'"}
	}
	constant := node.GetAConst()
	if constant.GetIval() != nil {
		return settings.Argument{Text: strconv.Itoa(int(constant.GetIval().Ival)), IsNumber: true}
	}
	return settings.Argument{Text: cmp.Or(constant.GetFval().GetFval(), constant.GetSval().GetSval()), IsNumber: constant.GetFval() != nil}
}

// Show returns the answer to SHOW.
func (c *Config) Show(stmt *pg.VariableShowStmt) ([]statement.Column, []*types.Column, error) {
	if !strings.EqualFold(stmt.Name, "all") {
		setting, err := c.Get(stmt.Name)
		return statement.TextColumns(setting.Name), []*types.Column{types.Text.Column(setting.Value)}, err
	}
	names, values, descriptions := types.Text.Column(), types.Text.Column(), types.Text.Column()
	for _, setting := range c.settings.All() {
		if settings.MayShow(c.scope.User(), setting.Name) != nil {
			continue
		}
		types.Append(names, setting.Name)
		types.Append(values, setting.Value)
		descriptions.AppendNull()
	}
	return statement.TextColumns("name", "setting", "description"), []*types.Column{names, values, descriptions}, nil
}
