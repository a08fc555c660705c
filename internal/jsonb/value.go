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
//   - No value nests deeper than jsontext.MaxDepth, so a recursive walk needs no check of its own.
package jsonb

import (
	"cmp"
	"iter"
	"strings"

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

// header returns header field i of a container: the count, the depth, then the ends.
func (v Value) header(i int) int {
	switch v[0] >> kindBits {
	case 1:
		return int(v[1+i])
	case 2:
		return int(v[1+2*i]) | int(v[2+2*i])<<8
	}
	b := v[1+4*i:]
	return int(b[3])<<24 | int(b[2])<<16 | int(b[1])<<8 | int(b[0])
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
	if i == 0 {
		return v[1+(2+n)*int(v[0]>>kindBits) : v.header(2)]
	}
	return v[v.header(1+i):v.header(2+i)]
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
	if v.Kind() != jsontext.Object {
		return "", false
	}
	n := v.Len()
	for lo, hi := 0, n; lo < hi; {
		mid := int(uint(lo+hi) / 2)
		switch order := compareKeys(string(v.part(mid, 2*n)), name); {
		case order < 0:
			lo = mid + 1
		case order > 0:
			hi = mid
		default:
			return v.part(n+mid, 2*n), true
		}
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
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := range v.Len() {
			if !yield(v.At(i)) {
				return
			}
		}
	}
}

// Members yields the members of an object, in the order of their keys.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := range v.Len() {
			if !yield(v.keyAt(i), v.At(i)) {
				return
			}
		}
	}
}
