package graph

import (
	"encoding/binary"
	"math"
	"reflect"
	"sync"
	"unsafe"
)

// Append appends the encoding of *v.
func Append[T any](c *Codec, dst []byte, v *T) (encoded []byte, err error) {
	defer catch(&err)
	e := encoders.Get().(*encoder)
	defer e.release()
	e.out = dst
	c.encodingOf(reflect.TypeFor[T]())()(e, unsafe.Pointer(v))
	return e.out, nil
}

type encoder struct {
	out      []byte
	pointers map[pointer]int
	names    []int // by the id of each name, its reference once it has been written
	named    int
}

var encoders = sync.Pool{New: func() any { return &encoder{pointers: map[pointer]int{}} }}

func (e *encoder) release() {
	const fewPointers = 256 // clearing a map takes as long as it has ever been
	if len(e.pointers) <= fewPointers {
		clear(e.pointers)
		clear(e.names)
		e.out, e.named = nil, 0
		encoders.Put(e)
	}
}

// pointer has a type because a struct and its first field have the same address.
type pointer struct {
	address unsafe.Pointer
	to      reflect.Type
}

// name is that of a field or kind. Equal ones have the same id in a codec, and ids are small.
type name struct {
	text string
	id   int
}

func (c *Codec) nameOf(text string) name {
	id, known := c.names.Load(text)
	if !known {
		id, _ = c.names.LoadOrStore(text, int(c.nameCount.Add(1)))
	}
	return name{text, id.(int)}
}

func (e *encoder) number(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	e.out = append(e.out, s...)
}

func (e *encoder) name(n name) {
	if n.id >= len(e.names) {
		e.names = append(e.names, make([]int, n.id+1-len(e.names))...)
	}
	if reference := e.names[n.id]; reference != none {
		e.number(reference)
		return
	}
	e.names[n.id] = firstKnown + e.named
	e.named++
	e.number(fresh)
	e.text(n.text)
}

// introduces encodes a reference, and reports whether what it points to must follow.
func (e *encoder) introduces(key pointer) bool {
	if key.address == nil {
		e.number(none)
		return false
	}
	if i, ok := e.pointers[key]; ok {
		e.number(firstKnown + i)
		return false
	}
	e.pointers[key] = len(e.pointers)
	e.number(fresh)
	return true
}

// An encoding writes the value at an address. Each commit needs some, so all that follows from a type
// is worked out once.
type encoding func(e *encoder, at unsafe.Pointer)

// encodingOf returns a function that makes the encoding when it is first called, as a type may contain itself.
func (c *Codec) encodingOf(t reflect.Type) func() encoding {
	known, ok := c.encodings.Load(t)
	if !ok {
		known, _ = c.encodings.LoadOrStore(t, sync.OnceValue(func() encoding { return c.newEncoding(t) }))
	}
	return known.(func() encoding)
}

func (c *Codec) newEncoding(t reflect.Type) encoding {
	if t.Kind() == reflect.Pointer {
		return c.pointerEncoding(t)
	}
	if s, ok := c.substitutes[t]; ok {
		return c.substituteEncoding(s)
	}
	switch t.Kind() {
	case reflect.Struct:
		return c.structEncoding(t)
	case reflect.Array:
		elements, length := c.elementsEncoding(t.Elem()), t.Len()
		return func(e *encoder, at unsafe.Pointer) { elements(e, at, length) }
	case reflect.Slice:
		return c.sliceEncoding(t)
	case reflect.Map:
		return c.mapEncoding(t)
	case reflect.Interface:
		return c.dynamicEncoding(t)
	default:
		return scalarEncoding(t)
	}
}

func scalarEncoding(t reflect.Type) encoding {
	switch t.Kind() {
	case reflect.Bool, reflect.Uint8:
		return unsigned[uint8]
	case reflect.Uint16:
		return unsigned[uint16]
	case reflect.Uint32:
		return unsigned[uint32]
	case reflect.Uint64, reflect.Float64:
		return unsigned[uint64]
	case reflect.Uint:
		return unsigned[uint]
	case reflect.Int8:
		return signed[int8]
	case reflect.Int16:
		return signed[int16]
	case reflect.Int32:
		return signed[int32]
	case reflect.Int64:
		return signed[int64]
	case reflect.Int:
		return signed[int]
	case reflect.Float32:
		return func(e *encoder, at unsafe.Pointer) {
			e.out = binary.AppendUvarint(e.out, math.Float64bits(float64(*(*float32)(at))))
		}
	case reflect.String:
		return func(e *encoder, at unsafe.Pointer) { e.text(*(*string)(at)) }
	default:
		return func(*encoder, unsafe.Pointer) { failf("cannot store a %s", t) }
	}
}

func unsigned[T uint8 | uint16 | uint32 | uint64 | uint](e *encoder, at unsafe.Pointer) {
	e.out = binary.AppendUvarint(e.out, uint64(*(*T)(at)))
}

func signed[T int8 | int16 | int32 | int64 | int](e *encoder, at unsafe.Pointer) {
	e.out = binary.AppendVarint(e.out, int64(*(*T)(at)))
}

func (c *Codec) substituteEncoding(s substitute) encoding {
	stored := c.encodingOf(s.stored)
	return func(e *encoder, at unsafe.Pointer) { stored()(e, s.to(at)) }
}

func (c *Codec) pointerEncoding(t reflect.Type) encoding {
	element := c.encodingOf(t.Elem())
	follow := func(e *encoder, at unsafe.Pointer) { element()(e, *(*unsafe.Pointer)(at)) }
	if s, ok := c.substitutes[t]; ok {
		follow = c.substituteEncoding(s)
	}
	return func(e *encoder, at unsafe.Pointer) {
		if e.introduces(pointer{*(*unsafe.Pointer)(at), t}) {
			follow(e, at)
		}
	}
}

func (c *Codec) structEncoding(t reflect.Type) encoding {
	type member struct {
		name         name
		offset, size uintptr
		encoding     func() encoding
	}
	var members []member
	for _, f := range fieldsOf(t) {
		if field := t.Field(f.index); field.Type.Size() > 0 {
			members = append(members, member{c.nameOf(f.name), field.Offset, field.Type.Size(), c.encodingOf(field.Type)})
		}
	}
	return func(e *encoder, at unsafe.Pointer) {
		for i := range members {
			if m := &members[i]; !isZero(unsafe.Add(at, m.offset), m.size) {
				e.name(m.name)
				m.encoding()(e, unsafe.Add(at, m.offset))
			}
		}
		e.number(none)
	}
}

// isZero may miss an empty string, which is then merely written.
func isZero(at unsafe.Pointer, size uintptr) bool {
	data := unsafe.Slice((*byte)(at), size)
	for ; len(data) >= 8; data = data[8:] {
		if binary.NativeEndian.Uint64(data) != 0 {
			return false
		}
	}
	for _, b := range data {
		if b != 0 {
			return false
		}
	}
	return true
}

func (c *Codec) elementsEncoding(t reflect.Type) func(e *encoder, first unsafe.Pointer, n int) {
	if t.Kind() == reflect.Uint8 {
		return func(e *encoder, first unsafe.Pointer, n int) {
			e.out = append(e.out, unsafe.Slice((*byte)(first), n)...)
		}
	}
	element, size := c.encodingOf(t), t.Size()
	return func(e *encoder, first unsafe.Pointer, n int) {
		encode := element()
		for i := range uintptr(n) {
			encode(e, unsafe.Add(first, i*size))
		}
	}
}

func (c *Codec) sliceEncoding(t reflect.Type) encoding {
	elements := c.elementsEncoding(t.Elem())
	return func(e *encoder, at unsafe.Pointer) {
		header := *(*[]struct{})(at) // that of any slice
		if header == nil {
			e.number(none)
			return
		}
		e.number(1 + len(header))
		elements(e, unsafe.Pointer(unsafe.SliceData(header)), len(header))
	}
}

func (c *Codec) mapEncoding(t reflect.Type) encoding {
	keys, values := c.encodingOf(t.Key()), c.encodingOf(t.Elem())
	return func(e *encoder, at unsafe.Pointer) {
		v := reflect.NewAt(t, at).Elem()
		if v.IsNil() {
			e.number(none)
			return
		}
		e.number(1 + v.Len())
		for key, value := range v.Seq2() {
			keys()(e, addressOf(key))
			values()(e, addressOf(value))
		}
	}
}

func (c *Codec) dynamicEncoding(t reflect.Type) encoding {
	return func(e *encoder, at unsafe.Pointer) {
		v := reflect.NewAt(t, at).Elem()
		if v.IsNil() {
			e.number(none)
			return
		}
		kind := v.Elem().Type()
		if c.kinds[kind.String()] != kind {
			failf("cannot store a %s, which is not a registered kind", kind)
		}
		e.name(c.nameOf(kind.String()))
		c.encodingOf(kind)()(e, addressOf(v.Elem()))
	}
}

// addressOf returns that of a copy.
func addressOf(v reflect.Value) unsafe.Pointer {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}
