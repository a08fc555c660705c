// Package roles changes what all databases share: roles, their members and settings, and the records of
// the databases themselves.
//
// Invariants:
//   - A password is stored only as a SCRAM verifier.
//   - No role is a member of itself, directly or through others.
//   - The bootstrap role stays a superuser.
package roles

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/internal/verifier"
	"github.com/pgflat/pgflat/sql/parse"
)

// onlyForPeers refuses to do something to a role that has an attribute which the user lacks.
func onlyForPeers(e *pgerr.Error, verb, attribute string) error {
	return e.WithDetail("Only roles with the %s attribute may %s roles with the %[1]s attribute.", attribute, verb)
}

// mustManage fails unless the user may alter, rename or drop a role.
func mustManage(ed *edit.Editor, role *acl.Role, verb string) error {
	switch user := ed.Bind.User; {
	case user.Superuser:
	case role.Superuser:
		return onlyForPeers(edit.Denied(verb+" role"), verb, "SUPERUSER")
	case !user.CreateRole || !user.IsAdmin(role.OID):
		return edit.Denied(verb+" role").WithDetail(`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

func checkRoleName(name, detail string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).WithDetail("%s", cmp.Or(detail, `Role names starting with "pg_" are reserved.`))
	}
	return nil
}

func checkNewRoleName(ed *edit.Editor, name string) error {
	if err := cmp.Or(checkRoleName(name, ""), ed.AwaitTurn("role", name)); err != nil || ed.Registry().RoleNamed(name) == nil {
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

// Options is the options of CREATE or ALTER ROLE, by the grammar's names.
type Options map[string]option.Option

func (o Options) Has(name string) bool { return o[name].Name != "" }

func (o Options) List(name string) []*pg.Node { return o[name].Arg.GetList().GetItems() }

func ReadOptions(nodes []*pg.Node) (Options, error) {
	list, err := option.List(nodes)
	options := Options{}
	for _, o := range list {
		options[o.Name] = o
	}
	return options, err
}

// beyond returns the first guarded attribute that the user lacks and for which matters holds, or "".
func beyond(ed *edit.Editor, matters func(attribute) bool) string {
	for _, a := range attributes {
		if user := ed.Bind.User; a.guarded && !user.Superuser && !*a.of(&user.Role) && matters(a) {
			return a.name
		}
	}
	return ""
}

func configureRole(ed *edit.Editor, role *acl.Role, options Options) error {
	for _, a := range attributes {
		if options.Has(a.option) {
			*a.of(role) = options[a.option].Arg.GetBoolean().Boolval
		}
	}
	if options.Has("connectionlimit") {
		if err := setConnectionLimit(&role.ConnectionLimit, options["connectionlimit"]); err != nil {
			return err
		}
	}
	if options.Has("validUntil") {
		until, err := types.TimestampTZ.Def().ParseText(ed.Bind.Context, []byte(parse.Word(options["validUntil"].Arg)))
		if err != nil {
			return err
		}
		role.ValidUntil = new(int64(until))
	}
	if !options.Has("password") {
		return nil
	}
	return setPassword(ed, role, options["password"].Arg)
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

// setPassword takes a password, a verifier that the client has made, or nil for none.
func setPassword(ed *edit.Editor, role *acl.Role, node *pg.Node) (err error) {
	given := parse.Word(node)
	switch _, isVerifier := verifier.Parse(given); {
	case node == nil:
		role.Verifier = ""
	case given == "" || verifier.Matches(given, ""):
		role.Verifier = ""
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
	case isVerifier:
		role.Verifier = given
	case md5Hash.MatchString(given):
		return pgerr.Unsupported("an MD5-encrypted password").WithHint("Give the password itself, or a SCRAM-SHA-256 verifier.")
	default:
		iterations, _ := strconv.Atoi(setting(ed, "scram_iterations"))
		role.Verifier, err = verifier.New(given, iterations)
	}
	return err
}

// setting returns the value of a built-in setting.
func setting(ed *edit.Editor, name string) string {
	value, _ := ed.Functions.Session.Setting(name)
	return value
}

// Create runs CREATE ROLE.
func Create(ed *edit.Editor, n *pg.CreateRoleStmt) error {
	options, err := ReadOptions(n.Options)
	if err != nil {
		return err
	}
	if options.Has("sysid") {
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, "SYSID can no longer be specified"))
	}
	if user := ed.Bind.User; !user.Superuser && !user.CreateRole {
		return edit.Denied("create role").WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	if name := beyond(ed, func(a attribute) bool { return options[a.option].Arg.GetBoolean().GetBoolval() }); name != "" {
		return onlyForPeers(edit.Denied("create role"), "create", name)
	}
	if err := checkNewRoleName(ed, n.Role); err != nil {
		return err
	}
	role := &acl.Role{OID: ed.Tx.NewOID(), Name: n.Role, Inherit: true, Login: n.StmtType == pg.RoleStmtType_ROLESTMT_USER, ConnectionLimit: acl.NoLimit}
	if err := configureRole(ed, role, options); err != nil {
		return err
	}
	ed.Register(role, false)
	return connectRole(ed, role, options)
}

func alterableRole(ed *edit.Editor, spec *pg.RoleSpec) (*acl.Role, error) {
	name := cmp.Or(spec.Rolename, ed.Bind.User.Name)
	if err := cmp.Or(checkRoleName(spec.Rolename, "Cannot alter reserved roles."), ed.AwaitTurn("role", name)); err != nil {
		return nil, err
	}
	return ed.Role(spec)
}

// Alter runs ALTER ROLE with options.
func Alter(ed *edit.Editor, n *pg.AlterRoleStmt) error {
	options, err := ReadOptions(n.Options)
	if err != nil {
		return err
	}
	old, err := alterableRole(ed, n.Role)
	if err == nil {
		err = mayAlterRole(ed, old, options)
	}
	if err != nil {
		return err
	}
	if options.Has("rolemembers") { // ALTER GROUP, which has no other option
		return changeMembers(ed, old, options.List("rolemembers"), memberChange{revokes: n.Action < 0})
	}
	role := *old
	if err := configureRole(ed, &role, options); err != nil {
		return err
	}
	if role.OID == acl.Bootstrap && !role.Superuser {
		return pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").WithDetail("The bootstrap superuser must have the SUPERUSER attribute.")
	}
	ed.Register(&role, false)
	return nil
}

func mayAlterRole(ed *edit.Editor, role *acl.Role, options Options) error {
	user, unmanaged := ed.Bind.User, mustManage(ed, role, "alter")
	lacked := beyond(ed, func(a attribute) bool { return options.Has(a.option) })
	switch {
	case unmanaged != nil && role.Superuser:
		return unmanaged
	case options.Has("rolemembers") && !user.IsAdmin(role.OID):
		return edit.Denied("alter role").WithDetail(`Only roles with the ADMIN option on role "%s" may add or drop members.`, role.Name)
	case options.Has("rolemembers"), len(options) == 0:
		return nil
	case lacked == "SUPERUSER", lacked != "" && unmanaged == nil:
		return edit.Denied("alter role").WithDetail("Only roles with the %s attribute may change the %[1]s attribute.", lacked)
	case len(options) > 1 || !options.Has("password"):
		return unmanaged
	case unmanaged != nil && role.OID != user.OID:
		return edit.Denied("alter role").
			WithDetail("To change another role's password, the current user must have the CREATEROLE attribute and the ADMIN option on the role.")
	}
	return nil
}

// Rename runs ALTER ROLE ... RENAME.
func Rename(ed *edit.Editor, n *pg.RenameStmt) error {
	old, err := ed.Registry().Find(n.Subname)
	switch {
	case err != nil:
		return err
	case old.OID == ed.Functions.Session.SessionUser().OID:
		return pgerr.New(pgerr.FeatureNotSupported, "session user cannot be renamed")
	case old.OID == ed.OuterRole:
		return pgerr.New(pgerr.FeatureNotSupported, "current user cannot be renamed")
	}
	if err := cmp.Or(checkRoleName(old.Name, ""), checkNewRoleName(ed, n.Newname), mustManage(ed, old, "rename")); err != nil {
		return err
	}
	if ed.Registry().Role(old.OID) != old {
		return edit.ErrStale
	}
	role := *old
	role.Name = n.Newname
	ed.Register(&role, false)
	return nil
}

// Comment runs COMMENT ON ROLE.
func Comment(ed *edit.Editor, n *pg.CommentStmt) error {
	old, err := ed.Registry().Find(parse.Word(n.Object))
	refusal := pgerr.New(pgerr.InsufficientPrivilege, "permission denied")
	switch user := ed.Bind.User; {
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
	ed.Register(&role, false)
	return nil
}
