package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// standardFunctions describe types in the terms of information_schema.
var standardFunctions = []functions.Builtin{
	stable("pgflat_standard_type", types.Text, standardType, types.OIDType),
	trait("_pg_char_max_length", types.Int4, maxLength),
	trait("_pg_char_octet_length", types.Int4, octetLength),
	trait("_pg_numeric_precision", types.Int4, precision),
	trait("_pg_numeric_precision_radix", types.Int4, radix),
	trait("_pg_numeric_scale", types.Int4, scale),
	trait("_pg_datetime_precision", types.Int4, timePrecision),
	trait("_pg_interval_type", types.Text, intervalFields),
	functions.SetOf("_pg_expandarray", functions.Args(types.AnyArray), types.Record, expandArray).
		Returning(functions.Out("x", types.AnyElement), functions.Out("n", types.Int4)).In(catalog.InformationSchema),
	beneathDomain("_pg_truetypid", types.OIDType, "atttypid", "typbasetype"),
	beneathDomain("_pg_truetypmod", types.Int4, "atttypmod", "typtypmod"),
}

func standardType(r functions.Row) (string, error) {
	switch t := r.Types.TypeByOID(oidArg(r, 0)); {
	case t == nil:
		return "", functions.ErrNull
	case t.Elem != nil:
		return "ARRAY", nil
	case t.OID >= types.FirstUserOID || t.Base != nil:
		return "USER-DEFINED", nil
	default:
		return t.SQLName, nil
	}
}

// beneathDomain returns a function of a row of pg_attribute and its row of pg_type, which gives a
// field of the second for a domain, and otherwise one of the first.
func beneathDomain[R any](name string, result types.Of[R], ofColumn, ofDomain string) functions.Builtin {
	return stable(name, result, func(r functions.Row) (R, error) {
		column, t := functions.Arg[types.Row](r, 0), functions.Arg[types.Row](r, 1)
		if kind, _ := field(t, "typtype", types.Char); kind == 'd' {
			return field(t, ofDomain, result)
		}
		return field(column, ofColumn, result)
	}, types.Record, types.Record).In(catalog.InformationSchema)
}

func field[T any](row types.Row, name string, t types.Of[T]) (none T, err error) {
	i := slices.IndexFunc(row.Type.Fields, func(f types.Field) bool { return f.Name == name && f.Type.Is(t) })
	if i < 0 || row.Columns[i].IsNull(row.Index) {
		return none, functions.ErrNull
	}
	return types.Values[T](row.Columns[i])[row.Index], nil
}

// trait returns a function of a type and its modifier, which is NULL where f reports false.
func trait[R any](name string, result types.Of[R], f func(oid types.OID, typmod types.Typmod) (R, bool)) functions.Builtin {
	return functions.Strict2(name, types.OIDType, types.Int4, result, func(oid types.OID, typmod types.Typmod) (R, error) {
		v, applies := f(oid, typmod)
		_, err := orNull(applies)
		return v, err
	}).In(catalog.InformationSchema)
}

// header is what PostgreSQL adds to the modifiers of strings and numerics.
const header = 4

func isOneOf(oid types.OID, names string) bool {
	t := types.ByOID(oid)
	return t != nil && strings.Contains(" "+names+" ", " "+t.Name+" ")
}

func maxLength(oid types.OID, typmod types.Typmod) (int32, bool) {
	if isOneOf(oid, "bit varbit") {
		return typmod, typmod >= 0
	}
	return typmod - header, typmod >= 0 && isOneOf(oid, "bpchar varchar")
}

func octetLength(oid types.OID, typmod types.Typmod) (int32, bool) {
	const maxCharBytes = 4
	if typmod < 0 {
		return types.MaxValueBytes + 1, isOneOf(oid, "text bpchar varchar")
	}
	return (typmod - header) * maxCharBytes, isOneOf(oid, "bpchar varchar")
}

var binaryDigits = map[types.OID]int32{types.Int2.OID: 16, types.Int4.OID: 32, types.Int8.OID: 64, types.Float4.OID: 24, types.Float8.OID: 53}

func precision(oid types.OID, typmod types.Typmod) (int32, bool) {
	if oid == types.Numeric.OID {
		return (typmod - header) >> 16, typmod >= 0
	}
	return binaryDigits[oid], binaryDigits[oid] != 0
}

func radix(oid types.OID, _ types.Typmod) (int32, bool) {
	if oid == types.Numeric.OID {
		return 10, true
	}
	return 2, binaryDigits[oid] != 0
}

func scale(oid types.OID, typmod types.Typmod) (int32, bool) {
	if oid == types.Numeric.OID {
		return (typmod - header) & 0xffff, typmod >= 0
	}
	return 0, isOneOf(oid, "int2 int4 int8")
}

func timePrecision(oid types.OID, typmod types.Typmod) (int32, bool) {
	const microseconds = 6
	if oid == types.Date.OID {
		return 0, true
	}
	return min(typmod&0xffff, microseconds), isOneOf(oid, "time timetz timestamp timestamptz interval")
}

func intervalFields(oid types.OID, typmod types.Typmod) (string, bool) {
	if oid != types.Interval.OID {
		return "", false
	}
	_, fields, _ := strings.Cut(types.Interval.Format(cmp.Or(typmod, types.NoTypmod)), " ")
	return strings.ToUpper(fields), fields != ""
}

func expandArray(r functions.Row, out []*types.Column) error {
	elements := functions.Arg[types.Array](r, 0).Elements()
	out[0].AppendRange(elements, 0, elements.Len())
	for i := range elements.Len() {
		types.Append(out[1], int32(i+1))
	}
	return nil
}
