// Package config runs SET, RESET and SHOW. exec/settings knows what a value means; this package knows
// who may see or change it, and when.
//
// Invariants:
//   - A value from a client or a function is checked against the current user; one that is stored for a
//     role or database was checked when it was stored.
//   - Every assignment ends in assign or ResetAll, which tell the transaction.
package config

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/memo"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Config is a session's settings as SQL may use them.
type Config struct {
	settings *settings.Settings
	backend  *backend.Backend
	tx       *transaction.Transaction
	scope    *scope.Scope
	entries  memo.Map[entry, settings.Mark] // the settings within each
}

// New returns the configuration of a session.
func New(b *backend.Backend, tx *transaction.Transaction, s *scope.Scope) *Config {
	return &Config{settings: b.Settings, backend: b, tx: tx, scope: s}
}

// Start gives a new session the defaults of its role and database, the more specific last, and
// then what its client asks for.
func (c *Config) Start(asked []settings.Assignment) error {
	r, role, db := c.tx.Registry(), c.backend.Login.OID, c.backend.DB.OID
	for _, a := range parseAssignments(slices.Concat(r.Settings(0, 0), r.Settings(0, db), r.Settings(role, 0), r.Settings(role, db))) {
		if err := c.assign(a.Name, &a.Value, false); err != nil {
			c.backend.Warn(pgerr.From(err))
		}
	}
	for _, a := range asked {
		if err := c.Set(a.Name, &a.Value, false); err != nil {
			return err
		}
	}
	c.settings.Settle()
	return nil
}

func parseAssignments(texts []string) []settings.Assignment {
	assignments := make([]settings.Assignment, len(texts))
	for i, text := range texts {
		assignments[i].Name, assignments[i].Value, _ = strings.Cut(text, "=")
	}
	return assignments
}

// Get returns a setting that the user may see.
func (c *Config) Get(name string) (settings.Assignment, error) {
	if err := settings.MayShow(c.scope.User(), name); err != nil {
		return settings.Assignment{}, err
	}
	return c.settings.Show(name)
}

// Set assigns a setting, or resets it if value is nil.
func (c *Config) Set(name string, value *string, local bool) error {
	if settings.NeedsSuperuser(name) && !c.scope.User().Superuser {
		return setDenied(name)
	}
	return c.assign(name, value, local)
}

func setDenied(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, strings.ToLower(name))
}

// assign is Set for a value that has been allowed already.
func (c *Config) assign(name string, value *string, local bool) error {
	defer c.tx.SettingsChanged()
	if scope.IsIdentity(name) {
		return c.scope.SetIdentity(name, value, local)
	}
	if value == nil {
		return c.settings.Reset(name, local)
	}
	before := c.settings.Current().Transaction
	if err := c.settings.Set(name, *value, local); err != nil {
		return err
	}
	return c.tx.CheckModes(before, c.settings.Current().Transaction, false)
}

// ResetAll is RESET ALL.
func (c *Config) ResetAll() {
	c.settings.ResetAll()
	c.tx.SettingsChanged()
}

// entry is a call of a function with settings, which its first one stands for.
type entry struct {
	assignment *string
	from       settings.Mark
	user       *acl.User
}

// With runs a function under its own settings. If that fails, it leaves them to the rollback.
func (c *Config) With(assignments []string, run func() error) error {
	if len(assignments) == 0 {
		return run()
	}
	outer := c.settings.Mark
	inner, err := c.entries.Get(entry{&assignments[0], outer, c.scope.User()}, func() (settings.Mark, error) {
		err := c.setLocally(parseAssignments(assignments))
		return c.settings.Mark, err
	})
	if err != nil {
		return err
	}
	c.moveTo(inner)
	if err := run(); err != nil {
		return err
	}
	left := c.settings.Mark
	if c.moveTo(outer); left == inner && c.knowsAll(assignments) {
		return nil
	}
	before := parseAssignments(assignments)
	for i := range before {
		shown, _ := c.settings.Show(before[i].Name) // a custom setting may be new
		before[i].Value = shown.Value
	}
	slices.Reverse(before)
	c.moveTo(left)
	// A plain SET within the function outlasts it.
	return c.setLocally(slices.DeleteFunc(before, func(a settings.Assignment) bool { return c.settings.ChangedSince(outer, a.Name) }))
}

func (c *Config) setLocally(assignments []settings.Assignment) error {
	for _, a := range assignments {
		if err := c.Set(a.Name, &a.Value, true); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) moveTo(mark settings.Mark) {
	c.settings.Mark = mark
	c.tx.SettingsChanged()
}

// knowsAll reports whether the settings that are assigned exist.
func (c *Config) knowsAll(assignments []string) bool {
	return !slices.ContainsFunc(assignments, func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		if !strings.Contains(name, ".") {
			return false
		}
		_, err := c.settings.Show(name)
		return err != nil
	})
}

// CheckSetting implements edit.Bodies.
func (c *Config) CheckSetting(name string, value *string) (_ string, err error) {
	trial, modes := settings.New(c.backend.Roster.Defaults, c.backend.Login), c.settings.Current().Transaction
	switch trial.SetModes(modes); {
	case settings.NeedsSuperuserToStore(name) && !c.scope.User().Superuser:
		return "", setDenied(name)
	case scope.IsIdentity(name): // a role is checked when it is taken on
		return name, nil
	case value == nil:
		err = trial.Reset(name, false)
	default:
		err = trial.Set(name, *value, false)
	}
	shown, _ := trial.Show(name)
	return shown.Name, cmp.Or(err, c.tx.CheckModes(modes, trial.Current().Transaction, true))
}

// SettingValue implements edit.Bodies.
func (c *Config) SettingValue(clause *pg.VariableSetStmt) (string, error) {
	if clause.Kind == pg.VariableSetKind_VAR_SET_CURRENT {
		current, err := c.settings.Show(clause.Name)
		return current.Value, err
	}
	return joinArguments(clause.Name, clause.Args)
}
