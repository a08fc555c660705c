// Package settings holds a session's run-time parameters. Each is one row in a table.
//
// Invariants:
//   - A value is checked when it is set. One that would change a result takes effect or is refused;
//     one that only tunes PostgreSQL is kept and shown.
//   - Values are immutable, so a transaction or savepoint remembers them by pointer.
package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Values is the value of every setting at one moment.
type Values struct {
	Codec         types.Context
	SearchPath    []string // as written, so it may hold $user
	RestrictViews bool
	// Dialect differs between any two Values under which the same SQL might bind differently.
	Dialect uint64

	Identity                 Identity
	Server                   Server
	Timeouts                 Timeouts
	Default, Transaction     Modes
	RowSecurity              string
	ReplicationRole          string
	synchronousCommit, fsync string
	minSeverity              string

	// QueryMemory is in bytes, and no more than mostQueryMemory.
	QueryMemory, mostQueryMemory int
	queryMemoryGiven             bool

	text map[string]string // by key; absent for a setting at its default
	// custom has the settings that the server was given beside the built-in ones.
	custom map[string]*setting
}

// CommitsAsynchronously reports whether a commit need not wait for the disk.
func (v *Values) CommitsAsynchronously() bool {
	return v.synchronousCommit == "off" || v.fsync == "off"
}

// Timeouts are limits on time; zero means none.
type Timeouts struct{ Statement, Lock, Transaction, IdleInTransaction, Idle time.Duration }

// Modes are the characteristics of a transaction, as SHOW prints them.
type Modes struct{ Isolation, ReadOnly, Deferrable string }

// Assignment is a setting's name and a value for it.
type Assignment struct{ Name, Value string }

// Mark is a state of the settings to return to.
type Mark struct {
	current *Values
	lasting *Values // current without what SET LOCAL did
}

// Settings is the settings of one session.
type Settings struct {
	Mark
	server   *Values             // what every session starts from
	initial  *Values             // what RESET restores
	reported *Values             // what the client knows
	custom   map[string]*setting // which stay defined once they have been set

	configuring bool
}

var (
	lastDialect atomic.Uint64
	builtin     = builtinValues()
	customName  = regexp.MustCompile(`^[\pL_][\pL\d_$]*(\.[\pL_][\pL\d_$]*)+$`)
)

func builtinValues() *Values {
	v := &Values{}
	for _, row := range table {
		if row.apply != nil && row.initial != "" {
			if _, err := row.apply(v, row.initial); err != nil {
				panic(err)
			}
		}
	}
	v.mostQueryMemory = v.QueryMemory
	return v
}

// New returns the settings of a session in which a role has logged in.
func New(server *Values, login *acl.Role) *Settings {
	v := *server
	v.Identity.Session = login
	return &Settings{Mark: Mark{&v, &v}, server: server, initial: &v, custom: server.customRows()}
}

// Settle makes the present values those with which the session started.
func (s *Settings) Settle() {
	s.Commit()
	s.initial = s.current
}

func (v *Values) customRows() map[string]*setting {
	rows := map[string]*setting{}
	maps.Copy(rows, v.custom)
	return rows
}

// Current returns the values in force.
func (m Mark) Current() *Values { return m.current }

// Begin gives a new transaction the default modes.
func (s *Settings) Begin() {
	s.SetModes(s.current.Default)
	s.lasting = s.current
}

// SetModes gives the current transaction modes that it or an earlier one has had.
func (s *Settings) SetModes(modes Modes) {
	if s.current.Transaction != modes {
		v := *s.current
		v.Transaction = modes
		s.current = &v
	}
}

// Commit ends the effect of SET LOCAL.
func (s *Settings) Commit() { s.current = s.lasting }

// Set changes a setting for the session or, if local, until the transaction ends.
func (s *Settings) Set(name, value string, local bool) error {
	row, err := s.define(name)
	if err != nil {
		return err
	}
	if row.refusal != nil && (!s.configuring || row.isFact) {
		return row.refusal()
	}
	current, err := s.current.with(row, value)
	switch {
	case err != nil:
		return err
	case local || row.mode != nil:
		s.current = current
	case s.lasting == s.current:
		s.current, s.lasting = current, current
	default:
		lasting, err := s.lasting.with(row, row.show(current))
		if err != nil {
			return err
		}
		s.current, s.lasting = current, lasting
	}
	return nil
}

// Reset gives a setting the value with which the session started.
func (s *Settings) Reset(name string, local bool) error {
	row, err := s.define(name)
	if err != nil {
		return err
	}
	if row.mode != nil {
		return pgerr.New(pgerr.FeatureNotSupported, `parameter "%s" cannot be reset`, row.name)
	}
	return s.Set(name, row.show(s.initial), local)
}

// ResetAll resets every setting but the identity and the modes of the transaction.
func (s *Settings) ResetAll() {
	v := *s.initial
	v.Transaction = s.current.Transaction
	current, lasting := v, v
	current.Identity, lasting.Identity = s.current.Identity, s.lasting.Identity
	s.current, s.lasting = &current, &lasting
}

// Show returns a setting's proper name and its value.
func (s *Settings) Show(name string) (Assignment, error) {
	row := s.lookup(name)
	if row == nil {
		return Assignment{}, unrecognized(name)
	}
	return Assignment{row.name, row.show(s.current)}, nil
}

// ChangedSince reports whether something other than SET LOCAL has changed a setting since a mark.
func (s *Settings) ChangedSince(m Mark, name string) bool {
	row := s.lookup(name)
	return row != nil && row.show(m.lasting) != row.show(s.lasting)
}

// All returns the built-in settings in order of name.
func (s *Settings) All() []Assignment {
	var all []Assignment
	for _, row := range listed() {
		all = append(all, Assignment{row.name, row.show(s.current)})
	}
	return all
}

// Changes yields the settings that clients track, if they have changed since the last call.
func (s *Settings) Changes(yield func(name, value string) bool) {
	known := s.reported
	if s.reported = s.current; known == s.current {
		return
	}
	for _, row := range reportedRows {
		if value := row.show(s.current); (known == nil || row.show(known) != value) && !yield(row.name, value) {
			return
		}
	}
}

func (s *Settings) lookup(name string) *setting {
	key := strings.ToLower(name)
	if row := byKey[key]; row != nil {
		return row
	}
	return s.custom[key]
}

// define is lookup that makes up a setting for a new dotted name.
func (s *Settings) define(name string) (*setting, error) {
	if row := s.lookup(name); row != nil {
		return row, nil
	}
	prefix, _, dotted := strings.Cut(name, ".")
	invalid := pgerr.New(pgerr.InvalidName, `invalid configuration parameter name "%s"`, name)
	switch {
	case !dotted:
		return nil, unrecognized(name)
	case !customName.MatchString(name):
		return nil, invalid.WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
	case slices.Contains(reservedPrefixes, prefix):
		return nil, invalid.WithDetail(`"%s" is a reserved prefix.`, prefix)
	}
	row := text(name, "")
	s.custom[row.key] = row
	return row, nil
}

func unrecognized(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

// with returns a copy of v in which a setting has another value.
func (v *Values) with(row *setting, value string) (_ *Values, err error) {
	next := *v
	if value, err = row.check(value); err == nil && row.apply != nil {
		value, err = row.apply(&next, value)
	}
	if err != nil || value == row.show(v) {
		return v, err
	}
	if row.affectsBinding {
		next.Dialect = lastDialect.Add(1)
	}
	next.text = make(map[string]string, len(v.text)+1)
	maps.Copy(next.text, v.text)
	next.text[row.key] = value
	return &next, nil
}

// Wants reports whether client_min_messages lets a notice of that severity through.
func (v *Values) Wants(severity string) bool {
	level, filtered := noticeLevels[severity]
	return !filtered || slices.Index(severities, level) >= slices.Index(severities, v.minSeverity)
}
