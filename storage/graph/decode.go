package graph

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
)

// maxDepth is far beyond what the parser lets a statement nest.
const maxDepth = 1 << 18

// Parse is the inverse of Append.
func Parse[T any](c *Codec, data []byte) (v T, err error) {
	defer catch(&err)
	d := decoder{Codec: c, in: data}
	if d.value(reflect.ValueOf(&v).Elem()); len(d.in) > 0 {
		failf("%d bytes are left over", len(d.in))
	}
	return v, nil
}

type decoder struct {
	*Codec
	in       []byte
	names    []string
	pointers []reflect.Value // invalid while a substitute is being read
	depth    int
}

func (d *decoder) number() uint64 {
	n, width := binary.Uvarint(d.in)
	if width <= 0 {
		failf("a number is malformed")
	}
	d.in = d.in[width:]
	return n
}

// length checks a number of things that follow, each of which takes at least a byte.
func (d *decoder) length(n uint64) int {
	if n > uint64(len(d.in)) {
		failf("the data ends early")
	}
	return int(n)
}

func (d *decoder) bytes(n uint64) []byte {
	taken := d.in[:d.length(n)]
	d.in = d.in[n:]
	return taken
}

func (d *decoder) name() (name string, ok bool) {
	switch reference := d.number(); reference {
	case none:
		return "", false
	case fresh:
		d.names = append(d.names, string(d.bytes(d.number())))
		return d.names[len(d.names)-1], true
	default:
		return known(d.names, reference), true
	}
}

func known[T any](list []T, reference uint64) T {
	if reference-firstKnown >= uint64(len(list)) {
		failf("a reference points ahead")
	}
	return list[reference-firstKnown]
}

// value decodes into v, which is settable and zero.
func (d *decoder) value(v reflect.Value) {
	if d.depth++; d.depth > maxDepth {
		failf("values are nested too deeply")
	}
	if v.Kind() == reflect.Pointer {
		d.pointer(v)
	} else if !d.substituted(v) {
		d.plain(v)
	}
	d.depth--
}

func (d *decoder) substituted(v reflect.Value) bool {
	s, ok := d.substitutes[v.Type()]
	if ok {
		stored := reflect.New(s.stored).Elem()
		d.value(stored)
		v.Set(must(s.from(stored)))
	}
	return ok
}

func (d *decoder) pointer(v reflect.Value) {
	switch reference := d.number(); reference {
	case none:
	case fresh:
		i := len(d.pointers)
		d.pointers = append(d.pointers, reflect.Value{})
		if d.substituted(v) {
			d.pointers[i] = v.Elem().Addr()
			return
		}
		target := reflect.New(v.Type().Elem())
		d.pointers[i] = target
		d.value(target.Elem())
		v.Set(target)
	default:
		assign(v, known(d.pointers, reference))
	}
}

func assign(v, value reflect.Value) {
	if !value.IsValid() || !value.Type().AssignableTo(v.Type()) {
		failf("something else stands in place of a %s", v.Type())
	}
	v.Set(value)
}

func (d *decoder) plain(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(d.number() != 0)
	case v.CanInt():
		zigzag := d.number()
		v.SetInt(int64(zigzag>>1) ^ -int64(zigzag&1))
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.number()))
	case kind == reflect.String:
		v.SetString(string(d.bytes(d.number())))
	case kind == reflect.Struct:
		d.structure(v)
	case kind == reflect.Array:
		d.elements(v)
	case kind == reflect.Slice, kind == reflect.Map:
		d.collection(v)
	case kind == reflect.Interface:
		d.dynamic(v)
	default:
		failf("cannot load a %s", v.Type())
	}
}

func (d *decoder) structure(v reflect.Value) {
	fields := fieldsOf(v.Type())
	for name, ok := d.name(); ok; name, ok = d.name() {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			failf("%s has no field %q", v.Type(), name)
		}
		d.value(fields[i].of(v))
	}
}

func (d *decoder) collection(v reflect.Value) {
	count := d.number()
	if count == none {
		return
	}
	n := d.length(count - 1)
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		d.elements(v)
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), n))
	for range n {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		d.value(key)
		d.value(value)
		v.SetMapIndex(key, value)
	}
}

func (d *decoder) elements(v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		copy(v.Bytes(), d.bytes(uint64(v.Len())))
		return
	}
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

func (d *decoder) dynamic(v reflect.Value) {
	name, ok := d.name()
	if !ok {
		return
	}
	if d.kinds[name] == nil {
		failf("%q is not a known kind", name)
	}
	value := reflect.New(d.kinds[name]).Elem()
	d.value(value)
	assign(v, value)
}
