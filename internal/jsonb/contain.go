package jsonb

import "github.com/pgflat/pgflat/internal/jsontext"

// scanLimit is the length up to which searching an array for each element of another beats hashing.
const scanLimit = 32

// Contains reports whether v has all the structure and data of part, as the @> operator does. A
// whole document that is an array also contains each of its scalar elements. Long arrays take quadratic
// time, so it polls interrupted, and gives up with false once that fails.
func (v Value) Contains(part Value, interrupted func() error) bool {
	if v.Kind() == jsontext.Array && part.Kind().IsScalar() {
		return v.hasElement(part, interrupted)
	}
	return v.covers(part, interrupted)
}

func (v Value) covers(part Value, interrupted func() error) bool {
	switch kind := v.Kind(); {
	case kind != part.Kind():
		return false
	case kind == jsontext.Array:
		return v.coversElements(part, interrupted)
	case kind == jsontext.Object:
		for i, n := 0, part.Len(); i < n; i++ {
			if field, ok := v.Field(string(part.part(i, 2*n))); !ok || !field.covers(part.part(n+i, 2*n), interrupted) {
				return false
			}
		}
		return true
	}
	return v == part || v.Kind() == jsontext.Number && v.canonical() == part.canonical()
}

func (v Value) coversElements(part Value, interrupted func() error) bool {
	var identical map[Value]bool
	if min(v.Len(), part.Len()) > scanLimit {
		identical = make(map[Value]bool, v.Len())
		for element := range v.Elements {
			identical[element.canonical()] = true
		}
	}
	for i, n := 0, part.Len(); i < n; i++ {
		if v.Len() > scanLimit && interrupted() != nil {
			return false
		}
		if wanted := part.part(i, n); (identical == nil || !identical[wanted.canonical()]) && !v.hasElement(wanted, interrupted) {
			return false
		}
	}
	return true
}

func (v Value) hasElement(wanted Value, interrupted func() error) bool {
	for i, n := 0, v.Len(); i < n; i++ {
		if v.part(i, n).covers(wanted, interrupted) {
			return true
		}
	}
	return false
}

// Has reports whether s is a key of v, an element of it or its content, as the ? operator does.
func (v Value) Has(s string) bool {
	if v.Kind() == jsontext.Array {
		for element := range v.Elements {
			if element.isString(s) {
				return true
			}
		}
	}
	_, isKey := v.Field(s)
	return isKey || v.isString(s)
}

func (v Value) isString(s string) bool { return v.Kind() == jsontext.String && string(v[1:]) == s }
