package ddl

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/internal/verifier"
)

// onlyForPeers refuses to do something to a role that has an attribute which the user lacks.
func onlyForPeers(e *pgerr.Error, verb, attribute string) error {
	return e.WithDetail("Only roles with the %s attribute may %s roles with the %[1]s attribute.", attribute, verb)
}

// mustManage fails unless the user may alter, rename or drop a role.
func (s *statement) mustManage(role *acl.Role, verb string) error {
	switch user := s.Bind.User; {
	case user.Superuser:
	case role.Superuser:
		return onlyForPeers(denied(verb+" role"), verb, "SUPERUSER")
	case !user.CreateRole || !user.IsAdmin(role.OID):
		return denied(verb+" role").WithDetail(`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

func checkRoleName(name, detail string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).WithDetail("%s", cmp.Or(detail, `Role names starting with "pg_" are reserved.`))
	}
	return nil
}

func (s *statement) checkNewRoleName(name string) error {
	if err := cmp.Or(checkRoleName(name, ""), s.awaitTurn("role", name)); err != nil || s.registry().RoleNamed(name) == nil {
		return err
	}
	return pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, name)
}

// attribute is a switch of a role. Only a role that has a guarded one may give it.
type attribute struct {
	option, name string
	guarded      bool
	of           func(*acl.Role) *bool
}

var attributes = []attribute{
	{"superuser", "SUPERUSER", true, func(r *acl.Role) *bool { return &r.Superuser }},
	{"createdb", "CREATEDB", true, func(r *acl.Role) *bool { return &r.CreateDB }},
	{"isreplication", "REPLICATION", true, func(r *acl.Role) *bool { return &r.Replication }},
	{"bypassrls", "BYPASSRLS", true, func(r *acl.Role) *bool { return &r.BypassRLS }},
	{"createrole", "CREATEROLE", false, func(r *acl.Role) *bool { return &r.CreateRole }},
	{"inherit", "INHERIT", false, func(r *acl.Role) *bool { return &r.Inherit }},
	{"canlogin", "LOGIN", false, func(r *acl.Role) *bool { return &r.Login }},
}

// roleOptions is the options of CREATE or ALTER ROLE, by the grammar's names.
type roleOptions map[string]option.Option

func (o roleOptions) has(name string) bool { return o[name].Name != "" }

func (o roleOptions) list(name string) []*pg.Node { return o[name].Arg.GetList().GetItems() }

func readRoleOptions(nodes []*pg.Node) (roleOptions, error) {
	list, err := option.List(nodes)
	options := roleOptions{}
	for _, o := range list {
		options[o.Name] = o
	}
	return options, err
}

// beyond returns the first guarded attribute that the user lacks and for which matters holds, or "".
func (s *statement) beyond(matters func(attribute) bool) string {
	for _, a := range attributes {
		if user := s.Bind.User; a.guarded && !user.Superuser && !*a.of(&user.Role) && matters(a) {
			return a.name
		}
	}
	return ""
}

func (s *statement) configureRole(role *acl.Role, options roleOptions) error {
	for _, a := range attributes {
		if options.has(a.option) {
			*a.of(role) = options[a.option].Arg.GetBoolean().Boolval
		}
	}
	if options.has("connectionlimit") {
		if err := setConnectionLimit(&role.ConnectionLimit, options["connectionlimit"]); err != nil {
			return err
		}
	}
	if options.has("validUntil") {
		until, err := types.TimestampTZ.Def().ParseText(s.Bind.Context, []byte(word(options["validUntil"].Arg)))
		if err != nil {
			return err
		}
		role.ValidUntil = new(int64(until))
	}
	if !options.has("password") {
		return nil
	}
	return s.setPassword(role, options["password"].Arg)
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

// setPassword takes a password, a verifier that the client has made, or nil for none.
func (s *statement) setPassword(role *acl.Role, node *pg.Node) (err error) {
	given := word(node)
	switch _, isVerifier := verifier.Parse(given); {
	case node == nil:
		role.Verifier = ""
	case given == "" || verifier.Matches(given, ""):
		role.Verifier = ""
		s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
	case isVerifier:
		role.Verifier = given
	case md5Hash.MatchString(given):
		return pgerr.Unsupported("an MD5-encrypted password").WithHint("Give the password itself, or a SCRAM-SHA-256 verifier.")
	default:
		iterations, _ := strconv.Atoi(s.setting("scram_iterations"))
		role.Verifier, err = verifier.New(given, iterations)
	}
	return err
}

// setting returns the value of a built-in setting.
func (s *statement) setting(name string) string {
	value, _ := s.Functions.Session.Setting(name)
	return value
}

func (s *statement) createRole(n *pg.CreateRoleStmt) error {
	options, err := readRoleOptions(n.Options)
	if err != nil {
		return err
	}
	if options.has("sysid") {
		s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, "SYSID can no longer be specified"))
	}
	if user := s.Bind.User; !user.Superuser && !user.CreateRole {
		return denied("create role").WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	if name := s.beyond(func(a attribute) bool { return options[a.option].Arg.GetBoolean().GetBoolval() }); name != "" {
		return onlyForPeers(denied("create role"), "create", name)
	}
	if err := s.checkNewRoleName(n.Role); err != nil {
		return err
	}
	role := &acl.Role{OID: s.Tx.NewOID(), Name: n.Role, Inherit: true, Login: n.StmtType == pg.RoleStmtType_ROLESTMT_USER, ConnectionLimit: acl.NoLimit}
	if err := s.configureRole(role, options); err != nil {
		return err
	}
	s.register(role, false)
	return s.connectRole(role, options)
}

func (s *statement) alterableRole(spec *pg.RoleSpec) (*acl.Role, error) {
	name := cmp.Or(spec.Rolename, s.Bind.User.Name)
	if err := cmp.Or(checkRoleName(spec.Rolename, "Cannot alter reserved roles."), s.awaitTurn("role", name)); err != nil {
		return nil, err
	}
	return s.role(spec)
}

func (s *statement) alterRole(n *pg.AlterRoleStmt) error {
	options, err := readRoleOptions(n.Options)
	if err != nil {
		return err
	}
	old, err := s.alterableRole(n.Role)
	if err == nil {
		err = s.mayAlterRole(old, options)
	}
	if err != nil {
		return err
	}
	if options.has("rolemembers") { // ALTER GROUP, which has no other option
		return s.changeMembers(old, options.list("rolemembers"), memberChange{revokes: n.Action < 0})
	}
	role := *old
	if err := s.configureRole(&role, options); err != nil {
		return err
	}
	if role.OID == acl.Bootstrap && !role.Superuser {
		return pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").WithDetail("The bootstrap superuser must have the SUPERUSER attribute.")
	}
	s.register(&role, false)
	return nil
}

func (s *statement) mayAlterRole(role *acl.Role, options roleOptions) error {
	user, unmanaged := s.Bind.User, s.mustManage(role, "alter")
	beyond := s.beyond(func(a attribute) bool { return options.has(a.option) })
	switch {
	case unmanaged != nil && role.Superuser:
		return unmanaged
	case options.has("rolemembers") && !user.IsAdmin(role.OID):
		return denied("alter role").WithDetail(`Only roles with the ADMIN option on role "%s" may add or drop members.`, role.Name)
	case options.has("rolemembers"), len(options) == 0:
		return nil
	case beyond == "SUPERUSER", beyond != "" && unmanaged == nil:
		return denied("alter role").WithDetail("Only roles with the %s attribute may change the %[1]s attribute.", beyond)
	case len(options) > 1 || !options.has("password"):
		return unmanaged
	case unmanaged != nil && role.OID != user.OID:
		return denied("alter role").
			WithDetail("To change another role's password, the current user must have the CREATEROLE attribute and the ADMIN option on the role.")
	}
	return nil
}

func (s *statement) renameRole(n *pg.RenameStmt) error {
	old, err := s.registry().Find(n.Subname)
	switch {
	case err != nil:
		return err
	case old.OID == s.Functions.Session.SessionUser().OID:
		return pgerr.New(pgerr.FeatureNotSupported, "session user cannot be renamed")
	case old.OID == s.OuterRole:
		return pgerr.New(pgerr.FeatureNotSupported, "current user cannot be renamed")
	}
	if err := cmp.Or(checkRoleName(old.Name, ""), s.checkNewRoleName(n.Newname), s.mustManage(old, "rename")); err != nil {
		return err
	}
	if s.registry().Role(old.OID) != old {
		return errStale
	}
	role := *old
	role.Name = n.Newname
	s.register(&role, false)
	return nil
}

func (s *statement) commentOnRole(n *pg.CommentStmt) error {
	old, err := s.registry().Find(word(n.Object))
	refusal := pgerr.New(pgerr.InsufficientPrivilege, "permission denied")
	switch user := s.Bind.User; {
	case err != nil:
		return err
	case user.Superuser:
	case old.Superuser:
		return refusal.WithDetail("The current user must have the SUPERUSER attribute.")
	case !user.CreateRole:
		return refusal.WithDetail("The current user must have the CREATEROLE attribute.")
	case !user.IsAdmin(old.OID):
		return refusal.WithDetail(`The current user must have the ADMIN option on role "%s".`, old.Name)
	}
	role := *old
	role.Comment = n.Comment
	s.register(&role, false)
	return nil
}
