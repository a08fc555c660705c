package inspect

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// securable is a kind of object on which there are privileges.
type securable struct {
	privileges acl.Privileges
	find       finder
	// held returns a user's privileges on an object, whose column is the next argument if it has one.
	// It fails with functions.ErrNull if there is no such object.
	held func(r functions.Row, user *acl.User, object types.OID) (grants, error)
}

// grants is some privileges, and those of them that may be passed on.
type grants struct{ privileges, grantable acl.Privileges }

func (g grants) with(privileges, grantable acl.Privileges) grants {
	return grants{g.privileges | privileges, g.grantable | grantable}
}

// finder returns the object with a name.
type finder func(r functions.Row, name string) (types.OID, error)

var (
	columns = securable{acl.ColumnClass.All(), findRelation, onColumn}

	privilegeFunctions = slices.Concat(
		securable{acl.TableClass.All(), findRelation, onRelation}.inquiries("has_table_privilege"),
		securable{acl.SequenceClass.All(), findRelation, onSequence}.inquiries("has_sequence_privilege"),
		securable{acl.ColumnClass.All(), findRelation, onAnyColumn}.inquiries("has_any_column_privilege"),
		columns.inquiries("has_column_privilege", types.Text), columns.inquiries("has_column_privilege", types.Int2),
		securable{acl.SchemaClass.All(), findSchema, guarded(schemaGuard)}.inquiries("has_schema_privilege"),
		securable{acl.DatabaseClass.All(), findDatabase, guarded(databaseGuard)}.inquiries("has_database_privilege"),
		securable{acl.Execute, findAs(types.RegProcedure), guarded(functionGuard)}.inquiries("has_function_privilege"),
		securable{acl.Usage, findAs(types.RegType), guarded(typeGuard)}.inquiries("has_type_privilege"),
		fixed("language", acl.Usage, acl.Usage, "internal", "c", "sql", "plpgsql").inquiries("has_language_privilege"),
		fixed("tablespace", acl.Create, 0, "pg_default", "pg_global").inquiries("has_tablespace_privilege"),
		fixed("server", acl.Usage, 0).inquiries("has_server_privilege"),
		fixed("foreign-data wrapper", acl.Usage, 0).inquiries("has_foreign_data_wrapper_privilege"),
		overloads("has_parameter_privilege", parameters.inquire, []types.Ref{types.Text}),
		overloads("has_largeobject_privilege", largeObjects.inquire, []types.Ref{types.OIDType}),
		overloads("pg_has_role", hasRole, []types.Ref{types.Name, types.OIDType}),
		[]functions.Builtin{
			stable("pg_get_userbyid", types.Name, userByID, types.OIDType),
			functions.Vectorized("pgflat_owns", functions.Args(types.OIDType), types.Bool, owns).Stable(),
			stable("pgflat_standard_sees", types.Bool, standardSees, types.OIDType, types.Bool),
			stable("row_security_active", types.Bool, rowSecurityActive, types.OIDType),
			stable("row_security_active", types.Bool, rowSecurityActive, types.Text),
		},
	)

	// Nothing can be granted on parameters, and there are no large objects.
	parameters = securable{acl.Set | acl.AlterSystem, func(functions.Row, string) (types.OID, error) { return 0, nil },
		guarded(func(functions.Row, types.OID) (acl.Guard, bool) { return acl.Guard{Owner: acl.Bootstrap}, true })}
	largeObjects = securable{acl.Select | acl.Update, nil,
		func(functions.Row, *acl.User, types.OID) (grants, error) { return grants{}, functions.ErrNull }}
)

// overloads returns the rows for name([role,] object, [column,] privileges), with roles by name and by
// OID. inquire is given the position of the object.
func overloads(name string, inquire func(functions.Row, *acl.User, int) (bool, error), objects []types.Ref, column ...types.Ref) (rows []functions.Builtin) {
	for _, role := range [][]types.Ref{nil, {types.Name}, {types.OIDType}} {
		call := func(r functions.Row) (bool, error) {
			if role == nil {
				return inquire(r, r.Session.User(), 0)
			}
			oid, err := objectArg(r, 0, findGrantee)
			if err != nil {
				return false, err
			}
			return inquire(r, r.Session.User().As(oid), 1)
		}
		for _, object := range objects {
			rows = append(rows, stable(name, types.Bool, call, slices.Concat(role, []types.Ref{object}, column, []types.Ref{types.Text})...))
		}
	}
	return rows
}

func (s securable) inquiries(name string, column ...types.Ref) []functions.Builtin {
	return overloads(name, s.inquire, []types.Ref{types.Text, types.OIDType}, column...)
}

func (s securable) inquire(r functions.Row, user *acl.User, at int) (bool, error) {
	object, err := objectArg(r, at, s.find)
	if err != nil {
		return false, err
	}
	var wanted grants
	for written := range strings.SplitSeq(functions.Arg[string](r, len(r.Args)-1), ",") {
		name, withOption := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(written)), " WITH GRANT OPTION")
		switch privilege := acl.PrivilegeNamed(name) & s.privileges; {
		case privilege == 0:
			return false, unknownPrivilege(written)
		case withOption:
			wanted.grantable |= privilege
		default:
			wanted.privileges |= privilege
		}
	}
	held, err := s.held(r, user, object)
	return user.Superuser || held.privileges&wanted.privileges|held.grantable&wanted.grantable != 0, err
}

func unknownPrivilege(written string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, strings.TrimSpace(written))
}

func hasRole(r functions.Row, user *acl.User, at int) (has bool, err error) {
	role, err := objectArg(r, at, findRole)
	if err != nil {
		return false, err
	}
	for written := range strings.SplitSeq(functions.Arg[string](r, at+1), ",") {
		way, option, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(written)), " WITH ")
		test := membershipTests[way]
		if test == nil || option != "" && option != "ADMIN OPTION" && option != "GRANT OPTION" {
			return false, unknownPrivilege(written)
		}
		if option != "" {
			test = (*acl.User).IsAdmin
		}
		has = has || user.Superuser || role != acl.Public && test(user, role)
	}
	return has, nil
}

var membershipTests = map[string]func(*acl.User, types.OID) bool{
	"USAGE": (*acl.User).Inherits, "MEMBER": (*acl.User).IsMember, "SET": (*acl.User).CanSet,
}

// objectArg returns an argument that is an OID or a name.
func objectArg(r functions.Row, n int, find finder) (types.OID, error) {
	if r.Args[n].Is(types.OIDType) {
		return oidArg(r, n), nil
	}
	return find(r, functions.Arg[string](r, n))
}

func findAs(alias types.Of[types.OID]) finder {
	return func(r functions.Row, name string) (types.OID, error) {
		return alias.Def().ParseText(r.Context, []byte(name))
	}
}

func findRelation(r functions.Row, name string) (types.OID, error) {
	if name != "" && strings.Trim(name, "-0123456789") == "" { // which is no OID here
		name = ident.Quote(name)
	}
	return findAs(types.RegClass)(r, name)
}

func findSchema(r functions.Row, name string) (types.OID, error) {
	return findAs(types.RegNamespace)(r, ident.Quote(name))
}

func findRole(r functions.Row, name string) (types.OID, error) {
	role, err := r.Session.User().Registry.Find(name)
	if err != nil {
		return 0, err
	}
	return role.OID, nil
}

func findGrantee(r functions.Row, name string) (types.OID, error) {
	if name == "public" {
		return acl.Public, nil
	}
	return findRole(r, name)
}

func findDatabase(r functions.Row, name string) (types.OID, error) {
	if oid := session(r).DatabaseOID(name); oid != 0 {
		return oid, nil
	}
	return 0, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

func userByID(r functions.Row) (string, error) {
	return r.Session.User().Registry.Name(oidArg(r, 0)), nil
}

func rowSecurityActive(r functions.Row) (bool, error) {
	oid, err := objectArg(r, 0, findRelation)
	table, isTable := relation(r, oid).(*catalog.Table)
	return isTable && table.Restricts(r.Session.User()), err
}

// owns is pg_has_role for USAGE, at the speed that information_schema needs for each of its rows.
func owns(site *functions.Site) functions.Kernel {
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		user, owners, results := site.Session.User(), types.Values[types.OID](args[0]), types.Values[bool](out)
		for i := range rows.All() {
			results[i] = user.Inherits(owners[i])
		}
		return nil
	}
}

// standardSees reports whether information_schema tells the user of a relation. The second argument
// says whether the privilege to read it is enough.
func standardSees(r functions.Row) (bool, error) {
	user, object := r.Session.User(), relation(r, oidArg(r, 0))
	if object == nil || user.Inherits(object.Identity().Owner) {
		return object != nil, nil
	}
	held, err := onAnyColumn(r, user, oidArg(r, 0))
	if !functions.Arg[bool](r, 1) {
		held.privileges &^= acl.Select
	}
	return held.privileges&^acl.Maintain != 0, err
}
