package exec

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// identity is what a session knows of roles beside its settings.
type identity struct {
	login      *acl.Role // as it was authenticated
	systemUser string
	// acting is the owner of the running SECURITY DEFINER function or of the table being maintained, or 0.
	acting types.OID
	// restricted is set during maintenance, whose code must leave nothing behind in the caller's session.
	restricted bool
	latest     *acl.User // spares most statements a look-up
}

func (s *Session) registry() *acl.Registry {
	if s.tx.Tx == nil {
		return s.engine.store.Registry()
	}
	return s.tx.Registry()
}

// user returns the current user. The pointer changes whenever its rights may have.
func (s *Session) user() *acl.User {
	role, registry := cmp.Or(s.identity.acting, s.settings.Current().Identity.Current().OID), s.registry()
	if u := s.identity.latest; u == nil || u.OID != role || u.Registry != registry {
		s.identity.latest = registry.User(role, s.db.OID)
	}
	return s.identity.latest
}

func (s *Session) sessionUser() *acl.User {
	return s.user().As(s.settings.Current().Identity.Session.OID)
}

// actAs makes a role the current user until restore is called.
func (s *Session) actAs(role types.OID) (restore func()) {
	outer := s.identity.acting
	s.identity.acting = role
	return func() { s.identity.acting = outer }
}

// actFor is actAs for maintenance, in which the caller runs an owner's code without choosing to.
func (s *Session) actFor(owner types.OID) (restore func()) {
	outer, mark := s.identity, s.settings.Mark
	s.identity.acting, s.identity.restricted = owner, true
	return func() {
		if s.identity = outer; s.settings.Mark != mark {
			s.settings.Mark = mark
			s.settingsChanged()
		}
	}
}

// derive computes index keys for the table's owner, as any session may be the first to need them.
func (s *Session) derive(table *catalog.Table, index *catalog.Index, rows types.Batch) (types.Batch, error) {
	defer s.actFor(table.Owner)()
	return indexing.Derive(&s.env, table, index, rows)
}

// refuseIfRestricted keeps maintenance from running a statement whose effect stays in the session.
func (s *Session) refuseIfRestricted(node *pg.Node) error {
	if !s.identity.restricted {
		return nil
	}
	switch node.Node.(type) {
	case *pg.Node_PrepareStmt, *pg.Node_DeallocateStmt, *pg.Node_DiscardStmt, *pg.Node_ListenStmt, *pg.Node_UnlistenStmt,
		*pg.Node_DeclareCursorStmt, *pg.Node_ClosePortalStmt:
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot execute %s within security-restricted operation", statementName(node))
	}
	return nil
}

func isIdentity(setting string) bool {
	return strings.EqualFold(setting, settings.RoleSetting) || strings.EqualFold(setting, settings.SessionSetting)
}

// setIdentity is set for the settings role and session_authorization.
func (s *Session) setIdentity(setting string, name *string, local bool) error {
	switch setting = strings.ToLower(setting); {
	case s.identity.restricted:
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-restricted operation`, setting)
	case s.identity.acting != 0:
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, setting)
	}
	next := s.settings.Initial().Identity
	if name != nil {
		role, err := s.assumable(setting, *name)
		if err != nil {
			return err
		}
		if next = (settings.Identity{Role: role}); setting == settings.SessionSetting {
			next = settings.Identity{Session: role}
		}
	}
	s.settings.Become(func(i *settings.Identity) {
		if i.Role = next.Role; setting == settings.SessionSetting {
			i.Session = next.Session
		}
	}, local)
	return nil
}

// assumable returns the role that one of those settings may be given, or nil for none.
func (s *Session) assumable(setting, name string) (*acl.Role, error) {
	role, login := s.registry().RoleNamed(name), s.identity.login.OID
	switch isRole := setting == settings.RoleSetting; {
	case isRole && name == "none":
		return nil, nil
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
	case isRole && !s.sessionUser().CanSet(role.OID):
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, name)
	case !isRole && role.OID != login && !s.user().As(login).Superuser:
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, name)
	}
	return role, nil
}

func (v sessionView) User() *acl.User        { return v.s.user() }
func (v sessionView) SystemUser() string     { return v.s.identity.systemUser }
func (v sessionView) SessionUser() *acl.User { return v.s.sessionUser() }
