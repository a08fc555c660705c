package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// securable is a kind of object on which there are privileges.
type securable struct {
	class      string
	privileges string
	find       finder
	// exists is nil where an unknown OID is not an exception.
	exists func(functions.Row, types.OID) bool
}

// finder returns the object with a name.
type finder func(r functions.Row, name string) (types.OID, error)

const columnPrivileges = "SELECT INSERT UPDATE REFERENCES"

var (
	columns = securable{"pg_class", columnPrivileges, findAs(types.RegClass), isRelation}

	privilegeFunctions = slices.Concat(
		securable{"pg_class", columnPrivileges + " DELETE TRUNCATE TRIGGER MAINTAIN", findAs(types.RegClass), isRelation}.inquiries("has_table_privilege"),
		securable{"pg_class", "USAGE SELECT UPDATE", findAs(types.RegClass), isRelation}.inquiries("has_sequence_privilege"),
		securable{"pg_namespace", "CREATE USAGE", findSchema, nil}.inquiries("has_schema_privilege"),
		securable{"pg_database", "CREATE CONNECT TEMPORARY TEMP", findDatabase, nil}.inquiries("has_database_privilege"),
		securable{"pg_proc", "EXECUTE", findAs(types.RegProcedure), nil}.inquiries("has_function_privilege"),
		securable{"pg_type", "USAGE", findAs(types.RegType), nil}.inquiries("has_type_privilege"),
		securable{"pg_language", "USAGE", findAmong("language", "internal", "c", "sql", "plpgsql"), nil}.inquiries("has_language_privilege"),
		securable{"pg_tablespace", "CREATE", findAmong("tablespace", "pg_default", "pg_global"), nil}.inquiries("has_tablespace_privilege"),
		securable{"pg_foreign_server", "USAGE", findAmong("server"), nil}.inquiries("has_server_privilege"),
		securable{"pg_foreign_data_wrapper", "USAGE", findAmong("foreign-data wrapper"), nil}.inquiries("has_foreign_data_wrapper_privilege"),
		securable{"pg_authid", "MEMBER USAGE SET", findRole, nil}.inquiries("pg_has_role"),
		columns.inquiries("has_any_column_privilege"),
		columns.inquiries("has_column_privilege", types.Text), columns.inquiries("has_column_privilege", types.Int2),
		[]functions.Builtin{
			stable("pg_get_userbyid", types.Name, userByID, types.OIDType),
			stable("acldefault", types.ACLItem.ArrayOf(), defaultACL, types.Char, types.OIDType),
			functions.SetOf("aclexplode", functions.Args(types.ACLItem.Array), types.Record, explodeACL).Stable().Returning(
				functions.Out("grantor", types.OIDType), functions.Out("grantee", types.OIDType),
				functions.Out("privilege_type", types.Text), functions.Out("is_grantable", types.Bool)),
		},
	)
)

// inquiries returns the overloads of name([role,] object, [column,] privileges), by names and by OIDs.
func (s securable) inquiries(name string, column ...types.Ref) (rows []functions.Builtin) {
	objectName := types.Ref(types.Text)
	if s.class == "pg_authid" {
		objectName = types.Name
	}
	for _, role := range [][]types.Ref{nil, {types.Name}, {types.OIDType}} {
		for _, object := range []types.Ref{objectName, types.OIDType} {
			inquire := func(r functions.Row) (bool, error) { return s.inquire(r, len(role), column != nil) }
			rows = append(rows, stable(name, types.Bool, inquire, slices.Concat(role, []types.Ref{object}, column, []types.Ref{types.Text})...))
		}
	}
	return rows
}

// inquire is given the position of the object among the arguments.
func (s securable) inquire(r functions.Row, at int, hasColumn bool) (holds bool, err error) {
	system := session(r).System()
	role := r.Session.User().OID
	if at > 0 {
		if role, err = objectArg(r, 0, findGrantee); err != nil {
			return false, err
		}
	}
	object, err := objectArg(r, at, s.find)
	if err != nil {
		return false, err
	}
	for written := range strings.SplitSeq(functions.Arg[string](r, len(r.Args)-1), ",") {
		written = strings.TrimSpace(written)
		privilege, _, _ := strings.Cut(strings.ToUpper(written), " WITH ")
		option := strings.ToUpper(written)[len(privilege):]
		knownOption := option == "" || option == " WITH GRANT OPTION" || option == " WITH ADMIN OPTION" && s.class == "pg_authid"
		if !knownOption || !slices.Contains(strings.Fields(s.privileges), privilege) {
			return false, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, written)
		}
		holds = holds || system.Holds(role, s.class, object, privilege+option)
	}
	switch {
	case s.exists != nil && !s.exists(r, object):
		return false, functions.ErrNull
	case hasColumn:
		return holds, checkColumn(r, relation(r, object), at+1)
	}
	return holds, nil
}

func checkColumn(r functions.Row, owner catalog.Object, at int) error {
	all := catalog.ColumnsOf(owner)
	if r.Args[at].Is(types.Int2) {
		_, err := orNull(slices.ContainsFunc(all, func(c catalog.Column) bool { return c.Number == functions.Arg[int16](r, at) }))
		return err
	}
	if name := functions.Arg[string](r, at); catalog.ColumnNamed(all, name) < 0 {
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, owner.Identity().Name.Name)
	}
	return nil
}

// objectArg returns an argument that is an OID or a name.
func objectArg(r functions.Row, n int, find finder) (types.OID, error) {
	if r.Args[n].Is(types.OIDType) {
		return oidArg(r, n), nil
	}
	return find(r, functions.Arg[string](r, n))
}

func isRelation(r functions.Row, oid types.OID) bool { return relation(r, oid) != nil }

func findAs(alias types.Of[types.OID]) finder {
	return func(r functions.Row, name string) (types.OID, error) {
		return alias.Def().ParseText(r.Context, []byte(name))
	}
}

func findSchema(r functions.Row, name string) (types.OID, error) {
	return findAs(types.RegNamespace)(r, ident.Quote(name))
}

func findRole(r functions.Row, name string) (types.OID, error) {
	return findAs(types.RegRole)(r, ident.Quote(name))
}

func findGrantee(r functions.Row, name string) (types.OID, error) {
	if name == "public" {
		return 0, nil
	}
	return findRole(r, name)
}

func findDatabase(r functions.Row, name string) (types.OID, error) {
	if oid := session(r).DatabaseOID(name); oid != 0 {
		return oid, nil
	}
	return 0, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// findAmong is for the kinds of object of which there is a fixed set, all with the same privileges.
func findAmong(kind string, names ...string) finder {
	return func(_ functions.Row, name string) (types.OID, error) {
		if !slices.Contains(names, name) {
			return 0, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, kind, name)
		}
		return 0, nil
	}
}

func userByID(r functions.Row) (string, error) {
	if name := session(r).System().RoleName(oidArg(r, 0)); name != "" {
		return name, nil
	}
	return fmt.Sprintf("unknown (OID=%d)", oidArg(r, 0)), nil
}

// defaultPrivileges has those of everybody and of the owner, by the letter for a kind of object.
var defaultPrivileges = map[byte][2]string{
	'c': {}, 'r': {"", "arwdDxtm"}, 's': {"", "rwU"}, 'd': {"Tc", "CTc"}, 'f': {"X", "X"}, 'l': {"U", "U"}, 'L': {"", "rw"},
	'n': {"", "UC"}, 'p': {"", "sA"}, 't': {"", "C"}, 'F': {"", "U"}, 'S': {"", "U"}, 'T': {"U", "U"},
}

func defaultACL(r functions.Row) (types.Array, error) {
	privileges, ok := defaultPrivileges[functions.Arg[byte](r, 0)]
	if !ok {
		return types.Array{}, pgerr.New(pgerr.InternalError, "unrecognized object type abbreviation: %c", functions.Arg[byte](r, 0))
	}
	owner, items := string(types.RegRole.Def().AppendText(r.Context, nil, oidArg(r, 1))), types.ACLItem.NewColumn(2)
	for i, grantee := range []string{"", owner} {
		if privileges[i] != "" {
			types.Append(items, grantee+"="+privileges[i]+"/"+owner)
		}
	}
	return types.NewArray(items), nil
}

var privilegeNames = map[byte]string{
	'a': "INSERT", 'r': "SELECT", 'w': "UPDATE", 'd': "DELETE", 'D': "TRUNCATE", 'x': "REFERENCES", 't': "TRIGGER", 'X': "EXECUTE",
	'U': "USAGE", 'C': "CREATE", 'T': "TEMPORARY", 'c': "CONNECT", 's': "SET", 'A': "ALTER SYSTEM", 'm': "MAINTAIN",
}

func explodeACL(r functions.Row, out []*types.Column) error {
	acl := functions.Arg[types.Array](r, 0)
	if acl.HasNull() {
		return pgerr.New(pgerr.NullValueNotAllowed, "ACL arrays must not contain null values")
	}
	role := func(name string) types.OID {
		oid, _ := findAs(types.RegRole)(r, name) // 0 for PUBLIC
		return oid
	}
	for _, item := range types.Values[string](acl.Elements) {
		parts := types.ACLItemSyntax.FindStringSubmatch(item)
		grantee, letters, grantor := role(parts[1]), parts[2], role(parts[3])
		for i := range len(letters) {
			if letters[i] != '*' {
				types.Append(out[0], grantor)
				types.Append(out[1], grantee)
				types.Append(out[2], privilegeNames[letters[i]])
				types.Append(out[3], strings.HasPrefix(letters[i+1:], "*"))
			}
		}
	}
	return nil
}
