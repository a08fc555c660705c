package inspect

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var aclFunctions = []functions.Builtin{
	functions.Comparisons("aclitem", types.ACLItem)[0],
	functions.Strict2("acldefault", types.Char, types.OIDType, types.ACLItem.ArrayOf(), defaultACL),
	functions.Strict2("aclcontains", types.ACLItem.ArrayOf(), types.ACLItem, types.Bool, containsItem).Operator("@>"),
	functions.Rowwise("makeaclitem", functions.Args(types.OIDType, types.OIDType, types.Text, types.Bool), types.ACLItem, makeItem),
	stable("pg_get_acl", types.ACLItem.ArrayOf(), objectACL, types.OIDType, types.OIDType, types.Int4).Named("classid", "objid", "objsubid"),
	functions.SetOf("aclexplode", functions.Args(types.ACLItem.Array), types.Record, explodeACL).Stable().Named("acl").Returning(
		functions.Out("grantor", types.OIDType), functions.Out("grantee", types.OIDType),
		functions.Out("privilege_type", types.Text), functions.Out("is_grantable", types.Bool)),
	functions.SetOf("pgflat_standard_grants", functions.Args(types.ACLItem.Array, types.OIDType), types.Record, standardGrants).Stable().Returning(
		functions.Out("grantor", types.Name), functions.Out("grantee", types.Name),
		functions.Out("privilege_type", types.Text), functions.Out("is_grantable", types.Text)),
}

// absentClasses has an owner's privileges on the kinds of object for which nothing can be granted here.
var absentClasses = map[byte]acl.Privileges{
	'L': acl.Select | acl.Update, 'p': acl.Set | acl.AlterSystem, 't': acl.Create, 'F': acl.Usage, 'S': acl.Usage,
}

func defaultACL(letter byte, owner types.OID) (types.Array, error) {
	list := acl.List{{Grantee: owner, Grantor: owner, Privileges: absentClasses[letter]}}
	if class := acl.Class(letter); class.All() != 0 {
		list = class.Default(owner)
	} else if list[0].Privileges == 0 {
		return types.Array{}, pgerr.New(pgerr.InternalError, "unrecognized object type abbreviation: %c", letter)
	}
	return types.NewArray(types.ACLItem.Column(list...)), nil
}

func itemsOf(array types.Array) (acl.List, error) {
	switch {
	case array.Rank() > 1:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "ACL arrays must be one-dimensional")
	case array.HasNull():
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "ACL arrays must not contain null values")
	}
	return types.Elements[acl.Item](array), nil
}

func containsItem(array types.Array, part acl.Item) (bool, error) {
	list, err := itemsOf(array)
	return slices.ContainsFunc(list, func(item acl.Item) bool {
		return item.Grantee == part.Grantee && item.Grantor == part.Grantor && part.Privileges&^item.Privileges|part.Grantable&^item.Grantable == 0
	}), err
}

func makeItem(r functions.Row) (acl.Item, error) {
	item := acl.Item{Grantee: oidArg(r, 0), Grantor: oidArg(r, 1)}
	for name := range strings.SplitSeq(functions.Arg[string](r, 2), ",") {
		privilege := acl.PrivilegeNamed(strings.TrimSpace(name))
		if privilege == 0 {
			return item, unknownPrivilege(name)
		}
		item.Privileges |= privilege
	}
	if functions.Arg[bool](r, 3) {
		item.Grantable = item.Privileges
	}
	return item, nil
}

func objectACL(r functions.Row) (types.Array, error) {
	var list acl.List
	object, number := session(r).Catalog().ByOID(oidArg(r, 1)), functions.Arg[int32](r, 2)
	for _, column := range catalog.ColumnsOf(object) {
		if int32(column.Number) == number {
			list = column.ACL
		}
	}
	if db := r.Session.User().Registry.Database(oidArg(r, 1)); db != nil {
		list = db.ACL
	} else if object != nil && number == 0 {
		list = object.Identity().ACL
	}
	if list == nil || session(r).System().Describe(oidArg(r, 0), oidArg(r, 1), number) == "" {
		return types.Array{}, functions.ErrNull
	}
	return types.NewArray(types.ACLItem.Column(list...)), nil
}

// eachGrant calls visit for each privilege of each item in the first argument.
func eachGrant(r functions.Row, visit func(item acl.Item, privilege acl.Privileges)) error {
	list, err := itemsOf(functions.Arg[types.Array](r, 0))
	for _, item := range list {
		for rest := item.Privileges; rest != 0; rest &= rest - 1 {
			visit(item, rest&-rest)
		}
	}
	return err
}

func explodeACL(r functions.Row, out []*types.Column) error {
	return eachGrant(r, func(item acl.Item, privilege acl.Privileges) {
		types.Append(out[0], item.Grantor)
		types.Append(out[1], item.Grantee)
		types.Append(out[2], privilege.String())
		types.Append(out[3], item.Grantable&privilege != 0)
	})
}

// standardGrants is explodeACL in the words of information_schema, given the object's owner, for the
// grants that concern the user.
func standardGrants(r functions.Row, out []*types.Column) error {
	user := r.Session.User()
	return eachGrant(r, func(item acl.Item, privilege acl.Privileges) {
		if !user.Inherits(item.Grantor) && !user.Inherits(item.Grantee) {
			return
		}
		grantee, name, grantable := user.As(item.Grantee), "PUBLIC", "NO"
		if item.Grantee != acl.Public {
			name = grantee.Name
		}
		if item.Grantable&privilege != 0 || grantee.Inherits(oidArg(r, 1)) {
			grantable = "YES"
		}
		types.Append(out[0], user.As(item.Grantor).Name)
		types.Append(out[1], name)
		types.Append(out[2], privilege.String())
		types.Append(out[3], grantable)
	})
}
