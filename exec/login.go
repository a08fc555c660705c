package exec

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// checkEntry fails unless a role may start one more session in a database. The caller holds mu.
func (e *Engine) checkEntry(user *acl.User, database string) error {
	db := user.Registry.Database(user.Database)
	switch {
	case e.isFull(user, user.ConnectionLimit, func(s *Session) bool { return s.identity.login.OID == user.OID }):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for role "%s"`, user.Name)
	case !db.TakesConnections:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `database "%s" is not currently accepting connections`, database)
	case !user.May(acl.Connect, db.Guard()):
		return acl.Denied("database", `"`+database+`"`).WithDetail("User does not have CONNECT privilege.")
	case e.isFull(user, db.ConnectionLimit, func(s *Session) bool { return s.db.OID == db.OID }):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for database "%s"`, database)
	}
	return nil
}

func (e *Engine) isFull(user *acl.User, limit int32, counts func(*Session) bool) bool {
	if limit == acl.NoLimit || user.Superuser {
		return false
	}
	for s := range e.sessions {
		if counts(s) {
			limit--
		}
	}
	return limit <= 0
}

// loginRole returns the role with a name, if it may log in.
func (e *Engine) loginRole(name string) (*acl.Role, error) {
	role := e.store.Registry().RoleNamed(types.TruncateName(name))
	switch {
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, name)
	case !role.Login:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, name)
	}
	return role, nil
}

// applyStartup gives a new session the defaults of its role and database, the more specific last, and
// then what its client asks for.
func (s *Session) applyStartup(asked []settings.Assignment) error {
	r, role, db := s.registry(), s.identity.login.OID, s.db.OID
	for _, a := range parseAssignments(slices.Concat(r.Settings(0, 0), r.Settings(0, db), r.Settings(role, 0), r.Settings(role, db))) {
		if err := s.assign(a.Name, &a.Value, false); err != nil {
			s.notify(warning(pgerr.From(err)))
		}
	}
	for _, a := range asked {
		if err := s.set(a.Name, &a.Value, false); err != nil {
			return err
		}
	}
	s.settings.Settle()
	s.activity.wait(s.tx.block, s.settings.Current())
	return nil
}

func warning(e *pgerr.Error) *pgerr.Error {
	w := *e
	w.Severity = "WARNING"
	return &w
}

func parseAssignments(texts []string) []settings.Assignment {
	assignments := make([]settings.Assignment, len(texts))
	for i, text := range texts {
		assignments[i].Name, assignments[i].Value, _ = strings.Cut(text, "=")
	}
	return assignments
}
