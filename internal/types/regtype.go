package types

import (
	"bytes"
	"slices"
	"strconv"
)

// Resolver knows the objects of a database by the names that they have for a session. It takes names
// as they are written in SQL, and qualifies those that the search path does not lead to.
type Resolver interface {
	// TypeByOID returns nil if there is no such type.
	TypeByOID(oid OID) *Type
	TypeByName(text string) (*Type, error)
	TypeName(t *Type, typmod Typmod) string
	RelationByName(text string) (OID, error)
	// RelationName returns "" if there is no such relation.
	RelationName(oid OID) string
	// ObjectByName and ObjectName do the same for the other aliases, given the OID of the alias.
	ObjectByName(alias OID, text string) (OID, error)
	ObjectName(alias, oid OID) string
}

// RegType is the OID of a type, written as the type's name.
var RegType = defineAlias(2206, 2211, "regtype", typeByName, typeName)

// RegClass is the OID of a relation, written as the relation's name.
var RegClass = defineAlias(2205, 2210, "regclass", Resolver.RelationByName, Resolver.RelationName)

// The OIDs of other objects, written as their names.
var (
	RegProc      = defineObjectAlias(24, 1008, "regproc")
	RegProcedure = defineObjectAlias(2202, 2207, "regprocedure")
	RegOper      = defineObjectAlias(2203, 2208, "regoper")
	RegOperator  = defineObjectAlias(2204, 2209, "regoperator")
	RegNamespace = defineObjectAlias(4089, 4090, "regnamespace")
	RegRole      = defineObjectAlias(4096, 4097, "regrole")
	RegCollation = defineObjectAlias(4191, 4192, "regcollation")
)

func defineObjectAlias(alias, arrayOID OID, name string) Of[OID] {
	return defineAlias(alias, arrayOID, name,
		func(r Resolver, text string) (OID, error) { return r.ObjectByName(alias, text) },
		func(r Resolver, oid OID) string { return r.ObjectName(alias, oid) })
}

func typeByName(r Resolver, text string) (OID, error) {
	t, err := r.TypeByName(text)
	if err != nil {
		return 0, err
	}
	return t.OID, nil
}

func typeName(r Resolver, oid OID) string {
	if t := r.TypeByOID(oid); t != nil {
		return r.TypeName(t, NoTypmod)
	}
	return ""
}

// defineAlias defines a type of OIDs that are written as names, where they have any.
func defineAlias(oid, arrayOID OID, name string, find func(Resolver, string) (OID, error), spell func(Resolver, OID) string) Of[OID] {
	def := Def[OID]{OID: oid, ArrayOID: arrayOID, Name: name, Category: NumericCategory, usesResolver: true}
	def.ParseText = func(ctx *Context, text []byte) (OID, error) {
		switch {
		case string(text) == "-":
			return 0, nil
		case len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 || ctx.Types == nil:
			return parseOID(ctx, text)
		}
		return find(ctx.Types, string(text))
	}
	def.AppendText = func(ctx *Context, dst []byte, v OID) []byte {
		if v == 0 {
			return append(dst, '-')
		}
		if ctx.Types != nil {
			if text := spell(ctx.Types, v); text != "" {
				return append(dst, text...)
			}
		}
		return strconv.AppendUint(dst, uint64(v), 10)
	}
	return Define(storedAsInteger(def))
}

// NamesObjects reports whether values of t may hold what only a Resolver can print or read.
func (t *Type) NamesObjects() bool {
	if t = t.Underlying(); t.Elem != nil {
		return t.Elem.NamesObjects()
	}
	return t.usesResolver || t.Is(Record) && t.Fields == nil || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.NamesObjects() })
}
