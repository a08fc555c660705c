package exec

import (
	"cmp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// settingsChanged passes the settings on to what follows them.
func (s *Session) settingsChanged() {
	values, now := s.settings.Current(), s.codec.Now
	s.codec, s.env.MemoryLimit = values.Codec, values.QueryMemory
	s.codec.Now, s.codec.Types, s.codec.Statement = now, sessionView{s}, &s.env
	if s.tx.Tx == nil {
		s.alarms.transaction.stop()
		return
	}
	s.locks.Timeout = values.Timeouts.Lock
	s.alarms.transaction.set(values.Timeouts.Transaction, s.client, errTransactionTimeout)
}

// set assigns a setting, or resets it if value is nil.
func (s *Session) set(name string, value *string, local bool) error {
	if settings.NeedsSuperuser(name) && !s.user().Superuser {
		return setDenied(name)
	}
	return s.assign(name, value, local)
}

func setDenied(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, strings.ToLower(name))
}

// CheckSetting implements ddl.Bodies.
func (h host) CheckSetting(name string, value *string) (_ string, err error) {
	trial, modes := settings.New(h.s.engine.defaults, h.s.identity.login), h.s.settings.Current().Transaction
	switch trial.SetModes(modes); {
	case settings.NeedsSuperuserToStore(name) && !h.s.user().Superuser:
		return "", setDenied(name)
	case isIdentity(name): // a role is checked when it is taken on
		return name, nil
	case value == nil:
		err = trial.Reset(name, false)
	default:
		err = trial.Set(name, *value, false)
	}
	shown, _ := trial.Show(name)
	return shown.Name, cmp.Or(err, h.s.checkModes(modes, trial.Current().Transaction, true))
}

// assign is set for a value that has been allowed already.
func (s *Session) assign(name string, value *string, local bool) error {
	defer s.settingsChanged()
	if isIdentity(name) {
		return s.setIdentity(name, value, local)
	}
	if value == nil {
		return s.settings.Reset(name, local)
	}
	before := s.settings.Current().Transaction
	if err := s.settings.Set(name, *value, local); err != nil {
		return err
	}
	return s.checkModes(before, s.settings.Current().Transaction, s.tx.queried)
}

// checkModes refuses a change that comes too late in the transaction.
func (s *Session) checkModes(before, after settings.Modes, queried bool) error {
	var early, nested string
	switch {
	case before.Isolation != after.Isolation:
		early = "SET TRANSACTION ISOLATION LEVEL must be called before any query"
		nested = "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction"
	case before.Deferrable != after.Deferrable:
		early = "SET TRANSACTION [NOT] DEFERRABLE must be called before any query"
		nested = "SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction"
	case before.ReadOnly == "on" && after.ReadOnly == "off":
		early = "transaction read-write mode must be set before any query"
		nested = "cannot set transaction read-write mode inside a read-only transaction"
	default:
		return nil
	}
	switch {
	case queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s", early)
	case len(s.tx.savepoints) > 1:
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s", nested)
	}
	return nil
}

// runSet runs SET and RESET.
func (s *Session) runSet(stmt *pg.VariableSetStmt) (tag string, err error) {
	if stmt.IsLocal {
		s.warnOutsideBlock("SET LOCAL")
	}
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		return "SET", s.setTo(stmt.Name, stmt.Args, stmt.IsLocal)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return "SET", s.set(stmt.Name, nil, stmt.IsLocal)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		current, err := s.settings.Show(stmt.Name)
		if err != nil {
			return "", err
		}
		return "SET", s.set(stmt.Name, &current.Value, stmt.IsLocal)
	case pg.VariableSetKind_VAR_RESET:
		return "RESET", s.set(stmt.Name, nil, false)
	case pg.VariableSetKind_VAR_RESET_ALL:
		s.resetAll()
		return "RESET", nil
	}
	switch stmt.Name {
	case "TRANSACTION":
		s.warnOutsideBlock("SET TRANSACTION")
		return "SET", s.setModes("", stmt.Args, stmt.IsLocal)
	case "SESSION CHARACTERISTICS":
		return "SET", s.setModes("default_", stmt.Args, stmt.IsLocal)
	}
	return "", pgerr.Unsupported("SET " + stmt.Name)
}

func (s *Session) resetAll() {
	s.settings.ResetAll()
	s.settingsChanged()
}

// setModes assigns transaction modes, which the grammar names after their settings.
func (s *Session) setModes(prefix string, modes []*pg.Node, local bool) error {
	for _, node := range modes {
		mode := node.GetDefElem()
		if err := s.setTo(prefix+mode.Defname, []*pg.Node{mode.Arg}, local); err != nil {
			return err
		}
	}
	return nil
}

func joinArguments(name string, args []*pg.Node) (string, error) {
	arguments := make([]settings.Argument, len(args))
	for i, arg := range args {
		arguments[i] = setArgument(arg)
	}
	return settings.Join(name, arguments)
}

func (s *Session) setTo(name string, args []*pg.Node, local bool) error {
	value, err := joinArguments(name, args)
	if err != nil {
		return err
	}
	return s.set(name, &value, local)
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

// show returns the answer to SHOW.
func (s *Session) show(stmt *pg.VariableShowStmt) ([]Column, []*types.Column, error) {
	if !strings.EqualFold(stmt.Name, "all") {
		setting, err := s.setting(stmt.Name)
		return textColumns(setting.Name), []*types.Column{types.Text.Column(setting.Value)}, err
	}
	names, values, descriptions := types.Text.Column(), types.Text.Column(), types.Text.Column()
	for _, setting := range s.settings.All() {
		if settings.MayShow(s.user(), setting.Name) != nil {
			continue
		}
		types.Append(names, setting.Name)
		types.Append(values, setting.Value)
		descriptions.AppendNull()
	}
	return textColumns("name", "setting", "description"), []*types.Column{names, values, descriptions}, nil
}

func (s *Session) setting(name string) (settings.Assignment, error) {
	if err := settings.MayShow(s.user(), name); err != nil {
		return settings.Assignment{}, err
	}
	return s.settings.Show(name)
}
