package scope

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// identity is what a session knows of roles beside its settings.
type identity struct {
	// acting is the owner of the running SECURITY DEFINER function or of the table being maintained, or 0.
	acting types.OID
	// restricted is set during maintenance, whose code must leave nothing behind in the caller's session.
	restricted bool
	latest     *acl.User // spares most statements a look-up
}

// User returns the current user. The pointer changes whenever its rights may have.
func (s *Scope) User() *acl.User {
	role, registry := cmp.Or(s.identity.acting, s.tx.Settings().Identity.Current().OID), s.tx.Registry()
	if u := s.identity.latest; u == nil || u.OID != role || u.Registry != registry {
		s.identity.latest = registry.User(role, s.backend.DB.OID)
	}
	return s.identity.latest
}

// SessionUser returns the user before any SET ROLE.
func (s *Scope) SessionUser() *acl.User {
	return s.User().As(s.tx.Settings().Identity.Session.OID)
}

// ActAs makes a role the current user until restore is called.
func (s *Scope) ActAs(role types.OID) (restore func()) {
	outer := s.identity.acting
	s.identity.acting = role
	return func() { s.identity.acting = outer }
}

// ActFor is ActAs for maintenance, in which the caller runs an owner's code without choosing to.
func (s *Scope) ActFor(owner types.OID) (restore func()) {
	outer, mark := s.identity, s.backend.Settings.Mark
	s.identity.acting, s.identity.restricted = owner, true
	return func() {
		if s.identity = outer; s.backend.Settings.Mark != mark {
			s.backend.Settings.Mark = mark
			s.tx.SettingsChanged()
		}
	}
}

// Restricted reports whether ActFor is in force.
func (s *Scope) Restricted() bool { return s.identity.restricted }

// Derive computes index keys for the table's owner, as any session may be the first to need them.
func (s *Scope) Derive(table *catalog.Table, index *catalog.Index, rows types.Batch) (types.Batch, error) {
	defer s.ActFor(table.Owner)()
	return s.deriver.Derive(s.env, s.tx.Catalog(), table, index, rows)
}

// RefuseIfRestricted keeps maintenance from running a statement whose effect stays in the session.
func (s *Scope) RefuseIfRestricted(node *pg.Node) error {
	if !s.identity.restricted {
		return nil
	}
	switch node.Node.(type) {
	case *pg.Node_PrepareStmt, *pg.Node_DeallocateStmt, *pg.Node_DiscardStmt, *pg.Node_ListenStmt, *pg.Node_UnlistenStmt,
		*pg.Node_DeclareCursorStmt, *pg.Node_ClosePortalStmt:
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot execute %s within security-restricted operation", statement.Name(node))
	}
	return nil
}

// IsIdentity reports whether a setting is one for SetIdentity.
func IsIdentity(setting string) bool {
	return strings.EqualFold(setting, settings.RoleSetting) || strings.EqualFold(setting, settings.SessionSetting)
}

// SetIdentity assigns role or session_authorization, or resets it if name is nil.
func (s *Scope) SetIdentity(setting string, name *string, local bool) error {
	switch setting = strings.ToLower(setting); {
	case s.identity.restricted:
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-restricted operation`, setting)
	case s.identity.acting != 0:
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, setting)
	}
	next := s.backend.Settings.Initial().Identity
	if name != nil {
		role, err := s.assumable(setting, *name)
		if err != nil {
			return err
		}
		if next = (settings.Identity{Role: role}); setting == settings.SessionSetting {
			next = settings.Identity{Session: role}
		}
	}
	s.backend.Settings.Become(func(i *settings.Identity) {
		if i.Role = next.Role; setting == settings.SessionSetting {
			i.Session = next.Session
		}
	}, local)
	return nil
}

// assumable returns the role that one of those settings may be given, or nil for none.
func (s *Scope) assumable(setting, name string) (*acl.Role, error) {
	role, login := s.tx.Registry().RoleNamed(name), s.backend.Login.OID
	switch isRole := setting == settings.RoleSetting; {
	case isRole && name == "none":
		return nil, nil
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
	case isRole && !s.SessionUser().CanSet(role.OID):
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, name)
	case !isRole && role.OID != login && !s.User().As(login).Superuser:
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, name)
	}
	return role, nil
}
