// Package types defines each SQL type once, and the typed columns that hold its values.
//
// A type is one [Def] passed to [Define]; its array type is derived. Code above this package works
// on a [Column] through its methods, or on the plain Go slice that [Values] returns.
//
// Invariants:
//   - A value is immutable and owns or shares what it points to, so it may be kept without a copy.
//     Only the columns that hold values are reused. To keep one beyond its transaction, see [Column.Own].
//   - Compare, AppendKey and Hash agree on which values are equal.
//   - Types are the same when their OIDs are.
package types

import (
	"iter"
	"maps"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// OID identifies a catalog object.
type OID = uint32

// FirstUserOID is the lowest OID of a type that is not part of PostgreSQL itself.
const FirstUserOID OID = 16384

// MaxValueBytes bounds the size of one value, as in PostgreSQL.
const MaxValueBytes = 1<<30 - 1

// Typmod is a type modifier, such as a length, in PostgreSQL's encoding.
type Typmod = int32

// NoTypmod leaves a type unconstrained.
const NoTypmod Typmod = -1

// Category is pg_type.typcategory, which steers the choice among overloads.
type Category byte

// The categories of types.
const (
	ArrayCategory     Category = 'A'
	BooleanCategory   Category = 'B'
	CompositeCategory Category = 'C'
	DateTimeCategory  Category = 'D'
	EnumCategory      Category = 'E'
	NetworkCategory   Category = 'I'
	NumericCategory   Category = 'N'
	PseudoCategory    Category = 'P'
	StringCategory    Category = 'S'
	TimespanCategory  Category = 'T'
	UserCategory      Category = 'U'
	BitStringCategory Category = 'V'
	UnknownCategory   Category = 'X'
	InternalCategory  Category = 'Z'
)

// Type describes a SQL type. It is immutable once built.
type Type struct {
	OID        OID
	Name       string // as in pg_type: int4
	SQLName    string // as in messages: integer
	Category   Category
	Preferred  bool
	Len        int16  // pg_type.typlen; -1 for variable length
	Extension  string // the extension that provides the type, if any
	Comparable bool   // as in Def

	Array      *Type    // the array of this type; nil for arrays and most pseudo-types
	Elem       *Type    // set for arrays
	Base       *Type    // set for domains
	BaseTypmod Typmod   // the modifier of Base
	Labels     []string // the labels of an enum, in order
	Fields     []Field  // set for composites, and for records whose shape is known

	usesResolver bool
	ops          operations
	depth        int
}

// Field is a named, typed member of a record or result row.
type Field struct {
	Name   string
	Type   *Type
	Typmod Typmod
}

// Of is a type together with the Go type T of its values.
type Of[T any] struct{ *Type }

// Ref is a *Type or an Of, so that one list can hold both.
type Ref interface{ Untyped() *Type }

// Untyped returns t.
func (t *Type) Untyped() *Type { return t }

// Is reports whether t and other are the same type.
func (t *Type) Is(other Ref) bool { return t.OID == other.Untyped().OID }

// Underlying returns t without any domains around it.
func (t *Type) Underlying() *Type {
	for t.Base != nil {
		t = t.Base
	}
	return t
}

// IsArray leaves out int2vector and oidvector, although they have an Elem.
func (t *Type) IsArray() bool { return t.Elem != nil && t.Array == nil }

func (t *Type) String() string { return t.SQLName }

// Ordered reports whether values of t can be compared, sorted and hashed.
func (t *Type) Ordered() bool { return t.ops.ordered() }

// CheckOrdered fails unless t is Ordered. A polymorphic function calls it when it runs.
func (t *Type) CheckOrdered() error { return t.checkOrdered("a comparison function") }

// CheckEquality is CheckOrdered for a function that needs only to find equal values.
func (t *Type) CheckEquality() error { return t.checkOrdered("an equality operator") }

func (t *Type) checkOrdered(needed string) error {
	if t.Ordered() {
		return nil
	}
	if t.Elem != nil {
		t = t.Elem
	}
	return pgerr.New(pgerr.UndefinedFunction, "could not identify %s for type %s", needed, t)
}

// HasTypmod reports whether t accepts a type modifier.
func (t *Type) HasTypmod() bool { return t.ops.hasTypmod() }

// ParseTypmod encodes the modifiers written after the type's name. It needs HasTypmod.
func (t *Type) ParseTypmod(modifiers []int32) (Typmod, error) { return t.ops.parseTypmod(modifiers) }

// Widens reports whether a fit to one modifier can neither change nor refuse a value that has another.
func (t *Type) Widens(from, to Typmod) bool { return from == to || t.ops.widens(from, to) }

// Format returns the type's name with its modifier, as format_type does.
func (t *Type) Format(typmod Typmod) string {
	if typmod == NoTypmod || !t.HasTypmod() {
		return t.SQLName
	}
	return t.ops.formatTypmod(typmod)
}

var unlimitedNames = map[string]string{"character": "bpchar", "character[]": "bpchar[]", "bit": `"bit"`, "bit[]": `"bit"[]`}

// UnlimitedName returns another name for a type whose usual one would, without a modifier, mean a length of one; or "".
func (t *Type) UnlimitedName() string { return unlimitedNames[t.SQLName] }

var (
	builtinByOID  = map[OID]*Type{}
	builtinByName = map[string]*Type{}
)

func register(t *Type) {
	builtinByOID[t.OID], builtinByName[t.Name] = t, t
}

// ByOID returns the built-in type with that OID, or nil.
func ByOID(oid OID) *Type { return builtinByOID[oid] }

// ByName returns the built-in type with that pg_type name, or nil.
func ByName(name string) *Type { return builtinByName[name] }

// All yields the built-in types, arrays included, in order of OID.
func All() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		for _, oid := range slices.Sorted(maps.Keys(builtinByOID)) {
			if !yield(builtinByOID[oid]) {
				return
			}
		}
	}
}
