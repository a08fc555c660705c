package graph

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Append appends the encoding of *v.
func Append[T any](c *Codec, dst []byte, v *T) (encoded []byte, err error) {
	defer catch(&err)
	e := encoder{Codec: c, out: dst, names: make([]string, 0, 32), pointers: map[pointer]int{}}
	e.value(reflect.ValueOf(v).Elem())
	return e.out, nil
}

type encoder struct {
	*Codec
	out      []byte
	names    []string // few enough to search
	pointers map[pointer]int
}

// pointer has a type because a struct and its first field have the same address.
type pointer struct {
	address unsafe.Pointer
	to      reflect.Type
}

func (e *encoder) number(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	e.out = append(e.out, s...)
}

func (e *encoder) name(name string) {
	if i := slices.Index(e.names, name); i >= 0 {
		e.number(firstKnown + i)
		return
	}
	e.names = append(e.names, name)
	e.number(fresh)
	e.text(name)
}

// value encodes v, which is addressable.
func (e *encoder) value(v reflect.Value) {
	if v.Kind() == reflect.Pointer && !e.introduces(v) {
		return
	}
	if s, ok := e.substitutes[v.Type()]; ok {
		e.value(must(s.to(v)))
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		e.number(1)
	case kind == reflect.Bool:
		e.number(0)
	case v.CanInt():
		e.out = binary.AppendVarint(e.out, v.Int())
	case v.CanUint():
		e.out = binary.AppendUvarint(e.out, v.Uint())
	case v.CanFloat():
		e.out = binary.AppendUvarint(e.out, math.Float64bits(v.Float()))
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Pointer:
		e.value(v.Elem())
	case kind == reflect.Struct:
		e.structure(v)
	case kind == reflect.Array:
		e.elements(v)
	case kind == reflect.Slice, kind == reflect.Map:
		e.collection(v)
	case kind == reflect.Interface:
		e.dynamic(v)
	default:
		failf("cannot store a %s", v.Type())
	}
}

// introduces encodes a reference, and reports whether what it points to must follow.
func (e *encoder) introduces(v reflect.Value) bool {
	if v.IsNil() {
		e.number(none)
		return false
	}
	key := pointer{v.UnsafePointer(), v.Type()}
	if i, ok := e.pointers[key]; ok {
		e.number(firstKnown + i)
		return false
	}
	e.pointers[key] = len(e.pointers)
	e.number(fresh)
	return true
}

func (e *encoder) structure(v reflect.Value) {
	for _, f := range fieldsOf(v.Type()) {
		if !v.Field(f.index).IsZero() {
			e.name(f.name)
			e.value(f.of(v))
		}
	}
	e.number(none)
}

func (e *encoder) collection(v reflect.Value) {
	if v.IsNil() {
		e.number(none)
		return
	}
	e.number(1 + v.Len())
	if v.Kind() == reflect.Slice {
		e.elements(v)
		return
	}
	for key, value := range v.Seq2() {
		e.value(addressable(key))
		e.value(addressable(value))
	}
}

func (e *encoder) elements(v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		e.out = append(e.out, v.Bytes()...)
		return
	}
	for i := range v.Len() {
		e.value(v.Index(i))
	}
}

func (e *encoder) dynamic(v reflect.Value) {
	if v.IsNil() {
		e.number(none)
		return
	}
	t := v.Elem().Type()
	if e.kinds[t.String()] != t {
		failf("cannot store a %s, which is not a registered kind", t)
	}
	e.name(t.String())
	e.value(addressable(v.Elem()))
}

func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
