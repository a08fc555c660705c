// Package jsonb holds decomposed JSON in one flat encoding, in which a key or element is found
// without reading the rest, and every part of a document is a substring that is a Value itself.
//
// A value starts with a tag byte: its kind in the low three bits and, for a container, the size in
// bytes (1, 2 or 4) of its little-endian header fields in the others.
//
//	null, boolean, number   tag, the value as it prints
//	string                  tag, its content
//	array                   tag, count, depth, the end of each element, the elements
//	object                  tag, count, depth, the end of each key and each value, the keys, the values
//
// Invariants:
//   - Keys are distinct, and sorted by length and then by bytes.
//   - A number is spelled as numeric prints it: no exponent, leading zeros or negative zero.
//   - No value nests deeper than limit.JSONDepth, so a recursive walk needs no check of its own.
package jsonb

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/internal/jsontext"
)

// Value is an encoded document, or a part of one.
type Value string

const (
	kindBits = 3
	kindMask = 1<<kindBits - 1
)

// The values that have no parts.
const (
	Null        = Value(rune(jsontext.Null)) + "null"
	True        = Value(rune(jsontext.Boolean)) + "true"
	False       = Value(rune(jsontext.Boolean)) + "false"
	EmptyArray  = Value(rune(jsontext.Array|1<<kindBits)) + "\x00\x01"
	EmptyObject = Value(rune(jsontext.Object|1<<kindBits)) + "\x00\x01"
)

// String returns the JSON string with content s.
func String(s string) Value { return Value(rune(jsontext.String)) + Value(s) }

// Number returns the JSON number that digits spell, as a finite numeric prints.
func Number(digits string) Value { return Value(rune(jsontext.Number)) + Value(digits) }

// Bool returns True or False.
func Bool(b bool) Value {
	if b {
		return True
	}
	return False
}

// Kind returns the type of v.
func (v Value) Kind() jsontext.Kind { return jsontext.Kind(v[0] & kindMask) }

// Text returns the content of a string, and the JSON text of any other value.
func (v Value) Text() string {
	if v.Kind().IsScalar() {
		return string(v[1:])
	}
	return string(v.AppendText(make([]byte, 0, 2*len(v))))
}

// CheckEscapes never fails, since escapes were decoded on input. It mirrors jsontext.Value.
func (v Value) CheckEscapes() error { return nil }

// Trimmed returns v, which holds no white space. It mirrors jsontext.Value.
func (v Value) Trimmed() Value { return v }

// width is the size of a container's header fields. Code that is generic in it has no branch on it.
type width interface{ uint8 | uint16 | uint32 }

// field returns header field i of a container: the count, the depth, then the ends.
func field[W width](v Value, i int) int {
	switch unsafe.Sizeof(W(0)) {
	case 1:
		return int(v[1+i])
	case 2:
		return int(v[2+2*i])<<8 | int(v[1+2*i])
	}
	return int(v[4+4*i])<<24 | int(v[3+4*i])<<16 | int(v[2+4*i])<<8 | int(v[1+4*i])
}

func (v Value) header(i int) int {
	switch v[0] >> kindBits {
	case 1:
		return field[uint8](v, i)
	case 2:
		return field[uint16](v, i)
	}
	return field[uint32](v, i)
}

// Len returns the number of elements of an array, or of members of an object.
func (v Value) Len() int { return v.header(0) }

func (v Value) depth() int {
	if v.Kind().IsScalar() {
		return 0
	}
	return v.header(1)
}

// part returns part i of a container that has n parts.
func (v Value) part(i, n int) Value {
	switch v[0] >> kindBits {
	case 1:
		return part[uint8](v, i, n)
	case 2:
		return part[uint16](v, i, n)
	}
	return part[uint32](v, i, n)
}

func part[W width](v Value, i, n int) Value {
	if i == 0 {
		return v[1+(2+n)*int(unsafe.Sizeof(W(0))) : field[W](v, 2)]
	}
	return v[field[W](v, 1+i):field[W](v, 2+i)]
}

// At returns element i of an array, or the value of member i of an object.
func (v Value) At(i int) Value {
	n := v.Len()
	if v.Kind() == jsontext.Object {
		return v.part(n+i, 2*n)
	}
	return v.part(i, n)
}

func (v Value) keyAt(i int) string { return string(v.part(i, 2*v.Len())) }

// Element returns element i, if v is an array that has one. Negative positions count from the end.
func (v Value) Element(i int) (Value, bool) {
	if v.Kind() != jsontext.Array {
		return "", false
	}
	n := v.Len()
	if i < 0 {
		i += n
	}
	if i < 0 || i >= n {
		return "", false
	}
	return v.part(i, n), true
}

// Field returns the member of that name, if v is an object that has one.
func (v Value) Field(name string) (Value, bool) {
	switch v[0] {
	case byte(jsontext.Object) | 1<<kindBits:
		return find[uint8](v, name)
	case byte(jsontext.Object) | 2<<kindBits:
		return find[uint16](v, name)
	case byte(jsontext.Object) | 4<<kindBits:
		return find[uint32](v, name)
	}
	return "", false
}

// find bisects the keys down to a few, which it scans: most differ from name in length alone.
func find[W width](v Value, name string) (Value, bool) {
	const few = 16
	n := field[W](v, 0)
	lo, hi, start := 0, n, 1+(2+2*n)*int(unsafe.Sizeof(W(0)))
	for hi-lo > few {
		mid := (lo + hi) / 2
		if at := field[W](v, 1+mid); compareKeys(string(v[at:field[W](v, 2+mid)]), name) > 0 {
			hi = mid
		} else {
			lo, start = mid, at
		}
	}
	for i := lo; i < hi; i++ {
		end := field[W](v, 2+i)
		if end-start == len(name) && (name == "" || v[start] == name[0]) && string(v[start:end]) == name {
			return v[field[W](v, 1+n+i):field[W](v, 2+n+i)], true
		}
		start = end
	}
	return "", false
}

func compareKeys(a, b string) int {
	switch {
	case len(a) != len(b):
		return len(a) - len(b)
	case a != "" && a[0] != b[0]:
		return cmp.Compare(a[0], b[0])
	}
	return strings.Compare(a, b)
}

// Elements yields the elements of an array, or the values of an object.
func (v Value) Elements(yield func(Value) bool) {
	for i := range v.Len() {
		if !yield(v.At(i)) {
			return
		}
	}
}

// Members yields the members of an object, in the order of their keys.
func (v Value) Members(yield func(string, Value) bool) {
	for i := range v.Len() {
		if !yield(v.keyAt(i), v.At(i)) {
			return
		}
	}
}
