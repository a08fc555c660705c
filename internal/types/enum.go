package types

import (
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Enum is a value of an enum type: an index into its Labels.
type Enum int32

// NewEnum returns an enum type. sqlName is name, quoted if need be.
func NewEnum(oid, arrayOID OID, name, sqlName string, labels []string) *Type {
	def := storedAsInteger(Def[Enum]{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName, Category: EnumCategory})
	def.ParseText = func(ctx *Context, text []byte) (Enum, error) {
		if i := slices.Index(labels, string(text)); i >= 0 {
			return Enum(i), ctx.CheckLabel(Label{oid, labels[i]}, sqlName)
		}
		return 0, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, sqlName, string(text))
	}
	def.AppendText = func(_ *Context, dst []byte, v Enum) []byte { return append(dst, labels[v]...) }
	def.ParseBinary, def.AppendBinary = def.ParseText, def.AppendText
	t := build(def)
	t.Labels = labels
	return t
}

// Label is a value of an enum type, by name.
type Label struct {
	Type OID
	Name string
}

// CheckLabel refuses one of NewLabels, as PostgreSQL does. A migration that passed here would otherwise fail there.
func (c *Context) CheckLabel(label Label, typeName string) error {
	if c == nil || !slices.Contains(c.NewLabels, label) {
		return nil
	}
	return pgerr.New(pgerr.UnsafeNewEnumValueUsage, `unsafe use of new value "%s" of enum type %s`, label.Name, typeName).
		WithHint("New enum values must be committed before they can be used.")
}
