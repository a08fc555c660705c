package system

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/number"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var typeFunctions = slices.Concat([]functions.Builtin{
	functions.Rowwise("pg_typeof", functions.Args(types.Any), types.RegType, typeOf).AcceptsNull().Stable(),
	functions.Declare(expr.Scalar, "pg_collation_for", functions.Args(types.Any), types.Text).AcceptsNull().Stable(), // the binder answers
	functions.Rowwise("format_type", functions.Args(types.OIDType, types.Int4), types.Text, formatType).AcceptsNull().Stable(),
	functions.Rowwise("regclass", functions.Args(types.Text), types.RegClass, relationByName).Stable().Cast(functions.Implicit),
	functions.Rowwise("", functions.Args(types.Varchar), types.RegClass, relationByName).Stable().Cast(functions.Implicit),
}, aliasFunctions(types.RegType), aliasFunctions(types.RegClass), aliasFunctions(types.RegProc), aliasFunctions(types.RegProcedure),
	aliasFunctions(types.RegOper), aliasFunctions(types.RegOperator), aliasFunctions(types.RegNamespace), aliasFunctions(types.RegRole),
	aliasFunctions(types.RegCollation))

// aliasFunctions returns the rows for a type of OIDs that are written as names.
func aliasFunctions(t types.Of[types.OID]) []functions.Builtin {
	return append(number.AliasCasts(t), functions.Rowwise("to_"+t.Name, functions.Args(types.Text), t, findOrNull(t)).Stable())
}

func relationByName(r functions.Row) (types.OID, error) {
	return r.Types.RelationByName(functions.Arg[string](r, 0))
}

func typeOf(r functions.Row) (types.OID, error) { return r.Args[0].OID, nil }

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
		return r.Types.TypeName(t, types.NoTypmod), nil
	case functions.Arg[int32](r, 1) < 0:
		return cmp.Or(t.UnlimitedName(), r.Types.TypeName(t, types.NoTypmod)), nil
	default:
		return r.Types.TypeName(t, functions.Arg[int32](r, 1)), nil
	}
}

func findOrNull(t types.Of[types.OID]) func(functions.Row) (types.OID, error) {
	return func(r functions.Row) (types.OID, error) {
		oid, err := t.Def().ParseText(r.Context, []byte(functions.Arg[string](r, 0)))
		if err == nil {
			return oid, nil
		}
		switch pgerr.From(err).Code {
		case pgerr.UndefinedObject, pgerr.UndefinedTable, pgerr.InvalidSchemaName, pgerr.InvalidName, pgerr.UndefinedFunction, pgerr.AmbiguousFunction:
			return 0, functions.ErrNull
		}
		return 0, err
	}
}
