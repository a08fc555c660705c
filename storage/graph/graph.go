// Package graph stores Go values by reflection. Unlike encoding/gob, it keeps shared and cyclic
// pointers as they were, and includes unexported fields.
//
// Fields are stored under their names, and zero ones are left out, so a struct may gain fields
// without invalidating what has been written. A field tagged `stored:"-"` is never stored.
//
// Invariants:
//   - A value comes back deeply equal, or encoding it fails. Nothing is dropped in silence.
//   - Decoding allocates in proportion to its input, and the result does not refer to that input.
package graph

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Codec knows the types that need more than reflection. Once set up, it is safe for concurrent use.
type Codec struct {
	kinds       map[string]reflect.Type
	substitutes map[reflect.Type]substitute

	encodings sync.Map // from reflect.Type to func() encoding
	names     sync.Map // from the text of a name to its id
	nameCount atomic.Int64
}

type substitute struct {
	stored reflect.Type
	to     func(unsafe.Pointer) unsafe.Pointer
	from   func(reflect.Value) (reflect.Value, error)
}

// New returns a codec for values whose interfaces hold values of the same types as kinds.
func New(kinds ...any) *Codec {
	c := &Codec{kinds: map[string]reflect.Type{}, substitutes: map[reflect.Type]substitute{}}
	for _, kind := range kinds {
		c.kinds[reflect.TypeOf(kind).String()] = reflect.TypeOf(kind)
	}
	return c
}

// Substitute has each T stored as an S. If T is a pointer, it is still shared, but must not be part
// of a cycle, and nil needs no substitute.
func Substitute[T, S any](c *Codec, to func(T) (S, error), from func(S) (T, error)) {
	c.substitutes[reflect.TypeFor[T]()] = substitute{
		stored: reflect.TypeFor[S](),
		to:     func(at unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(new(must(to(*(*T)(at))))) },
		from: func(stored reflect.Value) (reflect.Value, error) {
			loaded, err := from(stored.Interface().(S))
			return reflect.ValueOf(&loaded).Elem(), err
		},
	}
}

// Check fails if some value of type T, or of one of the kinds, could not be stored.
func Check[T any](c *Codec) error {
	seen := map[reflect.Type]bool{}
	for _, kind := range c.kinds {
		if err := c.check(kind, seen); err != nil {
			return err
		}
	}
	return c.check(reflect.TypeFor[T](), seen)
}

func (c *Codec) check(t reflect.Type, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	seen[t] = true
	if s, ok := c.substitutes[t]; ok {
		return c.check(s.stored, seen)
	}
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr, reflect.Complex64, reflect.Complex128:
		return fmt.Errorf("cannot store a %s", t)
	case reflect.Map:
		if err := c.check(t.Key(), seen); err != nil {
			return err
		}
		return c.check(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return c.check(t.Elem(), seen)
	case reflect.Struct:
		for _, f := range fieldsOf(t) {
			if err := c.check(t.Field(f.index).Type, seen); err != nil {
				return fmt.Errorf("%s.%s: %w", t, f.name, err)
			}
		}
	default:
	}
	return nil
}

type field struct {
	name  string
	index int
}

var knownFields sync.Map // from reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if known, ok := knownFields.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for f := range t.Fields() {
		if f.Tag.Get("stored") != "-" {
			fields = append(fields, field{f.Name, f.Index[0]})
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// of returns the field of an addressable struct, usable even if it is unexported.
func (f field) of(structure reflect.Value) reflect.Value {
	v := structure.Field(f.index)
	if v.CanSet() {
		return v
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

// References to names and pointers are numbered in order of first appearance, from firstKnown.
const (
	none = iota // nil, or the end of a struct
	fresh
	firstKnown
)

// failure is the panic by which an error leaves the recursion.
type failure struct{ error }

func must[T any](v T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return v
}

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}
