package system

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var typeFunctions = []functions.Builtin{
	functions.Rowwise("pg_typeof", functions.Args(types.Any), types.RegType, typeOf).AcceptsNull().Stable(),
	functions.Rowwise("format_type", functions.Args(types.OIDType, types.Int4), types.Text, formatType).AcceptsNull().Stable(),
	functions.Rowwise("to_regtype", functions.Args(types.Text), types.RegType, toRegType).Stable(),

	functions.Relabel(types.RegType, types.OIDType, functions.Implicit),
	functions.Relabel(types.OIDType, types.RegType, functions.Implicit),
	functions.Pure1("", types.Int4, types.RegType, func(v int32) types.OID { return types.OID(v) }).Cast(functions.Implicit),
	functions.Pure1("", types.RegType, types.Int4, func(v types.OID) int32 { return int32(v) }).Cast(functions.Assignment),
	functions.Pure1("", types.RegType, types.Int8, func(v types.OID) int64 { return int64(v) }).Cast(functions.Assignment),
}

func typeOf(r functions.Row) (types.OID, error) { return r.Args[0].OID, nil }

// unlimitedNames has the types whose usual name would, without a modifier, mean a length of one.
var unlimitedNames = map[string]string{"character": "bpchar", "character[]": "bpchar[]", "bit": `"bit"`, "bit[]": `"bit"[]`}

func formatType(r functions.Row) (string, error) {
	if r.IsNull(0) {
		return "", functions.ErrNull
	}
	oid := functions.Arg[types.OID](r, 0)
	switch t := r.Types.TypeByOID(oid); {
	case oid == 0:
		return "-", nil
	case t == nil:
		return "???", nil
	case r.IsNull(1):
		return t.SQLName, nil
	case functions.Arg[int32](r, 1) < 0:
		return cmp.Or(unlimitedNames[t.SQLName], t.SQLName), nil
	default:
		return t.Format(functions.Arg[int32](r, 1)), nil
	}
}

func toRegType(r functions.Row) (types.OID, error) {
	oid, err := types.RegType.Def().ParseText(r.Context, []byte(functions.Arg[string](r, 0)))
	if err == nil {
		return oid, nil
	}
	if code := pgerr.From(err).Code; code == pgerr.UndefinedObject || code == pgerr.InvalidSchemaName {
		return 0, functions.ErrNull
	}
	return 0, err
}
