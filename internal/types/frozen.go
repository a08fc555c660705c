package types

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/raw"
)

const (
	// maxFrozenRowBytes is the average size beyond which values have too few pointers to be worth a copy.
	maxFrozenRowBytes = 512
	// maxFrozenValueBytes is the size beyond which no string or array is in a block, so Thaw need not copy it.
	maxFrozenValueBytes = 8 << 10
)

// Frozen returns a copy of c that costs the collector nothing to mark, or nil if there is none or no need.
// Otherwise every cycle would visit each string, number and array of every table.
//
// The values and all that they point to lie in one block, which the collector takes to be without pointers.
// That is sound because pointers in the block lead only into it, or to built-in types and shapes, which live for ever;
// whoever holds a part thus holds the whole. So a frozen column must never be written to.
func (c *Column) Frozen() *Column {
	f, ok := freezerOf(c.Type)
	if !ok || f.holds == plainValues {
		return nil
	}
	size, ok := f.size(c)
	if !ok || size > maxFrozenRowBytes*c.Len() {
		return nil
	}
	b := newBlock(size)
	return f.copy(&b, c, c.Type.NewColumn(0))
}

// Thaw replaces rows lo to hi-1 with copies if they may lie in a frozen block. A few values that are kept for
// long would otherwise keep many blocks alive after their table has gone.
func (c *Column) Thaw(lo, hi int) {
	if !c.Type.Varies() {
		return
	}
	if arrays, ok := c.data.(*slice[Array]); ok {
		for i := lo; i < hi; i++ {
			if a := &(*arrays)[i]; !c.IsNull(i) && a.mayFreeze() {
				if a.Elements = a.Elements.Clone(0, a.Elements.Len()); a.hasCommonShape() {
					a.Dims = listShape(a.Elements.Len())
				} else {
					a.Dims = slices.Clone(a.Dims)
				}
				a.Elements.Thaw(0, a.Elements.Len())
			}
		}
	} else if c.values().Type().Elem().Kind() == reflect.String {
		values := c.strings()
		for i := lo; i < hi; i++ {
			if c.IsNull(i) {
				values[i] = ""
			} else if len(values[i]) <= maxFrozenValueBytes {
				values[i] = strings.Clone(values[i])
			}
		}
	}
}

func (a Array) mayFreeze() bool {
	return isBuiltIn(a.Elements.Type) && a.Elements.Len()*a.Elements.Type.ops.width() <= maxFrozenValueBytes
}

// hasCommonShape reports whether listShape has the array's dimensions at hand.
func (a Array) hasCommonShape() bool {
	return len(a.Dims) == 0 || len(a.Dims) == 1 && a.Dims[0].Lower == 1 && a.Dims[0].Length > 0 && int(a.Dims[0].Length) < len(shortLists)
}

func isBuiltIn(t *Type) bool { return t != nil && t.OID < FirstUserOID && t.Base == nil }

// A block is what remains of an allocation. Its last words stay unused, so that even a value of an empty
// column would lie within it.
type block []uint64

const blockAlignment, spareWords = 8, 8

func newBlock(size int) block { return make(block, size/blockAlignment+spareWords) }

func (b block) hasRoom(size int) bool { return len(b) >= size/blockAlignment+spareWords }

func aligned(bytes int) int { return (bytes + blockAlignment - 1) &^ (blockAlignment - 1) }

func sizeOf[T any](n int) int { return aligned(n * int(unsafe.Sizeof(*new(T)))) }

func (b *block) take(bytes int) unsafe.Pointer {
	start := unsafe.Pointer(&(*b)[0])
	*b = (*b)[aligned(bytes)/blockAlignment:]
	return start
}

func carve[T any](b *block, n int) []T { return unsafe.Slice((*T)(b.take(sizeOf[T](n))), n) }

// A freezer copies columns of one type into blocks.
type freezer struct {
	holds    contents
	width    int
	elements *freezer // of arrays
}

// contents says what the values of a type point to.
type contents uint8

const (
	plainValues contents = iota
	stringValues
	numericValues
	arrayValues
)

// freezerOf fails if the values point to something that a block cannot hold.
func freezerOf(t *Type) (f freezer, ok bool) {
	value := t.ops.valueType()
	switch f.width = int(value.Size()); {
	case isPlain(value):
	case value.Kind() == reflect.String:
		f.holds = stringValues
	case value == reflect.TypeFor[decimal.Decimal]():
		f.holds = numericValues
	case value == reflect.TypeFor[Array]() && isBuiltIn(t.Underlying().Elem):
		elements, ok := freezerOf(t.Underlying().Elem)
		f.holds, f.elements = arrayValues, &elements
		return f, ok
	default:
		return f, false
	}
	return f, true
}

// size returns how much of a block the values of c need, and fails if any does not belong in one.
func (f *freezer) size(c *Column) (size int, ok bool) {
	values, n := c.data.memory()
	for i := 0; i < n && f.holds != plainValues; i++ {
		switch {
		case c.IsNull(i):
		case f.holds == stringValues:
			length := len(unsafe.Slice((*string)(values), n)[i])
			if size += length; length > maxFrozenValueBytes {
				return 0, false
			}
		case f.holds == numericValues:
			if unsafe.Slice((*decimal.Decimal)(values), n)[i].Size() > 0 {
				return 0, false
			}
		default:
			a := &unsafe.Slice((*Array)(values), n)[i]
			list, ok := f.elements.listSize(a.Elements)
			if size += list; !ok || a.length()*f.elements.width > maxFrozenValueBytes {
				return 0, false
			} else if !a.hasCommonShape() {
				size += sizeOf[Dimension](len(a.Dims))
			}
		}
	}
	return aligned(size) + aligned(len(c.nulls)) + aligned(n*f.width), true
}

// copy gives frozen the values of c, and returns it. It leaves the values of NULL rows zero.
func (f *freezer) copy(b *block, c, frozen *Column) *Column {
	if len(c.nulls) > 0 {
		frozen.nulls = carve[bool](b, len(c.nulls))
		copy(frozen.nulls, c.nulls)
	}
	from, n := c.data.memory()
	to := b.take(n * f.width)
	switch frozen.data.lay(to, n); f.holds {
	case stringValues:
		b.copyStrings(unsafe.Slice((*string)(to), n), unsafe.Slice((*string)(from), n), c)
	case arrayValues:
		f.elements.copyArrays(b, unsafe.Slice((*Array)(to), n), c)
	default:
		values := unsafe.Slice((*byte)(to), n*f.width)
		copy(values, unsafe.Slice((*byte)(from), n*f.width))
		for i, null := range c.nulls {
			if null {
				clear(values[i*f.width:][:f.width])
			}
		}
	}
	return frozen
}

func (b *block) copyStrings(to, from []string, c *Column) {
	text, used := raw.Bytes(*b), 0
	for i, v := range from {
		if v != "" && !c.IsNull(i) {
			to[i] = unsafe.String(&text[used], len(v))
			used += copy(text[used:], v)
		}
	}
	b.take(used)
}

// copyArrays is a method of the freezer of their elements.
func (f *freezer) copyArrays(b *block, to []Array, c *Column) {
	from, elem := Values[Array](c), c.Type.Underlying().Elem
	for i := range c.present {
		if to[i].Elements = f.copyList(b, elem, from[i].Elements); from[i].hasCommonShape() {
			to[i].Dims = listShape(from[i].length())
		} else {
			to[i].Dims = carve[Dimension](b, len(from[i].Dims))
			copy(to[i].Dims, from[i].Dims)
		}
	}
}

// listSize is size for copyList.
func (f *freezer) listSize(elements *Column) (size int, ok bool) {
	size, ok = f.size(elements)
	return sizeOf[columnOf[byte]](1) + size, ok
}

// copyList returns a column that lies in the block itself, so t must be built in.
func (f *freezer) copyList(b *block, t *Type, elements *Column) *Column {
	list := &carve[columnOf[byte]](b, 1)[0] // stands for a column of any type
	list.column.Type, list.column.data = t, elements.data.at(unsafe.Pointer(&list.data))
	return f.copy(b, elements, &list.column)
}

func (s *slice[T]) memory() (values unsafe.Pointer, n int) {
	return unsafe.Pointer(unsafe.SliceData(*s)), len(*s)
}

func (s *slice[T]) lay(values unsafe.Pointer, n int) { *s = unsafe.Slice((*T)(values), n) }

func (*slice[T]) at(header unsafe.Pointer) sequence { return (*slice[T])(header) }
