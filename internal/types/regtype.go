package types

import (
	"bytes"
	"strconv"
)

// Resolver finds types, those that users have defined included.
type Resolver interface {
	// TypeByOID returns nil if there is no such type.
	TypeByOID(oid OID) *Type
	// TypeByName takes a name as it is written in SQL.
	TypeByName(text string) (*Type, error)
}

// RegType is the OID of a type, written as the type's name.
var RegType = Define(storedAsInteger(Def[OID]{
	OID: 2206, ArrayOID: 2211, Name: "regtype", Category: NumericCategory,
	ParseText: parseRegType, AppendText: appendRegType,
}))

func parseRegType(ctx *Context, text []byte) (OID, error) {
	if string(text) == "-" {
		return 0, nil
	}
	if len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 || ctx.Types == nil {
		return parseOID(ctx, text)
	}
	t, err := ctx.Types.TypeByName(string(text))
	if err != nil {
		return 0, err
	}
	return t.OID, nil
}

func appendRegType(ctx *Context, dst []byte, oid OID) []byte {
	if oid == 0 {
		return append(dst, '-')
	}
	if ctx.Types != nil {
		if t := ctx.Types.TypeByOID(oid); t != nil {
			return append(dst, t.SQLName...)
		}
	}
	return strconv.AppendUint(dst, uint64(oid), 10)
}
