package catalog

import "github.com/pgflat/pgflat/internal/types"

// Kind is what messages call an object.
type Kind string

// The kinds of object.
const (
	SchemaKind       Kind = "schema"
	ExtensionKind    Kind = "extension"
	TableKind        Kind = "table"
	ViewKind         Kind = "view"
	MaterializedKind Kind = "materialized view"
	SequenceKind     Kind = "sequence"
	IndexKind        Kind = "index"
	CompositeKind    Kind = "composite type"
	DomainKind       Kind = "domain"
	EnumKind         Kind = "enum"
	FunctionKind     Kind = "function"
	ProcedureKind    Kind = "procedure"
)

// KindOf returns the kind of an object, or "" for nil.
func KindOf(object Object) Kind {
	switch o := object.(type) {
	case *Schema:
		return SchemaKind
	case *Extension:
		return ExtensionKind
	case *View:
		return ViewKind
	case *Sequence:
		return SequenceKind
	case *Index:
		return IndexKind
	case *Function:
		if o.Procedure {
			return ProcedureKind
		}
		return FunctionKind
	case *Table:
		if o.Query != nil {
			return MaterializedKind
		}
		return TableKind
	case *Type:
		switch {
		case o.Type.Base != nil:
			return DomainKind
		case o.Type.Category == types.EnumCategory:
			return EnumKind
		}
		return CompositeKind
	}
	return ""
}

// IsRelation reports whether objects of the kind are listed in pg_class.
func (k Kind) IsRelation() bool {
	switch k {
	case TableKind, ViewKind, MaterializedKind, SequenceKind, IndexKind, CompositeKind:
		return true
	}
	return false
}

// Plural returns the word for several objects of the kind.
func (k Kind) Plural() string {
	if k == IndexKind {
		return "indexes"
	}
	return string(k) + "s"
}
