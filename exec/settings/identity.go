package settings

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The settings that show an Identity. Become changes them, and Set does not.
const (
	RoleSetting    = "role"
	SessionSetting = "session_authorization"
)

// Identity is whom a session acts for, as the roles were when it took them on.
type Identity struct {
	Session *acl.Role
	Role    *acl.Role // nil unless SET ROLE is in force
}

// Current returns the role whose privileges count outside functions.
func (i Identity) Current() *acl.Role {
	if i.Role != nil {
		return i.Role
	}
	return i.Session
}

var identities = []*setting{
	text(selfGrant, "").list().applies(checkSelfGrant),
	text(RoleSetting, "none").serverWide(never).shows(func(i Identity) string {
		if i.Role == nil {
			return "none"
		}
		return i.Role.Name
	}),
	text(SessionSetting, "").serverWide(never).reported().shows(func(i Identity) string { return i.Session.Name }),
	fixed("is_superuser", "on", never).reported().shows(func(i Identity) string {
		if i.Current().Superuser {
			return "on"
		}
		return "off"
	}),
}

const selfGrant = "createrole_self_grant"

func checkSelfGrant(_ *Values, value string) (string, error) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' }) {
		if word != "set" && word != "inherit" {
			return "", invalidValue(selfGrant, value).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	return value, nil
}

func (s *setting) shows(show func(Identity) string) *setting { s.identity = show; return s }

// Become changes the identity for the session or, if local, until the transaction ends.
func (s *Settings) Become(change func(*Identity), local bool) {
	changed := func(v *Values) *Values {
		next := *v
		change(&next.Identity)
		return &next
	}
	switch {
	case local:
		s.current = changed(s.current)
	case s.lasting == s.current:
		s.current = changed(s.current)
		s.lasting = s.current
	default:
		s.current, s.lasting = changed(s.current), changed(s.lasting)
	}
}

// Initial returns the values that RESET restores.
func (s *Settings) Initial() *Values { return s.initial }

// forSuperusers keeps other roles from changing the setting.
func (s *setting) forSuperusers() *setting { s.about.Context = "superuser"; return s }

// NeedsSuperuser reports whether only a superuser may change a setting.
func NeedsSuperuser(name string) bool {
	row := byKey[strings.ToLower(name)]
	return row != nil && row.about.Context == "superuser"
}

// NeedsSuperuserToStore is NeedsSuperuser for the settings of a role, database or function, which others
// will run under. Nobody knows what a custom setting is trusted with.
func NeedsSuperuserToStore(name string) bool {
	return NeedsSuperuser(name) || byKey[strings.ToLower(name)] == nil && customName.MatchString(name)
}

// secrets has the keys of the settings that tell of the server's machine.
var secrets = []string{"log_directory", "log_filename", "shared_preload_libraries", "ssl_min_protocol_version", "unix_socket_directories"}

// MayShow fails for a setting that the user is not to see.
func MayShow(user *acl.User, name string) error {
	if user.Inherits(acl.ReadAllSettings) || !slices.Contains(secrets, strings.ToLower(name)) {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to examine "%s"`, name).
		WithDetail(`Only roles with privileges of the "pg_read_all_settings" role may examine this parameter.`)
}
