package types

// NewDomain returns a domain over base. It has the values and codecs of base; its constraints are
// expressions, which the catalog keeps and the binder applies.
func NewDomain(oid, arrayOID OID, name, sqlName string, base *Type, typmod Typmod) *Type {
	t := &Type{
		OID: oid, Name: name, SQLName: sqlName, Category: base.Category, Len: base.Len,
		Base: base, BaseTypmod: typmod, ops: withoutTypmod{base.ops}, depth: base.depth + 1,
	}
	t.Array = newArrayType(t, arrayOID)
	return t
}

// withoutTypmod hides the base type's modifier, which the domain has fixed.
type withoutTypmod struct{ operations }

func (withoutTypmod) hasTypmod() bool { return false }
