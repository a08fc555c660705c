package statement

import (
	"maps"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/pgcatalog"
)

// Set is a session's prepared statements. SQL and the protocol share the names, and the empty one is
// that of a statement which the next replaces.
type Set struct{ byName map[string]*Statement }

// Add keeps a statement, unless its name is taken or there are too many.
func (s *Set) Add(name string, st *Statement, limit int) error {
	if s.byName[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if err := CheckRoom(name, len(s.byName), limit, "prepared statements", "pgflat.max_prepared_statements"); err != nil {
		return err
	}
	if s.byName == nil {
		s.byName = map[string]*Statement{}
	}
	s.byName[name] = st
	return nil
}

// CheckRoom refuses to add a named object to count others of its kind, if that would pass the limit.
func CheckRoom(name string, count, limit int, kind, setting string) error {
	if name == "" || count < limit {
		return nil
	}
	return pgerr.New(pgerr.ProgramLimitExceeded, "too many %s", kind).WithHint(`A session may have %d; see "%s".`, limit, setting)
}

// Len returns the number of statements.
func (s *Set) Len() int { return len(s.byName) }

// Get returns the statement with a name, or nil.
func (s *Set) Get(name string) *Statement { return s.byName[name] }

// Find is Get with an error in place of nil.
func (s *Set) Find(name string) (*Statement, error) {
	switch st := s.byName[name]; {
	case st != nil:
		return st, nil
	case name == "":
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

// Close forgets a statement, if it exists.
func (s *Set) Close(name string) { delete(s.byName, name) }

// CloseNamed forgets all but the unnamed statement.
func (s *Set) CloseNamed() {
	maps.DeleteFunc(s.byName, func(name string, _ *Statement) bool { return name != "" })
}

// DropPlans frees the plans, and the values that they have kept.
func (s *Set) DropPlans() {
	for _, st := range s.byName {
		if st.Binding != nil {
			st.Planned = Planned{}
		}
	}
}

// List returns the rows of pg_prepared_statements.
func (s *Set) List() (all []pgcatalog.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		if st := s.byName[name]; name != "" {
			p := pgcatalog.PreparedStatement{Name: name, Text: st.Text, Created: st.Created, Params: st.Declared, FromSQL: st.FromSQL}
			for _, column := range st.Columns {
				p.Results = append(p.Results, column.Type.OID)
			}
			all = append(all, p)
		}
	}
	return all
}
